import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { fileURLToPath } from 'node:url';

import { ENDLESS, FAILING, PATROL, eventually, record, visit } from './console.js';
import { launchBrowser, treeFile } from './harness.js';

const MOVING = { 'tree.xml': treeFile('<Move/>') };
const ROBOT = ['run', 'tree.xml', '--plugin', resolve(process.env.TICKWOOD_TEST_PLUGIN)];

let browser;

describe('the console', () => {
    before(async () => (browser = await launchBrowser()));
    after(() => browser.close());

    test('shows a live tree, which can be searched and folded', async (t) => {
        const { page, ...user } = await visit(t, browser, ENDLESS);
        await eventually(user.rows, [
            'Mission, Fallback, Running',
            'Patrol, ReactiveSequence, Running',
            'Charged, ScriptCondition, Success',
            'Round, Sequence, Running',
            'Aim, Script, Success',
            'Drive, action, Running',
            'Dock, action, Idle',
        ]);
        const seen = await user.tick();
        await eventually(async () => (await user.tick()) > seen, true);
        await user.shows(
            '#entries',
            /battery\s+80[^]*speed\s+0\.5\s+Aim|speed\s+0\.5\s+Aim[^]*battery\s+80/,
        );

        await user.click('Fold all');
        await user.shows('#size', '3 of 7 nodes');
        await page.getByLabel('Find a node').fill('script');
        await user.shows('#found', '2 found');
        await user.press('Shift+Enter');
        await user.shows('#found', '2 of 2');
        await user.shows('#node-name', 'Aim');
        await user.shows('#size', '7 nodes');
        await page.getByLabel('Find a node').fill('nothing');
        await user.shows('#found', 'No match');

        await user.select('Drive');
        await user.shows('#node-origin', /tree\.xml:8:1$/);
        await page.getByText('Ports 2').click();
        await user.shows('#ports', /\{speed\} = 0\.5/);
        await user.shows('#ports', /lane.*left/);
    });

    test('selects, folds, pans and zooms with the mouse', async (t) => {
        const files = {
            ...PATROL,
            'tree.xml': treeFile(
                '<Inverter><Inverter name="Middle"><Drive/></Inverter></Inverter>',
            ),
        };
        const { page, ...user } = await visit(t, browser, [...ENDLESS, '--paused'], { files });
        await user.shows('#banner', /^Paused/);
        await page.click('#tree');
        await user.shows('#node-name', 'Middle');

        const { x, y, width, height } = await page.locator('#tree').boundingBox();
        const [left, top] = [x + width / 2, y + height / 2];
        await page.mouse.move(left, top);
        await page.mouse.down();
        await page.mouse.move(left + 170, top, { steps: 3 });
        await page.mouse.up();
        await page.mouse.click(left, top);
        await user.shows('#node-name', 'Inverter');

        await page.mouse.click(left, top + 27);
        await page.locator('#node').waitFor({ state: 'hidden' });
        await user.press('+', '+');
        await page.mouse.click(left, top + 27);
        await page.locator('#node').waitFor();

        await user.click('Fit');
        await page.dblclick('#tree');
        await user.shows('#size', '2 of 3 nodes');
        await user.click('Fold');
        await user.shows('#size', '3 nodes');
    });

    test('works by keyboard alone, in both themes', async (t) => {
        const { page, ...user } = await visit(t, browser, FAILING, { colorScheme: 'dark' });
        await user.reaches(43);
        const focused = () => page.evaluate(() => document.activeElement.id);
        await eventually(() => user.press('Tab').then(focused), 'outline');
        const current = () => page.getByRole('treeitem', { selected: true }).textContent();
        await user.press('ArrowDown', 'ArrowRight');
        await eventually(current, /^Patrol/);
        await user.press('ArrowLeft', 'ArrowDown');
        await eventually(current, /^Dock/);
        assert.match(
            await page.getByRole('treeitem', { expanded: false, level: 2 }).first().textContent(),
            /^Patrol/,
        );
        assert.equal(await page.getAttribute('#outline', 'aria-activedescendant'), 'node-6');
        await user.press('e');
        await user.shows('#size', '7 nodes');

        await user.press('g', '7', 'Enter');
        await user.reaches(7);
        await user.press('ArrowRight');
        await user.reaches(8);
        await user.press('?');
        await page.getByRole('dialog', { name: 'Keys and symbols' }).waitFor();
        await user.press('Escape');
        await page.getByRole('dialog').waitFor({ state: 'hidden' });

        const paper = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
        const dark = await user.picture('#tree');
        assert.notEqual(await paper(), 'rgb(255, 255, 255)');
        await user.press('t');
        await eventually(paper, 'rgb(255, 255, 255)');
        await eventually(async () => (await user.picture('#tree')) === dark, false);
    });

    test('scrubs, plots and explains a failed run', async (t) => {
        const { page, ...user } = await visit(t, browser, FAILING);
        await user.shows('#outcome', 'Failure');
        await user.reaches(43);
        await user.shows('#explanation .summary', /Tick 43[^]*Dock/);
        await page.locator('#explanation').getByRole('button', { name: 'Dock' }).first().click();
        await user.shows('#node-name', 'Dock');

        await page.click('#timeline');
        await user.reaches(22);
        await user.hasRow('Drive, action, Running');
        await user.shows('#entries', /battery\s+50\s+host/);
        await user.shows('#entries', /host\s+before 20/);
        await user.click('Plot battery');
        await page.getByRole('img', { name: 'battery ranges from 10 to 80' }).waitFor();

        await user.click('Next failure, halt or command');
        await user.reaches(40);
        await user.hasRow('Drive, action, Halted');
        await user.select('Drive');
        await user.shows('#explanation', /Tick 40[^]*halted[^]*battery/);
        await user.click('Go live');
        await user.reaches(43);
        await user.select('Aim');
        await page
            .getByRole('button', { name: /^tick \d+$/ })
            .first()
            .click();
        await eventually(async () => (await user.tick()) < 43, true);
    });

    test('takes a breakpoint before the first tick, and steps', async (t) => {
        const user = await visit(t, browser, [...FAILING, '--paused']);
        await user.shows('#banner', /Set breakpoints/);
        await user.select('Dock');
        await user.press('Shift+B');
        await user.hasRow('Dock, action, Idle, breakpoint');
        assert.equal(await user.tick(), 0);

        await user.click('Step');
        await user.reaches(1);
        await user.press('Escape');
        await user.click('Resume');
        await user.shows('#banner', /^Paused at the breakpoint on Dock/);
        await user.shows('#node-name', 'Dock');
        await user.hasRow('Charged, ScriptCondition, Failure');
        await user.press('Shift+P');
        await user.shows('#outcome', 'Failure');
    });

    test('on the real clock, refuses to force, and says that a pause halts', async (t) => {
        const { page, ...user } = await visit(t, browser, ROBOT, { files: MOVING });
        await user.hasRow('Move, action, Running');
        await user.select('Move');
        await user.shows('#control-note', /halts every running action.*--allow-control/);
        assert.equal(await page.getByLabel('Forced result').isDisabled(), true);
        await user.click('Halt and pause');
        await user.shows('#banner', /have been halted/);
        await user.hasRow('Move, action, Halted');
    });

    test('forces a result where that is allowed', async (t) => {
        const words = [...ROBOT, '--allow-control'];
        const { page, ...user } = await visit(t, browser, words, { files: MOVING });
        await user.select('Move');
        await page.getByLabel('Forced result').selectOption('Force failure always');
        await user.click('Apply');
        await user.hasRow('Move, action, Failure, forced failure');
        await user.shows('#explanation', /forced/);
    });

    test('plays a recording as far as a breakpoint', async (t) => {
        const files = { ...PATROL, 'scenario.yaml': `ticks: 43\n${PATROL['scenario.yaml']}` };
        const { page, ...user } = await visit(t, browser, ['replay', 'run.twr'], {
            files,
            prepare: record,
        });
        await user.reaches(43);
        assert.equal(await page.isVisible('#debugger'), false);
        await user.select('Dock');
        await user.click('Breakpoint');
        await user.hasRow('Dock, action, Failure, breakpoint');
        await user.click('Play');
        await user.shows('#banner', 'Paused at the breakpoint on Dock.');
        await user.reaches(40);
        await user.click('Play');
        await user.reaches(43);
    });

    test('tells of a gap in a damaged recording, and moves across it', async (t) => {
        const files = { ...PATROL, 'scenario.yaml': `ticks: 30000\n${PATROL['endless.yaml']}` };
        const prepare = (folder) => {
            const path = record(folder);
            const bytes = readFileSync(path);
            bytes[bytes.length >> 1] ^= 0xff;
            writeFileSync(path, bytes);
        };
        const { page, ...user } = await visit(t, browser, ['replay', 'run.twr'], {
            files,
            prepare,
        });
        await user.shows('#banner', /damaged/);
        const description = () => page.getAttribute('#timeline', 'aria-description');
        await eventually(description, /^Missing ticks: \d+ to \d+$/);
        const [first, last] = (await description()).match(/\d+/g).map(Number);
        await page.getByLabel('Tick', { exact: true }).fill(String(first - 1));
        await user.press('Enter');
        await user.reaches(first - 1);
        await user.press('.');
        await user.reaches(last + 1);
        await user.press(',');
        await user.reaches(first - 1);
    });

    test('brings what is running to the middle of a big tree', async (t) => {
        const done = '<ForceSuccess><AlwaysSuccess/></ForceSuccess>'.repeat(200);
        const running = '<ForceSuccess name="Last"><Drive/></ForceSuccess>';
        const body = `<Sequence>${done}${running}</Sequence>`;
        const files = { ...PATROL, 'tree.xml': treeFile(body) };
        const { page, ...user } = await visit(t, browser, ENDLESS, { files });
        await user.hasRow('Sequence, control, Running');
        await user.click('Follow running');
        await eventually(
            () => page.click('#tree').then(() => page.innerText('#node-name')),
            'Last',
        );
    });

    test("draws the simulator's map as the robot moves", async (t) => {
        const mission = (name) =>
            fileURLToPath(new URL(`../../examples/missions/${name}`, import.meta.url));
        const words = ['run', mission('delivery.xml'), '--nodes', mission('nodes.yaml'), '--sim'];
        const user = await visit(t, browser, [...words, '--world', mission('delivery.yaml')]);
        await user.shows('#battery', /^Battery \d+%$/);
        await user.page.getByRole('img', { name: /^The robot is at/ }).waitFor();
        const first = await user.page.getAttribute('#map', 'aria-label');
        const picture = await user.picture('#map');
        await eventually(
            async () => (await user.page.getAttribute('#map', 'aria-label')) === first,
            false,
        );
        assert.notEqual(await user.picture('#map'), picture);
    });

    test('keeps names and values as text', async (t) => {
        const name = '<img src=x onerror=alert(1)><b>&amp;</b>';
        const escaped = name.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
        const files = {
            'tree.xml': treeFile(`<Script name="${escaped}" code="note := '${escaped}'"/>`),
        };
        const { page, ...user } = await visit(t, browser, ['run', 'tree.xml'], { files });
        await user.hasRow(`${name}, Script, Success`);
        await user.select(name);
        await user.shows('#entries .value', name);
        await user.shows('#entries .link', name);
        await user.shows('#explanation', /<img src=x/);
        assert.equal(await page.locator('b, img:not([src="logo.svg"])').count(), 0);
    });

    test('shows numbers in full, and takes no part of a text for formatting', async (t) => {
        const code = "stamp := 1798885266.25; near := 20.00001; note := 'a `b` c'";
        const check = `<ScriptCondition name="x\u202ey" code="note == '\`'"/>`;
        const files = {
            'tree.xml': treeFile(`<Sequence><Script code="${code}"/>${check}</Sequence>`),
        };
        const { page, ...user } = await visit(t, browser, ['run', 'tree.xml'], { files });
        await user.shows('#entries', /stamp\s+1798885266\.25\s[^]*near\s+20\.00001\s/);
        await user.click('Plot stamp');
        await user.shows('#plots strong', '1798885266.25');
        await user.shows('#explanation', /'x\ufffdy' failed[^]*was "a `b` c"/);
        assert.deepEqual(await page.locator('#explanation code').allInnerTexts(), ["note == '`'"]);
    });

    test('offers no control of a run that is over', async (t) => {
        const { page, ...user } = await visit(t, browser, FAILING);
        await user.select('Dock');
        for (const control of ['#pause', '#step', '#breakpoint', '#force'])
            await eventually(() => page.isDisabled(control), true);
    });

    test("does not leave one node's explanation under another's name", async (t) => {
        const user = await visit(t, browser, FAILING);
        await user.reaches(43);
        await user.select('Dock');
        await user.shows('#explanation .summary', /Tick 43[^]*Dock/);
        user.server.signal('SIGSTOP');
        await user.select('Drive');
        await user.shows('#explanation', /^Looking/);
        await user.select('Aim');
        user.server.signal('SIGCONT');
        await user.shows('#explanation .summary', /Tick 43[^]*'Aim'/);
    });

    test('says when the server has gone silent, and when it is back', async (t) => {
        const { page, ...user } = await visit(t, browser, [...ENDLESS, '--paused']);
        await user.shows('#banner', /^Paused/);
        user.server.signal('SIGSTOP');
        await user.shows('#banner', /^No connection/);
        assert.equal(await page.isDisabled('#pause'), true);
        user.server.signal('SIGCONT');
        await user.shows('#connection', 'Connected');
        await user.click('Step');
        await user.reaches(1);
    });

    test('reconnects to where it was, and says when the server is gone', async (t) => {
        const { page, ...user } = await visit(t, browser, FAILING);
        await user.reaches(43);
        await user.select('Drive');
        await user.click('Plot battery');
        await page.click('#timeline');
        await user.reaches(22);
        await page.evaluate(() => (window.lostSocket = window.latestSocket).close());
        await page.waitForFunction(() => window.latestSocket !== window.lostSocket);
        await user.shows('#connection', 'Connected');
        await user.reaches(22);
        await user.click('Next tick');
        await user.reaches(23);
        await user.shows('#explanation', /Tick 23[^]*Drive/);
        await user.shows('#plots strong', '50');
        assert.deepEqual(user.complaints, []);

        await user.server.stop();
        await user.shows('#banner', /^No connection.*tick 23/);
        await page.close();
        for (const complaint of user.complaints.splice(0))
            assert.match(complaint, /^WebSocket connection/);
    });
});
