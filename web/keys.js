/* Keys that work anywhere: each presses or focuses the control whose data-key lists it. Those that
 * act on the running tree need Shift, so that stray typing cannot move a robot. */

import { button, find } from './dom.js';

const help = find('keys', HTMLDialogElement);

/** @param {KeyboardEvent} event */
function onKey(event) {
    const isTyping =
        event.target instanceof Element && event.target.matches('input, select, textarea');
    const isChord =
        (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState('AltGraph');
    if (isTyping || isChord || document.querySelector('dialog:modal')) return;
    // By Shift itself, whatever Caps Lock says.
    const cased = event.shiftKey ? event.key.toUpperCase() : event.key.toLowerCase();
    const key = event.key.length === 1 ? cased : event.key;
    if (event.repeat && /^[A-Z]$/.test(key)) return;
    const control = [...document.querySelectorAll('[data-key]')].find((each) =>
        each.getAttribute('data-key')?.split(' ').includes(key),
    );
    if (!(control instanceof HTMLElement) || control.closest('[hidden]')) return;
    event.preventDefault();
    if (control instanceof HTMLInputElement) {
        control.focus();
        control.select();
    } else {
        control.click();
    }
}

export function startKeys() {
    button('help').onclick = () => help.showModal();
    document.addEventListener('keydown', onKey);
}
