/* The run's ticks, with its failures, halts, commands and gaps. */

import { find } from './dom.js';
import { count } from './format.js';
import { drawIcon } from './icons.js';
import { commandTicks, state, watch } from './state.js';
import { Surface } from './surface.js';
import { font, themed } from './theme.js';
import { AXIS_MARGIN, drawPlayhead, hearScrubbing, tickRange, tickScale } from './time_axis.js';

const SYMBOL_Y = 15;
const SYMBOL_SIZE = 16;
const TRACK = { top: 28, height: 16 };
const LABEL_Y = 57;
const LEAST_LABEL_SPACING = 80;

const canvas = find('timeline', HTMLCanvasElement);
const redraw = watch(['timeline', 'frame', 'runs', 'theme', 'log'], draw);
const surface = new Surface(canvas, redraw);
/** @type {{tick: number, x: number}[]} */
let symbols = [];

function drawScale() {
    const { context, width } = surface;
    const { first, last } = tickRange();
    const toX = tickScale(surface);
    const least = Math.max(1, ((last - first) * LEAST_LABEL_SPACING) / width);
    const power = 10 ** Math.floor(Math.log10(least));
    const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
    context.font = font(11);
    context.textAlign = 'center';
    context.fillStyle = themed('muted');
    for (let tick = Math.ceil(first / step) * step; tick <= last; tick += step) {
        const half = context.measureText(count(tick)).width / 2;
        context.fillRect(Math.round(toX(tick)), TRACK.top + TRACK.height, 1, 4);
        context.fillText(count(tick), Math.min(toX(tick), width - half), LABEL_Y);
    }
}

/** @param {[number, number]} gap */
function drawGap([first, last]) {
    const { context } = surface;
    const toX = tickScale(surface);
    const left = toX(first - 1);
    const width = Math.max(6, toX(last + 1) - left);
    context.save();
    context.beginPath();
    context.rect(left, TRACK.top, width, TRACK.height);
    context.fillStyle = themed('panel');
    context.fill();
    context.clip();
    for (let x = left - TRACK.height; x < left + width; x += 5) {
        context.moveTo(x, TRACK.top + TRACK.height);
        context.lineTo(x + TRACK.height, TRACK.top);
    }
    context.strokeStyle = themed('muted');
    context.stroke();
    context.restore();
}

/**
 * Each gets a stroke on the track, failures above and halts below, and a symbol if there is room.
 * @param {number[]} ticks
 * @param {'failure' | 'halted' | 'accent'} kind The last is for commands.
 */
function drawEvents(ticks, kind) {
    const { context } = surface;
    const toX = tickScale(surface);
    const half = TRACK.height / 2;
    for (const tick of ticks.filter(Boolean)) {
        const x = toX(tick);
        context.fillStyle = themed(kind);
        context.fillRect(x - 1, TRACK.top + (kind === 'halted' ? half : 0), 2, half);
        if (symbols.some((symbol) => Math.abs(symbol.x - x) < SYMBOL_SIZE)) continue;
        symbols.push({ tick, x });
        context.beginPath();
        context.arc(x, SYMBOL_Y, SYMBOL_SIZE / 2, 0, 2 * Math.PI);
        context.fillStyle = themed(`${kind}-tint`);
        context.fill();
        const picture = kind === 'accent' ? 'operator' : kind;
        drawIcon(context, picture, { x, y: SYMBOL_Y, size: 14, colour: themed(kind), weight: 2 });
    }
}

function draw() {
    const context = surface.clear();
    const { timeline, frame } = state;
    const { first, last } = tickRange();
    const tick = frame?.tick ?? 0;
    canvas.ariaValueMin = String(first);
    canvas.ariaValueMax = String(last);
    canvas.ariaValueNow = String(tick);
    const gaps = timeline?.gaps.map((gap) => gap.join(' to ')).join(', ');
    canvas.ariaDescription = gaps ? `Missing ticks: ${gaps}` : null;

    context.fillStyle = themed('hover');
    context.beginPath();
    context.roundRect(
        AXIS_MARGIN - 3,
        TRACK.top,
        surface.width - 2 * AXIS_MARGIN + 6,
        TRACK.height,
        4,
    );
    context.fill();
    if (!last || !surface.width) return;
    drawScale();
    symbols = [];
    timeline?.gaps.forEach(drawGap);
    drawEvents(commandTicks(), 'accent');
    drawEvents(timeline?.failures ?? [], 'failure');
    drawEvents(timeline?.halts ?? [], 'halted');
    const bottom = TRACK.top + TRACK.height + 2;
    const x = drawPlayhead(surface, TRACK.top - 4, bottom);
    context.beginPath();
    context.arc(x, bottom, 4.5, 0, 2 * Math.PI);
    context.fill();
}

export function startTimeline() {
    hearScrubbing(surface, (x, y) => {
        const symbol = symbols.find((each) => Math.abs(each.x - x) <= SYMBOL_SIZE / 2);
        return y < TRACK.top ? symbol?.tick : undefined;
    });
}
