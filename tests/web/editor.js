/* What the tests do in the editor, as a user would. */

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

import { eventually } from './console.js';
import { folderWith, startConsole, takeComplaints } from './harness.js';

/** Places on a card, as shares of its width and height. */
export const SPOTS = { on: [0.6, 0.5], above: [0.6, 0.05], below: [0.6, 0.95], left: [0.08, 0.5] };

/** An editor on tree.xml that lasts for the test, which fails if the page has any complaint. */
export async function edit(t, tab, files, words = []) {
    const folder = folderWith(files);
    const server = await startConsole(['edit', 'tree.xml', ...words], folder.path);
    const { page } = tab;
    t.after(async () => {
        // With unsaved edits, it would ask for a second interrupt.
        server.signal('SIGKILL');
        await server.stop();
        folder.remove();
        assert.deepEqual(takeComplaints(tab), []);
    });
    await tab.goTo(server.address);
    await page.waitForSelector('#outcome .status');
    const path = join(folder.path, 'tree.xml');
    const card = (name) => page.locator('#cards').getByLabel(name, { exact: true }).first();
    const shows = (selector, expected) => eventually(() => page.innerText(selector), expected);
    const field = (name) => page.locator('aside').getByLabel(name, { exact: true });

    /** Each step waits for its answer, so that the next finds the same page however slow it is. */
    const catchUp = () =>
        page.evaluate(async () => void (await (await import('./link.js')).caughtUp()));

    async function pointAt(target, [across, down] = SPOTS.on) {
        await target.scrollIntoViewIfNeeded();
        const { x, y, width, height } = await target.boundingBox();
        await page.mouse.move(x + across * width, y + down * height, { steps: 2 });
    }
    /** Lets go only when the label says what is expected, so this tests the label too. */
    async function drag(from, to, spot, label) {
        await pointAt(from);
        await page.mouse.down();
        await pointAt(to, spot);
        await shows('#dragged .muted', label);
        assert.ok(await page.isVisible('#drop-mark'));
        await page.mouse.up();
        await catchUp();
    }
    async function press(...keys) {
        for (const key of keys) await page.keyboard.press(key).then(catchUp);
    }
    return {
        page,
        server,
        path,
        card,
        field,
        shows,
        pointAt,
        drag,
        press,
        click: (name) => page.getByRole('button', { name, exact: true }).click().then(catchUp),
        selects: (name) => shows('#node-name', name),
        async type(name) {
            await page.getByLabel('Add a node').fill(name);
            return page.locator('#types').getByRole('option', { name, exact: true });
        },
        async set(name, value) {
            await field(name).fill(value);
            await press('Enter');
        },
        async answer(name) {
            await page.locator('#ask-name').fill(name);
            await press('Enter');
            await page.waitForSelector('#ask', { state: 'hidden' });
            // A dialog tells of its closing in the next frame.
            await page.evaluate(() => new Promise(requestAnimationFrame));
            await catchUp();
        },
        async saves(expected) {
            await press('Control+s');
            await eventually(() => readFileSync(path, 'utf8'), expected);
            await shows('#outcome', 'Saved');
        },
    };
}
