/* A machine or a concurrence on the sheet, as a state diagram. */

import { curveThrough, layOutMachine } from '../machine_layout.js';
import { faceOf, widthOf } from './cards.js';
import { drag, nearest } from './drag.js';
import { connectState, set } from './edits.js';
import { endsOf, listed } from './model.js';
import { placeAt } from './places.js';
import { dropAt } from './tree_picture.js';

/** @import {Card, Face, Picture} from './cards.js' */
/** @import {Item} from './model.js' */
/** @import {Box} from './sheet.js' */

const REACH = 14;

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
    /** @type {import('./drag.js').Aim} */
    const aim = (point) => {
        const target = nearest(targets, point, REACH);
        if (!target) return null;
        const to = target.face.title;
        return { text: `to ${to}`, box: target.box, act: () => act(to) };
    };
    drag(press, face.shape === 'state' ? 'New transition' : face.title, aim, anchor);
}

/**
 * @param {Item} machine
 * @returns {Picture}
 */
export function pictureOfMachine(machine) {
    const states = machine.nodes;
    const isConcurrent = machine.is('Concurrence');
    const initial = machine.get('initial') || states[0]?.title;
    const first = isConcurrent ? -1 : states.findIndex((state) => state.title === initial);
    const arrows = arrowsOf(machine);
    /** @type {Face[]} */
    const faces = states.map((state, i) => stateFace(state, i === first));
    if (!states.length || arrows.some(({ from }) => from < 0)) {
        faces.push({ shape: 'slot', title: states.length ? 'Any state' : 'Drop a node here' });
    }
    faces.push(...endsOf(machine).map((name) => endFace(machine, name)));
    const places = new Map(faces.map((face, i) => [face.title, i]));
    const labels = arrows.map(({ item }) => transitionFace(item));
    const edges = arrows.map(({ item, from }, i) => ({
        from: from < 0 ? states.length : from,
        to: places.get(item.get('to') ?? '') ?? 0,
        width: widthOf(labels[i], 18),
        height: labels[i].detail ? 38 : 24,
    }));
    const sizes = faces.map((face) => ({
        width: Math.max(widthOf(face, 66), 110),
        height: face.shape === 'end' ? 32 : 48,
    }));
    const layout = layOutMachine(sizes, [...edges, ...anchorsOf(faces, edges)], Math.max(first, 0));

    /** @type {Card[]} */
    const boxes = faces.map((face, i) => ({
        key: `${states[i]?.serial ?? `${face.shape} ${face.title}`}`,
        item: states[i] ?? null,
        face,
        box: fromCorner(layout.states[i]),
    }));
    const targets = boxes.filter(
        ({ face }) => face.shape === 'end' || (face.shape === 'state' && !isConcurrent),
    );
    states.forEach((state, i) => {
        boxes[i].grab = (press) =>
            dragArrow(press, boxes[i], targets, (to) => connectState(state, to));
    });
    const labelCards = arrows.map(({ item, from }, i) => {
        /** @type {Card} */
        const card = {
            key: `${item.serial} from ${states[from]?.serial}`,
            item,
            face: labels[i],
            box: fromCorner(layout.edges[i].label),
            grab: (press) => dragArrow(press, card, targets, (to) => set(item, 'to', to)),
        };
        return card;
    });
    const whole = { x: -12, y: -12, width: layout.width + 24, height: layout.height + 24 };
    return {
        width: layout.width,
        height: layout.height,
        cards: [...boxes, ...labelCards].sort(
            (a, b) => (a.item?.index ?? 0) - (b.item?.index ?? 0),
        ),
        lines: arrows.map(({ item }, i) => ({ item, path: curveThrough(layout.edges[i].points) })),
        aim: (load) => (point) => {
            const card = nearest(boxes, point, 0);
            const inState = card?.item && placeAt(load, card.item, ['inside']);
            if (inState) return dropAt(load, inState, card.box);
            const place = placeAt(load, machine, ['inside']);
            return place && dropAt(load, place, whole);
        },
    };
}

/**
 * Edges that are not drawn, which keep the ends that nothing leads to below the states.
 * @param {Face[]} faces
 * @param {{from: number, to: number}[]} edges
 */
function anchorsOf(faces, edges) {
    const reached = new Set(edges.map(({ to }) => to));
    const from = faces.findIndex(({ shape }) => shape === 'end') - 1;
    return [...faces.keys()]
        .filter((to) => to > from && !reached.has(to))
        .map((to) => ({ from, to, width: 0, height: 24 }));
}
