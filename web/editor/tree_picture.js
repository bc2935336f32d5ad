/* A tree on the sheet, with its root at the left. A machine in it is one card, which opens. */

import { tidyRows } from '../layout.js';
import { faceOf, widthOf } from './cards.js';
import { drag, nearest } from './drag.js';
import { put } from './edits.js';
import { describe, hasRoom, placeAt } from './places.js';

/** @import {Card, Face, Picture} from './cards.js' */
/** @import {Item} from './model.js' */
/** @import {Load, Place} from './places.js' */
/** @import {Box} from './sheet.js' */

const HEIGHT = 42;
const ROW = 56;
const GAP = 32;
const PADDING = 62;
const REACH = 140;
/** @type {Face} */
const SLOT = { shape: 'slot', title: 'Drop a node here' };

/**
 * Each before its children, and a slot after one that lacks a child.
 * @param {Item} scope
 */
function rowsOf(scope) {
    const rows = [];
    const waiting = [{ item: scope, parent: -1, depth: 0 }];
    for (let row; (row = waiting.pop());) {
        const { item, depth } = row;
        const face = faceOf(item);
        const isClosed = item !== scope && (item.isMachine || item.isFolded);
        if (isClosed && item.nodes.length) face.tags?.push(`+${item.nodes.length}`);
        /** @type {number} */
        const parent = rows.push({ ...row, face }) - 1;
        if (isClosed) continue;
        if (!item.nodes.length && hasRoom(item))
            rows.push({ item, parent, depth: depth + 1, face: SLOT });
        for (const child of item.nodes.toReversed())
            waiting.push({ item: child, parent, depth: depth + 1 });
    }
    return rows;
}

/**
 * The sides of a card that a point asks for, the likeliest first.
 * @param {Box} box
 * @param {{x: number, y: number}} point
 * @returns {Place['side'][]}
 */
function sidesAt(box, point) {
    const [across, down] = [(point.x - box.x) / box.width, (point.y - box.y) / box.height];
    const beside = down < 0.5 ? 'before' : 'after';
    if (across > 1) return ['inside', beside];
    if (down < 0.25 || down > 0.75) return [beside, 'inside'];
    return across < 0.2 ? ['around', 'inside', beside] : ['inside', 'around', beside];
}

/**
 * @param {Box} box
 * @param {Place['side']} side
 * @returns {Box}
 */
function markAt(box, side) {
    if (side === 'inside') return box;
    if (side === 'around') return { ...box, x: box.x - 14, width: 10 };
    const middle = box.y + HEIGHT / 2 + (side === 'before' ? -ROW : ROW) / 2;
    return { ...box, y: middle - 2, height: 4 };
}

/**
 * @param {Box} from
 * @param {Box} to
 */
function branch(from, to) {
    const [x, y, down] = [from.x + from.width, from.y + HEIGHT / 2, to.y + HEIGHT / 2];
    return `M${x} ${y}h${GAP / 2}V${down}H${to.x}`;
}

/**
 * @param {Item} scope
 * @returns {Picture}
 */
export function pictureOfTree(scope) {
    const rows = rowsOf(scope);
    const places = tidyRows(rows.map((row) => row.parent));
    const top = places.reduce((a, b) => Math.min(a, b));
    /** @type {number[]} */
    const widths = [];
    for (const { depth, face } of rows)
        widths[depth] = Math.max(widths[depth] ?? 0, widthOf(face, PADDING));
    let width = 0;
    const lefts = widths.map((each) => (width += each + GAP) - each - GAP);

    /** @type {Card[]} */
    const cards = rows.map(({ item, face, depth }, i) => ({
        key: `${face === SLOT ? 'slot ' : ''}${item.serial}`,
        item,
        face,
        box: {
            x: lefts[depth],
            y: Math.round((places[i] - top) * ROW),
            width: widths[depth],
            height: HEIGHT,
        },
        grab:
            face === SLOT || item === scope
                ? undefined
                : (press) => drag(press, item.title, aim(item)),
    }));

    /** @type {Picture['aim']} */
    const aim = (load) => (point) => {
        const card = nearest(cards, point, cards.length <= 2 ? Infinity : REACH);
        if (!card?.item) return null;
        const sides = card.face === SLOT ? ['inside'] : sidesAt(card.box, point);
        const place = placeAt(load, card.item, /** @type {Place['side'][]} */ (sides));
        return place && dropAt(load, place, markAt(card.box, place.side));
    };
    return {
        width: width - GAP,
        start: cards[0].box,
        height: cards.reduce((most, { box }) => Math.max(most, box.y + HEIGHT), 0),
        cards,
        lines: [
            {
                path: rows
                    .slice(1)
                    .map((row, i) => branch(cards[row.parent].box, cards[i + 1].box))
                    .join(''),
            },
        ],
        aim,
    };
}

/**
 * @param {Load} load
 * @param {Place} place
 * @param {Box} box
 */
export const dropAt = (load, place, box) => ({
    text: describe(load, place),
    box,
    act: () => put(load, place),
});
