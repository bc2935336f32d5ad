import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { after, before, describe, test } from 'node:test';

import { ENDLESS, eventually, visit } from './console.js';
import { launchBrowser, openPage, treeFile } from './harness.js';
import { linkTo } from './link.js';

const RUN = ['run', 'tree.xml', '--scenario', 'scenario.yaml'];
const MISSION = readFileSync(
    new URL('../../examples/machines/surveillance.xml', import.meta.url),
    'utf8',
);
/** Only the operator ends the patrol, and the way home. */
const FLIGHT = {
    'tree.xml': MISSION,
    'scenario.yaml': `period_ms: 100
blackboard: {battery: 100}
mocks: {CheckSensors: SUCCESS, CheckMotors: SUCCESS, Climb: SUCCESS, FlyWaypoints: RUNNING,
  DetectAnomaly: RUNNING, Inspect: SUCCESS, FlyHome: RUNNING, Land: SUCCESS, LandHere: SUCCESS}`,
};
const GATES = {
    'tree.xml': treeFile(`<Sequence><Drive name="&lt;b>First" _autonomy="high"/>
<Drive name="Second" _autonomy="full"/><Move/></Sequence>`),
    'scenario.yaml': 'mocks: {Drive: SUCCESS, Move: RUNNING}',
};

let browser;

const named = (page, name) => page.getByRole('button', { name });
const isReady = (control) => eventually(() => control.getAttribute('aria-disabled'), 'false');
const activeBox = (page) => page.locator('#diagram .state.active text').allTextContents();

async function press(page, name) {
    await isReady(named(page, name));
    await named(page, name).click();
}

