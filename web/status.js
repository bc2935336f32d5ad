/* How each status looks. Each has a word and a shape, so that none depends on its colour. */

import { element, fill } from './dom.js';
import { icon } from './icons.js';
import { state } from './state.js';

/**
 * @typedef {'idle' | 'running' | 'success' | 'failure' | 'halted'} Tone
 * @typedef {{label: string, icon: import('./icons.js').Icon, tone: Tone}} Look
 * @typedef {Look & {rank: number}} Status Where nodes share a pixel, the highest rank shows.
 */

/** @type {Record<string, Status>} By the protocol's letters. */
export const STATUSES = {
    r: { label: 'Running', icon: 'running', tone: 'running', rank: 5 },
    s: { label: 'Success', icon: 'success', tone: 'success', rank: 2 },
    f: { label: 'Failure', icon: 'failure', tone: 'failure', rank: 4 },
    h: { label: 'Halted', icon: 'halted', tone: 'halted', rank: 3 },
    p: { label: 'Stopping', icon: 'stopping', tone: 'halted', rank: 5 },
    k: { label: 'Skipped', icon: 'skipped', tone: 'idle', rank: 1 },
    e: { label: 'Error', icon: 'error', tone: 'failure', rank: 6 },
    i: { label: 'Idle', icon: 'idle', tone: 'idle', rank: 0 },
};

/** @type {Status[]} */
const byCode = [];
for (const [letter, status] of Object.entries(STATUSES)) {
    byCode[letter.charCodeAt(0)] = byCode[letter.toUpperCase().charCodeAt(0)] = status;
}

/** @param {number} node */
export const statusOf = (node) => byCode[state.frame?.statuses.charCodeAt(node) ?? 0] ?? STATUSES.i;

/** @param {number} node */
export const wasVisited = (node) => (state.frame?.statuses[node] ?? 'i') < 'a';

/** @param {string} name Such as SUCCESS. */
export const statusNamed = (name) =>
    Object.values(STATUSES).find(({ label }) => label.toUpperCase() === name) ?? STATUSES.i;

/** @param {Look} look */
export function badge(look) {
    const made = element('span', { className: 'status' }, icon(look.icon), look.label);
    made.dataset.tone = look.tone;
    return made;
}

/**
 * @param {HTMLElement} holder
 * @param {Look | undefined} look
 */
export function showBadge(holder, look) {
    fill(holder, look?.label, () => (look ? [badge(look)] : []));
}
