/* A run against a scenario, and the slider that shows its ticks on the sheet. */

import { button, element, find, part, setText } from '../dom.js';
import { count, duration } from '../format.js';
import { showBadge, statusNamed } from '../status.js';
import { showPanel } from './dock.js';
import { findingRow } from './findings.js';
import { request } from './link.js';
import { change, editor, on } from './store.js';

/** @import {Ran} from './protocol.js' */

const MOST_VALUES = 200;

const scenario = find('scenario', HTMLTextAreaElement);
const slider = find('tick', HTMLInputElement);
/** @type {Ran | null} */
let ran = null;

/**
 * @param {Ran['ticks']} ticks Up to the one that is shown.
 */
function drawValues(ticks) {
    const fresh = new Map(ticks.at(-1)?.values);
    const values = [...new Map(ticks.flatMap((tick) => tick.values))].slice(0, MOST_VALUES);
    part('values').replaceChildren(
        ...values.map(([key, text]) =>
            element(
                'tr',
                { className: fresh.has(key) ? 'fresh' : '' },
                element('th', {}, key),
                element('td', { className: 'value' }, text),
            ),
        ),
    );
}

function showTick() {
    const ticks = ran?.ticks.slice(0, slider.valueAsNumber) ?? [];
    const tick = ticks.at(-1);
    part('timeline').hidden = !tick;
    drawValues(ticks);
    change({
        tick: tick ? { statuses: new Map(tick.statuses), waiting: new Set(tick.waiting) } : null,
    });
    if (!ran || !tick) return;
    setText(
        part('tick-number'),
        `Tick ${count(ticks.length)} of ${count(ran.ticks.length)} · ${duration(tick.time)}`,
    );
    showBadge(part('tick-status'), statusNamed(tick.status));
    const waiting = tick.waiting.map((index) => editor.items[index].title).join(', ');
    const cut = ran.cut && ticks.length === ran.ticks.length ? 'The run was cut off here.' : '';
    setText(
        part('run-note'),
        `${waiting && `Waiting for the operator: ${waiting}.`} ${cut}`.trim(),
    );
}

/**
 * @param {Ran | null} result
 * @param {string} note
 */
function show(result, note) {
    ran = result;
    slider.value = slider.max = String(ran?.ticks.length ?? 1);
    part('run-findings').replaceChildren(...(ran?.findings.map(findingRow) ?? []));
    setText(part('run-note'), note);
    showTick();
}

/**
 * To the nearest tick in which the nodes do something else, or to the end.
 * @param {-1 | 1} way
 */
function seekChange(way) {
    const ticks = ran?.ticks ?? [];
    const doings = (/** @type {number} */ i) => `${ticks[i].statuses} ${ticks[i].waiting}`;
    let index = slider.valueAsNumber - 1;
    for (const now = doings(index); ticks[index + way] && doings(index) === now;) index += way;
    slider.valueAsNumber = index + 1;
    showTick();
}

function run() {
    showPanel('run');
    show(null, 'Running…');
    // The file itself knows the folder that it is in.
    const isEdited = scenario.value !== scenario.defaultValue.replace(/\r\n?/g, '\n');
    const tree = editor.scope?.path.find((item) => item.is('BehaviorTree'));
    const only = find('this-tree', HTMLInputElement).checked ? tree?.get('ID') : undefined;
    request(
        () => ({ type: 'run', scenario: isEdited ? scenario.value : null, tree: only }),
        (answer) =>
            answer.type === 'ran'
                ? show(answer, '')
                : show(null, answer.type === 'error' ? answer.text : ''),
    );
}

export function startRun() {
    button('run').onclick = run;
    button('end-run').onclick = () => show(null, '');
    button('earlier').onclick = () => seekChange(-1);
    button('later').onclick = () => seekChange(1);
    slider.oninput = showTick;
    on(['hello'], () => (scenario.defaultValue = editor.hello?.scenario ?? ''));
    on(['document'], () => {
        if (ran && ran.revision !== editor.document?.revision)
            show(null, 'The file has been edited. Run it again.');
    });
}
