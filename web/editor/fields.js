/* One attribute's field in the inspector, with its completions. */

import { element, fill, link } from '../dom.js';
import { renameWord } from './edits.js';
import { describeFinding } from './findings.js';
import { prose } from './prose.js';

/** @import {Item} from './model.js' */
/** @import {Port} from './protocol.js' */

/**
 * @typedef {object} Field
 * @property {Port} port
 * @property {(value: string) => Promise<unknown>} write
 * @property {() => string[]} [choices] In place of the port's.
 * @property {(value: string, choice: string) => string} [choose] Gives the new value.
 * @property {() => string | undefined} [outcome] The one that it names.
 */

/** Longer lists of choices are only offered while typing. */
const MOST_BUTTONS = 14;

/**
 * Keys complete the last word of a script, and otherwise stand in braces.
 * @param {Port} port
 * @param {string} typed
 * @param {string[]} keys
 */
function completions(port, typed, keys) {
    if (port.type !== 'script') return keys.map((key) => `{${key}}`);
    const start = typed.replace(/[\w@]*$/, '');
    return keys.map((key) => start + key);
}

/** @param {Port} port */
const isNeeded = (port) => port.required && port.default === undefined;

/** @param {Port} port */
const typeNote = (port) =>
    [
        port.direction === 'in' ? '' : port.direction,
        port.type === 'any' ? '' : port.type,
        isNeeded(port) ? 'required' : '',
    ]
        .filter(Boolean)
        .join(' · ');

/**
 * @param {Item} item
 * @param {Field} field
 * @param {() => string[]} keys
 * @returns {{view: HTMLElement, refresh: () => void}}
 */
export function makeField(item, field, keys) {
    const { port } = field;
    const id = `port-${item.serial}-${port.name}`;
    const input = document.createElement('input');
    Object.assign(input, {
        id,
        placeholder: port.default ?? '',
        autocomplete: 'off',
        spellcheck: false,
    });
    const list = element('datalist', { id: `${id}-list` });
    const buttons = element('div', { className: 'choices' });
    const notes = element('div');
    const stored = () => item.get(port.name) ?? '';
    const choices = () => field.choices?.() ?? port.choices ?? [];
    let writes = 0;

    /** @param {string} value */
    async function write(value) {
        writes++;
        // What it holds is no longer a draft, and a refusal brings back the stored value.
        input.defaultValue = input.value;
        await field.write(value);
        writes--;
        refresh();
    }
    function complete() {
        const words = [
            ...choices(),
            ...(field.choices ? [] : completions(port, input.value, keys())),
        ];
        fill(list, words.join('\n'), () => words.map((word) => new Option('', word)));
    }
    /** @param {string} choice */
    function buttonFor(choice) {
        const onclick = () =>
            write(
                field.choose?.(stored(), choice) ??
                    (stored() === choice && !isNeeded(port) ? '' : choice),
            );
        return element('button', { onclick, value: choice, tabIndex: -1 }, choice);
    }
    function refresh() {
        if (!writes && input.value === input.defaultValue) {
            // An input drops line breaks, which would join the words around them.
            const value = stored().replace(/[\r\n]/g, ' ');
            if (input.value !== value) input.value = input.defaultValue = value;
        }
        const offered = choices().length <= MOST_BUTTONS ? choices() : [];
        fill(buttons, offered.join('\n'), () => offered.map(buttonFor));
        for (const each of buttons.querySelectorAll('button')) {
            each.ariaPressed = String(stored().split(';').includes(each.value));
        }
        const findings = item.findings.filter(({ attribute }) => attribute === port.name);
        const outcome = field.outcome?.();
        const isEmptyText = item.get(port.name) === '';
        input.ariaInvalid = String(findings.some(({ severity }) => severity === 'error'));
        fill(notes, JSON.stringify([findings, outcome, isEmptyText]), () => [
            ...findings.map(describeFinding),
            ...(isEmptyText ? [link('Set to an empty text. Unset it', () => write(''))] : []),
            ...(outcome
                ? [
                      link(`Rename ${outcome} everywhere`, () =>
                          renameWord('renameOutcome', item, outcome),
                      ),
                  ]
                : []),
        ]);
    }

    input.setAttribute('list', list.id);
    input.onfocus = input.oninput = complete;
    input.onchange = () => input.value !== input.defaultValue && write(input.value);
    input.onkeydown = ({ key }) => {
        if (key !== 'Escape') return;
        input.value = input.defaultValue;
        refresh();
    };
    const label = element('label', { htmlFor: id }, port.name);
    const heading = element(
        'div',
        { className: 'headline' },
        label,
        element('small', {}, typeNote(port)),
    );
    const help = element('small', {}, ...prose(port.description));
    return {
        view: element('div', { className: 'port' }, heading, input, list, buttons, help, notes),
        refresh,
    };
}
