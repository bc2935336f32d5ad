/* The requests that wait for the operator. A card is one request's for as long as it exists. */

import { send } from './connection.js';
import { button, element, part, setText } from './dom.js';
import { span } from './format.js';
import { icon } from './icons.js';
import { attribute, pathTo, present, shownParts, trigger, wayName } from './machines.js';
import { allow, carefulButton, command } from './orders.js';
import { state, watch } from './state.js';

/** @import {TreeModel} from './tree_model.js' */
/** @typedef {{key: string, node: number, id?: number, waited?: number}} Request */

const list = part('requests');

/** @returns {Request[]} */
function shownRequests() {
    const { frame, log } = state;
    const now = present();
    if (now) return now.requests.map((request) => ({ ...request, key: String(request.id) }));
    return (frame?.parts?.waiting ?? []).map((node) => {
        const asked = log.findLast(
            (line) =>
                line.kind === 'asked' &&
                line.node === node &&
                line.run === frame?.run &&
                line.tick <= frame.tick,
        );
        const waited = asked && frame ? frame.time - asked.time : undefined;
        return { key: `${state.tree?.fingerprint} ${node}`, node, waited };
    });
}

/**
 * @param {TreeModel} tree
 * @param {Request} request
 */
function makeCard(tree, { key, node, id }) {
    const name = wayName(tree, node);
    const where = [pathTo(tree, node) || tree.name, trigger(tree.nodes[node])]
        .filter(Boolean)
        .join(' · ');
    /** @type {(verb: 'approve' | 'refuse', label: string) => HTMLButtonElement} */
    const answer = (verb, label) =>
        carefulButton(
            { className: verb, ariaLabel: `${label} ${name}` },
            () => command({ verb, target: id }),
            icon(verb === 'approve' ? 'success' : 'failure'),
            label,
        );
    const answers = id ? [answer('approve', 'Approve'), answer('refuse', 'Refuse')] : [];
    const card = element(
        'li',
        { className: 'request' },
        element(
            'div',
            { className: 'headline' },
            element('h3', { title: name }, name),
            element('time'),
        ),
        element('p', { className: 'muted', title: where }, where),
        element('p', { className: 'need' }),
        element('div', { className: 'answers' }, ...answers),
    );
    card.dataset.key = key;
    return card;
}

/**
 * @param {TreeModel} tree
 * @param {number} node
 */
function need(tree, node) {
    const parts = shownParts();
    if (parts?.locked.includes(node)) return 'It is locked';
    if (parts?.level === 'off') return 'Autonomy is off';
    return `Needs ${attribute(tree.nodes[node], 'autonomy')}; the level is ${parts?.level}`;
}

/**
 * The card of a request that is over stays while its going would move another under the pointer.
 * @param {HTMLElement} card
 */
function retire(card) {
    if (card.contains(document.activeElement)) part('operator').focus();
    card.classList.add('over');
    card.dataset.key = '';
    for (const each of card.querySelectorAll('button')) each.disabled = true;
    for (const each of card.querySelectorAll('p.need')) each.textContent = 'No longer waiting';
    if (!card.matches(':hover, :has(~ :hover)')) card.remove();
}

/** @param {TreeModel} tree */
export function showRequests(tree) {
    const requests = shownRequests();
    const cards = new Map();
    for (const card of list.querySelectorAll('li')) {
        if (requests.some(({ key }) => key === card.dataset.key)) cards.set(card.dataset.key, card);
        else retire(card);
    }
    for (const request of requests) {
        const card = cards.get(request.key) ?? list.appendChild(makeCard(tree, request));
        setText(card.querySelector('.need'), need(tree, request.node));
        setText(
            card.querySelector('time'),
            request.waited === undefined ? '' : span(request.waited),
        );
        for (const each of card.querySelectorAll('button')) allow(each, false);
    }
    part('no-requests').hidden = list.children.length > 0;
}

/** In the header, it is of the present also while the page shows the past. */
function showAlarm() {
    const waiting = state.debug?.over ? 0 : (state.supervision?.requests.length ?? 0);
    button('alarm').hidden = !waiting;
    setText(part('alarm-text'), waiting ? `${waiting} waiting for you` : '');
}

export function startRequests() {
    button('alarm').onclick = () => {
        if (!state.frame?.following) send({ type: 'follow' });
        const first = list.querySelector('.approve:enabled');
        (first instanceof HTMLElement ? first : part('operator')).focus();
    };
    watch(['supervision', 'debug'], showAlarm);
}
