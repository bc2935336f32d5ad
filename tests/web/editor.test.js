import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { after, before, describe, test } from 'node:test';

import { eventually } from './console.js';
import { SPOTS, edit } from './editor.js';
import { blankPage, launchBrowser, treeFile } from './harness.js';

const COMMENTED = `\ufeff<?xml version="1.0"?>
<!-- The night round. -->
<root BTCPP_format="4" main_tree_to_execute="Main">
\t<BehaviorTree ID="Main">
\t\t<Sequence   name='Round'>
\t\t\t<Script code="goal := 'dock'"/>
\t\t\t<!-- Slowly, please. -->
\t\t\t<Drive to="{goal}"  speed='0.2' />
\t\t\t<SubTree ID="Rest"/>
\t\t</Sequence>
\t</BehaviorTree>

\t<BehaviorTree ID="Rest">
\t\t<Sleep msec="10"/>
\t</BehaviorTree>
</root>`.replaceAll('\n', '\r\n');

const MACHINE = treeFile(`<StateMachine name="Survey" initial="Check">
  <State name="Check">
    <PreFlight/>
    <Transition on="SUCCESS" to="Fly"/>
  </State>
  <State name="Fly">
    <EndWith outcome="lost"/>
    <Transition on="lost" to="Check"/>
  </State>
</StateMachine>`);

/** Matches a text that has these elements, whatever space is between them. */
const holding = (xml) => new RegExp(xml.trim().replace(/>\s*</g, '>\\s*<'));

let browser;
let tab;

