/* A machine or a concurrence on the sheet, as a state diagram. */

import { curveThrough, layOutMachine } from '../machine_layout.js';
import { faceOf, widthOf } from './cards.js';
import { distanceTo, drag, nearest } from './drag.js';
import { connectState, set } from './edits.js';
import { endsOf, listed } from './model.js';
import { placeAt } from './places.js';
import { dropAt } from './tree_picture.js';

/** @import {Card, Face, Picture} from './cards.js' */
/** @import {Item} from './model.js' */
/** @import {Box} from './sheet.js' */

const REACH = 14;
const MOST_ARRIVALS = 6;

/** @type {(box: Box) => Box} The layout gives middles. */
const fromCorner = ({ x, y, width, height }) => ({
    x: Math.round(x - width / 2),
    y: Math.round(y - height / 2),
    width,
    height,
});

/**
 * @param {Item} state
 * @param {boolean} isInitial
 * @returns {Face}
 */
function stateFace(state, isInitial) {
    const held = state.nodes[0] && faceOf(state.nodes[0]);
    const tags = [...(isInitial ? ['initial'] : []), ...(held?.tags ?? [])];
    return {
        shape: 'state',
        title: state.title,
        detail: held?.title ?? 'empty',
        icon: held?.icon,
        tags,
    };
}

/**
 * @param {Item} transition
 * @returns {Face}
 */
function transitionFace(transition) {
    const [on, condition, effect, level] = ['on', 'if', 'do', 'autonomy'].map((name) =>
        transition.get(name),
    );
    const [title = 'always', ...rest] = [
        on,
        condition && `if ${condition}`,
        effect && `do ${effect}`,
    ].filter(Boolean);
    return { shape: 'transition', title, detail: rest.join(' '), tags: level ? [level] : [] };
}

/**
 * @param {Item} machine
 * @param {string} name
 * @returns {Face}
 */
function endFace(machine, name) {
    const succeeds = name === 'SUCCESS' || listed(machine.get('successes')).includes(name);
    return { shape: 'end', title: name, icon: succeeds ? 'success' : 'failure' };
}

/**
 * Each transition with the state that it leaves. A concurrence's leaves all that it names, or else
 * the card that stands for the whole.
 * @param {Item} machine
 */
function arrowsOf(machine) {
    const states = machine.nodes;
    const own = states.flatMap((state, from) => state.transitions.map((item) => ({ item, from })));
    const shared = machine.is('Concurrence') ? machine.transitions : [];
    return own.concat(
        shared.flatMap((item) => {
            const names = listed(item.get('on')).map((term) => term.split(':')[0].trim());
            const sources = [...states.keys()].filter((i) => names.includes(states[i].title));
            return (sources.length ? sources : [-1]).map((from) => ({ item, from }));
        }),
    );
}

/**
 * Starts a drag that ends on a state or an end.
 * @param {PointerEvent} press
 * @param {Card} from
 * @param {Card[]} targets
 * @param {(to: string) => void} act
 */
function dragArrow(press, { box, face }, targets, act) {
    const anchor = { x: box.x + box.width / 2, y: box.y + box.height / 2 };
    // A slip of the pointer within a state is no loop.
    let hasLeft = false;
    /** @type {import('./drag.js').Aim} */
    const aim = (point) => {
        hasLeft ||= distanceTo(box, point) > 0;
        const target = hasLeft && nearest(targets, point, REACH);
        if (!target) return null;
        const to = target.face.title;
        return { text: `to ${to}`, box: target.box, act: () => act(to) };
    };
    drag(press, face.shape === 'state' ? 'New transition' : face.title, aim, anchor);
}

/**
 * Edges that are not drawn, which keep the ends that nothing leads to below the states.
 * @param {Face[]} faces
 * @param {{to: number}[]} edges
 */
function anchorsOf(faces, edges) {
    const reached = new Set(edges.map(({ to }) => to));
    const from = faces.findIndex(({ shape }) => shape === 'end') - 1;
    return [...faces.keys()]
        .filter((to) => to > from && !reached.has(to))
        .map((to) => ({ from, to, width: 0, height: 24 }));
}

