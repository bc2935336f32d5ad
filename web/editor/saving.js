/* Saving, undoing, and the way on when a file has changed on disk or the link is lost. */

import { button, element, find, link, part, setText } from '../dom.js';
import { showBadge } from '../status.js';
import { command } from './edits.js';
import { change, editor, on } from './store.js';

/** @import {Look} from '../status.js' */
/** @import {Text} from './protocol.js' */

/** @type {Record<string, Look>} */
const LOOKS = {
    saved: { label: 'Saved', icon: 'success', tone: 'success' },
    unsaved: { label: 'Unsaved', icon: 'idle', tone: 'halted' },
    lost: { label: 'Link lost', icon: 'error', tone: 'failure' },
};

const conflict = find('conflict', HTMLDialogElement);

const isUnsaved = () => Boolean(editor.document?.files.some((file) => file.unsaved));

/** The field that has been typed in, and not yet left. */
export function draftField() {
    const field = document.activeElement;
    const isPort = field instanceof HTMLInputElement && field.closest('.port');
    return isPort && field.value !== field.defaultValue ? field : null;
}

async function save(overwrite = false) {
    const answer = await command(() => ({ type: 'save', overwrite }));
    if (answer.type !== 'error' || answer.cause !== 'changed') return;
    change({ refusal: '' });
    setText(part('conflict-text'), answer.text);
    conflict.returnValue = '';
    conflict.showModal();
}

/**
 * In the file's own encoding, which its first line may declare.
 * @param {Text} whole
 */
function encode({ text, encoding }) {
    if (encoding === 'UTF-8') return text;
    const bytesOf = (/** @type {string} */ unit) => {
        const [high, low] = [unit.charCodeAt(0) >> 8, unit.charCodeAt(0) & 0xff];
        if (encoding === 'ISO-8859-1') return [low];
        return encoding === 'UTF-16LE' ? [low, high] : [high, low];
    };
    const marked = encoding === 'ISO-8859-1' ? text : `\ufeff${text}`;
    return new Uint8Array(marked.split('').flatMap(bytesOf));
}

function download() {
    editor.document?.files.forEach(({ name, unsaved }, file) => {
        if (!unsaved || editor.texts[file] === undefined) return;
        const blob = new Blob([encode(editor.texts[file])], { type: 'text/xml' });
        const href = URL.createObjectURL(blob);
        element('a', { href, download: name.split('/').at(-1) }).click();
    });
}

function draw() {
    const isLost = editor.link === 'lost';
    const title = editor.hello?.title ?? '';
    setText(part('title'), title);
    document.title = `${isUnsaved() ? '• ' : ''}${title} – Tickwood`;
    showBadge(part('outcome'), LOOKS[isLost ? 'lost' : isUnsaved() ? 'unsaved' : 'saved']);
    for (const step of /** @type {const} */ (['undo', 'redo'])) {
        const what = editor.document?.[step];
        button(step).disabled = isLost || !what;
        button(step).title = `${button(step).ariaLabel} ${what ?? ''}`;
    }
    button('save').disabled = button('run').disabled = isLost;
    part('banner').hidden = !isLost;
    part('rescue').hidden = !isUnsaved();
}

export function startSaving() {
    button('save').onclick = () => save();
    button('undo').onclick = () => command(() => ({ type: 'undo' }));
    button('redo').onclick = () => command(() => ({ type: 'redo' }));
    button('download').onclick = download;
    part('rescue').append(link('Download the unsaved text', download));
    conflict.onclose = () => {
        if (conflict.returnValue === 'overwrite') save(true);
        if (conflict.returnValue === 'reload') command(() => ({ type: 'reload' }));
    };
    addEventListener('beforeunload', (event) => {
        if (isUnsaved() || draftField()) event.preventDefault();
    });
    on(['document', 'link'], draw);
    on(['refusal'], () => {
        setText(part('refusal'), editor.refusal);
        part('refusal').hidden = !editor.refusal;
    });
    on(['selected'], () => editor.refusal && change({ refusal: '' }));
}
