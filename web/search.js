/* Finding nodes by their name, their type, or an entry that they use. */

import { find, part, setText } from './dom.js';
import { count } from './format.js';
import { reveal, state, update, watch } from './state.js';

const input = find('search', HTMLInputElement);

function search() {
    const { tree } = state;
    const wanted = input.value.trim().toLowerCase();
    const fits = (/** @type {string} */ text) => text.toLowerCase().includes(wanted);
    /** @type {Set<number>} */
    const matches = new Set();
    if (tree && wanted) {
        const entries = tree.entries.map(({ name }) => fits(`{${name}}`));
        tree.nodes.forEach(({ name, type, ports }, node) => {
            if (fits(name) || fits(type) || ports?.some(({ entry }) => entries[entry ?? -1])) {
                matches.add(node);
            }
        });
    }
    update({ matches });
}

/** @param {1 | -1} way */
function visitMatch(way) {
    const matches = [...state.matches];
    const at = matches.indexOf(state.selected ?? -1);
    const next = matches.at(at < 0 ? Math.min(way, 0) : (at + way) % matches.length);
    if (next !== undefined) reveal(next);
}

function tally() {
    const { matches, selected } = state;
    if (!matches.size) return input.value.trim() ? 'No match' : '';
    const at = [...matches].indexOf(selected ?? -1);
    return at < 0 ? `${count(matches.size)} found` : `${count(at + 1)} of ${count(matches.size)}`;
}

export function startSearch() {
    input.addEventListener('input', search);
    input.addEventListener('keydown', (event) => {
        if (event.key === 'Enter') visitMatch(event.shiftKey ? -1 : 1);
        if (event.key !== 'Escape') return;
        input.value = '';
        search();
        part('outline').focus();
    });
    watch(['tree'], search);
    watch(['matches', 'selected'], () => setText(part('found'), tally()));
}
