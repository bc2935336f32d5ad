import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { after, before, describe, test } from 'node:test';

import { ENDLESS, PATROL, attend, eventually } from './console.js';
import {
    blankPage,
    folderWith,
    launchBrowser,
    startConsole,
    takeComplaints,
    treeFile,
} from './harness.js';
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

let tab;

/**
 * Takes real time out of the page. Its buttons settle at once, or else when the test calls those in
 * `unsettled`. Neither a silence nor a command's delay counts, as they would on a slow machine.
 */
function ignoreTime() {
    const [SETTLING_MS, LONGEST_SILENCE_MS] = [600, 4000];
    const { setTimeout } = window;
    window.setTimeout = (act, ms) => {
        if (ms === SETTLING_MS) return void (window.unsettled?.push(act) ?? act());
        return ms === LONGEST_SILENCE_MS ? 0 : setTimeout(act, ms);
    };
    const { send } = WebSocket.prototype;
    WebSocket.prototype.send = function (text) {
        send.call(this, text.replace(/"sent":[\d.]+/, '"sent":1e12'));
    };
}

async function openTab() {
    const opened = await blankPage(browser, { reducedMotion: 'reduce' });
    await opened.page.addInitScript(ignoreTime);
    return opened;
}

/** A console that lasts for the test, in the page that all the tests share. */
async function visit(t, words, { files, prepare }) {
    const folder = folderWith(files);
    prepare?.(folder.path);
    const server = await startConsole(words, folder.path);
    t.after(async () => {
        await server.stop();
        folder.remove();
        assert.deepEqual(takeComplaints(tab), []);
    });
    await tab.goTo(server.address);
    return attend(tab.page, words, { server, folder });
}

const named = (page, name) => page.getByRole('button', { name });
const press = (page, name) => named(page, name).click();
const activeBox = (page) => page.locator('#diagram .state.active text').allTextContents();

describe("the console's operator", () => {
    before(async () => {
        browser = await launchBrowser();
        tab = await openTab();
    });
    after(() => browser.close());

    test('flies the surveillance mission over a link that drops', async (t) => {
        const base = await visit(t, RUN, { files: FLIGHT });
        const link = await linkTo(base.server.address);
        t.after(link.close);
        const far = await openTab();
        const { page } = far;
        t.after(() => page.close());
        await far.goTo(link.address);
        const shows = (selector, expected) => eventually(() => page.innerText(selector), expected);

        await shows('.request', /^Takeoff → Patrol\s+\d+ s[^]*Needs high; the level is low/);
        await eventually(() => page.title(), /^1 waiting/);
        await eventually(() => page.textContent('#diagram .arrow.waiting'), /Takeoff → Patrol/);
        await press(base.page, 'Force Takeoff → Emergency');
        await named(page, 'Approve Takeoff → Patrol').waitFor();
        await page.keyboard.press('w');
        await page.keyboard.press('Enter');
        await base.shows('#confirm-fault', /moved on/);
        assert.equal(await base.page.isDisabled('#confirm-yes'), true);
        await base.press('Escape');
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
        await eventually(() => page.locator('#operator button:not(.link):enabled').count(), 0);
        await page.keyboard.press('Shift+P');
        await press(base.page, 'Approve Investigate → Patrol');
        await base.shows('#active', /Watch \/ Camera/);
        await shows('.request', /^Investigate → Patrol/);
        link.mend();
        await shows('#log', /^Investigate->Patrol[^]*approved[^]*The link was lost here/);
        await eventually(() => activeBox(page), ['Patrol']);
        await shows('#outcome', 'Running');

        await page.getByText('Send a goal').click();
        await page.selectOption('#goal-entry', 'battery');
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

        await page.fill('#goal-value', '40');
        await page.click('#send-goal');
        await shows('#log', /^Loiter->finished[^]*gave the goal 'battery=40'/);
        await shows('#outcome', 'Success');
        assert.deepEqual(takeComplaints(far), []);
    });

    test('never finds another request under the pointer', async (t) => {
        const { page, ...user } = await visit(t, RUN, { files: GATES });
        await named(page, 'Approve Start <b>First').waitFor();
        await page.evaluate(() =>
            addEventListener('click', () => (window.unsettled = []), { once: true }),
        );
        await press(page, 'Approve Start <b>First');
        await named(page, 'Approve Start Second').dispatchEvent('click');
        await page.evaluate(() => {
            for (const act of window.unsettled) act();
            delete window.unsettled;
        });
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

    test('can answer, lock, pause and stop a live robot, and no more', async (t) => {
        const robot = ['run', 'tree.xml', '--plugin', resolve(process.env.TICKWOOD_TEST_PLUGIN)];
        const files = {
            'tree.xml': treeFile(`<StateMachine name="&lt;b>M"><State name="&lt;b>Go">
<Move _autonomy="high"/><Transition on="SUCCESS" to="SUCCESS"/>
<Transition on="FAILURE" to="FAILURE"/></State></StateMachine>`),
        };
        const { page, ...user } = await visit(t, robot, { files });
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
            await eventually(() => named(page, name).isDisabled(), true);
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
        const { page, ...user } = await visit(t, ['replay', 'run.twr'], {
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
        await eventually(() => activeBox(page), ['Takeoff']);
        await eventually(() => page.locator('#operator button:not(.link):enabled').count(), 0);
        await user.select('Camera');
        await user.shows('#machines [aria-pressed=true]', 'Watch');
    });

    test('has no panel for a plain tree', async (t) => {
        const { page } = await visit(t, ENDLESS, { files: PATROL });
        for (const id of ['#operator', '#machine', '#open-edit'])
            assert.equal(await page.isHidden(id), true);
    });
});
