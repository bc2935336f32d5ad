/* Drawing one node that has room for its name. */

import { CARD } from './diagram.js';
import { count } from './format.js';
import { drawIcon } from './icons.js';
import { caption } from './machines.js';
import { STATUSES, statusOf, wasVisited } from './status.js';
import { font, themed } from './theme.js';

/** @import {Mark, TreeNode} from './protocol.js' */
/** @import {TreeModel} from './tree_model.js' */

/**
 * On the screen; `y` is its middle.
 * @typedef {{x: number, y: number, width: number, height: number, scale: number}} Box
 */

/** On the screen. A lower node is drawn as a bar. */
export const LEAST_CARD_HEIGHT = 13;
const LEAST_TEXT_SIZE = 6;
/** @type {Record<string, import('./icons.js').Icon>} */
const PART_ICONS = {
    StateMachine: 'machine',
    State: 'state',
    Concurrence: 'parallel',
    Transition: 'transition',
    AutonomyGate: 'operator',
};

/** @type {Map<string, string>} */
const shortened = new Map();

/**
 * @param {CanvasRenderingContext2D} context
 * @param {string} text
 * @param {string} inFont That the context has.
 * @param {number} width
 */
function shorten(context, text, inFont, width) {
    let kept = text.slice(0, 100);
    const key = `${inFont} ${Math.round(width)} ${kept}`;
    const known = shortened.get(key);
    if (known !== undefined) return known;
    const whole = context.measureText(kept).width;
    if (whole > width) {
        const letters = [...kept];
        letters.length = Math.max(0, Math.floor((letters.length * width) / whole) - 1);
        kept = `${letters.join('')}…`;
    }
    if (shortened.size > 20000) shortened.clear();
    shortened.set(key, kept);
    return kept;
}

/**
 * @param {Pick<TreeNode, 'kind' | 'type'>} node
 * @returns {import('./icons.js').Icon}
 */
export function kindIcon({ kind, type }) {
    if (Object.hasOwn(PART_ICONS, type)) return PART_ICONS[type];
    if (kind !== 'control') return kind;
    if (type.includes('Sequence')) return 'sequence';
    if (type.includes('Fallback')) return 'fallback';
    return type.includes('Parallel') ? 'parallel' : 'control';
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Box} box
 * @param {TreeNode} node
 * @param {number} grown
 */
export function traceCard(context, { x, y, width, height, scale }, node, grown = 0) {
    const radius = node.kind === 'condition' ? height / 2 : Math.min(8 * scale, height / 3);
    const top = y - height / 2 - grown;
    context.beginPath();
    context.roundRect(x - grown, top, width + 2 * grown, height + 2 * grown, radius + grown);
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Box} box
 * @param {TreeNode} node
 */
function drawLabel(context, { x, y, width, height, scale }, node) {
    /** @type {(text: string, size: number, weight: number, ink: string, down: number) => void} */
    const write = (text, size, weight, ink, down) => {
        // In steps, because each new size is slow to prepare.
        const inFont = font(Math.floor(Math.min(size * scale, height - 3) * 4) / 4, weight);
        const room = width - (CARD.textLeft + CARD.textRight) * scale;
        context.font = inFont;
        context.fillStyle = themed(ink);
        const kept = shorten(context, text, inFont, room);
        context.fillText(kept, x + CARD.textLeft * scale, y + down * scale, room);
    };
    if (CARD.nameSize * scale < LEAST_TEXT_SIZE) return;
    const hasTwoLines = (node.type !== node.name || node.part === 'gate') && height >= 34 * scale;
    write(node.name, CARD.nameSize, 500, 'text', hasTwoLines ? -6.5 : 1);
    if (hasTwoLines) write(caption(node), CARD.typeSize, 400, 'muted', 9.5);
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Box} box
 * @param {TreeModel} tree
 * @param {number} node
 */
export function drawCard(context, box, tree, node) {
    const { x, y, width, height, scale } = box;
    const status = statusOf(node);
    const tone = themed(status.tone);
    const isLit = wasVisited(node) && status !== STATUSES.i;
    traceCard(context, box, tree.nodes[node]);
    context.fillStyle = themed(isLit ? `${status.tone}-tint` : 'card');
    context.strokeStyle = isLit ? tone : themed('edge');
    context.lineWidth = isLit ? 1.5 : 0.75;
    context.fill();
    context.stroke();

    const size = Math.min(16 * scale, height - 3);
    const colour = isLit ? tone : themed('muted');
    drawIcon(context, kindIcon(tree.nodes[node]), {
        x: x + 16 * scale,
        y,
        size: 0.9 * size,
        colour,
    });
    drawLabel(context, box, tree.nodes[node]);
    if (status === STATUSES.i) return;

    const badge = { x: x + width - 16 * scale, y, size: 0.9 * size, weight: 2.1 };
    context.beginPath();
    context.arc(badge.x, y, 0.56 * size, 0, 2 * Math.PI);
    context.fillStyle = isLit ? tone : themed(`${status.tone}-tint`);
    context.fill();
    drawIcon(context, status.icon, { ...badge, colour: isLit ? themed('card') : tone });
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {string} text
 * @param {{x: number, y: number, scale: number, ink: string, paper: string}} at Its left end.
 * @returns {number} Its right end.
 */
function drawTag(context, text, { x, y, scale, ink, paper }) {
    context.font = font(Math.round(10 * scale), 600);
    const width = context.measureText(text).width + 10 * scale;
    context.beginPath();
    context.roundRect(x, y - 7 * scale, width, 14 * scale, 7 * scale);
    context.fillStyle = themed(paper);
    context.fill();
    context.fillStyle = themed(ink);
    context.fillText(text, x + 5 * scale, y + 0.5);
    return x + width;
}

/**
 * Beside a folded node, how many nodes it hides.
 * @param {CanvasRenderingContext2D} context
 * @param {Box} box
 * @param {number} hidden
 */
export function drawFold(context, { x, y, width, scale }, hidden) {
    const at = { x: x + width + 3 * scale, y, scale, ink: 'card', paper: 'muted' };
    drawTag(context, `+${count(hidden)}`, at);
}

/**
 * On a node's upper edge, its breakpoint and its forced result.
 * @param {CanvasRenderingContext2D} context
 * @param {Box} box
 * @param {Mark} mark
 */
export function drawMark(context, box, mark) {
    const scale = Math.max(box.scale, 0.9);
    const at = { x: box.x + 8, y: box.y - box.height / 2 - 2, scale, ink: 'card', paper: 'accent' };
    if (mark.breaks) at.x = drawTag(context, 'break', at) + 3;
    if (mark.forced) drawTag(context, `forced ${mark.forced.toLowerCase()}`, at);
}

/**
 * On the upper edge of a transition or a gate.
 * @param {CanvasRenderingContext2D} context
 * @param {Box} box
 * @param {'waiting' | 'locked'} word
 */
export function drawHold(context, { x, y, width, height, scale }, word) {
    const at = {
        x: x + width / 2,
        y: y - height / 2 - 2,
        scale: Math.max(scale, 0.9),
        ink: 'card',
    };
    drawTag(context, word, { ...at, paper: word === 'waiting' ? 'halted' : 'accent' });
}