/**
 * Where each arrow ends, in `faces`. Many arrows to one place would fill the sheet, so each of
 * them gets a card of its own that names the place.
 * @param {string[]} targets
 * @param {Face[]} faces Is added to.
 */
function arrivals(targets, faces) {
    const places = new Map(faces.map((face, i) => [face.title, i]));
    /** @type {Map<string, number>} */
    const counts = new Map();
    for (const to of targets) counts.set(to, (counts.get(to) ?? 0) + 1);
    return targets.map((to) => {
        const place = places.get(to) ?? 0;
        if ((counts.get(to) ?? 0) <= MOST_ARRIVALS) return place;
        const { shape, icon } = faces[place];
        return (
            faces.push({ shape: 'end', title: to, icon: shape === 'end' ? icon : 'chevron' }) - 1
        );
    });
}

/**
 * The cards of the states, which come first, and of the ends; and the arrows with their labels.
 * @param {Item} machine
 */
function arrange(machine) {
    const states = machine.nodes;
    const initial = machine.is('StateMachine') && (machine.get('initial') || states[0]?.title);
    const first = states.findIndex((state) => state.title === initial);
    const arrows = arrowsOf(machine).map((each) => ({ ...each, face: transitionFace(each.item) }));
    const faces = states.map((state, i) => stateFace(state, i === first));
    if (!states.length || arrows.some(({ from }) => from < 0)) {
        faces.push({ shape: 'slot', title: states.length ? 'Any state' : 'Drop a node here' });
    }
    faces.push(...endsOf(machine).map((name) => endFace(machine, name)));
    const ends = arrivals(
        arrows.map(({ item }) => item.get('to') ?? ''),
        faces,
    );
    const edges = arrows.map(({ face, from }, i) => ({
        from: from < 0 ? states.length : from,
        to: ends[i],
        width: widthOf(face, 18),
        height: face.detail ? 38 : 24,
    }));
    const sizes = faces.map((face) => ({
        width: Math.max(widthOf(face, 66), 110),
        height: face.shape === 'end' ? 32 : 48,
    }));
    const top = Math.max(first, 0);
    const layout = layOutMachine(sizes, [...edges, ...anchorsOf(faces, edges)], top);
    /** @type {Card[]} */
    const boxes = faces.map((face, i) => ({
        key: `${states[i]?.serial ?? `end ${i - states.length}`}`,
        item: states[i] ?? null,
        face,
        box: fromCorner(layout.states[i]),
    }));
    /** @type {Card[]} */
    const labels = arrows.map(({ item, face, from }, i) => ({
        key: `${item.serial} from ${states[from]?.serial}`,
        item,
        face,
        box: fromCorner(layout.edges[i].label),
    }));
    const lines = arrows.map(({ item }, i) => ({
        item,
        path: curveThrough(layout.edges[i].points),
    }));
    return {
        width: layout.width,
        height: layout.height,
        start: boxes[top].box,
        boxes,
        labels,
        lines,
    };
}

/**
 * @param {Item} machine
 * @returns {Picture}
 */
export function pictureOfMachine(machine) {
    const { boxes, labels, ...picture } = arrange(machine);
    const shapes = machine.is('Concurrence') ? ['end'] : ['end', 'state'];
    const targets = boxes.filter(({ face }) => shapes.includes(face.shape));
    const cards = [...boxes, ...labels].sort((a, b) => (a.item?.index ?? 0) - (b.item?.index ?? 0));
    for (const card of cards) {
        const { item } = card;
        if (!item) continue;
        const lead = (/** @type {string} */ to) =>
            item.is('Transition') ? set(item, 'to', to) : connectState(item, to);
        card.grab = (press) => dragArrow(press, card, targets, lead);
    }
    const whole = { x: -12, y: -12, width: picture.width + 24, height: picture.height + 24 };
    return {
        ...picture,
        cards,
        aim: (load) => (point) => {
            const card = nearest(boxes, point, 0);
            const inState = card?.item && placeAt(load, card.item, ['inside']);
            if (inState) return dropAt(load, inState, card.box);
            const place = placeAt(load, machine, ['inside']);
            return place && dropAt(load, place, whole);
        },
    };
}
