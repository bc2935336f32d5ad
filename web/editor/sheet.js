/* The sheet that the cards lie on: panning, zooming and fitting it. */

import { button, part } from '../dom.js';
import { clamp } from '../format.js';
import { hearGestures } from '../gestures.js';
import { announce, change, editor } from './store.js';

/** @typedef {{x: number, y: number, width: number, height: number}} Box From its top left. */

const MARGIN = 28;
const ZOOM_STEP = 1.3;
const LEAST_FIT = 0.5;
const READABLE_ZOOM = 0.85;
const EDGE = 24;
const EDGE_SPEED = 12;

export const viewport = part('viewport');
const view = { x: 0, y: 0, zoom: 1 };
/** @type {{width: number, height: number, start?: Box}} */
let size = { width: 0, height: 0 };
/** It stays fitted through edits and resizing, until it is moved. */
let isFitted = true;

function apply() {
    part('sheet').style.transform = `translate(${view.x}px, ${view.y}px) scale(${view.zoom})`;
    announce('view');
}

/** The part of the sheet that is in view, with some to spare. */
export function visibleBox() {
    const { x, y, zoom } = view;
    const [width, height] = [innerWidth / zoom, innerHeight / zoom];
    return { x: -x / zoom - MARGIN, y: -y / zoom - MARGIN, width, height };
}

/**
 * @param {number} right
 * @param {number} down
 */
function pan(right, down) {
    const { clientWidth, clientHeight } = viewport;
    view.x = clamp(view.x - right, 2 * MARGIN - size.width * view.zoom, clientWidth - 2 * MARGIN);
    view.y = clamp(view.y - down, 2 * MARGIN - size.height * view.zoom, clientHeight - 2 * MARGIN);
    isFitted = false;
    apply();
}

/** @param {number} factor */
function zoomBy(factor, x = viewport.clientWidth / 2, y = viewport.clientHeight / 2) {
    const grown = clamp(view.zoom * factor, 0.005, 2) / view.zoom;
    view.zoom *= grown;
    pan((x - view.x) * (grown - 1), (y - view.y) * (grown - 1));
}

/** @param {number} leastZoom A sheet that needs less is shown in part, at a readable size. */
function fit(leastZoom = LEAST_FIT) {
    const { clientWidth: width, clientHeight: height } = viewport;
    const zoom = Math.min((width - MARGIN) / size.width, (height - MARGIN) / size.height, 1);
    view.zoom = zoom < leastZoom ? READABLE_ZOOM : zoom;
    view.x = Math.round((width - size.width * view.zoom) / 2);
    view.y = Math.round((height - size.height * view.zoom) / 2);
    if (zoom < leastZoom && size.start) bringIntoView(size.start);
    isFitted = zoom >= LEAST_FIT;
    apply();
}

/**
 * @param {typeof size} extent
 * @param {boolean} isNew Whether it shows something else now.
 */
export function resizeSheet(extent, isNew) {
    size = extent;
    if (isNew || isFitted) fit();
}

/** @param {Box} box */
export function bringIntoView({ x, y, width, height }) {
    /** @type {(start: number, length: number, room: number) => number} */
    const outside = (start, length, room) =>
        start < 0 ? start - MARGIN : start + length > room ? start + length - room + MARGIN : 0;
    const right = outside(view.x + x * view.zoom, width * view.zoom, viewport.clientWidth);
    const down = outside(view.y + y * view.zoom, height * view.zoom, viewport.clientHeight);
    if (right || down) pan(right, down);
}

/**
 * The sheet's point under a drag, which pans the sheet at the viewport's edges.
 * @param {{clientX: number, clientY: number}} pointer
 * @returns {{x: number, y: number} | null} Null outside the viewport.
 */
export function follow({ clientX, clientY }) {
    const { left, top, width, height } = viewport.getBoundingClientRect();
    const [x, y] = [clientX - left, clientY - top];
    if (x < 0 || y < 0 || x > width || y > height) return null;
    /** @type {(at: number, room: number, start: number, length: number) => number} */
    const push = (at, room, start, length) =>
        Number(at > room - EDGE && start + length * view.zoom > room - EDGE) -
        Number(at < EDGE && start < EDGE);
    const [right, down] = [
        push(x, width, view.x, size.width),
        push(y, height, view.y, size.height),
    ];
    if (right || down) pan(right * EDGE_SPEED, down * EDGE_SPEED);
    return { x: (x - view.x) / view.zoom, y: (y - view.y) / view.zoom };
}

/**
 * @param {HTMLElement} target
 * @param {Box} box
 */
export function lay(target, { x, y, width, height }) {
    const style = `left:${x}px;top:${y}px;width:${width}px;height:${height}px`;
    if (target.dataset.at !== style) target.style.cssText = target.dataset.at = style;
}

export function startSheet() {
    // A wheel's own offsets are from the card under it.
    let [x, y] = [0, 0];
    const note = (/** @type {WheelEvent} */ event) => {
        const { left, top } = viewport.getBoundingClientRect();
        [x, y] = [event.clientX - left, event.clientY - top];
    };
    viewport.addEventListener('wheel', note, { capture: true, passive: true });
    hearGestures(viewport, {
        pan,
        zoom: (factor) => zoomBy(factor, x, y),
        click: () => change({ selected: editor.scope }),
        hover() {},
    });
    new ResizeObserver(() => isFitted && size.width && fit()).observe(viewport);
    button('zoom-in').onclick = () => zoomBy(ZOOM_STEP);
    button('zoom-out').onclick = () => zoomBy(1 / ZOOM_STEP);
    button('fit').onclick = () => fit(0);
}
