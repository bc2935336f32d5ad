/* A tree's shape, and which of its branches are folded. */

import { holdsStates } from './machines.js';

/** @import * as Protocol from './protocol.js' */

export class TreeModel {
    /** @type {Set<number>} */
    folded = new Set();
    /** @type {number[] | undefined} */
    #shown;

    /** @param {Protocol.Tree} message */
    constructor(message) {
        this.run = message.run;
        this.name = message.name;
        this.fingerprint = message.fingerprint;
        this.files = message.files;
        this.nodes = message.nodes;
        this.entries = message.entries;
        this.isSupervised = this.nodes.some(({ part }) => part);
        this.machines = [...this.nodes.keys()].filter((node) => holdsStates(this.nodes[node]));
        this.children = this.nodes.map(() => /** @type {number[]} */ ([]));
        this.depths = this.nodes.map(() => 0);
        this.ranks = this.nodes.map(() => 0);
        this.descendants = this.nodes.map(() => 0);
        this.nodes.forEach(({ parent }, node) => {
            if (parent === null) return;
            this.ranks[node] = this.children[parent].push(node) - 1;
            this.depths[node] = this.depths[parent] + 1;
        });
        for (let node = this.nodes.length - 1; node > 0; node--) {
            this.descendants[this.nodes[node].parent ?? 0] += this.descendants[node] + 1;
        }
    }

    /** The nodes that no fold hides, each before its children. A new array after each change. */
    get shown() {
        if (this.#shown) return this.#shown;
        const shown = [];
        const waiting = [0];
        for (let node; (node = waiting.pop()) !== undefined;) {
            shown.push(node);
            if (this.folded.has(node)) continue;
            for (const child of this.children[node].toReversed()) waiting.push(child);
        }
        return (this.#shown = shown);
    }

    /**
     * From the parent to the root.
     * @param {number} node
     */
    ancestors(node) {
        const found = [];
        for (
            let above = this.nodes[node].parent;
            above !== null;
            above = this.nodes[above].parent
        ) {
            found.push(above);
        }
        return found;
    }

    /**
     * The node itself, or the fold that hides it.
     * @param {number} node
     */
    standIn(node) {
        return this.ancestors(node).findLast((above) => this.folded.has(above)) ?? node;
    }

    /**
     * @param {number} node
     * @param {boolean} folds
     */
    fold(node, folds) {
        if (folds && this.children[node].length) this.folded.add(node);
        else this.folded.delete(node);
        this.#shown = undefined;
    }

    /**
     * The root stays open.
     * @param {boolean} folds
     */
    foldAll(folds) {
        this.nodes.forEach((_, node) => this.fold(node, folds && node > 0));
    }

    /**
     * @param {number} node
     * @returns {boolean} Whether it was hidden.
     */
    unfoldTo(node) {
        const folds = this.ancestors(node).filter((above) => this.folded.has(above));
        for (const above of folds) this.fold(above, false);
        return folds.length > 0;
    }

    /** @param {number} entry */
    entryName(entry) {
        const { name, owner } = this.entries[entry];
        return owner === null ? name : `${name} (${this.nodes[owner].name})`;
    }
}
