/* Asks why the selected node, or the whole tree, did what it did in the tick that is shown. */

import { seek, send } from './connection.js';
import { element, link, part } from './dom.js';
import { count } from './format.js';
import { reveal, state, watch } from './state.js';

/** @import {Explanation, Sentence} from './protocol.js' */

/** While ticks go by, an answer stays long enough to be read. */
const LIVE_INTERVAL_MS = 1000;
/** An answer that searched a long run is renewed rarely, so as not to keep a robot's core busy. */
const REST_PER_WORK = 20;
const DEEPEST_INDENT = 8;

const holder = part('explanation');
let asked = { id: 0, run: 0, tick: 0, node: /** @type {number | null} */ (null) };
let askedAt = 0;
let interval = LIVE_INTERVAL_MS;
let isAwaited = false;
let timer = 0;

function ask() {
    const { tree, frame, selected: node } = state;
    clearTimeout(timer);
    if (!tree || !frame) return;
    const isSameSubject = asked.run === tree.run && asked.node === node;
    // A question ends the one before it, so ticks that go by must wait, or none would be answered.
    const mustWait = isAwaited && (frame.following || state.isPlaying);
    if (isSameSubject && (asked.tick === frame.tick || mustWait)) return;
    // Links must not be replaced under someone who is about to use one.
    const isInUse = holder.querySelector('.link:hover, .link:focus-visible');
    const isEarly = performance.now() - askedAt < interval && !state.debug?.paused;
    if (isSameSubject && frame.following && (isEarly || isInUse)) {
        timer = setTimeout(ask, LIVE_INTERVAL_MS / 4);
        return;
    }
    if (asked.node !== node) showNote('Looking for the reasons…');
    asked = { id: asked.id + 1, run: tree.run, tick: frame.tick, node };
    askedAt = performance.now();
    isAwaited = frame.tick > 0;
    if (isAwaited) send({ type: 'explain', ...asked });
    else showNote('Nothing has been ticked yet.');
}

/**
 * Puts an element in place of the first mention of some words.
 * @param {(Node | string)[]} parts
 * @param {string} words
 * @param {Node} replacement
 */
function replaceWords(parts, words, replacement) {
    const index = parts.findIndex((each) => typeof each === 'string' && each.includes(words));
    if (index < 0) return false;
    const text = String(parts[index]);
    const at = text.indexOf(words);
    parts.splice(index, 1, text.slice(0, at), replacement, text.slice(at + words.length));
    return true;
}

/**
 * Its node and its tick become links: where it names them, or else after it, if they are news.
 * @param {Sentence} sentence
 * @param {Sentence | undefined} previous
 * @param {number} shownTick
 */
function sentenceItem({ text, depth, node, tick }, previous, shownTick) {
    // Backticks anywhere else are a name's or a value's own.
    const script = text.match(/^(Its \w+ is )`(.*)`\.$/s);
    const parts = script ? [script[1], element('code', {}, script[2]), '.'] : [text];
    const name = state.tree?.nodes[node ?? -1]?.name;
    if (node !== null && name) {
        const toNode = link(name, () => reveal(node));
        if (!replaceWords(parts, `'${name}'`, toNode) && node !== previous?.node)
            parts.push(' ', toNode);
    }
    if (tick && tick !== shownTick) {
        const toTick = link(`tick ${tick}`, () => seek(tick));
        toTick.classList.add('tick');
        const isNamed =
            text.match(/tick \d+/g)?.find((words) => words.startsWith(`tick ${tick}`)) ===
            `tick ${tick}`;
        if (isNamed) replaceWords(parts, `tick ${tick}`, toTick);
        else if (tick !== previous?.tick) parts.push(' ', toTick);
    }
    const item = element('li', {}, ...parts);
    item.style.setProperty('--depth', String(Math.min(depth, DEEPEST_INDENT)));
    return item;
}

/** @param {Node[]} content */
function show(...content) {
    const hadFocus = holder.contains(document.activeElement);
    holder.replaceChildren(...content);
    if (hadFocus) holder.parentElement?.focus();
}

/** @param {string} text */
function showNote(text) {
    show(element('p', { className: 'muted' }, text));
}

/** @param {Explanation} answer */
function showExplanation(answer) {
    const when = element('span', { className: 'muted' }, `Tick ${count(answer.tick)}`);
    show(
        element('p', { className: 'summary' }, when, answer.summary),
        element(
            'ol',
            {},
            ...answer.sentences.map((each, index, all) =>
                sentenceItem(each, all[index - 1], answer.tick),
            ),
        ),
    );
}

function hearAnswer() {
    const { answer } = state;
    if (!answer) {
        // A new run or a new connection: no answer is on its way.
        asked.run = 0;
        show();
    } else if (answer.id !== asked.id) {
        return;
    } else if (answer.type === 'error') {
        showNote(answer.text);
    } else {
        showExplanation(answer);
        interval = Math.max(LIVE_INTERVAL_MS, REST_PER_WORK * (performance.now() - askedAt));
    }
    isAwaited = false;
    ask();
}

export function startExplanation() {
    watch(['answer'], hearAnswer);
    watch(['frame', 'selected', 'isPlaying'], ask);
}
