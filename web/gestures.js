/* Panning, zooming and clicking, by mouse, touchpad and touch. */

import { clamp } from './format.js';

/** A press that moves less than this is a click. */
const CLICK_SLACK = 4;
const PIXELS_PER_LINE = 30;

/**
 * @typedef {object} Gestures
 * @property {(right: number, down: number) => void} pan
 * @property {(factor: number, x: number, y: number) => void} zoom
 * @property {(x: number, y: number) => void} click
 * @property {(x: number, y: number) => void} hover
 */

/**
 * @param {HTMLElement} target
 * @param {Gestures} on
 */
export function hearGestures(target, on) {
    /** @type {Map<number, {x: number, y: number}>} */
    const pressed = new Map();
    let travelled = 0;

    target.addEventListener('pointerdown', (event) => {
        if (event.button > 1) return;
        target.setPointerCapture(event.pointerId);
        pressed.set(event.pointerId, { x: event.offsetX, y: event.offsetY });
        travelled = pressed.size > 1 ? Infinity : 0;
    });
    target.addEventListener('pointermove', ({ pointerId, offsetX: x, offsetY: y }) => {
        const last = pressed.get(pointerId);
        if (!last) return on.hover(x, y);
        const other = [...pressed.values()].find((pointer) => pointer !== last);
        pressed.set(pointerId, { x, y });
        travelled += Math.hypot(x - last.x, y - last.y);
        if (other) {
            const before = Math.hypot(last.x - other.x, last.y - other.y);
            on.zoom(Math.hypot(x - other.x, y - other.y) / (before || 1), other.x, other.y);
        } else if (travelled >= CLICK_SLACK) {
            on.pan(last.x - x, last.y - y);
        }
    });
    target.addEventListener('pointerup', (event) => {
        const wasPressed = pressed.delete(event.pointerId);
        if (wasPressed && travelled < CLICK_SLACK) on.click(event.offsetX, event.offsetY);
    });
    target.addEventListener('pointercancel', (event) => pressed.delete(event.pointerId));
    target.addEventListener('pointerleave', () => on.hover(NaN, NaN));

    // Browsers report a touchpad's pinch as a wheel with Ctrl held.
    const onWheel = (/** @type {WheelEvent} */ event) => {
        event.preventDefault();
        const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : PIXELS_PER_LINE;
        if (event.ctrlKey || event.metaKey) {
            on.zoom(
                Math.exp(-clamp(event.deltaY * unit, -30, 30) / 100),
                event.offsetX,
                event.offsetY,
            );
        } else {
            on.pan(event.deltaX * unit, event.deltaY * unit);
        }
    };
    target.addEventListener('wheel', onWheel, { passive: false });
}
