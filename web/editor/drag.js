/* Dragging with any pointer, with a label that says what a drop would do. Escape cancels. */

import { element, part, setText } from '../dom.js';
import { follow, lay } from './sheet.js';

/** @import {Box} from './sheet.js' */

/**
 * @typedef {object} Drop
 * @property {string} text
 * @property {Box} box Of its mark.
 * @property {() => void} act
 *
 * @typedef {(point: {x: number, y: number}) => Drop | null} Aim
 */

/** A press that moves less than this is a click. */
const SLACK = 5;

/**
 * @param {PointerEvent} press
 * @param {string} name Of what is dragged.
 * @param {Aim} aim
 * @param {{x: number, y: number}} [anchor] Where a line to the pointer starts.
 */
export function drag(press, name, aim, anchor) {
    if (press.button !== 0) return;
    const [mark, band] = [part('drop-mark'), document.getElementById('band')];
    const [note, ended] = [element('span', { className: 'muted' }), new AbortController()];
    const label = element('div', { id: 'dragged' }, element('strong', {}, name), note);
    let pointer = press;
    /** @type {Drop | null} */
    let drop = null;

    function show() {
        const point = follow(pointer);
        drop = point && aim(point);
        mark.hidden = !drop;
        if (drop) lay(mark, drop.box);
        setText(note, drop?.text ?? '');
        label.style.translate = `${pointer.clientX + 14}px ${pointer.clientY + 14}px`;
        if (anchor && point)
            band?.setAttribute('d', `M${anchor.x} ${anchor.y}L${point.x} ${point.y}`);
    }
    // Each frame, since the sheet pans under a pointer that rests at its edge.
    function animate() {
        if (ended.signal.aborted) return;
        show();
        requestAnimationFrame(animate);
    }
    /** @param {PointerEvent} event */
    function move(event) {
        pointer = event;
        const distance = Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY);
        if (label.isConnected || distance < SLACK) return;
        document.body.append(label);
        animate();
    }
    /** @param {boolean} drops */
    function end(drops) {
        if (drops && label.isConnected) show();
        ended.abort();
        label.remove();
        mark.hidden = true;
        band?.removeAttribute('d');
        if (drops) drop?.act();
    }
    const options = { signal: ended.signal, capture: true };
    addEventListener('pointermove', move, options);
    addEventListener('pointerup', () => end(true), options);
    addEventListener('pointercancel', () => end(false), options);
    addEventListener(
        'keydown',
        (event) => {
            event.stopPropagation();
            if (event.key === 'Escape') end(false);
        },
        options,
    );
}

/**
 * @param {Box} box
 * @param {{x: number, y: number}} point
 */
export const distanceTo = ({ x, y, width, height }, point) =>
    Math.hypot(
        Math.max(x - point.x, 0, point.x - x - width),
        Math.max(y - point.y, 0, point.y - y - height),
    );

/**
 * @template {{box: Box}} T
 * @param {T[]} things
 * @param {{x: number, y: number}} point
 * @param {number} reach
 */
export function nearest(things, point, reach) {
    let found;
    for (const thing of things) {
        const distance = distanceTo(thing.box, point);
        if (distance <= reach) [found, reach] = [thing, distance];
    }
    return found;
}
