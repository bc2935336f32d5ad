/* The selected element: what can be done to it, its ports, and the keys that it can name. */

import { element, fill, link, part, setText } from '../dom.js';
import { askName } from './dialog.js';
import { ACTIONS, addOutcome, rename, renameWord, set } from './edits.js';
import { makeField } from './fields.js';
import { describeFinding } from './findings.js';
import { at, request } from './link.js';
import { RESULTS, endsOf, listed } from './model.js';
import { prose } from './prose.js';
import { viewport } from './sheet.js';
import { editor, isWritable, on, outcomesOf, reveal, typeOf } from './store.js';

/** @import {Field} from './fields.js' */
/** @import {Item} from './model.js' */
/** @import {Keys, Port} from './protocol.js' */

const MOST_KEYS = 100;
const TRANSITION_ORDER = ['on', 'to', 'if', 'do', 'autonomy'];
/** Ports that have a field and no value yet. @type {WeakMap<Item, string[]>} */
const added = new WeakMap();
/** @type {Keys['keys']} */
let keys = [];
let isAsking = false;
/** @type {(() => void)[]} */
let refreshers = [];

/** @type {(name: string, description?: string) => Port} */
const plainPort = (name, description) => ({ name, direction: 'in', type: 'any', description });

/**
 * The `on` of a concurrence's transition has at most one term for each state.
 * @param {string} value
 * @param {string} term
 */
function toggleTerm(value, term) {
    const others = listed(value).filter((each) => each.split(':')[0] !== term.split(':')[0]);
    return (listed(value).includes(term) ? others : [...others, term]).join(';');
}

/**
 * What only the document can offer for a port.
 * @param {Item} item
 * @param {string} name
 * @returns {Partial<Field>}
 */
function offersFor(item, name) {
    const titles = (/** @type {Item[]} */ items) => items.map((each) => each.title);
    const own = (/** @type {string | undefined} */ word) =>
        word && !RESULTS.includes(word) ? word : undefined;
    const holder = item.parent ?? item;
    const machine = holder.isMachine ? holder : (holder.parent ?? holder);
    if (item.isCall && name === 'ID') return { choices: () => titles(editor.trees) };
    if (item.isMachine && name === 'initial') return { choices: () => titles(item.nodes) };
    if (item.is('EndWith') && name === 'outcome')
        return { choices: () => [], outcome: () => own(item.get(name)) };
    if (!item.is('Transition')) return {};
    if (name === 'to') {
        return {
            choices: () => [...(holder.isMachine ? [] : titles(machine.nodes)), ...endsOf(machine)],
            outcome: () => own(endsOf(machine).find((end) => end === item.get('to'))),
        };
    }
    if (name !== 'on') return {};
    if (!holder.isMachine)
        return { choices: () => outcomesOf(holder), outcome: () => own(item.get('on')) };
    const termsOf = (/** @type {Item} */ state) =>
        outcomesOf(state).map((each) => `${state.title}:${each}`);
    return { choices: () => holder.nodes.flatMap(termsOf), choose: toggleTerm };
}

/**
 * Its type's own, and those that the nodes above it read on it.
 * @param {Item} item
 */
function portsOf(item) {
    const ports = (typeOf(item)?.ports ?? []).filter((port) => !port.on);
    const isLeaf = ['action', 'condition'].includes(typeOf(item)?.kind ?? '');
    for (let above = item.parent; above; above = above.parent)
        for (const port of typeOf(above)?.ports ?? []) {
            const isRead = port.on === 'children' ? above === item.parent : port.on && isLeaf;
            if (isRead && !ports.some((own) => own.name === port.name)) ports.push(port);
        }
    return ports;
}

/**
 * @param {Item} item
 * @returns {{own: Field[], common: Field[]}}
 */
function fieldsOf(item) {
    const isTree = item.is('BehaviorTree');
    const isNamed = isTree || item.is('State');
    const name = plainPort(isTree ? 'ID' : 'name', isNamed ? 'Renaming it changes every use.' : '');
    const common = isTree || item.is('Transition', 'State') ? [] : editor.palette.common;
    const declared = [
        ...(item.isCall ? [{ ...plainPort('ID', 'The tree that it runs.'), required: true }] : []),
        ...portsOf(item),
    ];
    // A transition reads as "on this, go there".
    if (item.is('Transition'))
        declared.sort(
            (a, b) => TRANSITION_ORDER.indexOf(a.name) - TRANSITION_ORDER.indexOf(b.name),
        );
    const known = new Set([name, ...declared, ...common].map((port) => port.name));
    const written = [...item.source.attributes.map(([each]) => each), ...(added.get(item) ?? [])];
    const others = [...new Set(written)]
        .filter((each) => !known.has(each))
        .sort()
        .map((each) => plainPort(each));
    /** @type {(port: Port) => Field} */
    const fieldFor = (port) => ({
        port,
        write: (value) => set(item, port.name, value),
        ...offersFor(item, port.name),
    });
    const ports = [...declared, ...others].filter((port) => port.name !== name.name).map(fieldFor);
    const naming = {
        port: name,
        choices: () => [],
        write: (/** @type {string} */ to) => rename(item, to),
    };
    return {
        own: item.is('Transition') ? [...ports, naming] : [naming, ...ports],
        common: common.filter((port) => port.name !== name.name).map(fieldFor),
    };
}

