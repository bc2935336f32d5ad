/* Making and changing elements. Strings only ever become text nodes, never markup. */

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 */
export function find(id, type) {
    const found = document.getElementById(id);
    if (!(found instanceof type)) throw new Error(`The page has no ${type.name} called ${id}`);
    return found;
}

/** @param {string} id */
export const part = (id) => find(id, HTMLElement);

/** @param {string} id */
export const button = (id) => find(id, HTMLButtonElement);

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 */
export function element(tag, properties = {}, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
}

/**
 * An element of SVG.
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
export function shape(tag, attributes, ...children) {
    const made = document.createElementNS('http://www.w3.org/2000/svg', tag);
    for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
    made.append(...children);
    return made;
}

/**
 * @param {string} text
 * @param {() => void} onclick
 */
export function link(text, onclick) {
    return element('button', { className: 'link', onclick }, text);
}

/**
 * Leaves equal text alone, so that it can be selected, and is not read aloud again.
 * @param {HTMLElement} target
 * @param {string} text
 */
export function setText(target, text) {
    if (target.textContent !== text) target.textContent = text;
}

/** @type {WeakMap<HTMLElement, unknown>} */
const filledFor = new WeakMap();

/**
 * Replaces the children only when the key is new, so that focus and clicks survive a frame.
 * @param {HTMLElement} target
 * @param {unknown} key
 * @param {() => (Node | string)[]} children
 */
export function fill(target, key, children) {
    if (filledFor.has(target) && filledFor.get(target) === key) return;
    filledFor.set(target, key);
    target.replaceChildren(...children());
}
