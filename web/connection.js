/* The WebSocket: its messages go into the state, and it is opened again whenever it is lost. */

import { PROTOCOL } from './protocol.js';
import { changed, state, update } from './state.js';
import { TreeModel } from './tree_model.js';

/** @import * as Protocol from './protocol.js' */

const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 2000;

/** @type {WebSocket | undefined} */
let socket;
let retryMs = FIRST_RETRY_MS;

/**
 * A command is dropped while there is no connection: it must not reach a robot later, unasked.
 * @param {Protocol.Command} command
 */
export function send(command) {
    const moves = command.type === 'follow' || (command.type === 'seek' && !command.playing);
    if (moves) update({ isPlaying: false });
    if (socket?.readyState === WebSocket.OPEN) socket.send(JSON.stringify(command));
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
    retryMs = FIRST_RETRY_MS;
    update({ hello, connection: 'open' });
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

export function connect() {
    const address = new URL(`socket${location.search}`, location.href);
    address.protocol = address.protocol.replace('http', 'ws');
    socket = new WebSocket(address);
    socket.addEventListener('message', (event) => receive(JSON.parse(event.data)));
    socket.addEventListener('close', () => {
        update({ connection: 'lost', isPlaying: false });
        setTimeout(connect, retryMs);
        retryMs = Math.min(2 * retryMs, LONGEST_RETRY_MS);
    });
}
