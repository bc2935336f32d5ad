/* Where the shown nodes stand, at full size: the root at the left, and a column for each depth. */

import { clamp } from './format.js';
import { tidyRows } from './layout.js';
import { caption } from './machines.js';
import { font } from './theme.js';

/** @import {TreeModel} from './tree_model.js' */

export const CARD = { height: 42, textLeft: 29, textRight: 28, nameSize: 15, typeSize: 12 };
export const ROW = 51;
export const COLUMN_GAP = 24;
const WIDEST_TEXT = 230;

const ruler = /** @type {OffscreenCanvasRenderingContext2D} */ (
    new OffscreenCanvas(1, 1).getContext('2d')
);

/**
 * Only the longest few are measured, since a column may hold thousands.
 * @param {string[]} texts
 * @param {string} inFont
 */
function widest(texts, inFont) {
    ruler.font = inFont;
    const longest = [...new Set(texts)].sort((a, b) => b.length - a.length).slice(0, 20);
    return Math.max(...longest.map((text) => ruler.measureText(text.slice(0, 100)).width));
}

/** @typedef {{nodes: number[], x: number, width: number}} Column Its nodes are in order of y. */

export class Diagram {
    /** @type {Column[]} */
    columns = [];
    width = 0;
    height = 0;

    /** @param {TreeModel} tree */
    constructor(tree) {
        this.tree = tree;
        this.shown = tree.shown;
        /** Of each node's middle. */
        this.y = new Float64Array(tree.nodes.length);
        /** The distance to the nearest other node in its column. */
        this.room = new Float64Array(tree.nodes.length);
        this.#placeRows();
        for (const column of this.columns) this.#placeColumn(column);
        this.width -= COLUMN_GAP;
    }

    #placeRows() {
        const { tree, shown } = this;
        const indexOf = new Int32Array(tree.nodes.length);
        shown.forEach((node, index) => (indexOf[node] = index));
        const rows = tidyRows(shown.map((node) => indexOf[tree.nodes[node].parent ?? -1] ?? -1));
        const top = rows.reduce((a, b) => Math.min(a, b));
        shown.forEach((node, index) => {
            this.y[node] = (rows[index] - top + 0.5) * ROW;
            this.height = Math.max(this.height, this.y[node] + ROW / 2);
            (this.columns[tree.depths[node]] ??= { nodes: [], x: 0, width: 0 }).nodes.push(node);
        });
    }

    /** @param {Column} column */
    #placeColumn(column) {
        const nodes = column.nodes.map((node) => this.tree.nodes[node]);
        const names = widest(
            nodes.map((node) => node.name),
            font(CARD.nameSize, 500),
        );
        const types = widest(
            nodes.map((node) => (node.part ? caption(node) : node.type)),
            font(CARD.typeSize),
        );
        const text = clamp(Math.max(names, types) + 4, 40, WIDEST_TEXT);
        column.x = this.width;
        column.width = Math.ceil(CARD.textLeft + text + CARD.textRight);
        this.width += column.width + COLUMN_GAP;
        column.nodes.forEach((node, index) => {
            const above = this.y[column.nodes[index - 1]] ?? -Infinity;
            const below = this.y[column.nodes[index + 1]] ?? Infinity;
            this.room[node] = Math.min(this.y[node] - above, below - this.y[node]);
        });
    }

    /** @param {number} node */
    columnOf(node) {
        return this.columns[this.tree.depths[node]];
    }

    /**
     * The index of the column's first node at or below y.
     * @param {Column} column
     * @param {number} y
     */
    indexAt(column, y) {
        let low = 0;
        for (let high = column.nodes.length; low < high;) {
            const middle = (low + high) >> 1;
            if (this.y[column.nodes[middle]] < y) low = middle + 1;
            else high = middle;
        }
        return low;
    }
}
