/* The states that are active, each with the transitions that lead out of it. */

import { element, link, part, setText } from './dom.js';
import { icon } from './icons.js';
import {
    attribute,
    holdsStates,
    partsBelow,
    pathTo,
    present,
    shownParts,
    trigger,
    unusualNeed,
    wayName,
} from './machines.js';
import { allow, carefulButton, confirmThen, lock } from './orders.js';
import { reveal } from './state.js';

/** @import {TreeModel} from './tree_model.js' */
/** @typedef {{row: HTMLElement, refresh: () => void}} Row */

const list = part('active');
/** @type {Map<string, Row>} By the visit, so that a button never passes to a later one. */
let rows = new Map();

/**
 * @param {TreeModel} tree
 * @param {number} node
 * @param {number | undefined} visit Of its state.
 * @returns {Row}
 */
function transitionRow(tree, node, visit) {
    const name = wayName(tree, node);
    const transition = tree.nodes[node];
    const isLocked = () => shownParts()?.locked.includes(node) ?? false;
    const toggle = carefulButton(
        { className: 'plain', ariaLabel: `Lock ${name}` },
        () => lock(node, toggle.ariaPressed !== 'true'),
        icon('lock'),
    );
    const effect =
        `What runs in ${tree.nodes[transition.parent ?? 0].name} is halted. The transition ` +
        `“${trigger(transition)}” is taken whatever its conditions, its lock and the level.`;
    const force = carefulButton(
        { ariaLabel: `Force ${name}, ${trigger(transition)}` },
        () =>
            confirmThen(
                { verb: 'force', target: visit, name: `#${node}` },
                { verb: 'Force', question: `Force ${name}?`, effect },
            ),
        'Force',
    );
    const words = element(
        'span',
        { className: 'words', title: `${name} ${trigger(transition)}` },
        element('strong', {}, `→ ${attribute(transition, 'to')} `),
        element('span', { className: 'muted' }, trigger(transition)),
    );
    const tag = element('span', { className: 'tag' }, unusualNeed(transition));
    const row = element('div', { className: 'way' }, words, tag, toggle, visit ? force : '');
    const refresh = () => {
        row.classList.toggle('waiting', shownParts()?.waiting.includes(node));
        row.classList.toggle('refused', shownParts()?.refused.includes(node));
        toggle.ariaPressed = String(isLocked());
        allow(toggle, isLocked());
        allow(force, true);
    };
    return { row, refresh };
}

/**
 * @param {TreeModel} tree
 * @param {number} node
 * @param {number | undefined} visit
 * @returns {Row}
 */
function stateRow(tree, node, visit) {
    const { name } = tree.nodes[node];
    const path = pathTo(tree, node);
    const effect =
        'Its states are halted and it fails. What is above it goes on from that failure.';
    const preempt = carefulButton(
        { ariaLabel: `Pre-empt ${name}` },
        () =>
            confirmThen(
                { verb: 'preempt', target: visit },
                { verb: 'Pre-empt', question: `Pre-empt ${name}?`, effect },
            ),
        'Pre-empt',
    );
    const words = element(
        'span',
        { className: 'words', title: path },
        element('span', { className: 'muted' }, path && `${path} / `),
        link(name, () => reveal(node)),
    );
    const isMachine = holdsStates(tree.nodes[node]);
    const ways = partsBelow(tree, node, 'transition').map((way) => transitionRow(tree, way, visit));
    const row = element(
        'li',
        { className: isMachine ? 'machine' : 'state' },
        element(
            'div',
            { className: 'name' },
            icon(isMachine ? 'machine' : 'running'),
            words,
            isMachine && visit ? preempt : '',
        ),
        ...ways.map((way) => way.row),
    );
    const refresh = () => {
        allow(preempt, true);
        for (const way of ways) way.refresh();
    };
    return { row, refresh };
}

/** @param {TreeModel} tree */
export function showActiveStates(tree) {
    /** @type {{node: number, visit?: number}[]} */
    const active = present()?.states ?? shownParts()?.active.map((node) => ({ node })) ?? [];
    const before = rows;
    rows = new Map(
        active.map(({ node, visit }) => {
            const key = `${tree.fingerprint} ${node} ${visit}`;
            return [key, before.get(key) ?? stateRow(tree, node, visit)];
        }),
    );
    for (const [key, { row }] of before) {
        if (rows.has(key)) continue;
        if (row.contains(document.activeElement)) part('operator').focus();
        row.remove();
    }
    [...rows.values()].forEach(({ row, refresh }, index) => {
        if (list.children[index] !== row) list.insertBefore(row, list.children[index] ?? null);
        refresh();
    });
    const states = active.map(({ node }) => tree.nodes[node]).filter((each) => !holdsStates(each));
    setText(part('active-names'), states.map(({ name }) => name).join(' · '));
    part('no-states').hidden = rows.size > 0;
}
