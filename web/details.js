/* The selected node: what it is, where it is written, and its ports. */

import { button, element, fill, part, setText } from './dom.js';
import { state, toggleFold, update, watch } from './state.js';
import { showBadge, statusOf } from './status.js';

/** @import {Port} from './protocol.js' */

/** @param {Port} port */
function portText({ entry, value }) {
    if (entry === undefined) return value ?? '';
    const text = state.values.get(entry)?.text ?? null;
    return `{${state.tree?.entries[entry].name}} ${text === null ? 'has no value' : `= ${text}`}`;
}

/** @param {Port} port */
function portRow({ name, direction }) {
    const way = element('span', { className: 'muted' }, ` ${direction}`);
    const heading = element('th', { scope: 'row', title: name }, name, way);
    return element('tr', {}, heading, element('td', { className: 'value' }));
}

function show() {
    const { tree, selected } = state;
    part('node').hidden = button('whole-tree').hidden = selected === null;
    if (!tree || selected === null) return;
    const node = tree.nodes[selected];
    const file = tree.files[node.file ?? -1];
    const position = file && `${file.split('/').at(-1)}:${node.line}:${node.column}`;
    setText(part('node-name'), node.name);
    setText(
        part('node-origin'),
        [`${node.type} ${node.kind}`, position].filter(Boolean).join(' · '),
    );
    part('node-origin').title = file ?? '';
    showBadge(part('node-status'), statusOf(selected));
    button('fold').hidden = !tree.children[selected].length;
    button('fold').ariaPressed = String(tree.folded.has(selected));

    const ports = node.ports ?? [];
    part('ports').hidden = !ports.length;
    setText(part('port-count'), String(ports.length));
    fill(part('port-rows'), node, () => ports.map(portRow));
    part('ports')
        .querySelectorAll('td')
        .forEach((cell, index) => setText(cell, portText(ports[index])));
}

export function startDetails() {
    button('whole-tree').onclick = () => update({ selected: null });
    button('fold').onclick = () => state.selected === null || toggleFold(state.selected);
    watch(['tree', 'selected', 'frame', 'folds'], show);
}
