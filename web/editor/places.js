/* Where a node can go, and the edits that put it there. */

import { at } from './link.js';
import { Item, RESULTS, unusedName } from './model.js';
import { editor, typeOf } from './store.js';

/** @import * as Protocol from './protocol.js' */

/**
 * @typedef {Item | Protocol.Fresh} Load An element to move, or a new one.
 * @typedef {{target: Item, side: 'before' | 'after' | 'inside' | 'around'}} Place
 */

/** @param {Load} load */
const tagOf = (load) => (load instanceof Item ? load.source.tag : load.tag);

/** @param {Item} item */
function capacity(item) {
    if (item.is('BehaviorTree', 'State')) return 1;
    const type = typeOf(item);
    const seemsLeaf = (!type || type.origin === 'unknown') && !item.children.length;
    return item.isCall || seemsLeaf ? 0 : (type?.maxChildren ?? Infinity);
}

/**
 * @param {Item} item
 * @param {Load} [load]
 */
export const hasRoom = (item, load) =>
    item.nodes.filter((child) => child !== load).length < capacity(item);

/** @param {Load} load */
function canWrap(load) {
    if (load instanceof Item || load.children?.length || load.tag === 'SubTree') return false;
    return editor.types.get(load.tag)?.maxChildren !== 0;
}

/**
 * The first of these sides of the target that can take the load.
 * @param {Load} load
 * @param {Item} target
 * @param {Place['side'][]} sides
 * @returns {Place | null}
 */
export function placeAt(load, target, sides) {
    if (load instanceof Item && target.path.includes(load)) return null;
    if (tagOf(load) === 'Transition') {
        return target.is('State', 'Concurrence') ? { target, side: 'inside' } : null;
    }
    const isState = tagOf(load) === 'State';
    const isNode = target !== editor.scope && !target.is('Transition');
    const isBeside = isNode && (!isState || Boolean(target.parent?.isMachine));
    const fits = {
        inside: hasRoom(target, load) && (!isState || target.isMachine),
        around: isNode && !isState && !target.is('State') && canWrap(load),
        before: isBeside,
        after: isBeside,
    };
    const side = sides.find((each) => fits[each]);
    return side ? { target, side } : null;
}

/**
 * Beside an only child, both go into a new Sequence.
 * @param {Load} load
 * @param {Place} place
 */
const needsSequence = (load, { target, side }) =>
    (side === 'before' || side === 'after') && target.parent && !hasRoom(target.parent, load);

/** @param {Place} place */
const parentAt = ({ target, side }) => (side === 'inside' ? target : (target.parent ?? target));

/**
 * @param {Load} load
 * @param {Place} place
 */
export function describe(load, place) {
    const where = `${place.side} ${place.target.title}`;
    if (parentAt(place).isMachine) return `as a state of ${parentAt(place).title}`;
    return needsSequence(load, place) ? `${where}, in a new Sequence` : where;
}

/**
 * @param {Protocol.Fresh} node
 * @param {Item | null} machine
 * @returns {Protocol.Fresh} A state that is the node or holds it, with a name of its own.
 */
function asState(node, machine) {
    const given = new Map(node.attributes);
    const taken = [...RESULTS, ...(machine?.nodes ?? []).map((state) => state.get('name'))];
    const name = unusedName(given.get('name') ?? given.get('ID') ?? node.tag, taken);
    if (node.tag === 'State') return { ...node, attributes: [...given.set('name', name)] };
    return { tag: 'State', attributes: [['name', name]], children: [node] };
}

/**
 * @param {Item} item
 * @param {Item | null} machine
 * @returns {Protocol.Fresh} An empty state that is named after the item.
 */
const stateFor = (item, machine) => ({ ...asState(item.copy(), machine), children: [] });

/**
 * @param {Item} target
 * @param {Protocol.Fresh} node
 * @returns {Protocol.Edit[]}
 */
function wrap(target, node) {
    if (node.tag !== 'StateMachine' && node.tag !== 'Concurrence') {
        return [{ type: 'wrap', element: at(target), node }];
    }
    return [
        { type: 'wrap', element: at(target), node: stateFor(target, null) },
        { type: 'wrap', element: -1, node },
    ];
}

/**
 * @param {Load} load
 * @param {Place} place
 * @returns {Protocol.Edit[]}
 */
export function editsFor(load, place) {
    const { target, side } = place;
    if (side === 'around' && !(load instanceof Item)) return wrap(target, load);
    if (needsSequence(load, place)) {
        // The Sequence takes the target's number, and those from there on are one higher.
        const shifted = (/** @type {Item} */ item) => at(item) + Number(at(item) >= at(target));
        const where = { parent: -1, before: side === 'before' ? shifted(target) : null };
        return [
            ...wrap(target, { tag: 'Sequence' }),
            load instanceof Item
                ? { type: 'move', element: shifted(load), ...where }
                : { type: 'insert', node: load, ...where },
        ];
    }
    const parent = parentAt(place);
    const isTransition = tagOf(load) === 'Transition';
    const last = isTransition ? null : (parent.transitions[0] ?? null);
    const next = side === 'inside' ? last : side === 'before' ? target : target.next;
    const before = next && next === load ? next.next : next;
    const where = { parent: at(parent), before: before && at(before) };
    const becomesState = parent.isMachine && !isTransition;
    if (!(load instanceof Item)) {
        return [{ type: 'insert', node: becomesState ? asState(load, parent) : load, ...where }];
    }
    /** @type {Protocol.Edit} */
    const move = { type: 'move', element: at(load), ...where };
    if (!becomesState || load.is('State')) return [move];
    return [move, { type: 'wrap', element: -1, node: stateFor(load, parent) }];
}