describe("the console's operator", () => {
    before(async () => (browser = await launchBrowser()));
    after(() => browser.close());

    test('flies the surveillance mission over a link that drops', async (t) => {
        const base = await visit(t, browser, RUN, { files: FLIGHT });
        const link = await linkTo(base.server.address);
        t.after(link.close);
        const { page, complaints } = await openPage(browser, link.address);
        t.after(() => page.close());
        const shows = (selector, expected) => eventually(() => page.innerText(selector), expected);

        await shows('.request', /^Takeoff → Patrol\s+\d+ s[^]*Needs high; the level is low/);
        assert.match(await page.title(), /^1 waiting/);
        assert.match(await page.textContent('#diagram .arrow.waiting'), /Takeoff → Patrol/);
        await isReady(named(page, 'Approve Takeoff → Patrol'));
        await page.keyboard.press('w');
        await page.keyboard.press('Enter');
        await shows('#active', /Mission \/ Patrol \/ Watch \/ Camera/);
        await eventually(() => activeBox(page), ['Patrol']);

        await press(page, 'Force Patrol → Investigate');
        await page.keyboard.press('Enter');
        await press(page, 'Force Patrol → Investigate');
        await shows('#confirm-title', 'Force Patrol → Investigate?');
        assert.doesNotMatch(await page.innerText('#log'), /forced/);
        await page.click('#confirm-yes');
        await shows('.request', /^Investigate → Patrol/);
        await shows('#log', /\(console\) forced 'Patrol->Investigate'/);

        link.cut();
        await shows(
            '#banner',
            /as last seen [1-9]\d* s ago\. The robot carries on at autonomy low/,
        );
        assert.equal(await page.locator('#operator button:not(.link):enabled').count(), 0);
        await page.keyboard.press('Shift+P');
        await press(base.page, 'Approve Investigate → Patrol');
        await base.shows('#active', /Watch \/ Camera/);
        await shows('.request', /^Investigate → Patrol/);
        link.mend();
        await shows('#log', /^Investigate->Patrol[^]*approved[^]*The link was lost here/);
        await eventually(() => activeBox(page), ['Patrol']);
        await shows('#outcome', 'Running');

        await named(page, 'Edit').click();
        const editor = page.getByLabel("The tree's text");
        await eventually(() => editor.inputValue(), MISSION);
        const rewired = MISSION.replace(
            '<Transition if="battery &lt;= 5"',
            '<Transition if="battery &lt; 50" to="Loiter"/>$&',
        );
        await editor.fill(rewired);
        await shows('#findings', /\d+:\d+ error: .*Loiter/);
        assert.equal(await page.isDisabled('#apply-edit'), true);
        const loiter = `<State name="Loiter"><Land/><Transition on="SUCCESS" to="finished"/>
<Transition on="FAILURE" to="failed"/></State>`;
        await editor.fill(rewired.replace('<State name="Return">', `${loiter}$&`));
        await page.click('#apply-edit');
        await shows('#edit-status', /^Version 2 runs.* 0 halted/);
        await editor.press('Escape');
        await page.waitForSelector('#edit', { state: 'hidden' });
        await shows('#active', /→ Loiter[^]*Watch \/ Camera/);
        assert.equal(readFileSync(join(base.folder.path, 'tree.xml'), 'utf8'), MISSION);

        await page.getByText('Send a goal').click();
        await page.selectOption('#goal-entry', 'battery');
        await page.fill('#goal-value', '40');
        await page.click('#send-goal');
        await shows('#log', /^Loiter->finished[^]*gave the goal 'battery=40'/);
        await shows('#outcome', 'Success');
        for (const complaint of complaints) assert.match(complaint, /^WebSocket connection/);
    });

    test('never finds another request under the pointer', async (t) => {
        const { page, ...user } = await visit(t, browser, RUN, { files: GATES });
        await press(page, 'Approve Start <b>First');
        await isReady(named(page, 'Approve Start Second'));
        await page.mouse.down();
        await page.mouse.up();
        await user.click('Autonomy high');
        await user.shows('#requests', /^Start Second[^]*Needs full; the level is high/);
        await user.shows('#log', /set the level to high/);
        assert.doesNotMatch(await page.innerText('#log'), /approved 'Second'/);
        assert.equal(await page.locator('b').count(), 0);
        assert.equal(await page.isHidden('#machine'), true);
        await press(page, 'Refuse Start Second');
        await user.shows('#outcome', 'Failure');
    });

    test('cannot confirm a force once its state has been left', async (t) => {
        const { page, ...user } = await visit(t, browser, RUN, { files: FLIGHT });
        const other = await openPage(browser, user.server.address);
        t.after(() => other.page.close());
        await press(page, 'Force Takeoff → Emergency');
        await press(other.page, 'Approve Takeoff → Patrol');
        await user.shows('#confirm-fault', /moved on/);
        assert.equal(await page.isDisabled('#confirm-yes'), true);
    });

    test('can answer, lock, pause and stop a live robot, and no more', async (t) => {
        const robot = ['run', 'tree.xml', '--plugin', resolve(process.env.TICKWOOD_TEST_PLUGIN)];
        const files = {
            'tree.xml': treeFile(`<StateMachine name="&lt;b>M"><State name="&lt;b>Go">
<Move _autonomy="high"/><Transition on="SUCCESS" to="SUCCESS"/>
<Transition on="FAILURE" to="FAILURE"/></State></StateMachine>`),
        };
        const { page, ...user } = await visit(t, browser, robot, { files });
        await press(page, 'Approve Start Move');
        await press(page, 'Lock <b>Go → SUCCESS');
        await page.waitForSelector('#diagram .arrow.locked');
        for (const name of [
            /^Lock.*SUCCESS/,
            /^Force.*SUCCESS/,
            'Pre-empt',
            'Autonomy high',
            'Edit',
        ])
            assert.equal(await named(page, name).isDisabled(), true, name);
        assert.equal(await page.locator('b').count(), 0);
        await user.click('Autonomy off');
        await user.click('Halt and pause');
        await user.shows('#log', /paused the tree[^]*level to off/);
        await user.click('Stop the tree');
        await page.click('#confirm-yes');
        await user.shows('#outcome', 'Halted');
    });

    test('sees the tick that is shown in a replay, and cannot command', async (t) => {
        const events = 'ticks: 90\nevents: [{tick: 80, approve: true}]';
        const files = { ...FLIGHT, 'scenario.yaml': `${FLIGHT['scenario.yaml']}\n${events}` };
        const prepare = (cwd) =>
            execFileSync(resolve(process.env.TICKWOOD), [...RUN, '--record', 'run.twr'], {
                cwd,
                stdio: 'ignore',
            });
        const { page, ...user } = await visit(t, browser, ['replay', 'run.twr'], {
            files,
            prepare,
        });
        await user.shows('#log', /approved 'Takeoff->Patrol'/);
        await page.fill('#tick', '85');
        await user.press('Enter');
        await user.reaches(85);
        await eventually(() => activeBox(page), ['Patrol']);
        await user.press('[');
        await user.reaches(79);
        await user.shows('.request', /^Takeoff → Patrol\s+7 s/);
        await user.shows('#standing', 'Tick 79, read-only');
        assert.deepEqual(await activeBox(page), ['Takeoff']);
        assert.equal(await page.locator('#operator button:not(.link):enabled').count(), 0);
        await user.select('Camera');
        await user.shows('#machines [aria-pressed=true]', 'Watch');
    });

    test('has no panel for a plain tree', async (t) => {
        const { page } = await visit(t, browser, ENDLESS);
        for (const id of ['#operator', '#machine', '#open-edit'])
            assert.equal(await page.isHidden(id), true);
    });
});
