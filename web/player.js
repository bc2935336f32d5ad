/* Plays recorded ticks at the run's mean rate, until the end, a breakpoint or any other move. */

import { seek, send } from './connection.js';
import { button, fill } from './dom.js';
import { icon } from './icons.js';
import { state, update, watch } from './state.js';
import { tickRange } from './time_axis.js';

const INTERVAL_MS = 33;
const USUAL_TICK_MS = 10;

let timer = 0;

/** From the start, if the end is shown. */
function play() {
    const { first, last } = tickRange();
    let tick = state.frame && state.frame.tick < last ? state.frame.tick : first;
    let then = performance.now();
    seek(tick);
    update({ isPlaying: true });
    clearInterval(timer);
    timer = setInterval(() => {
        const { frame, tree, isPlaying } = state;
        if (!isPlaying || !tree) return clearInterval(timer);
        const period = frame?.time && frame.tick > 1 ? frame.time / (frame.tick - 1) : 0;
        tick += (performance.now() - then) / (1000 * period || USUAL_TICK_MS);
        then = performance.now();
        send({ type: 'seek', run: tree.run, tick: Math.floor(tick), playing: true });
        if (tick >= tickRange().last) update({ isPlaying: false });
    }, INTERVAL_MS);
}

export function startPlayer() {
    const toggle = button('play');
    toggle.onclick = () => (state.isPlaying ? update({ isPlaying: false }) : play());
    watch(['debug'], () => {
        if (state.hello?.mode === 'replay' && state.debug?.cause !== null)
            update({ isPlaying: false });
    });
    watch(['isPlaying'], () => {
        fill(toggle, state.isPlaying, () => [icon(state.isPlaying ? 'pause' : 'play')]);
        toggle.ariaLabel = state.isPlaying ? 'Stop playing' : 'Play';
    });
}