/** @param {Item} item */
function drawFields(item) {
    const { own, common } = fieldsOf(item);
    const key = JSON.stringify([item.serial, item.parent?.serial, own.map(({ port }) => port)]);
    const make = (/** @type {Field} */ field) => {
        const { view, refresh } = makeField(item, field, () => keys.map(({ name }) => name));
        refreshers.push(refresh);
        return view;
    };
    const focused = document.activeElement?.id;
    fill(part('ports'), key, () => {
        refreshers = [];
        return own.map(make);
    });
    fill(part('common-ports'), key, () => {
        if (common.some(({ port }) => item.get(port.name) !== undefined))
            part('common').setAttribute('open', '');
        return common.map(make);
    });
    if (focused?.startsWith('port-')) (document.getElementById(focused) ?? viewport).focus();
    part('common').hidden = !common.length;
    for (const refresh of refreshers) refresh();
    const names = new Set([...own, ...common].map(({ port }) => port.name));
    const rest = item.findings.filter(({ attribute }) => !names.has(attribute ?? ''));
    part('node-findings').replaceChildren(...rest.map(describeFinding));
}

/** @param {Item} item */
async function addAttribute(item) {
    const name = await askName('New port', '');
    if (!name) return;
    added.set(item, [...(added.get(item) ?? []), name]);
    draw();
    document.getElementById(`port-${item.serial}-${name}`)?.focus();
}

/** @param {Item} item */
function drawActions(item) {
    const actions = ACTIONS.filter(({ applies }) => applies(item));
    const type = typeOf(item);
    const isOpen = item.isCall || (!item.is('BehaviorTree') && (type?.openPorts || !type));
    fill(part('actions'), `${item.serial} ${isOpen} ${actions.map(({ label }) => label)}`, () => [
        ...actions.map(({ label, key, act }) =>
            element(
                'button',
                {
                    title: key,
                    ariaKeyShortcuts: key,
                    onclick: () => {
                        viewport.focus();
                        act(item);
                    },
                },
                label,
            ),
        ),
        ...(isOpen ? [element('button', { onclick: () => addAttribute(item) }, 'Add port')] : []),
        ...(item.isMachine ? ['successes', 'failures'] : []).map((list) =>
            element(
                'button',
                { onclick: () => addOutcome(item, list) },
                list === 'failures' ? 'Add failure' : 'Add success',
            ),
        ),
    ]);
    const ways = item.transitions;
    const wording = ways.map(
        (each) => `${each.get('on') ?? each.get('if') ?? 'always'} → ${each.get('to')}`,
    );
    fill(part('ways'), JSON.stringify([ways.map((each) => each.serial), wording]), () =>
        ways.map((each, i) =>
            element(
                'li',
                {},
                link(wording[i], () => reveal(each)),
            ),
        ),
    );
}

function drawKeys() {
    const item = editor.selected;
    part('keys-known').hidden = !keys.length;
    if (!item) return;
    const mentioned = item.source.attributes.map(([, value]) => value).join(' ');
    const shown = keys
        .toSorted((a, b) => Number(mentioned.includes(b.name)) - Number(mentioned.includes(a.name)))
        .slice(0, MOST_KEYS);
    fill(part('key-rows'), JSON.stringify([item.serial, shown]), () =>
        shown.map(({ name, type, written }) => {
            const renaming = link('Rename', () => renameWord('renameKey', item, name));
            renaming.ariaLabel = `Rename ${name}`;
            const note = [type === 'any' ? '' : type, written ? '' : 'only read']
                .filter(Boolean)
                .join(', ');
            return element(
                'li',
                {},
                element('code', {}, name),
                element('small', {}, note),
                renaming,
            );
        }),
    );
}

/** One question at a time, about whatever is selected when its turn comes. */
function askForKeys() {
    if (isAsking || !editor.selected) return;
    isAsking = true;
    let asked = editor.selected;
    request(
        () => ({ type: 'keys', element: at((asked = editor.selected ?? asked)) }),
        (answer) => {
            isAsking = false;
            keys = answer.type === 'keys' ? answer.keys : [];
            drawKeys();
            if (asked !== editor.selected) askForKeys();
        },
    );
}

function draw() {
    const item = editor.selected;
    const form = /** @type {HTMLFieldSetElement} */ (part('inspector'));
    form.hidden = !item;
    if (!item) return;
    form.disabled = editor.link !== 'open';
    const file = editor.document?.files[item.file];
    const access = isWritable(item) ? '' : ', read only';
    const place = `${file?.name.split('/').at(-1)}:${item.source.line}${access}`;
    setText(part('node-name'), item.title);
    setText(part('node-origin'), `${item.isCall ? 'SubTree' : item.type} · ${place}`);
    part('node-about').replaceChildren(...prose(typeOf(item)?.description));
    setText(part('node-comment'), item.source.comment?.trim() ?? '');
    drawActions(item);
    drawFields(item);
}

export function startInspector() {
    on(['selected', 'link'], draw);
    on(['selected'], askForKeys);
}
