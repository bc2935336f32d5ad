/* Light or dark: the system's choice, until the switch is used. */

import { button } from './dom.js';
import { changed } from './state.js';

const system = matchMedia('(prefers-color-scheme: dark)');
const root = document.documentElement;
/** @type {Map<string, string>} */
const known = new Map();

/** @param {string} name Of a property in theme.css. */
export function themed(name) {
    const value = known.get(name) ?? getComputedStyle(root).getPropertyValue(`--${name}`).trim();
    known.set(name, value);
    return value;
}

/**
 * @param {number} size
 * @param {number} weight
 */
export const font = (size, weight = 400) => `${weight} ${size}px ${themed('sans')}`;

function apply() {
    const theme = localStorage.getItem('theme') ?? (system.matches ? 'dark' : 'light');
    root.dataset.theme = theme;
    button('theme').ariaPressed = String(theme === 'dark');
    known.clear();
    changed('theme');
}

export function startTheme() {
    system.addEventListener('change', apply);
    button('theme').addEventListener('click', () => {
        const wantsDark = root.dataset.theme !== 'dark';
        if (wantsDark === system.matches) localStorage.removeItem('theme');
        else localStorage.setItem('theme', wantsDark ? 'dark' : 'light');
        apply();
    });
    apply();
}