describe('the editor', () => {
    before(async () => {
        browser = await launchBrowser();
        tab = await blankPage(browser, { reducedMotion: 'reduce' });
    });
    after(() => browser.close());

    test('builds a machine from an empty file, and runs it', async (t) => {
        const { page, card, ...user } = await edit(t, tab, { 'tree.xml': '' });
        const sheet = page.locator('#viewport');
        await user.drag(await user.type('StateMachine'), sheet, SPOTS.on, 'inside Main');
        await card('StateMachine').dblclick();
        for (const name of ['Fly', 'Check']) {
            await user.drag(await user.type(name), sheet, SPOTS.left, 'as a state of StateMachine');
            await user.selects(name);
        }
        await user.click('Make initial');
        await eventually(() => card('Check').innerText(), /initial/);
        await user.drag(card('Check'), card('Fly'), SPOTS.on, 'to Fly');
        await user.selects('Check → Fly');
        await user.click('high');
        await user.set('do', 'flights := 1');
        await eventually(() => card('Check → Fly').innerText(), /flights/);
        await user.drag(card('Fly'), card('FAILURE'), SPOTS.on, 'to FAILURE');
        await user.drag(card('Fly → FAILURE'), card('SUCCESS'), SPOTS.on, 'to SUCCESS');
        await user.selects('Fly → SUCCESS');
        await user.set('on', 'SUCCESS');
        await user.saves(
            holding(`<StateMachine initial="Check">
                <State name="Fly"><Fly/><Transition on="SUCCESS" to="SUCCESS"/></State>
                <State name="Check"><Check/>
                <Transition on="SUCCESS" to="Fly" autonomy="high" do="flights := 1"/></State>
                </StateMachine>`),
        );

        await page.getByRole('tab', { name: 'Scenario' }).click();
        await page.locator('#scenario').fill('events: [{tick: 3, approve: true}]');
        await user.click('Run');
        await user.shows('#tick-status', 'Success');
        await user.shows('#values', /flights\s+1/);
        assert.equal(await card('Fly').getAttribute('data-status'), 'Success');
        await page.getByRole('slider').press('Home');
        await user.shows('#run-note', 'Waiting for the operator: Check → Fly.');
        assert.equal(await card('Check → Fly').getAttribute('data-status'), 'Waiting');
        assert.equal(await card('Fly').getAttribute('data-status'), '');
        await user.click('Next change');
        await user.click('Next change');
        await user.shows('#tick-number', /^Tick 3 /);
        await user.click('Undo');
        await user.shows('#run-note', /Run it again/);
        assert.equal(await card('Check → Fly').getAttribute('data-status'), '');
    });

    test('changes only the bytes that were edited, and undoes that', async (t) => {
        const { page, card, ...user } = await edit(t, tab, { 'tree.xml': COMMENTED });
        await user.drag(card('Drive'), card('Rest'), SPOTS.below, 'after Rest');
        await user.shows('#outcome', 'Unsaved');
        await user.shows('#node-comment', /Slowly, please/);
        await user.set('speed', '');
        const call = '\t\t\t<SubTree ID="Rest"/>\r\n';
        const moved = COMMENTED.replace(call, '').replace('\t\t\t<!-- Slowly', `${call}$&`);
        await user.saves(moved.replace("  speed='0.2'", ''));
        await user.press('Control+z', 'Control+z');
        await user.saves(COMMENTED);
        await user.press('Control+Shift+z');
        await user.saves(moved);
        await page.getByRole('tab', { name: 'XML' }).click();
        await card('Rest').click();
        await user.shows('#xml mark', /<SubTree ID="Rest"\/>/);
    });

    test('wraps, nests and refuses drops', async (t) => {
        const { page, card, ...user } = await edit(t, tab, { 'tree.xml': treeFile('<A/>') });
        await user.drag(
            await user.type('B'),
            card('A'),
            SPOTS.above,
            'before A, in a new Sequence',
        );
        await user.selects('B');
        await user.drag(await user.type('Inverter'), card('A'), SPOTS.left, 'around A');
        await user.selects('Inverter');
        await user.drag(card('B'), card('A'), SPOTS.below, 'after A, in a new Sequence');
        const nested = holding('<Sequence><Inverter><Sequence><A/><B/></Sequence></Inverter>');
        await user.saves(nested);

        await user.pointAt(card('Inverter'));
        await page.mouse.down();
        await user.pointAt(card('A'));
        await user.shows('#dragged', /^Inverter\s*$/);
        await user.pointAt(card('Sequence'), SPOTS.above);
        await user.shows('#dragged .muted', /^before Sequence/);
        await user.press('Escape');
        await page.mouse.up();
        await user.press('Control+z');
        await user.saves(holding('<Sequence><B/><Inverter><A/></Inverter></Sequence>'));
    });

    test('puts a node where its mark was, in random moves that all undo', async (t) => {
        const branch = (n) => `<Sequence name="s${n}"><A name="a${n}"/>
            <Inverter name="i${n}"><B name="b${n}"/></Inverter></Sequence>`;
        const text = treeFile(`<Fallback name="f">${[1, 2, 3].map(branch).join('\n')}</Fallback>`);
        const { page, ...user } = await edit(t, tab, { 'tree.xml': text });
        const moves = await page.evaluate(async () => {
            const { editor } = await import('./store.js');
            const { placeAt } = await import('./places.js');
            const { command, put } = await import('./edits.js');
            let seed = 7;
            const pick = (all) => all[(seed = (seed * 48271) % 2147483647) % all.length];
            const named = editor.items.filter((item) => item.get('name'));
            const results = [];
            while (results.length < 25) {
                const [load, target] = [pick(named), pick(named)];
                const place = placeAt(load, target, [pick(['before', 'after', 'inside'])]);
                if (!place) continue;
                const { type } = await put(load, place);
                const isThere = {
                    before: load.next === target,
                    after: target.next === load,
                    inside: target.children.at(-1) === load,
                }[place.side];
                const areKnown = named.every((item) => editor.items[item.index] === item);
                results.push([type, isThere, areKnown]);
            }
            while (editor.document.undo) await command(() => ({ type: 'undo' }));
            return results;
        });
        assert.deepEqual(moves, Array(25).fill(['done', true, true]));
        await user.shows('#outcome', 'Saved');
    });

    test('renames trees, keys, states and outcomes with their uses', async (t) => {
        const { page, card, ...user } = await edit(t, tab, { 'tree.xml': COMMENTED });
        await card('Drive').click();
        await user.click('Rename goal');
        await user.answer('target');
        await eventually(() => user.field('to').inputValue(), '{target}');
        await card('Rest').dblclick();
        await card('Sleep').waitFor();
        await user.set('ID', 'Nap');
        await page.getByRole('tab', { name: 'Nap', selected: true }).waitFor();
        await user.set('ID', 'Main');
        await user.shows('#refusal', /Main/);
        await eventually(() => user.field('ID').inputValue(), 'Nap');
        await user.saves(COMMENTED.replaceAll('goal', 'target').replaceAll('Rest', 'Nap'));
        await user.click('New tree');
        await user.answer('Day');
        await user.click('Make main');
        await user.drag(await user.type('Nap'), card('Drop a node here'), SPOTS.on, 'inside Day');
        await user.saves(/execute="Day"[^]*<BehaviorTree ID="Day">\s*<SubTree ID="Nap"\/>/);

        const pilot = await edit(t, tab, { 'tree.xml': MACHINE });
        await pilot.pointAt(pilot.card('Check'));
        await pilot.page.mouse.down();
        await pilot.pointAt(pilot.card('Check'), SPOTS.left);
        await pilot.page.mouse.up();
        await pilot.set('name', 'Ready');
        await pilot.card('Fly → Ready').click();
        await pilot.click('Rename lost everywhere');
        await pilot.answer('astray');
        await eventually(() => pilot.field('on').inputValue(), 'astray');
        await pilot.saves(MACHINE.replaceAll('Check', 'Ready').replaceAll('lost', 'astray'));
        await pilot.card('Ready').click();
        await pilot.press('Delete');
        await pilot.saves(
            holding('<StateMachine name="Survey"><State name="Fly"><EndWith[^>]*></State></StateM'),
        );
    });

    test('moves, wraps, pastes and connects by keyboard', async (t) => {
        const files = { 'tree.xml': treeFile('<Sequence>\n<A/>\n<B/>\n</Sequence>') };
        const { page, ...user } = await edit(t, tab, files);
        const add = async (name, key, selected = name) => {
            await user.press('/');
            await page.keyboard.type(name);
            await user.press(key);
            await user.selects(selected);
        };
        await user.press('ArrowRight', 'ArrowRight', 'Alt+ArrowDown');
        await user.saves(holding('<Sequence><B/><A/></Sequence>'));
        await add('concurr', 'Shift+Enter', 'Concurrence');
        await user.press('ArrowUp', 'Control+x', 'ArrowDown', 'Enter', 'Control+v');
        await user.selects('B');
        await user.press('t');
        await user.selects(/→ SUCCESS/);
        await user.press('F2');
        await page.keyboard.type('A:SUCCESS;B:SUCCESS');
        await user.press('Tab');
        await page.keyboard.type('FAILURE');
        await user.saves(
            holding(`<Sequence><Concurrence>
                <State name="A"><A/></State><State name="B"><B/></State>
                <Transition on="A:SUCCESS;B:SUCCESS" to="FAILURE"/></Concurrence></Sequence>`),
        );
        assert.equal(await page.locator('#lines .arrow').count(), 2);
        await user.press('Escape', 'Escape');
        await page.getByRole('button', { name: 'Add success' }).press('Enter');
        await user.answer('both');
        await user.card('both').waitFor();
        await page.locator('#viewport').press('Escape');
        await user.press('Delete', 'ArrowDown');
        await add('Inverter', 'Enter');
        await add('Beep', 'Enter');
        await page.getByRole('button', { name: 'Add port' }).press('Enter');
        await user.answer('pitch');
        // The copy is made before the value has been answered.
        await user.field('pitch').fill('a<b');
        user.server.signal('SIGSTOP');
        for (const key of ['Enter', 'Escape', 'Control+c']) await page.keyboard.press(key);
        user.server.signal('SIGCONT');
        await user.press('ArrowLeft', 'u');
        await user.selects(/Beep|Sequence/);
        await user.press('Control+v');
        await user.saves(holding(`<Sequence>${'<Beep pitch="a&lt;b"/>'.repeat(2)}</Sequence>`));
        await user.press('Control+d');
        await user.saves(/(<Beep[^>]*>\s*){3}/);
    });

    test('shows findings with their advice, and offers completions', async (t) => {
        const files = { 'tree.xml': MACHINE.replace('to="Fly"', 'to="Fli" do="height := 3"') };
        const { page, card, ...user } = await edit(t, tab, files);
        await page
            .locator('#findings')
            .getByRole('button', { name: /no state.*'Fli'/ })
            .click();
        await user.shows('#ports .finding.error small', /Fly/);
        assert.equal(await card('Check → Fli').getAttribute('data-finding'), 'error');
        await page.locator('.choices').getByRole('button', { name: 'Fly' }).click();
        await eventually(() => page.locator('#findings .error').count(), 0);

        const offered = (name) =>
            user.field(name).evaluate(({ list }) => [...list.options].map(({ value }) => value));
        await card('Fly → Check').click();
        await user.field('on').focus();
        assert.deepEqual(await offered('on'), ['SUCCESS', 'FAILURE', 'lost']);
        await user.shows('#key-rows', /height/);
        await user.field('if').fill('1 < he');
        assert.deepEqual(await offered('if'), ['1 < height']);
    });

    test('does not overwrite a file that has changed on disk, unless told to', async (t) => {
        const { card, ...user } = await edit(t, tab, { 'tree.xml': treeFile('<Mine/>') });
        const saveOver = async (text) => {
            writeFileSync(user.path, text);
            await user.press('Control+s');
            await user.shows('#conflict[open] #conflict-text', /tree\.xml/);
            assert.equal(readFileSync(user.path, 'utf8'), text);
        };
        await card('Mine').click();
        await user.set('name', 'Edited');
        await saveOver(treeFile('<Theirs/>'));
        await user.click('Load the file from disk');
        await card('Theirs').waitFor();
        await user.click('Undo');
        await card('Edited').waitFor();
        await saveOver(treeFile('<Later/>'));
        await user.click('Overwrite it');
        await eventually(() => readFileSync(user.path, 'utf8'), treeFile('<Mine name="Edited"/>'));
    });

    test('keeps unsaved work through a reload, a lost link and the server’s end', async (t) => {
        const head = '<?xml version="1.0" encoding="ISO-8859-1"?><!-- é -->';
        const narrow = (body) => Buffer.from(head + treeFile(body), 'latin1');
        const { page, card, ...user } = await edit(t, tab, { 'tree.xml': narrow('<A/>') });
        await card('A').click();
        await user.set('name', 'Kept');
        await user.shows('#outcome', 'Unsaved');
        const warnings = [];
        page.once('dialog', (dialog) => warnings.push(dialog.type()) && dialog.accept());
        await page.reload();
        assert.deepEqual(warnings, ['beforeunload']);
        await card('Kept').click();
        await page.evaluate(() => window.latestSocket.close());
        await page.waitForFunction(() => window.latestSocket.readyState === WebSocket.OPEN);
        await user.shows('#outcome', 'Unsaved');
        user.server.signal('SIGSTOP');
        await user.field('name').fill('Again');
        await page.keyboard.press('Enter');
        await user.shows('#refusal', /Waiting for tickwood/);
        user.server.signal('SIGCONT');
        await page.getByRole('tab', { name: 'XML' }).click();
        await user.shows('#xml', /Again/);

        user.server.signal('SIGKILL');
        await user.shows('#outcome', 'Link lost');
        const downloading = page.waitForEvent('download');
        await user.click('Download the unsaved text');
        const rescued = readFileSync(await (await downloading).path());
        assert.deepEqual(rescued, narrow('<A name="Again"/>'));
    });

    test('mends a file that does not parse, and shows its text as text', async (t) => {
        const marked = '<img src=x onerror=alert(1)>';
        const good = treeFile(`<!-- ${marked} -->\n<A name="${marked.replace('<', '&lt;')}"/>`);
        const files = { 'tree.xml': good.replace('"/>', '">') };
        const { page, card, ...user } = await edit(t, tab, files);
        await eventually(() => page.inputValue('#draft'), files['tree.xml']);
        await page.fill('#draft', good);
        await user.click('Apply');
        await card(marked).click();
        await user.selects(marked);
        await user.shows('#node-comment', marked);
        assert.equal(await page.locator('img').count(), 1);
        await user.saves(good);
    });

    test('finds a node among 1,000, and redraws only the card that changed', async (t) => {
        const group = (g) => Array.from({ length: 24 }, (_, i) => `<Step name="s${g}-${i}"/>`);
        const groups = Array.from(
            { length: 40 },
            (_, g) => `<Sequence>${group(g).join('')}</Sequence>`,
        );
        const files = { 'tree.xml': treeFile(`<Fallback>${groups.join('\n')}</Fallback>`) };
        const { page, card, ...user } = await edit(t, tab, files);
        await user.click('Fold all');
        assert.equal(await page.locator('.card').count(), 42);
        await user.click('Unfold all');
        await page.getByLabel('Find a node').fill('S3-17');
        await user.press('Enter');
        await card('s3-17').click();
        assert.ok((await page.locator('.card:not([hidden])').count()) < 50);
        await page.$$eval('.card strong', (titles) => titles.map((title) => (title.isOld = true)));
        await user.set('name', 'new');
        await card('new').waitFor();
        const ages = await page.$$eval('.card strong', (all) => all.map(({ isOld }) => isOld));
        assert.deepEqual([ages.length, ages.filter((isOld) => !isOld).length], [1002, 1]);
    });
});
