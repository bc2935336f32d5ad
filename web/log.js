/* The log of commands, requests and transitions, with the newest at the top. */

import { send } from './connection.js';
import { element, fill, link, part } from './dom.js';
import { count, duration } from './format.js';
import { icon } from './icons.js';
import { state, watch } from './state.js';

/** @import {LogLine} from './state.js' */

const MOST_ROWS = 200;

/** @type {Record<LogLine['kind'], [import('./icons.js').Icon, import('./status.js').Tone]>} */
const LOOKS = {
    done: ['operator', 'success'],
    refused: ['failure', 'failure'],
    asked: ['waiting', 'halted'],
    taken: ['sequence', 'running'],
    began: ['play', 'idle'],
    link: ['error', 'failure'],
};

/** @param {LogLine} line */
function wording({ kind, text, run }) {
    if (kind === 'began') return `Run ${run} of ${text} began`;
    return kind === 'taken' ? text : text[0].toUpperCase() + text.slice(1);
}

/** @param {LogLine} line */
function makeRow(line) {
    const { run, tick } = line;
    const [picture, tone] = LOOKS[line.kind];
    const when = link(duration(line.time), () => send({ type: 'seek', run, tick }));
    when.title = `Show tick ${count(tick)} of run ${run}`;
    const row = element('li', {}, icon(picture), element('span', {}, wording(line)), when);
    row.dataset.tone = tone;
    row.dataset.kind = line.kind;
    return row;
}

/** @type {WeakMap<LogLine, HTMLElement>} */
const rows = new WeakMap();

/** Of the past, it has only what had happened by then. */
function show() {
    const { frame, log } = state;
    const end =
        frame && !frame.following
            ? log.findLastIndex(({ run, tick }) => (run - frame.run || tick - frame.tick) <= 0) + 1
            : log.length;
    const focused = document.activeElement;
    fill(part('log'), `${end} ${log.length} ${log.at(-1)?.number}`, () =>
        log
            .slice(Math.max(0, end - MOST_ROWS), end)
            .map((line) => rows.get(line) ?? rows.set(line, makeRow(line)).get(line) ?? '')
            .reverse(),
    );
    if (focused instanceof HTMLElement && focused !== document.activeElement) focused.focus();
}

export function startLog() {
    watch(['log', 'frame'], show);
}
