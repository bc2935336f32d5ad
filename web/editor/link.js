/* Commands and their answers. They go one at a time, since each names the elements of the revision
 * that the one before it made. */

import { keepOpen } from '../socket.js';
import { PROTOCOL } from './protocol.js';
import { change, editor, takeDocument, typeKey } from './store.js';

/** @import * as Protocol from './protocol.js' */
/** @import {Item} from './model.js' */
/** @typedef {Extract<Protocol.Message, {id: unknown}>} Answer */

const LOST = 'The link to tickwood is lost.';
const SLOW = 'Waiting for tickwood to answer…';
const PATIENCE_MS = 2000;
const LONGEST_COMMAND = 1 << 20;

class Gone extends Error {}

/** @type {(text: string) => void} */
let send;
/** @type {((answer: Answer) => void) | null} */
let answered = null;
/** @type {Promise<unknown>} */
let queue = Promise.resolve();
let lastId = 0;

/**
 * @param {string} text
 * @returns {Protocol.Refusal}
 */
const refusal = (text) => ({ type: 'error', id: null, cause: 'refused', text });

/**
 * An item's number, for a command that is being written.
 * @param {Item} item
 */
export function at(item) {
    if (item.index === null) throw new Gone(`${item.title} is no longer in the file.`);
    return item.index;
}

/**
 * @param {() => Protocol.Request} write
 * @returns {Promise<Answer>}
 */
async function exchange(write) {
    if (editor.link !== 'open') return refusal(LOST);
    try {
        const text = JSON.stringify({
            ...write(),
            id: ++lastId,
            revision: editor.document?.revision,
        });
        if (new Blob([text]).size > LONGEST_COMMAND) return refusal('An edit is limited to 1 MiB.');
        send(text);
    } catch (error) {
        if (error instanceof Gone) return refusal(error.message);
        throw error;
    }
    // A tunnel whose network is gone stays open, and is silent.
    const timer = setTimeout(() => change({ refusal: editor.refusal || SLOW }), PATIENCE_MS);
    /** @type {Answer} */
    const answer = await new Promise((resolve) => (answered = resolve));
    clearTimeout(timer);
    if (editor.refusal === SLOW) change({ refusal: '' });
    return answer;
}

/**
 * @param {() => Protocol.Request} write Is called when the command's turn comes.
 * @param {(answer: Answer) => void} [hear] Is called before the next one's.
 */
export function request(write, hear) {
    const answer = queue.then(() => exchange(write));
    queue = answer.then(hear).catch(reportError);
    return answer;
}

/** Settles once the commands so far have been answered, and before the next is written. */
export const caughtUp = () => queue;

/** @param {Protocol.Message} message */
function receive(message) {
    switch (message.type) {
        case 'hello':
            if (message.protocol === PROTOCOL) return change({ hello: message });
            return change({ refusal: 'This page is for another version. Reload it.' });
        case 'palette':
            return change({
                palette: message,
                types: new Map(message.types.map((type) => [typeKey(type), type])),
            });
        case 'document':
            if (editor.link !== 'open') change({ link: 'open', refusal: '' });
            return takeDocument(message);
        case 'done':
        case 'error':
        case 'keys':
        case 'text':
        case 'ran':
            return answered?.(message);
    }
}

export function connect() {
    send = keepOpen(
        (text) => receive(JSON.parse(text)),
        () => {
            answered?.(refusal(LOST));
            if (editor.link !== 'lost') change({ link: 'lost' });
        },
    );
}
