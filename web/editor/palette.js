/* The node types, to be searched, and dragged or added at the selection. */

import { kindIcon } from '../card.js';
import { element, find, part } from '../dom.js';
import { icon } from '../icons.js';
import { putAtSelection } from './edits.js';
import { prose } from './prose.js';
import { viewport } from './sheet.js';
import { dragNew } from './stage.js';
import { editor, on, treeNamed } from './store.js';

/** @import {Fresh, NodeType} from './protocol.js' */

const MACHINE_PARTS = ['StateMachine', 'Concurrence', 'State', 'Transition', 'EndWith'];
const GROUPS = {
    own: 'Your nodes',
    subtree: 'Trees',
    machine: 'Machines',
    control: 'Controls',
    decorator: 'Decorators',
    action: 'Actions',
    condition: 'Conditions',
};

const HINT = 'Drag a type onto the sheet, or double-click it. Type a new name for a new action.';

const search = find('search', HTMLInputElement);
/** @type {{type: NodeType, row: HTMLElement}[]} */
let offers = [];
let active = 0;

/** @param {NodeType} type */
function groupOf({ name, kind, origin }) {
    if (kind === 'subtree') return kind;
    if (MACHINE_PARTS.includes(name)) return 'machine';
    return origin === 'builtin' || origin === 'provided' ? kind : 'own';
}

/**
 * @param {NodeType} type
 * @returns {Fresh}
 */
function freshOf({ name, kind, origin }) {
    if (name === 'Transition') return { tag: name, attributes: [['to', 'SUCCESS']] };
    return kind === 'subtree' && origin !== 'builtin'
        ? { tag: 'SubTree', attributes: [['ID', name]] }
        : { tag: name };
}

/**
 * Lower is better, and Infinity is no match.
 * @param {NodeType} type
 * @param {string} query In lower case.
 */
function rank({ name, description = '' }, query) {
    const lower = name.toLowerCase();
    if (lower.includes(query)) return Number(lower !== query) + Number(!lower.startsWith(query));
    return description.toLowerCase().includes(query) ? 3 : Infinity;
}

/**
 * An action that nothing describes yet, so that a tree can be drawn before its nodes exist.
 * @param {string} name
 * @returns {NodeType[]}
 */
function invented(name) {
    if (!/^[A-Za-z_][\w.-]*$/.test(name) || editor.types.has(name) || treeNamed(name)) return [];
    const leaf = { ports: [], openPorts: true, minChildren: 0, maxChildren: 0, outcomes: [] };
    return [
        {
            name,
            kind: 'action',
            origin: 'unknown',
            description: 'A new action of this name.',
            ...leaf,
        },
    ];
}

/** @returns {[heading: string, types: NodeType[]][]} */
function sections() {
    const { types } = editor.palette;
    const query = search.value.trim().toLowerCase();
    if (!query)
        return Object.entries(GROUPS).map(([group, title]) => [
            title,
            types.filter((type) => groupOf(type) === group),
        ]);
    const ranked = (/** @type {number[]} */ ranks) =>
        ranks.flatMap((each) => types.filter((type) => rank(type, query) === each));
    return [
        ['By name', ranked([0, 1, 2])],
        ['New', invented(search.value.trim())],
        ['By description', ranked([3])],
    ];
}

/** @param {number} index */
function activate(index) {
    offers[active]?.row.removeAttribute('aria-selected');
    active = Math.max(0, Math.min(index, offers.length - 1));
    const offer = offers[active];
    part('about-type').replaceChildren(...prose(offer?.type.description ?? HINT));
    if (!offer) return;
    offer.row.ariaSelected = 'true';
    search.setAttribute('aria-activedescendant', offer.row.id);
}

/** @param {NodeType} type */
function offer(type) {
    const index = offers.length;
    const row = element(
        'div',
        { id: `offer-${index}`, role: 'option' },
        icon(kindIcon({ kind: type.kind, type: type.name })),
        element('span', {}, type.name),
    );
    row.onpointermove = () => activate(index);
    row.onpointerdown = (press) => {
        press.preventDefault();
        viewport.focus();
        dragNew(press, type.name, freshOf(type));
    };
    row.ondblclick = (event) => putAtSelection(freshOf(type), event.shiftKey);
    offers.push({ type, row });
    return row;
}

function draw() {
    offers = [];
    const rows = sections().flatMap(([title, types]) =>
        types.length ? [element('h3', { role: 'presentation' }, title), ...types.map(offer)] : [],
    );
    part('types').replaceChildren(...rows);
    activate(0);
}

/** @param {KeyboardEvent} event */
function onKey(event) {
    if (event.key === 'ArrowDown' || event.key === 'ArrowUp') {
        activate(active + (event.key === 'ArrowDown' ? 1 : -1));
        offers[active]?.row.scrollIntoView({ block: 'nearest' });
    } else if (event.key === 'Enter' || event.key === 'Escape') {
        if (event.key === 'Enter' && offers[active])
            putAtSelection(freshOf(offers[active].type), event.shiftKey);
        search.value = '';
        draw();
        viewport.focus();
    } else {
        return;
    }
    event.preventDefault();
}

export function startPalette() {
    search.oninput = draw;
    search.onkeydown = onKey;
    on(['palette'], draw);
}
