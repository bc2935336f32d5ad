/* The editor's keys. Those that only press a control are in the page, as data-key. */

import { button } from '../dom.js';
import { ACTIONS, copy, enter, paste } from './edits.js';
import { draftField } from './saving.js';
import { viewport } from './sheet.js';
import { shownItems } from './stage.js';
import { change, editor, open, reveal } from './store.js';
import { switchTree, trail } from './tabs.js';

/** @import {Item} from './model.js' */

/** @type {Record<string, string | undefined>} The buttons that these press. */
const ANYWHERE = { 'Control+S': 'save', 'Control+Enter': 'run' };
/** @type {Record<string, string | undefined>} A field with text being typed has its own undo. */
const HISTORY = { 'Control+Z': 'undo', 'Control+Shift+Z': 'redo', 'Control+Y': 'redo' };

/** @param {Item | null | undefined} item */
function select(item) {
    if (item && shownItems().includes(item)) change({ selected: item });
}

/** @param {-1 | 1} way */
function step(way) {
    const items = shownItems();
    select(items[items.findIndex((item) => item === editor.selected) + way]);
}

function goUp() {
    const { scope, selected, cut } = editor;
    const above = trail().at(-2);
    if (cut) return change({ cut: null });
    if (selected !== scope) return change({ selected: scope });
    if (!scope || !above) return;
    open(above);
    reveal(scope);
}

/** @type {Record<string, ((item: Item) => void) | undefined>} */
const ON_SHEET = {
    ArrowUp: () => step(-1),
    ArrowDown: () => step(1),
    ArrowLeft: (item) => select(item.parent),
    ArrowRight: (item) => select(shownItems().find((each) => each.parent === item)),
    Enter: enter,
    Escape: goUp,
    PageUp: () => switchTree(-1),
    PageDown: () => switchTree(1),
    'Control+X': () => copy(true),
    'Control+C': () => copy(false),
    'Control+V': paste,
    F2() {
        const field = document.querySelector('#ports input');
        if (!(field instanceof HTMLInputElement)) return;
        field.focus();
        field.select();
    },
};

/** @param {KeyboardEvent} event */
function chordOf({ key, ctrlKey, metaKey, altKey, shiftKey }) {
    const name = key === 'Backspace' ? 'Delete' : key.length === 1 ? key.toUpperCase() : key;
    return [(ctrlKey || metaKey) && 'Control', altKey && 'Alt', shiftKey && 'Shift', name]
        .filter(Boolean)
        .join('+');
}

/**
 * @param {KeyboardEvent} event
 * @returns {(() => void) | undefined}
 */
function meaningOf(event) {
    const { target } = event;
    const chord = chordOf(event);
    const isPort = target instanceof HTMLElement && target.matches('.port input');
    const isTyping = isPort
        ? draftField()
        : target instanceof HTMLElement && target.matches('textarea, [type=search]');
    const control = ANYWHERE[chord] ?? (isTyping ? undefined : HISTORY[chord]);
    if (control) {
        return () => {
            draftField()?.dispatchEvent(new Event('change'));
            button(control).click();
        };
    }
    if (isPort && chord === 'Escape') return () => viewport.focus();
    const item = editor.selected;
    if (target !== viewport || !item) return undefined;
    const action = ACTIONS.find(({ key, applies }) => key === chord && applies(item));
    // A key that is held down must not delete one node after another.
    const act = action && event.repeat ? () => {} : (action?.act ?? ON_SHEET[chord]);
    return act && (() => act(item));
}

export function startShortcuts() {
    document.addEventListener('keydown', (event) => {
        const act = !document.querySelector('dialog[open]') && meaningOf(event);
        if (!act) return;
        event.preventDefault();
        act();
    });
}
