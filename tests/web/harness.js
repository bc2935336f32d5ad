/* The real command, with its console open in Chromium. */

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { chromium } from 'playwright-core';

export const DEADLINE_MS = 30000;

export function launchBrowser() {
    return chromium.launch({
        executablePath: process.env.CHROMIUM,
        chromiumSandbox: process.getuid() !== 0,
        args: ['--disable-gpu', '--disable-quic', '--disable-background-networking'],
    });
}

export const treeFile = (body) =>
    `<root BTCPP_format="4">\n<BehaviorTree ID="Main">\n${body}\n</BehaviorTree>\n</root>\n`;

/** A temporary folder with these files, by their names. */
export function folderWith(files) {
    const path = mkdtempSync(join(tmpdir(), 'tickwood-web-'));
    for (const [name, text] of Object.entries(files)) {
        mkdirSync(dirname(join(path, name)), { recursive: true });
        writeFileSync(join(path, name), text);
    }
    return { path, remove: () => rmSync(path, { recursive: true }) };
}

/** Starts `tickwood WORDS...` with its pages, and waits for the address that it prints. */
export async function startConsole(words, cwd) {
    const options = words[0] === 'edit' ? [] : ['--console'];
    const child = spawn(resolve(process.env.TICKWOOD), [...words, ...options], {
        cwd,
        env: { ...process.env, AMENT_PREFIX_PATH: undefined, ROS_DISTRO: undefined },
        stdio: ['ignore', 'ignore', 'pipe'],
    });
    const ended = once(child, 'close');
    const address = await new Promise((found, failed) => {
        let printed = '';
        child.stderr.on('data', (text) => {
            const match = (printed += text).match(/(http:\S+)\s/);
            if (match) found(match[1]);
        });
        ended.then(() => failed(new Error(`tickwood ended: ${printed}`)), failed);
    });
    const stop = () => {
        child.kill('SIGINT');
        child.kill('SIGCONT');
        return ended;
    };
    return { address, stop, signal: (name) => child.kill(name) };
}

/** A new page, whose errors and requests to other origins gather in `complaints`. */
export async function blankPage(browser, options = {}) {
    const page = await browser.newPage({ viewport: { width: 1366, height: 768 }, ...options });
    const complaints = [];
    const hosts = new Set();
    const checkHost = (url) => hosts.has(new URL(url).host) || complaints.push(url);
    page.setDefaultTimeout(DEADLINE_MS);
    page.on('pageerror', (error) => complaints.push(error.stack));
    page.on('console', (message) => message.type() === 'error' && complaints.push(message.text()));
    page.on('request', (request) => checkHost(request.url()));
    page.on('websocket', (socket) => checkHost(socket.url()));
    await page.addInitScript(() => {
        window.WebSocket = class extends WebSocket {
            constructor(url) {
                super(url);
                window.latestSocket = this;
            }
        };
    });
    const goTo = (address) => hosts.add(new URL(address).host) && page.goto(address);
    return { page, complaints, goTo };
}

export async function openPage(browser, address, options = {}) {
    const tab = await blankPage(browser, options);
    await tab.goTo(address);
    return tab;
}

/** For a page that is used again: it keeps trying its last server, which has ended. */
export const takeComplaints = ({ complaints }) =>
    complaints.splice(0).filter((each) => !each.startsWith('WebSocket connection'));
