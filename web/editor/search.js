/* Finding elements in all the trees, by their types, names and ports. */

import { find, part, setText } from '../dom.js';
import { count } from '../format.js';
import { viewport } from './sheet.js';
import { editor, reveal } from './store.js';

const input = find('find', HTMLInputElement);

function matches() {
    const query = input.value.trim().toLowerCase();
    if (!query) return [];
    const trees = new Set(editor.trees);
    return editor.items.filter(({ source, path }) => {
        const words = [source.tag, ...source.attributes.map(([, value]) => value)];
        const isMatch = words.some((word) => word.toLowerCase().includes(query));
        return isMatch && path.some((above) => trees.has(above));
    });
}

/** @param {-1 | 1} way */
function step(way) {
    const found = matches();
    const now = found.findIndex((item) => item === editor.selected);
    const next = now < 0 ? 0 : (now + way + found.length) % found.length;
    if (!found.length) return;
    reveal(found[next]);
    setText(part('found'), `${count(next + 1)} of ${count(found.length)}`);
}

export function startSearch() {
    input.oninput = () => setText(part('found'), input.value ? count(matches().length) : '');
    input.onkeydown = ({ key, shiftKey }) => {
        if (key === 'Enter') step(shiftKey ? -1 : 1);
        if (key === 'Escape') viewport.focus();
    };
}
