/* The panels below the sheet, of which one is open. */

import { part } from '../dom.js';
import { announce } from './store.js';

const PANELS = ['findings', 'run', 'xml'];

/** @param {string} name */
export function showPanel(name) {
    for (const each of PANELS) {
        part(`${each}-panel`).hidden = each !== name;
        part(`${each}-tab`).ariaSelected = String(each === name);
    }
    announce('texts');
}

export function startDock() {
    for (const name of PANELS) part(`${name}-tab`).onclick = () => showPanel(name);
}
