/* Drawing the tree. Each node gets as much detail as it has room for: a card, a bar, or a share in
 * a bar. So the work of drawing is bounded by the screen's size, and not by the tree's. */

import { LEAST_CARD_HEIGHT, drawCard, drawFold, drawHold, drawMark, traceCard } from './card.js';
import { CARD, COLUMN_GAP } from './diagram.js';
import { clamp } from './format.js';
import { state } from './state.js';
import { STATUSES, statusOf, wasVisited } from './status.js';
import { themed } from './theme.js';

/** @import {Camera} from './camera.js' */
/** @import {Column} from './diagram.js' */

/** Nodes that are nearer together than this, on the screen, share a bar. */
const BAR_PITCH = 3;
/** A bar's length tells its status, as its colour does. */
const BAR_LENGTHS = { idle: 0.2, success: 0.4, halted: 0.6, failure: 0.8, running: 1 };

/**
 * @param {Camera} camera
 * @param {number} node
 * @returns {import('./card.js').Box}
 */
export function boxOf(camera, node) {
    const { x, width } = camera.diagram.columnOf(node);
    const scale = camera.across;
    const y = camera.screenY(camera.diagram.y[node]);
    return { x: camera.screenX(x), y, width: width * scale, height: camera.heightOf(node), scale };
}

/**
 * The column's nodes that are on the screen. Of those that share a bar, the one that matters most.
 * @param {Camera} camera
 * @param {Column} column
 */
function nodesToDraw(camera, column) {
    const { diagram, surface } = camera;
    const reach = CARD.height * camera.across;
    const end = diagram.indexAt(column, camera.diagramY(surface.height + reach));
    /** @type {(node: number) => number} */
    const weight = (node) =>
        statusOf(node).rank + (wasVisited(node) ? 10 : 0) + (state.matches.has(node) ? 20 : 0);
    const chosen = [];
    let lastSlot = -1;
    for (let index = diagram.indexAt(column, camera.diagramY(-reach)); index < end; index++) {
        const node = column.nodes[index];
        const slot = Math.floor((diagram.y[node] * camera.zoom) / BAR_PITCH);
        if (slot !== lastSlot) chosen.push(node);
        else if (weight(node) > weight(chosen[chosen.length - 1])) chosen[chosen.length - 1] = node;
        lastSlot = slot;
    }
    return chosen;
}

/**
 * The lines from a column to the next, in rectangles, which are much quicker than paths.
 * @param {Camera} camera
 * @param {Column} column
 */
function drawTrunks(camera, column) {
    const { tree, y } = camera.diagram;
    const { context, height } = camera.surface;
    const left = camera.screenX(column.x + column.width);
    const half = (COLUMN_GAP / 2) * camera.across;
    let drawnTo = -1;
    context.fillStyle = themed('edge');
    for (const node of column.nodes) {
        const children = tree.children[node];
        if (!children.length || tree.folded.has(node)) continue;
        const top = Math.max(camera.screenY(y[children[0]]), -1);
        const bottom = Math.min(camera.screenY(y[children[children.length - 1]]), height + 1);
        if (bottom < top || bottom < drawnTo + 1) continue;
        drawnTo = bottom;
        context.fillRect(left, Math.floor(camera.screenY(y[node])), half, 1);
        context.fillRect(Math.floor(left + half), Math.floor(top), 1, bottom - Math.floor(top));
    }
}

/**
 * The way that this tick took from a node's parent to it.
 * @param {Camera} camera
 * @param {number} node
 */
function drawBranch(camera, node) {
    const { context, height } = camera.surface;
    const { tree, y } = camera.diagram;
    const status = statusOf(node);
    const gap = COLUMN_GAP * camera.across;
    const right = camera.screenX(camera.diagram.columnOf(node).x);
    const middle = Math.floor(right - gap / 2) + 0.5;
    /** @type {(node: number) => number} */
    const level = (at) => Math.floor(clamp(camera.screenY(y[at]), -gap, height + gap)) + 0.5;
    const from = level(tree.nodes[node].parent ?? 0);
    const to = level(node);
    const thickness = Math.min(status === STATUSES.r ? 2.6 : 1.8, 1 + camera.heightOf(node) / 8);
    context.fillStyle = themed(status.tone);
    const edge = thickness / 2;
    context.fillRect(right - gap, from - edge, gap / 2, thickness);
    context.fillRect(
        middle - edge,
        Math.min(from, to) - edge,
        thickness,
        Math.abs(to - from) + thickness,
    );
    context.fillRect(middle, to - edge, right - middle, thickness);
}

