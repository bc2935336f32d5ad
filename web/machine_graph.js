/* A machine or a concurrence, as boxes and arrows. */

import { attribute, partsBelow } from './machines.js';

/** @import {TreeModel} from './tree_model.js' */

/**
 * @typedef {{name: string, node: number | null, result?: 'success' | 'failure'}} Box A state; or,
 *     with no node, an outcome or the whole of a concurrence.
 * @typedef {{from: number, to: number, node: number}} Arrow
 */

/** @param {string} list */
const wordsOf = (list) => list.split(';').map((word) => word.trim());

/**
 * @param {TreeModel} tree
 * @param {number} machine
 */
export function graphOf(tree, machine) {
    const states = partsBelow(tree, machine, 'state');
    /** @type {Box[]} */
    const boxes = states.map((node) => ({ name: tree.nodes[node].name, node }));
    const indices = new Map(boxes.map(({ name }, index) => [name, index]));
    const successes = ['SUCCESS', ...wordsOf(attribute(tree.nodes[machine], 'successes'))];
    const isConcurrent = tree.nodes[machine].part === 'concurrence';
    /** @type {Map<string, number>} A concurrence's outcome may have the name of a state. */
    const ends = isConcurrent ? new Map() : indices;

    /** @type {(from: number, node: number) => Arrow} */
    const arrow = (from, node) => {
        const name = attribute(tree.nodes[node], 'to');
        const result = successes.includes(name) ? 'success' : 'failure';
        const to = ends.get(name) ?? boxes.push({ name, node: null, result }) - 1;
        ends.set(name, to);
        return { from, to, node };
    };
    let whole = -1;
    /** @param {number} node A concurrence's transition comes from each state that it names. */
    const sources = (node) => {
        const named = wordsOf(attribute(tree.nodes[node], 'on'))
            .map((term) => indices.get(term.slice(0, term.lastIndexOf(':')).trim()))
            .filter((index) => index !== undefined);
        if (!named.length && whole < 0) whole = boxes.push({ name: 'any time', node: null }) - 1;
        return named.length ? named : [whole];
    };
    const arrows = [
        ...states.flatMap((node, from) =>
            partsBelow(tree, node, 'transition').map((way) => arrow(from, way)),
        ),
        ...partsBelow(tree, machine, 'transition').flatMap((way) =>
            sources(way).map((from) => arrow(from, way)),
        ),
    ];
    const first = indices.get(attribute(tree.nodes[machine], 'initial')) ?? 0;
    return { boxes, arrows, first, isConcurrent };
}
