/* Line drawings on a square of 16, for both elements and canvases. */

const RING = 'M8 2.5a5.5 5.5 0 1 0 0 11a5.5 5.5 0 0 0 0-11';
const DOT = 'M8 7a1 1 0 1 0 0 2a1 1 0 0 0 0-2';

const PATHS = {
    idle: 'M8 5a3 3 0 1 0 0 6a3 3 0 0 0 0-6',
    running: 'M6 4.5v7L11.5 8z',
    success: 'M4 8.5l2.8 2.8L12 5.2',
    failure: 'M4.8 4.8l6.4 6.4M11.2 4.8l-6.4 6.4',
    skipped: 'M4 5l3 3-3 3M9 5l3 3-3 3',
    error: 'M8 3.8v5M8 11.8v.2',
    halted: 'M5 5h6v6H5z',
    stopping: 'M5 4h6l-6 8h6z',

    sequence: 'M2.5 8h11M9.5 4l4 4-4 4',
    fallback: 'M5 5.5a3 3 0 1 1 4.5 2.6C8.5 8.7 8 9.2 8 10.3M8 13.2v.1',
    parallel: 'M2.5 5h11M11 2.8 13.5 5 11 7M2.5 11h11M11 9l2.5 2-2.5 2.2',
    control: 'M2 8h4M13.5 3.5H6v9h7.5M6 8h7.5',
    machine: 'M2 2.5h6v4H2zM8 9.5h6v4H8zM8 4.5h3v5M8 11.5H5v-5',
    state: 'M4.5 4.5h7a2 2 0 0 1 2 2v3a2 2 0 0 1-2 2h-7a2 2 0 0 1-2-2v-3a2 2 0 0 1 2-2',
    transition: 'M3 3v4a3 3 0 0 0 3 3h7M10 7l3 3-3 3',
    decorator: 'M8 2l6 6-6 6-6-6z',
    subtree: 'M5.5 5.5h8v8h-8zM2.5 10.5v-8h8',
    action: 'M9 2 3.5 9H8l-1 5 5.5-7H8z',
    condition: `M1.5 8Q8 0 14.5 8Q8 16 1.5 8z${DOT}`,

    back: 'M10 4 6 8l4 4',
    breakpoint: 'M5.8 2.8h4.4l3 3v4.4l-3 3H5.8l-3-3V5.8z',
    chevron: 'M6 4l4 4-4 4',
    edit: 'M2.5 13.5l.8-3.3L11 2.5 13.5 5l-7.7 7.7z',
    first: 'M4 4v8M12 4 8 8l4 4',
    fit: 'M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10',
    fold: 'M5 2.5l3 3 3-3M5 13.5l3-3 3 3M3 8h10',
    keys: 'M1.5 4h13v8.5h-13zM4.5 6.8h.1M8 6.8h.1M11.5 6.8h.1M5.5 9.8h5',
    last: 'M12 4v8M4 4l4 4-4 4',
    live: `M4.2 4a5.5 5.5 0 0 0 0 8M11.8 4a5.5 5.5 0 0 1 0 8${DOT}`,
    lock: 'M3.5 7.5h9v6h-9zM5.5 7.5V5a2.5 2.5 0 0 1 5 0v2.5',
    minus: 'M3.5 8h9',
    operator: 'M8 2.8a2.3 2.3 0 1 0 0 4.6a2.3 2.3 0 0 0 0-4.6M3.5 13a4.5 3.5 0 0 1 9 0',
    pause: 'M5.5 4v8M10.5 4v8',
    play: 'M5 3.5v9L12.5 8z',
    plot: 'M2 11l3.5-5 3.5 4.5L14 4',
    plus: 'M3.5 8h9M8 3.5v9',
    redo: 'M10 3l3 3-3 3M13 6H6.5a3.5 3.5 0 0 0 0 7H9',
    search: 'M7 2.5a4.5 4.5 0 1 0 0 9a4.5 4.5 0 0 0 0-9M10.5 10.5l3 3',
    step: 'M3.5 4v8L9.5 8zM12.5 4v8',
    target: RING + DOT,
    theme: `${RING}v11M8 5.5h4.5M8 8h5.5M8 10.5h4.5`,
    undo: 'M6 3 3 6l3 3M3 6h6.5a3.5 3.5 0 0 1 0 7H7',
    unfold: 'M5 5l3-3 3 3M5 11l3 3 3-3M3 8h10',
    waiting: `${RING}M8 5v3l2 1.5`,
};

/** @typedef {keyof typeof PATHS} Icon */

const SVG = 'http://www.w3.org/2000/svg';
const shapes = Object.fromEntries(
    Object.entries(PATHS).map(([name, path]) => [name, new Path2D(path)]),
);

/** @param {Icon} name */
export function icon(name) {
    const svg = document.createElementNS(SVG, 'svg');
    svg.setAttribute('viewBox', '0 0 16 16');
    svg.setAttribute('aria-hidden', 'true');
    svg.classList.add('icon');
    svg.appendChild(document.createElementNS(SVG, 'path')).setAttribute('d', PATHS[name]);
    return svg;
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Icon} name
 * @param {{x: number, y: number, size: number, colour: string, weight?: number}} at Its centre.
 */
export function drawIcon(context, name, { x, y, size, colour, weight = 1.6 }) {
    context.save();
    context.translate(x - size / 2, y - size / 2);
    context.scale(size / 16, size / 16);
    context.lineCap = context.lineJoin = 'round';
    context.lineWidth = weight;
    context.strokeStyle = colour;
    context.stroke(shapes[name]);
    context.restore();
}

export function addPageIcons() {
    for (const holder of document.querySelectorAll('[data-icon]')) {
        holder.prepend(icon(/** @type {Icon} */ (holder.getAttribute('data-icon'))));
    }
}
