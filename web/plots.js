/* Numeric entries over the run, each in a lane above the timeline. */

import { plot } from './connection.js';
import { element, fill, part, setText } from './dom.js';
import { brief } from './format.js';
import { icon } from './icons.js';
import { changed, state, watch } from './state.js';
import { Surface } from './surface.js';
import { font, themed } from './theme.js';
import { AXIS_MARGIN, drawPlayhead, hearScrubbing, tickScale } from './time_axis.js';

/** @import {Series} from './protocol.js' */

const PADDING = 9;

/** @type {{entry: number, surface: Surface, reading: HTMLElement, row: HTMLElement}[]} */
let lanes = [];

/** @param {number} entry */
function makeLane(entry) {
    const name = state.tree?.entryName(entry) ?? '';
    const canvas = element('canvas', { role: 'img' });
    const surface = new Surface(canvas, () => changed('series'));
    const reading = element('strong');
    const close = element('button', { className: 'plain' }, icon('failure'));
    close.ariaLabel = `Remove the plot of ${name}`;
    close.onclick = () => plot(state.plotted.filter((each) => each !== entry));
    const label = element(
        'div',
        { className: 'plot-label' },
        element('span', {}, name),
        reading,
        close,
    );
    hearScrubbing(surface);
    return { entry, surface, reading, row: element('div', { className: 'lane' }, label, canvas) };
}

/**
 * In steps, since a value holds until it is written; each passes through its bucket's extremes.
 * @param {Surface} surface
 * @param {Series} series
 * @param {(value: number) => number} toY
 */
function drawSteps(surface, series, toY) {
    const { context } = surface;
    const toX = tickScale(surface);
    const line = new Path2D();
    const area = new Path2D();
    /** @type {number | null} */
    let last = null;
    series.min.forEach((least, bucket) => {
        const most = series.max[bucket];
        if (least === null || most === null) return void (last = null);
        const tick = series.firstTick + bucket * series.ticksPerBucket;
        const [left, right] = [toX(tick), toX(tick + series.ticksPerBucket)];
        const [from, to] = last !== null && last >= most ? [most, least] : [least, most];
        if (last === null) line.moveTo(left, toY(from));
        line.lineTo(left, toY(from));
        line.lineTo(left, toY(to));
        line.lineTo(right, toY(to));
        area.rect(left, toY(to), right - left, surface.height - toY(to));
        last = to;
    });
    context.fillStyle = themed('running-tint');
    context.fill(area);
    context.strokeStyle = themed('running');
    context.lineWidth = 1.5;
    context.lineJoin = 'round';
    context.stroke(line);
}

/** @param {typeof lanes[number]} lane */
function drawLane({ entry, surface, reading }) {
    const context = surface.clear();
    const now = state.values.get(entry)?.number;
    setText(reading, now === undefined ? '–' : brief(now));
    const series = state.series.get(entry);
    const values = [...(series?.min ?? []), ...(series?.max ?? [])].filter(
        (value) => value !== null,
    );
    if (!series || !values.length) return;
    const [least, most] = [Math.min(...values), Math.max(...values)];
    const share = (/** @type {number} */ value) =>
        most > least ? (most - value) / (most - least) : 0.5;
    const toY = (/** @type {number} */ value) =>
        PADDING + share(value) * (surface.height - 2 * PADDING);
    drawSteps(surface, series, toY);
    drawPlayhead(surface, 0, surface.height);
    context.font = font(10.5, 500);
    context.fillStyle = themed('text');
    context.strokeStyle = themed('panel');
    context.lineWidth = 4;
    for (const value of [least, most]) {
        context.strokeText(brief(value), AXIS_MARGIN + 4, toY(value));
        context.fillText(brief(value), AXIS_MARGIN + 4, toY(value));
    }
    const name = state.tree?.entryName(entry);
    surface.canvas.ariaLabel = `${name} ranges from ${brief(least)} to ${brief(most)}`;
}

export function startPlots() {
    watch(['plotted', 'series', 'frame', 'timeline', 'theme'], () => {
        fill(part('plots'), state.plotted, () => {
            lanes = state.plotted.map(makeLane);
            return lanes.map(({ row }) => row);
        });
        lanes.forEach(drawLane);
    });
}
