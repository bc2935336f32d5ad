/* The file's text, with the selection's line marked. One that does not parse can be mended. */

import { button, element, find, part } from '../dom.js';
import { showPanel } from './dock.js';
import { command } from './edits.js';
import { findingRow } from './findings.js';
import { request } from './link.js';
import { announce, editor, on } from './store.js';

const draft = find('draft', HTMLTextAreaElement);
/** The revision of each of `editor.texts`. @type {(number | undefined)[]} */
const revisions = [];

const brokenFile = () =>
    editor.document?.files.findIndex(({ root, writable }) => root === null && writable) ?? -1;
const shownFile = () => (brokenFile() >= 0 ? brokenFile() : (editor.selected?.file ?? 0));

/** Unsaved texts are fetched too, so that they can be downloaded if the server is gone. */
function fetchTexts() {
    const revision = editor.document?.revision;
    editor.document?.files.forEach(({ unsaved }, file) => {
        const isShown = file === shownFile() && !part('xml-panel').hidden;
        if (revisions[file] === revision || !(unsaved || isShown) || editor.link !== 'open') return;
        revisions[file] = revision;
        request(
            () => ({ type: 'text', file }),
            (answer) => {
                if (answer.type === 'text') editor.texts[file] = answer;
                else revisions[file] = undefined;
                announce('texts');
            },
        );
    });
}

function draw() {
    const text = editor.texts[shownFile()]?.text ?? '';
    const isBroken = brokenFile() >= 0;
    part('mending').hidden = !isBroken;
    part('xml').hidden = isBroken;
    if (part('xml-panel').hidden) return;
    if (isBroken) {
        part('parse-error').replaceChildren(...(editor.document?.findings.map(findingRow) ?? []));
        if (draft.defaultValue !== text) draft.value = draft.defaultValue = text;
        return;
    }
    const lines = text.split(/(?<=\n)/);
    const line = (editor.selected?.source.line ?? 1) - 1;
    const marked = element('mark', {}, lines[line] ?? '');
    part('xml').replaceChildren(
        lines.slice(0, line).join(''),
        marked,
        lines.slice(line + 1).join(''),
    );
    part('xml').scrollTop = marked.offsetTop - part('xml').clientHeight / 3;
}

function mend() {
    // A text area turns every line's end into "\n".
    const text = draft.defaultValue.includes('\r\n')
        ? draft.value.replaceAll('\n', '\r\n')
        : draft.value;
    command(() => ({ type: 'setText', file: brokenFile(), text }));
}

export function startXml() {
    button('mend').onclick = mend;
    on(['document'], () => brokenFile() >= 0 && showPanel('xml'));
    on(['selected', 'texts'], fetchTexts);
    on(['selected', 'texts'], draw);
}
