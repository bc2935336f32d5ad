/* The console's frame rate, on a live tree of 10,000 nodes whose statuses keep changing. */

import {
    folderWith,
    launchBrowser,
    openPage,
    startConsole,
    treeFile,
} from '../tests/web/harness.js';

const SECONDS = 4;

function branch(depth, name) {
    if (!depth) return `<Work${name.at(-1) % 3} name="Job ${name}"/>`;
    const count = depth === 4 ? 9 : 10;
    const children = Array.from({ length: count }, (_, index) => branch(depth - 1, name + index));
    const attributes = `name="Group ${name}" max_failures="${count}"`;
    return `<ParallelAll ${attributes}>${children.join('')}</ParallelAll>`;
}

const SCENARIO = `ticks: 1000000
period_ms: 20
mocks:
  Work0: [RUNNING, RUNNING, SUCCESS]
  Work1: [RUNNING, RUNNING, RUNNING, RUNNING, FAILURE]
  Work2: [RUNNING, SUCCESS]
`;

/** Runs in the page. A picture counts only if the tree's canvas was drawn anew for it. */
async function measure({ seconds, wheel }) {
    const canvas = document.getElementById('tree');
    const context = canvas.getContext('2d');
    const gaps = [];
    let [pictures, messages] = [0, 0];
    const hear = ({ data }) => (messages += data.includes('"statuses"'));
    window.latestSocket.addEventListener('message', hear);
    context.reset = () => {
        pictures++;
        CanvasRenderingContext2D.prototype.reset.call(context);
    };
    const start = performance.now();
    for (let last = start; last - start < 1000 * seconds;) {
        const way = Math.floor(gaps.length / 40) % 2 ? 1 : -1;
        const move = { ...wheel, deltaY: way * wheel.deltaY, clientX: 700, clientY: 400 };
        canvas.dispatchEvent(new WheelEvent('wheel', move));
        await new Promise(requestAnimationFrame);
        gaps.push(performance.now() - last);
        last = performance.now();
    }
    window.latestSocket.removeEventListener('message', hear);
    return { pictures, messages, gaps, elapsed: (performance.now() - start) / 1000 };
}

/** Of all of the browser's processes. */
async function cpuSeconds(session) {
    const { processInfo } = await session.send('SystemInfo.getProcessInfo');
    return processInfo.reduce((sum, { cpuTime }) => sum + cpuTime, 0);
}

async function timeWheel(page, session, wheel) {
    const before = await cpuSeconds(session);
    const { pictures, messages, gaps, elapsed } = await page.evaluate(measure, {
        seconds: SECONDS,
        wheel,
    });
    const spent = (await cpuSeconds(session)) - before;
    gaps.sort((a, b) => a - b);
    return {
        'pictures/s': Math.round(pictures / elapsed),
        '95th percentile, ms': Math.round(gaps[Math.floor(gaps.length * 0.95)]),
        'CPU ms a picture': Math.round((1000 * spent) / pictures),
        'states/s': Math.round(messages / elapsed),
    };
}

const folder = folderWith({ 'tree.xml': treeFile(branch(4, '')), 'scenario.yaml': SCENARIO });
const words = ['run', 'tree.xml', '--scenario', 'scenario.yaml', '--real-time'];
const server = await startConsole(words, folder.path);
const browser = await launchBrowser();
try {
    const viewport = { width: 1440, height: 900 };
    const { page } = await openPage(browser, server.address, { viewport });
    await page.getByText('10,000 nodes').waitFor();
    const session = await browser.newBrowserCDPSession();
    const run = (wheel) => timeWheel(page, session, wheel);
    const results = { 'panning the whole tree': await run({ deltaY: 2 }) };
    results['zooming in and out'] = await run({ deltaY: 16, ctrlKey: true });
    await page.keyboard.press('f');
    await page.getByLabel('Find a node').fill('Job 4444');
    await page.keyboard.press('Enter');
    await page.keyboard.press('Escape');
    results['panning among names'] = await run({ deltaY: 20 });
    console.table(results);
} finally {
    await browser.close();
    await server.stop();
    folder.remove();
}
