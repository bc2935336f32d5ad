/* The server's elements as objects that last from one revision to the next, so that the selection,
 * the folds and commands that wait their turn go on meaning the same elements. */

/** @import * as Protocol from './protocol.js' */

export const RESULTS = ['SUCCESS', 'FAILURE'];
let made = 0;

/** @param {string | undefined} text As `a;b`. */
export const listed = (text) => (text ?? '').split(/\s*;\s*/).filter(Boolean);

export class Item {
    serial = ++made;
    /** Its place in the newest revision; null once it is gone. @type {number | null} */
    index = null;
    /** @type {Item | null} */
    parent = null;
    /** @type {Item[]} */
    children = [];
    /** @type {Protocol.Finding[]} */
    findings = [];
    file = 0;
    isFolded = false;

    /** @param {Protocol.Element} source */
    constructor(source) {
        this.source = source;
    }

    /** @param {string} name */
    get(name) {
        return this.source.attributes.find(([known]) => known === name)?.[1];
    }

    /** @param {string[]} tags */
    is(...tags) {
        return tags.includes(this.isCall ? 'SubTree' : this.type);
    }

    get type() {
        return this.source.type ?? this.source.tag;
    }

    get isCall() {
        return this.source.tag === 'SubTree' || this.source.tag === 'SubTreePlus';
    }

    get isMachine() {
        return this.is('StateMachine', 'Concurrence');
    }

    /** @returns {string} */
    get title() {
        if (this.is('Transition')) return `${this.parent?.title} → ${this.get('to')}`;
        return this.get(this.is('BehaviorTree') ? 'ID' : 'name') || this.type;
    }

    get transitions() {
        return this.children.filter((child) => child.is('Transition'));
    }

    /** The children, less the transitions of a state or a concurrence. */
    get nodes() {
        if (!this.is('State', 'Concurrence')) return this.children;
        return this.children.filter((child) => !child.is('Transition'));
    }

    /** @returns {Item | null} */
    get next() {
        return this.parent?.children[this.parent.children.indexOf(this) + 1] ?? null;
    }

    /** Itself, and then its ancestors. */
    get path() {
        /** @type {Item[]} */
        const path = [this];
        for (let above = this.parent; above; above = above.parent) path.push(above);
        return path;
    }

    /** @returns {Protocol.Fresh} */
    copy() {
        const { tag, attributes } = this.source;
        return { tag, attributes, children: this.children.map((child) => child.copy()) };
    }
}

/** @param {Protocol.Element} element */
const signature = ({ tag, attributes }) => JSON.stringify([tag, attributes]);

/** @param {Protocol.Element} element */
const label = ({ tag, attributes }) =>
    JSON.stringify([tag, attributes.filter(([name]) => name === 'name' || name === 'ID')]);

/**
 * Fills the gaps in `known` with the items that are left, in their order.
 * @param {Item[]} items
 * @param {Protocol.Element[]} elements
 * @param {(Item | undefined)[]} known
 * @param {(element: Protocol.Element) => string} keyOf
 */
function pair(items, elements, known, keyOf) {
    const taken = new Set(known);
    const left = items.filter((item) => !taken.has(item)).reverse();
    /** @type {Map<string, Item[]>} */
    const alike = new Map(left.map((item) => [keyOf(item.source), []]));
    for (const item of left) alike.get(keyOf(item.source))?.push(item);
    elements.forEach((element, i) => (known[i] ??= alike.get(keyOf(element))?.pop()));
}

/**
 * For each element, the item that it was. Those at both ends that are unchanged keep their places.
 * Between them, elements are known by their attributes or names; if only those changed, by order.
 * @param {Item[]} items
 * @param {Protocol.Element[]} elements
 * @returns {(Item | undefined)[]}
 */
function recognise(items, elements) {
    const before = items.map((item) => signature(item.source));
    const after = elements.map(signature);
    const keepsShape = (/** @type {Item} */ { source }, /** @type {number} */ i) =>
        source.tag === elements[i].tag && source.parent === elements[i].parent;
    if (items.length === elements.length && items.every(keepsShape)) {
        if (before.toSorted().join() !== after.toSorted().join()) return items;
    }
    const most = Math.min(before.length, after.length);
    let [head, tail] = [0, 0];
    while (head < most && before[head] === after[head]) head++;
    while (head + tail < most && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
    /** @type {(Item | undefined)[]} */
    const known = after.map((_, i) => {
        if (i < head) return items[i];
        return i < after.length - tail ? undefined : items.at(i - after.length);
    });
    for (const keyOf of [signature, label]) pair(items, elements, known, keyOf);
    return known;
}

/**
 * @param {Item[]} items Of the revision before.
 * @param {Protocol.Document} document
 */
export function renew(items, { elements, files, findings }) {
    const known = recognise(items, elements);
    for (const item of items) item.index = null;
    const renewed = elements.map((source, index) =>
        Object.assign(known[index] ?? new Item(source), { source, index }),
    );
    for (const item of renewed) {
        item.parent = renewed[item.source.parent ?? -1] ?? null;
        item.children = [];
        item.findings = [];
        item.parent?.children.push(item);
        item.file = item.parent?.file ?? files.findIndex(({ root }) => root === item.index);
    }
    for (const finding of findings) renewed[finding.element ?? -1]?.findings.push(finding);
    return renewed;
}

/**
 * Where a machine's transitions can end it: the results, the outcomes that it lists, and whatever
 * else they name that is no state.
 * @param {Item} machine
 */
export function endsOf(machine) {
    const states = new Set(machine.nodes.map((state) => state.get('name')));
    const targets = [machine, ...machine.nodes]
        .flatMap((holder) => holder.transitions)
        .map((transition) => transition.get('to') ?? '');
    const declared = [...listed(machine.get('successes')), ...listed(machine.get('failures'))];
    return [...new Set([...RESULTS, ...declared, ...targets.filter((to) => !states.has(to))])];
}

/**
 * @param {string} wanted
 * @param {(string | undefined)[]} taken
 */
export function unusedName(wanted, taken) {
    let name = wanted;
    for (let number = 2; taken.includes(name); number++) name = `${wanted}${number}`;
    return name;
}
