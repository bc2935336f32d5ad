/* Editing the running tree's text. The server checks it as it is typed, and changes no file. */

import { send, serverClock } from './connection.js';
import { button, element, find, link, part, setText } from './dom.js';
import { NEEDS_CONTROL } from './orders.js';
import { state, update, watch } from './state.js';

/** @import {Edited, Finding} from './protocol.js' */

const TYPING_PAUSE_MS = 400;
/** A longer command would close the connection. */
const MOST_BYTES = 1_000_000;

const dialog = find('edit', HTMLDialogElement);
const editor = find('edit-text', HTMLTextAreaElement);
/** The version that the text was made from, and its text as the editor holds it. */
let base = { version: 0, text: '' };
/** @type {{text: string, applies: boolean} | null} What the server has yet to answer. */
let asked = null;
/** @type {{text: string, isGood: boolean} | null} */
let checked = null;
let timer = 0;

/** @param {string} text */
const say = (text) => setText(part('edit-status'), text);

/** @param {boolean} applies */
function offer(applies) {
    const text = editor.value;
    if (asked || state.connection !== 'open') return;
    if (new Blob([JSON.stringify(text)]).size > MOST_BYTES) {
        say('The text is over 1 MB, which is too long for the console.');
        return;
    }
    asked = { text, applies };
    say(applies ? 'Applying…' : 'Checking…');
    send({ type: 'edit', text, applies, version: base.version, sent: serverClock() });
    showButtons();
}

function checkIfChanged() {
    if (dialog.open && base.version && editor.value !== checked?.text) offer(false);
}

/** @param {number} line */
function selectLine(line) {
    const lines = editor.value.split('\n');
    const start = lines.slice(0, line - 1).reduce((sum, each) => sum + each.length + 1, 0);
    editor.focus();
    editor.setSelectionRange(start, start + (lines[line - 1]?.length ?? 0));
    editor.scrollTop = ((line - 1) / lines.length) * editor.scrollHeight - editor.clientHeight / 2;
}

/** @param {Finding} finding */
function findingRow({ isError, message, suggestion, file, line, column }) {
    const isHere = file === state.hello?.title;
    const place = isHere
        ? link(`${line}:${column}`, () => selectLine(line ?? 1))
        : `${file}:${line}`;
    const kind = element('strong', {}, isError ? ' error: ' : ' warning: ');
    const row = element(
        'li',
        {},
        line ? place : '',
        kind,
        message,
        suggestion ? `; ${suggestion}` : '',
    );
    row.dataset.tone = isError ? 'failure' : 'halted';
    return row;
}

/** @param {Edited} answer */
function verdict({ isGood, outcome }) {
    if (!outcome)
        return isGood ? 'It passes its checks.' : 'It is refused. The robot is unaffected.';
    const { version, changed, added, removed, halted } = outcome;
    const nodes = `${added} added, ${changed} changed, ${removed} removed, ${halted} halted`;
    return `Version ${version} runs. Nodes: ${nodes}.`;
}

function hearAnswer() {
    const answer = state.edit;
    if (!answer || !asked) return;
    if (answer.type === 'source') {
        editor.value = answer.text;
        editor.setSelectionRange(0, 0);
        base = { version: answer.version, text: editor.value };
        checked = { text: editor.value, isGood: true };
        say(`This is version ${answer.version}, which runs now.`);
    } else {
        checked = { text: asked.text, isGood: answer.isGood };
        if (answer.outcome) base = { version: answer.outcome.version, text: asked.text };
        say(verdict(answer));
    }
    part('findings').replaceChildren(
        ...(answer.type === 'edited' ? answer.findings.map(findingRow) : []),
    );
    asked = null;
    update({ edit: null });
    checkIfChanged();
    showButtons();
}

function showButtons() {
    const isUsable = state.connection === 'open' && !state.debug?.over;
    const isFit = checked?.isGood && checked.text === editor.value && editor.value !== base.text;
    button('open-edit').hidden = !state.supervision?.takesEdits;
    button('open-edit').disabled = !isUsable || !state.hello?.canControl;
    button('open-edit').title = state.hello?.canControl ? 'Edit the running tree' : NEEDS_CONTROL;
    button('apply-edit').disabled = !isUsable || !isFit || Boolean(asked);
    button('revert-edit').disabled = !isUsable || Boolean(asked);
}

function hearLink() {
    if (state.connection === 'open') return checkIfChanged();
    const doubt = asked?.applies ? ' The edit may or may not have been applied.' : '';
    if (state.connection === 'lost' && (asked || dialog.open))
        say(`There is no connection.${doubt}`);
    asked = null;
}

function readSource() {
    asked = { text: '', applies: false };
    send({ type: 'source' });
}

export function startLiveEdit() {
    button('open-edit').onclick = () => {
        // Not modal, so that the operator can still answer and stop the robot.
        dialog.show();
        if (editor.value === base.text && !asked) readSource();
        else checkIfChanged();
    };
    dialog.onkeydown = ({ key }) => key === 'Escape' && dialog.close();
    button('revert-edit').onclick = readSource;
    button('apply-edit').onclick = () => offer(true);
    editor.oninput = () => {
        clearTimeout(timer);
        timer = setTimeout(checkIfChanged, TYPING_PAUSE_MS);
        showButtons();
    };
    watch(['edit'], hearAnswer);
    watch(['connection'], hearLink);
    watch(['hello', 'supervision', 'connection', 'debug'], showButtons);
}
