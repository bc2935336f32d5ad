/* The axis of ticks that the timeline and the plots share. */

import { seek } from './connection.js';
import { clamp } from './format.js';
import { shownRun, state } from './state.js';
import { themed } from './theme.js';

/** @import {Surface} from './surface.js' */

export const AXIS_MARGIN = 14;

/** The ticks that can be shown. A frame may be newer than the last news of its run. */
export function tickRange() {
    const known = state.timeline ?? shownRun();
    const last = Math.max(known?.lastTick ?? 0, state.frame?.tick ?? 0);
    return { first: Math.min(known?.firstTick ?? 1, last), last };
}

/**
 * @param {Surface} surface
 * @returns {(tick: number) => number}
 */
export function tickScale(surface) {
    const { first, last } = tickRange();
    const step = (surface.width - 2 * AXIS_MARGIN) / Math.max(1, last - first);
    return (tick) => AXIS_MARGIN + (clamp(tick, first, last) - first) * step;
}

/**
 * @param {Surface} surface
 * @param {number} top
 * @param {number} bottom
 */
export function drawPlayhead(surface, top, bottom) {
    const x = tickScale(surface)(state.frame?.tick ?? 0);
    surface.context.fillStyle = themed('accent');
    surface.context.fillRect(x - 1, top, 2, bottom - top);
    return x;
}

/**
 * Pressing and dragging on the canvas chooses a tick.
 * @param {Surface} surface
 * @param {(x: number, y: number) => number | undefined} snap A tick to prefer for a press.
 */
export function hearScrubbing(surface, snap = () => undefined) {
    const { canvas } = surface;
    const tickAt = (/** @type {number} */ x) => {
        const { first, last } = tickRange();
        return (
            first +
            (last - first) * clamp((x - AXIS_MARGIN) / (surface.width - 2 * AXIS_MARGIN), 0, 1)
        );
    };
    canvas.addEventListener('pointerdown', (event) => {
        if (event.button) return;
        canvas.setPointerCapture(event.pointerId);
        seek(snap(event.offsetX, event.offsetY) ?? tickAt(event.offsetX));
    });
    canvas.addEventListener('pointermove', (event) => {
        if (canvas.hasPointerCapture(event.pointerId)) seek(tickAt(event.offsetX));
    });
}
