/* What a node, a state and a transition look like on the sheet. */

import { kindIcon } from '../card.js';
import { element } from '../dom.js';
import { icon } from '../icons.js';
import { font } from '../theme.js';
import { typeOf } from './store.js';

/** @import {Icon} from '../icons.js' */
/** @import {Item} from './model.js' */
/** @import {Box} from './sheet.js' */

/**
 * @typedef {object} Face
 * @property {'node' | 'condition' | 'state' | 'end' | 'transition' | 'slot'} shape
 * @property {string} title
 * @property {string} [detail]
 * @property {Icon} [icon]
 * @property {string[]} [tags]
 *
 * @typedef {object} Card
 * @property {string} key The same for as long as it stands for the same thing.
 * @property {Item | null} item
 * @property {Face} face
 * @property {Box} box
 * @property {(press: PointerEvent) => void} [grab]
 *
 * @typedef {object} Picture
 * @property {number} width
 * @property {number} height
 * @property {Box} [start] Of the root, or the initial state.
 * @property {Card[]} cards In the order in which the arrow keys go through them.
 * @property {{path: string, item?: Item}[]} lines One with an item is an arrow.
 * @property {(load: import('./places.js').Load) => import('./drag.js').Aim} aim
 */

const WIDEST = 230;
const ruler = /** @type {OffscreenCanvasRenderingContext2D} */ (
    new OffscreenCanvas(1, 1).getContext('2d')
);
/** @type {Map<string, number>} */
const widths = new Map();

/**
 * @param {Face} face
 * @param {number} padding
 */
export function widthOf({ title, detail = '' }, padding) {
    const key = `${title}\n${detail}`;
    if (!widths.has(key)) {
        ruler.font = font(13, 600);
        const above = ruler.measureText(title.slice(0, 80)).width;
        ruler.font = font(11);
        widths.set(key, Math.max(above, ruler.measureText(detail.slice(0, 80)).width));
    }
    return Math.min(WIDEST, Math.ceil((widths.get(key) ?? 0) + padding));
}

/**
 * @param {Item} item
 * @returns {Face}
 */
export function faceOf(item) {
    const isTree = item.is('BehaviorTree');
    const kind = item.isCall || isTree ? 'subtree' : (typeOf(item)?.kind ?? 'action');
    const ports = item.source.attributes
        .filter(([name]) => !['name', 'ID', '_autonomy'].includes(name))
        .map(([name, value]) => (name === 'code' ? value : `${name}=${value}`));
    const type = item.isCall ? ['SubTree'] : [];
    if (item.title !== item.type) type.push(item.type);
    const level = item.get('_autonomy');
    return {
        shape: kind === 'condition' ? 'condition' : 'node',
        title: item.title,
        detail: [type.join(' '), ports.join(' ')].filter(Boolean).join(' · '),
        icon: kindIcon({ kind, type: item.type }),
        tags: level ? [level] : [],
    };
}

/** @param {Face} face */
export function drawFace({ shape, title, detail, icon: name, tags = [] }) {
    const words = element('span', { className: 'words' }, element('strong', {}, title));
    if (detail) words.append(element('small', {}, detail));
    return [
        ...(name ? [icon(name)] : []),
        words,
        ...(tags.length ? [element('span', { className: 'tags' }, ...tags.map(drawTag))] : []),
        ...(shape === 'state' ? [element('span', { className: 'outlet' })] : []),
    ];
}

/** @param {string} text */
const drawTag = (text) => element('span', {}, text);
