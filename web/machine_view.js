/* The state diagram of the machine that is selected, or else of the one where things happen. */

import { element, fill, part, shape } from './dom.js';
import { graphOf } from './machine_graph.js';
import { curveThrough, layOutMachine } from './machine_layout.js';
import {
    PICTURE,
    attribute,
    holdsStates,
    shownParts,
    trigger,
    unusualNeed,
    wayName,
} from './machines.js';
import { reveal, state, watch } from './state.js';
import { font } from './theme.js';

/** @import {Arrow, Box} from './machine_graph.js' */
/** @import * as Layout from './machine_layout.js' */
/** @import {TreeModel} from './tree_model.js' */

const LONGEST_TEXT = 28;
/** The layout takes time with the square of this. */
const MOST_ARROWS = 500;
const SCALE = { least: 0.7, most: 1.2 };
const LINE = 14;

const holder = part('diagram');
const ruler = /** @type {OffscreenCanvasRenderingContext2D} */ (
    new OffscreenCanvas(1, 1).getContext('2d')
);
/** @type {{node: number, drawn: SVGElement}[]} */
let marked = [];
/** @type {{tree: TreeModel, machine: number} | undefined} */
let shown;
/** @type {Element | null} */
let lastFocus = null;

/** @param {string} text */
function short(text) {
    const letters = [...text];
    return letters.length > LONGEST_TEXT ? `${letters.slice(0, LONGEST_TEXT - 1).join('')}…` : text;
}

/**
 * @param {string} text
 * @param {string} inFont As machine.css has it.
 */
function widthOf(text, inFont) {
    ruler.font = inFont;
    return ruler.measureText(text).width;
}

/**
 * @param {TreeModel} tree
 * @param {number} node
 */
function labelOf(tree, node) {
    const transition = tree.nodes[node];
    const need = unusualNeed(transition);
    return [short(trigger(transition).replace(/^on /, '')), ...(need ? [`needs ${need}`] : [])];
}

/**
 * @param {Layout.Box} box
 * @param {number} radius
 */
const frame = ({ x, y, width, height }, radius) =>
    shape('rect', { x: x - width / 2, y: y - height / 2, width, height, rx: radius });

/**
 * @param {SVGElement} drawn
 * @param {number} node
 * @param {string} name
 */
function standFor(drawn, node, name) {
    marked.push({ node, drawn });
    drawn.append(shape('title', {}, name));
    drawn.setAttribute('role', 'button');
    drawn.tabIndex = 0;
    drawn.onclick = () => reveal(node);
    drawn.onkeydown = ({ key }) => (key === 'Enter' || key === ' ') && reveal(node);
    return drawn;
}

/**
 * @param {Box} box
 * @param {Layout.Box} at
 * @param {boolean} isFirst
 */
function drawBox({ name, node, result }, at, isFirst) {
    const drawn = shape(
        'g',
        { class: node === null ? 'end' : 'state', 'data-tone': result ?? 'idle' },
        frame(at, node === null ? at.height / 2 : 8),
        shape('text', { x: at.x, y: at.y }, short(name)),
    );
    if (isFirst) drawn.append(shape('circle', { cx: at.x - at.width / 2 + 10, cy: at.y, r: 3 }));
    return node === null ? drawn : standFor(drawn, node, name);
}

/**
 * @param {TreeModel} tree
 * @param {Arrow} arrow
 * @param {Layout.Arrow} at
 */
function drawArrow(tree, { node }, { label, points }) {
    const [[, before], [x, y]] = points.slice(-2);
    const back = 7 * Math.sign(before - y);
    const lines = labelOf(tree, node);
    const top = label.y - ((lines.length - 1) * LINE) / 2;
    const drawn = shape(
        'g',
        { class: 'arrow' },
        shape('path', { d: curveThrough([...points.slice(0, -1), [x, y + back]]) }),
        shape('polygon', { points: `${x},${y} ${x - 3.5},${y + back} ${x + 3.5},${y + back}` }),
        frame(label, 5),
        ...lines.map((line, i) => shape('text', { x: label.x, y: top + i * LINE }, line)),
    );
    const needs = attribute(tree.nodes[node], 'autonomy');
    return standFor(
        drawn,
        node,
        `${wayName(tree, node)}, ${trigger(tree.nodes[node])}, needs ${needs}`,
    );
}

