/* Puts the picture of the open tree or machine on the sheet, and marks its cards. */

import { button, element, fill, part } from '../dom.js';
import { STATUSES } from '../status.js';
import { icon } from '../icons.js';
import { drawFace } from './cards.js';
import { drag } from './drag.js';
import { enter } from './edits.js';
import { pictureOfMachine } from './machine_picture.js';
import { bringIntoView, lay, resizeSheet, viewport, visibleBox } from './sheet.js';
import { change, editor, on, open } from './store.js';
import { pictureOfTree } from './tree_picture.js';

/** @import {Card, Picture} from './cards.js' */
/** @import {Item} from './model.js' */

/** @type {Picture} */
const NOTHING = { width: 1, height: 1, cards: [], lines: [], aim: () => () => null };

let picture = NOTHING;
/** @type {Item | null} */
let drawnScope = null;
/** @typedef {{card: Card, view: HTMLElement, marks: string}} Drawn */
/** @type {Map<string, Drawn>} */
let drawn = new Map();
/** @type {[Item | undefined, SVGPathElement][]} */
let lines = [];

/**
 * @param {PointerEvent} press
 * @param {string} name
 * @param {import('./protocol.js').Fresh} node
 */
export const dragNew = (press, name, node) =>
    drag(press, name, (point) => picture.aim(node)(point));

/** The items that have cards, in their order. */
export const shownItems = () => [...new Set(picture.cards.flatMap(({ item }) => item ?? []))];

/**
 * @param {Card} card
 * @returns {Drawn}
 */
function makeCard(card) {
    const view = element('div', { id: `card-${card.key.replaceAll(' ', '-')}` });
    const made = { card, view, marks: '' };
    view.onpointerdown = (press) => {
        press.stopPropagation();
        // First, so that a field that is being typed in is written to its own element.
        viewport.focus();
        change({ selected: made.card.item ?? editor.scope });
        made.card.grab?.(press);
    };
    view.ondblclick = () => made.card.item && enter(made.card.item);
    part('cards').append(view);
    return made;
}

function drawLines() {
    lines = picture.lines.map(({ path, item }) => {
        const line = document.createElementNS('http://www.w3.org/2000/svg', 'path');
        line.setAttribute('d', path);
        line.classList.toggle('arrow', Boolean(item));
        return [item, line];
    });
    document.getElementById('lines')?.replaceChildren(...lines.map(([, line]) => line));
}

function draw() {
    const { scope } = editor;
    picture = !scope ? NOTHING : scope.isMachine ? pictureOfMachine(scope) : pictureOfTree(scope);
    part('folding').hidden = !scope || scope.isMachine;
    const old = drawn;
    drawn = new Map();
    for (const card of picture.cards) {
        const each = Object.assign(old.get(card.key) ?? makeCard(card), { card });
        const { face, item } = card;
        old.delete(card.key);
        drawn.set(card.key, each);
        fill(each.view, JSON.stringify(face), () => {
            each.view.className = `card ${face.shape}`;
            each.view.role = item && face.shape !== 'slot' ? 'option' : 'presentation';
            each.view.ariaLabel = face.title;
            each.view.title = [face.title, face.detail].filter(Boolean).join('\n');
            each.marks = '';
            return [...drawFace(face), element('span', { className: 'marks' })];
        });
        if (item?.is('Transition')) each.view.ariaLabel = item.title;
    }
    for (const { view } of old.values()) view.remove();
    drawLines();
    resizeSheet(picture, scope !== drawnScope);
    drawnScope = scope;
    layCards();
}

/** Only those in view are laid out and painted, which is most of a big tree's cost. */
function layCards() {
    const { x, y, width, height } = visibleBox();
    for (const {
        view,
        card: { box },
    } of drawn.values()) {
        const isAcross = box.x + box.width > x && box.x < x + width;
        const isOutside = !isAcross || box.y + box.height < y || box.y > y + height;
        if (view.hidden !== isOutside) view.hidden = isOutside;
        if (!isOutside) lay(view, box);
    }
}

/** @param {boolean} folds */
function foldAll(folds) {
    const { scope } = editor;
    for (const item of editor.items) {
        const isBranch = item.nodes.length > 0 && !item.isMachine && !item.is('State');
        if (scope && item.path.indexOf(scope) > 1) item.isFolded = folds && isBranch;
    }
    drawnScope = null;
    open(scope);
}

/** The worst finding of each card, which also stands for what is hidden inside it. */
function severities() {
    const shown = new Set(shownItems());
    /** @type {Map<Item | undefined, string>} */
    const worst = new Map();
    for (const { element: index, severity } of editor.document?.findings ?? []) {
        const holder = editor.items[index ?? -1]?.path.find((item) => shown.has(item));
        if (worst.get(holder) !== 'error') worst.set(holder, severity);
    }
    return worst;
}

/** @param {Item | null | undefined} item */
function lookOf(item) {
    const index = item?.index ?? -1;
    if (editor.tick?.waiting.has(index)) return { ...STATUSES.p, label: 'Waiting' };
    return STATUSES[editor.tick?.statuses.get(index) ?? 'i'];
}

function mark() {
    const worst = severities();
    viewport.removeAttribute('aria-activedescendant');
    for (const each of drawn.values()) {
        const { view, card } = each;
        const item = card.face.shape === 'slot' ? null : card.item;
        const look = lookOf(item);
        const finding = (item && worst.get(item)) ?? '';
        const isSelected = item !== null && item === editor.selected;
        const isCut = item !== null && item === editor.cut;
        if (isSelected) viewport.setAttribute('aria-activedescendant', view.id);
        const marks = `${look.label} ${finding} ${isSelected} ${isCut}`;
        if (marks === each.marks) continue;
        each.marks = marks;
        const status = look === STATUSES.i ? '' : look.label;
        Object.assign(view.dataset, { finding, status, tone: look.tone, cut: isCut });
        view.ariaSelected = String(isSelected);
        view.setAttribute('aria-description', `${status} ${finding}`.trim());
        view.lastElementChild?.replaceChildren(
            ...(status ? [element('span', { title: status }, icon(look.icon))] : []),
            ...(finding
                ? [element('span', { className: finding, title: finding }, icon('error'))]
                : []),
        );
    }
    for (const [item, line] of lines) {
        const leavesSelection = item?.parent === editor.selected && item.parent !== editor.scope;
        line.classList.toggle('selected', item === editor.selected || leavesSelection);
    }
}

function showSelection() {
    const card = picture.cards.find(({ item }) => item === editor.selected);
    if (card && card.item !== editor.scope) bringIntoView(card.box);
}

export function startStage() {
    button('fold-all').onclick = () => foldAll(true);
    button('unfold-all').onclick = () => foldAll(false);
    on(['view'], layCards);
    on(['scope', 'folds'], draw);
    on(['scope', 'folds', 'selected', 'tick', 'cut'], mark);
    let shown = '';
    on(['selected'], () => {
        const place = `${editor.selected?.serial} at ${editor.selected?.index}`;
        if (place !== shown) showSelection();
        shown = place;
    });
}
