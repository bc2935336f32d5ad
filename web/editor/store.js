/* What the editor knows. It is drawn at once on each change, not at the next frame, so that what
 * can be clicked is never of an older revision. */

import { RESULTS, endsOf, renew } from './model.js';

/** @import * as Protocol from './protocol.js' */
/** @import {Item} from './model.js' */

export const editor = {
    /** @type {'connecting' | 'open' | 'lost'} */
    link: 'connecting',
    /** @type {Protocol.Hello | null} */
    hello: null,
    /** @type {Protocol.Palette} */
    palette: { type: 'palette', types: [], common: [] },
    /** @type {Map<string, Protocol.NodeType>} */
    types: new Map(),
    /** @type {Protocol.Document | null} */
    document: null,
    /** @type {Item[]} */
    items: [],
    /** @type {Item[]} */
    trees: [],
    /** The tree, machine or state whose inside is shown. @type {Item | null} */
    scope: null,
    /** @type {Item | null} */
    selected: null,
    /** What is to be moved by the next paste. @type {Item | null} */
    cut: null,
    /** @type {{statuses: Map<number, string>, waiting: Set<number>} | null} */
    tick: null,
    /** By file. @type {Protocol.Text[]} */
    texts: [],
    refusal: '',
};

/** @typedef {keyof typeof editor | 'folds' | 'view'} Topic */

/** @type {{topics: Topic[], render: () => void}[]} */
const watchers = [];

/**
 * @param {Topic[]} topics
 * @param {() => void} render
 */
export function on(topics, render) {
    watchers.push({ topics, render });
}

/** @param {Topic[]} topics */
export function announce(...topics) {
    for (const watcher of watchers) {
        if (topics.some((topic) => watcher.topics.includes(topic))) watcher.render();
    }
}

/** @param {Partial<typeof editor>} news */
export function change(news) {
    Object.assign(editor, news);
    announce(.../** @type {Topic[]} */ (Object.keys(news)));
}

/** @param {{kind: Protocol.Kind, name: string}} type A tree may be named as a node type is. */
export const typeKey = ({ kind, name }) => (kind === 'subtree' ? `/${name}` : name);

/** @param {Item} item */
export const typeOf = (item) =>
    editor.types.get(typeKey({ kind: item.isCall ? 'subtree' : 'action', name: item.type }));

/** @param {string} name */
export const treeNamed = (name) => editor.trees.find((tree) => tree.get('ID') === name);

/** @param {Item} item */
export const isWritable = (item) => Boolean(editor.document?.files[item.file]?.writable);

/** @param {Item} item */
const hasView = (item) => item.isMachine || item.is('BehaviorTree', 'State');

/**
 * A tree or a state that only holds a machine opens on that.
 * @param {Item} item
 */
export const insideOf = (item) =>
    !item.isMachine && item.nodes.length === 1 && item.nodes[0].isMachine ? item.nodes[0] : item;

/**
 * The scope in which an item is drawn.
 * @param {Item} item
 */
function homeOf(item) {
    if (item.is('BehaviorTree')) return item;
    const above = item.path.slice(1).filter(hasView);
    return item.is('Transition') && above[0]?.is('State') ? above[1] : above[0];
}

/** @param {Item | null} scope */
export function open(scope) {
    change({ scope, selected: scope });
}

/**
 * Selects an item, in the view that shows it.
 * @param {Item} item
 */
export function reveal(item) {
    const scope = item === editor.scope ? item : homeOf(item);
    if (!scope) return;
    const folds = item.path.slice(1).filter((above) => above.isFolded);
    for (const fold of folds) fold.isFolded = false;
    if (folds.length || scope !== editor.scope) change({ scope, selected: item });
    else change({ selected: item });
}

/** @param {Protocol.Document} document */
export function takeDocument(document) {
    const [scopes, selections] = [editor.scope?.path ?? [], editor.selected?.path ?? []];
    const isSame = document.revision === editor.document?.revision;
    const items = renew(editor.items, document);
    const trees = items.filter(
        (item) => item.is('BehaviorTree') && item.parent && !item.parent.parent,
    );
    const main = items[document.main ?? -1] ?? trees[0];
    const scope =
        scopes.find((item) => item.index !== null && hasView(item)) ??
        (main ? insideOf(main) : null);
    const selected =
        selections.find((item) => item.index !== null && homeOf(item) === scope) ?? scope;
    change({
        document,
        items,
        trees,
        scope,
        selected,
        ...(isSame ? {} : { tick: null, cut: null }),
    });
}

/**
 * What to offer for the `on` of a state's transitions.
 * @param {Item} state
 */
export function outcomesOf(state) {
    const outcomes = new Set(RESULTS);
    const reached = new Set(state.nodes);
    for (const item of reached) {
        const named = item.is('EndWith') ? [item.get('outcome') ?? ''] : typeOf(item)?.outcomes;
        for (const name of item.isMachine ? endsOf(item) : (named ?? [])) outcomes.add(name);
        const below = item.isCall ? treeNamed(item.type)?.nodes : item.isMachine ? [] : item.nodes;
        for (const child of below ?? []) reached.add(child);
    }
    return [...outcomes].filter(Boolean);
}
