/* The WebSocket: its messages go into the state, and it is opened again whenever it is lost. */

import { PROTOCOL } from './protocol.js';
import { keepOpen } from './socket.js';
import { changed, state, update } from './state.js';
import { TreeModel } from './tree_model.js';

/** @import * as Protocol from './protocol.js' */

const LONGEST_SILENCE_MS = 4000;
/** In a name or a value, these would turn the words after it round. */
const DIRECTION_CONTROLS = /[\u202a-\u202e\u2066-\u2069]/g;

/** @type {((text: string) => void) | undefined} */
let sendText;
let silenceTimer = 0;

/**
 * A command is dropped while there is no connection: it must not reach a robot later, unasked.
 * @param {Protocol.Command} command
 */
export function send(command) {
    const moves = command.type === 'follow' || (command.type === 'seek' && !command.playing);
    if (moves) update({ isPlaying: false });
    sendText?.(JSON.stringify(command));
}

/** @param {number} tick */
export function seek(tick) {
    if (state.tree)
        send({ type: 'seek', run: state.tree.run, tick: Math.max(0, Math.round(tick)) });
}

/** @param {number[]} entries */
export function plot(entries) {
    update({ plotted: entries });
    if (state.tree) send({ type: 'plot', run: state.tree.run, entries });
}

/** @param {Protocol.Hello} hello */
function greet(hello) {
    if (hello.protocol !== PROTOCOL) {
        update({
            refusal: { type: 'error', text: 'This page is for another version. Reload it.' },
        });
    }
    update({ hello });
    if (state.frame && !state.frame.following) seek(state.frame.tick);
}

/**
 * Another run of the same tree keeps the folds, the selection and the plots.
 * @param {Protocol.Tree} message
 */
function changeRun(message) {
    if (state.tree?.fingerprint === message.fingerprint) {
        state.tree.run = message.run;
    } else {
        update({ tree: new TreeModel(message), selected: null, plotted: [], matches: new Set() });
    }
    update({ frame: null, timeline: null, answer: null, values: new Map(), series: new Map() });
    if (state.plotted.length) plot(state.plotted);
}

/** @param {Protocol.Frame} frame */
function showFrame(frame) {
    for (const value of frame.values) state.values.set(value.entry, value);
    if (frame.values.length) changed('values');
    if (frame.scene) update({ scene: frame.scene });
    update({ frame });
}

/** @param {Protocol.Message} message */
function receive(message) {
    switch (message.type) {
        case 'hello':
            return greet(message);
        case 'runs':
            return update({ runs: message.runs });
        case 'tree':
            return changeRun(message);
        case 'frame':
            return showFrame(message);
        case 'site':
            return update({ site: message });
        case 'debugger':
            return update({ debug: message });
        case 'timeline':
            return update({ timeline: message });
        case 'series':
            return update({ series: state.series.set(message.entry, message) });
        case 'explanation':
            return update({ answer: message });
        case 'error':
            return update(message.id ? { answer: message } : { refusal: message });
    }
}

function markLost() {
    update({ connection: 'lost', isPlaying: false });
}

/**
 * A tunnel whose network is gone stays open, and is silent. The socket is kept even then, since a
 * long message may be on its way.
 * @param {string} data
 */
function hear(data) {
    clearTimeout(silenceTimer);
    silenceTimer = setTimeout(markLost, LONGEST_SILENCE_MS);
    if (state.connection !== 'open') update({ connection: 'open' });
    receive(JSON.parse(data.replace(DIRECTION_CONTROLS, '\ufffd')));
}

export function connect() {
    sendText = keepOpen(hear, markLost);
}
