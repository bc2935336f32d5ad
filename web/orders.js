/* Giving the operator's commands, in such a way that a slip of the hand does not. */

import { send, serverClock } from './connection.js';
import { button, element, find, part, setText } from './dom.js';
import { PICTURE, canCommand, present } from './machines.js';
import { state, watch } from './state.js';

/** @import {Order} from './protocol.js' */

/** About as long as it takes to see a change, and to hold back a click that was already meant. */
const SETTLING_MS = 600;
export const NEEDS_CONTROL = 'On a live robot, this needs --allow-control';

const dialog = find('confirm', HTMLDialogElement);
/** @type {Order | null} */
let unconfirmed = null;
/** @type {WeakMap<HTMLElement, {place: string, timer: number}>} */
const places = new WeakMap();

/** @param {Order} order */
export function command(order) {
    send({ type: 'operator', sent: serverClock(), ...order });
}

/**
 * @param {number} node
 * @param {boolean} locks
 */
export function lock(node, locks) {
    const fingerprint = state.tree?.fingerprint;
    command({ verb: locks ? 'lock' : 'unlock', name: `#${node}`, fingerprint });
}

/**
 * @param {Order} order For a visit.
 * @param {{verb: string, question: string, effect: string}} words
 */
export function confirmThen(order, { verb, question, effect }) {
    unconfirmed = order;
    setText(part('confirm-title'), question);
    setText(part('confirm-effect'), effect);
    setText(button('confirm-yes'), verb);
    showConfirmation();
    dialog.showModal();
}

function showConfirmation() {
    const now = present();
    const visits = [now?.visit, ...(now?.states.map(({ visit }) => visit) ?? [])];
    const isOver = !visits.includes(unconfirmed?.target ?? -1);
    button('confirm-yes').disabled = isOver || !canCommand();
    const lost = canCommand() ? '' : 'There is no connection.';
    setText(part('confirm-fault'), isOver ? 'The mission has moved on since you asked.' : lost);
}

/**
 * A button that takes no click for a moment after it has appeared, moved or toggled; see `settle`.
 * @param {Partial<HTMLButtonElement>} properties
 * @param {() => void} act
 * @param {(Node | string)[]} children
 */
export function carefulButton(properties, act, ...children) {
    const made = element('button', { ariaDisabled: 'true', ...properties }, ...children);
    made.dataset.careful = '';
    made.onclick = () => made.ariaDisabled === 'true' || act();
    return made;
}

/**
 * To be called after each change to what holds careful buttons.
 * @param {HTMLElement} holder
 */
export function settle(holder) {
    for (const each of holder.querySelectorAll('button')) {
        const last = places.get(each);
        if (!('careful' in each.dataset)) continue;
        const top = each.getBoundingClientRect().top - holder.getBoundingClientRect().top;
        const scrolled = each.closest('.content')?.scrollTop ?? 0;
        const place = `${Math.round(top + scrolled)} ${each.ariaPressed}`;
        if (last?.place === place) continue;
        clearTimeout(last?.timer);
        each.ariaDisabled = 'true';
        const timer = setTimeout(() => (each.ariaDisabled = 'false'), SETTLING_MS);
        places.set(each, { place, timer });
    }
}

/**
 * @param {HTMLButtonElement} control
 * @param {boolean} steers It does more than answer a request, or hold the robot back.
 */
export function allow(control, steers) {
    const isBarred = steers && !state.hello?.canControl;
    control.disabled = !canCommand() || isBarred;
    control.title = isBarred && canCommand() ? NEEDS_CONTROL : (control.ariaLabel ?? '');
}

export function startOrders() {
    button('confirm-yes').onclick = () => unconfirmed && command(unconfirmed);
    watch([...PICTURE, 'connection'], () => dialog.open && showConfirmation());
}
