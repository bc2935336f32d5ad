/* Machines and gates: how they read, and how they stand at the tick shown. */

import { state } from './state.js';

/** @import * as Protocol from './protocol.js' */
/** @import {TreeModel} from './tree_model.js' */

/** @type {Protocol.Level[]} */
export const LEVELS = ['off', 'low', 'high', 'full'];

/**
 * What the tree writes for it, or ''.
 * @param {Protocol.TreeNode} node
 * @param {string} name
 */
export const attribute = (node, name) =>
    node.ports?.find((port) => port.name === name)?.value ?? '';

/** @param {Protocol.TreeNode} node */
export const holdsStates = ({ part }) => part === 'machine' || part === 'concurrence';

/** @param {Protocol.TreeNode} node */
export const asks = ({ part }) => part === 'transition' || part === 'gate';

/**
 * Such as "on SUCCESS if battery > 20".
 * @param {Protocol.TreeNode} transition
 */
export const trigger = (transition) =>
    ['on', 'if']
        .filter((name) => attribute(transition, name))
        .map((name) => `${name} ${attribute(transition, name)}`)
        .join(' ');

/**
 * The level that it needs, unless that is the usual one.
 * @param {Protocol.TreeNode} node
 */
export function unusualNeed(node) {
    const needs = attribute(node, 'autonomy');
    return needs === 'high' || needs === 'full' ? needs : '';
}

/**
 * The second line of its card.
 * @param {Protocol.TreeNode} node
 */
export function caption(node) {
    if (node.part === 'gate') return `needs ${attribute(node, 'autonomy')}`;
    if (node.part === 'transition') {
        const to = node.name.includes('->') ? '' : `to ${attribute(node, 'to')}`;
        return [unusualNeed(node), to, trigger(node)].filter(Boolean).join(' · ');
    }
    return node.kind === 'subtree' ? `SubTree ${node.type}` : node.type;
}

/**
 * @param {TreeModel} tree
 * @param {number} node
 * @param {Protocol.TreeNode['part']} part
 */
export const partsBelow = (tree, node, part) =>
    tree.children[node].filter((child) => tree.nodes[child].part === part);

/**
 * What a transition or a gate lets happen: "Check → Fly", or "Start Land".
 * @param {TreeModel} tree
 * @param {number} node
 * @returns {string}
 */
export function wayName(tree, node) {
    const { part, parent } = tree.nodes[node];
    if (part === 'transition')
        return `${tree.nodes[parent ?? 0].name} → ${attribute(tree.nodes[node], 'to')}`;
    return part === 'gate' ? wayName(tree, node + 1) : `Start ${tree.nodes[node].name}`;
}

/**
 * The machines and states above a node, from the top.
 * @param {TreeModel} tree
 * @param {number} node
 */
export const pathTo = (tree, node) =>
    tree
        .ancestors(node)
        .map((above) => tree.nodes[above])
        .filter(({ part }) => part && part !== 'gate')
        .map(({ name }) => name)
        .reverse()
        .join(' / ');

/** The supervisor's own word, if the page is showing the present and that is of the same tree. */
export function present() {
    const { supervision, tree, frame, debug } = state;
    // Between a server's goals there is no tree, but the level can be set.
    const fits = [null, tree?.fingerprint].includes(supervision?.fingerprint);
    return fits && (frame?.following ?? true) && !debug?.over ? supervision : null;
}

export const canCommand = () => Boolean(present()) && state.connection === 'open';

/** @returns {Protocol.Parts | undefined} */
export function shownParts() {
    const now = present();
    if (!now) return state.frame?.parts;
    const nodesOf = (/** @type {{node: number}[]} */ list) => list.map(({ node }) => node);
    const { level, locked, refused } = now;
    return { level, locked, refused, active: nodesOf(now.states), waiting: nodesOf(now.requests) };
}

/** The topics on which `present` and `shownParts` depend. */
export const PICTURE = /** @type {const} */ (['tree', 'parts', 'supervision', 'debug']);