/**
 * @param {Camera} camera
 * @param {Column} column
 * @param {number[]} nodes
 */
function drawLinesTo(camera, column, nodes) {
    const { context } = camera.surface;
    const half = (COLUMN_GAP / 2) * camera.across;
    const left = camera.screenX(column.x) - half;
    context.fillStyle = themed('edge');
    for (const node of nodes) {
        context.fillRect(left, Math.floor(camera.screenY(camera.diagram.y[node])), half, 1);
    }
    // A branch may cross the screen on its way to a node that is off it.
    const isLit = (/** @type {number} */ node) => wasVisited(node) && statusOf(node) !== STATUSES.i;
    const below = camera.diagram.indexAt(column, camera.diagramY(camera.surface.height));
    const above = camera.diagram.indexAt(column, camera.diagramY(0));
    const passing = [
        column.nodes.findLast((node, index) => index < above && isLit(node)),
        column.nodes.find((node, index) => index >= below && isLit(node)),
    ].filter((node) => node !== undefined);
    const lit = [...passing, ...nodes.filter(isLit)];
    for (const node of lit.sort((a, b) => statusOf(a).rank - statusOf(b).rank)) {
        drawBranch(camera, node);
    }
}

/**
 * @param {Camera} camera
 * @param {number} node
 */
function drawNode(camera, node) {
    const { context } = camera.surface;
    const { tree } = camera.diagram;
    const box = boxOf(camera, node);
    context.globalAlpha = state.matches.size && !state.matches.has(node) ? 0.35 : 1;
    if (box.height >= LEAST_CARD_HEIGHT) {
        drawCard(context, box, tree, node);
        if (tree.folded.has(node)) drawFold(context, box, tree.descendants[node]);
    } else {
        const { tone } = statusOf(node);
        const height = Math.max(BAR_PITCH - 1, Math.floor(box.height));
        if (!state.matches.has(node)) context.globalAlpha *= wasVisited(node) ? 0.75 : 0.45;
        context.fillStyle = themed(state.matches.has(node) ? 'accent' : tone);
        context.fillRect(
            box.x,
            Math.round(box.y - height / 2),
            box.width * BAR_LENGTHS[tone],
            height,
        );
    }
    context.globalAlpha = 1;
}

/**
 * @param {Camera} camera
 * @param {number | null} node
 * @param {number} thickness
 */
function drawRing(camera, node, thickness) {
    if (node === null) return;
    const { context } = camera.surface;
    const { tree } = camera.diagram;
    const shown = tree.standIn(node);
    traceCard(context, boxOf(camera, shown), tree.nodes[shown], 3);
    context.strokeStyle = themed('accent');
    context.lineWidth = thickness;
    context.stroke();
}

/**
 * @param {Camera} camera
 * @param {number | null} hovered
 */
export function paintTree(camera, hovered) {
    const { diagram, surface } = camera;
    const context = surface.clear();
    const columns = diagram.columns.filter(
        ({ x, width }) =>
            camera.screenX(x + width + COLUMN_GAP) > 0 &&
            camera.screenX(x - COLUMN_GAP) < surface.width,
    );
    for (const column of columns) drawTrunks(camera, column);
    for (const column of columns.toReversed()) {
        const nodes = nodesToDraw(camera, column);
        const spaced = nodes.filter((node) => diagram.room[node] * camera.zoom >= BAR_PITCH);
        if (column !== diagram.columns[0]) drawLinesTo(camera, column, spaced);
        for (const node of nodes) drawNode(camera, node);
    }
    drawRing(camera, hovered, 1);
    drawRing(camera, state.selected, 2);
    for (const word of /** @type {const} */ (['locked', 'waiting'])) {
        for (const node of state.frame?.parts?.[word] ?? [])
            drawHold(context, boxOf(camera, diagram.tree.standIn(node)), word);
    }
    for (const mark of state.debug?.marks ?? []) {
        // The marks of the tree before may outlast it by a message.
        if (mark.node >= diagram.tree.nodes.length) continue;
        drawMark(context, boxOf(camera, diagram.tree.standIn(mark.node)), mark);
    }
}