/**
 * @param {TreeModel} tree
 * @param {number} machine
 */
function draw(tree, machine) {
    const { boxes, arrows, first, isConcurrent } = graphOf(tree, machine);
    marked = [];
    if (arrows.length > MOST_ARROWS)
        return element('p', { className: 'muted' }, `It has over ${MOST_ARROWS} transitions.`);
    const sizes = boxes.map(({ name, node }) => ({
        width: widthOf(short(name), font(14, 600)) + (node === null ? 20 : 44),
        height: node === null ? 26 : 34,
    }));
    const edges = arrows.map((arrow) => {
        const lines = labelOf(tree, arrow.node);
        const width = Math.max(...lines.map((line) => widthOf(line, font(11.5, 600))));
        return { ...arrow, width: width + 8, height: lines.length * LINE + 4 };
    });
    const layout = layOutMachine(sizes, edges, first);
    const svg = shape(
        'svg',
        { viewBox: `0 0 ${layout.width} ${layout.height}` },
        ...boxes.map((box, i) => drawBox(box, layout.states[i], i === first && !isConcurrent)),
        ...arrows.map((arrow, i) => drawArrow(tree, arrow, layout.edges[i])),
    );
    const sized = (/** @type {number} */ size) =>
        `clamp(${SCALE.least * size}px, 100%, ${SCALE.most * size}px)`;
    svg.style.width = sized(layout.width);
    svg.style.height = sized(layout.height);
    return svg;
}

/** @param {TreeModel} tree */
function chooseMachine(tree) {
    const { waiting = [], active = [] } = shownParts() ?? {};
    const last = shown?.tree === tree ? [shown.machine] : [];
    for (const node of [state.selected, ...waiting, ...active, ...last]) {
        const around = node === null ? [] : [node, ...tree.ancestors(node)];
        const machine = around.find((each) => holdsStates(tree.nodes[each]));
        if (machine !== undefined) return machine;
    }
    return tree.machines[0];
}

/**
 * Those that are above it, and those that are active.
 * @param {TreeModel} tree
 * @param {number} machine
 */
function showTabs(tree, machine) {
    const near = [machine, ...tree.ancestors(machine), ...(shownParts()?.active ?? [])];
    const machines = tree.machines.filter((node) => near.includes(node));
    const tabs = part('machines');
    fill(tabs, `${tree.fingerprint} ${machines}`, () =>
        machines.map((node) =>
            element('button', { onclick: () => reveal(node) }, tree.nodes[node].name),
        ),
    );
    machines.forEach((node, i) => (tabs.children[i].ariaPressed = String(node === machine)));
}

function mark() {
    const parts = shownParts();
    for (const { node, drawn } of marked) {
        for (const kind of /** @type {const} */ (['active', 'waiting', 'locked', 'refused']))
            drawn.classList.toggle(kind, parts?.[kind].includes(node) ?? false);
        drawn.classList.toggle('selected', node === state.selected);
    }
    const focus = holder.querySelector('.waiting rect') ?? holder.querySelector('.active rect');
    if (focus !== lastFocus) focus?.scrollIntoView({ block: 'nearest', inline: 'nearest' });
    lastFocus = focus;
}

function show() {
    const { tree } = state;
    part('machine').hidden = !tree?.machines.length;
    if (!tree?.machines.length) return;
    const machine = chooseMachine(tree);
    if (shown?.tree !== tree || shown.machine !== machine)
        holder.replaceChildren(draw(tree, machine));
    shown = { tree, machine };
    showTabs(tree, machine);
    mark();
}

export function startMachineView() {
    watch([...PICTURE, 'selected'], show);
}
