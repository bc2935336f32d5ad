/* The operator's panel: the level, stopping and goals, around the requests and the states. */

import { showActiveStates } from './active_states.js';
import { button, element, fill, find, part, setText } from './dom.js';
import { count, span } from './format.js';
import { LEVELS, PICTURE, asks, present, shownParts } from './machines.js';
import { allow, command, confirmThen, lock, settle, startOrders } from './orders.js';
import { showRequests, startRequests } from './requests.js';
import { state, watch } from './state.js';

/** @import {TreeModel} from './tree_model.js' */

const panel = part('operator');
const goalEntry = find('goal-entry', HTMLSelectElement);
const levels = LEVELS.map((level) =>
    element(
        'button',
        { ariaLabel: `Autonomy ${level}`, onclick: () => command({ verb: 'level', level }) },
        level,
    ),
);

function standing() {
    if (state.connection === 'lost') return `As last seen, ${span(state.silence)} ago`;
    if (!present()) return `Tick ${count(state.frame?.tick ?? 0)}, read-only`;
    return state.hello?.canControl ? '' : 'Limited without --allow-control';
}

function showLevel() {
    const level = LEVELS.indexOf(shownParts()?.level ?? 'low');
    levels.forEach((each, index) => {
        each.ariaPressed = String(index === level);
        allow(each, index > level);
    });
}

/** @param {TreeModel} tree */
function showGoal(tree) {
    part('goal').hidden = state.hello?.mode !== 'live';
    const chosen = goalEntry.value;
    fill(goalEntry, tree, () =>
        tree.entries
            .filter(({ owner }) => owner === null)
            .map(({ name }) => new Option(name, name, false, name === chosen)),
    );
    allow(button('send-goal'), true);
}

/**
 * Among the selected node's controls, since a lock is best set before its state is active.
 * @param {TreeModel} tree
 */
function showLock(tree) {
    const { selected } = state;
    const toggle = button('lock');
    toggle.hidden = selected === null || !asks(tree.nodes[selected]);
    const isLocked = shownParts()?.locked.includes(selected ?? -1) ?? false;
    toggle.ariaPressed = String(isLocked);
    toggle.onclick = () => selected === null || lock(selected, !isLocked);
    allow(toggle, isLocked);
}

function show() {
    const { tree } = state;
    panel.hidden = !tree?.isSupervised;
    if (!tree) return;
    showLock(tree);
    if (panel.hidden) return;
    setText(part('standing'), standing());
    panel.classList.toggle('stale', state.connection === 'lost');
    button('stop').hidden = state.hello?.mode !== 'live';
    allow(button('stop'), false);
    button('stop').disabled ||= !present()?.visit;
    showLevel();
    showRequests(tree);
    showActiveStates(tree);
    showGoal(tree);
    settle(panel);
}

/** @param {SubmitEvent} event */
function sendGoal(event) {
    event.preventDefault();
    command({
        verb: 'goal',
        name: goalEntry.value,
        value: find('goal-value', HTMLInputElement).value,
        timeToLive: find('goal-life', HTMLInputElement).valueAsNumber || 0,
    });
}

function askToStop() {
    const effect = 'Every running action is halted, and the run ends. It cannot be resumed.';
    confirmThen(
        { verb: 'preempt', target: present()?.visit },
        { verb: 'Stop', question: `Stop ${state.tree?.name}?`, effect },
    );
}

export function startOperator() {
    part('levels').append(...levels);
    button('stop').onclick = askToStop;
    find('goal-form', HTMLFormElement).onsubmit = sendGoal;
    startOrders();
    startRequests();
    const again = watch([...PICTURE, 'hello', 'connection', 'silence', 'selected', 'log'], show);
    part('requests').addEventListener('pointerout', again);
}
