/* Which part of the diagram is on the screen.
 *
 * A big tree is thousands of times as tall as it is wide. So zooming out stops narrowing it once it
 * fits across, and from there only squeezes its rows: the upper levels keep their names. */

import { CARD } from './diagram.js';
import { clamp } from './format.js';
import { changed } from './state.js';

/** @import {Diagram} from './diagram.js' */
/** @import {Surface} from './surface.js' */

const MARGIN = 16;
const FOLD_WIDTH = 40;
const LARGEST_ZOOM = 2.5;
const LARGEST_FIT = 1;
const READABLE_ZOOM = 0.8;
const GLIDE_SHARE = 0.25;

const reducedMotion = matchMedia('(prefers-reduced-motion: reduce)');

export class Camera {
    /** The diagram's point that is in the middle of the screen. */
    x = 0;
    y = 0;
    zoom = 1;
    /** It stays fitted through resizing and folding, until it is moved. */
    isFitted = true;
    /** @type {{x: number, y: number} | null} */
    #goal = null;

    /**
     * @param {Surface} surface
     * @param {Diagram} diagram
     */
    constructor(surface, diagram) {
        this.surface = surface;
        this.diagram = diagram;
    }

    /** Room for the count beside a folded node. */
    get #overhang() {
        return this.diagram.tree.folded.size ? FOLD_WIDTH : 0;
    }

    get #zoomToFitAcross() {
        return Math.max(1, this.surface.width - 2 * MARGIN) / (this.diagram.width + this.#overhang);
    }

    get #zoomToFit() {
        const down = Math.max(1, this.surface.height - MARGIN) / this.diagram.height;
        return Math.min(this.#zoomToFitAcross, down, LARGEST_FIT);
    }

    /** The scale of widths and of text. */
    get across() {
        return Math.max(this.zoom, Math.min(this.#zoomToFitAcross, READABLE_ZOOM));
    }

    /** @param {number} x */
    screenX(x) {
        return (x - this.x) * this.across + this.surface.width / 2;
    }

    /** @param {number} y */
    screenY(y) {
        return (y - this.y) * this.zoom + this.surface.height / 2;
    }

    /** @param {number} screenX */
    diagramX(screenX) {
        return (screenX - this.surface.width / 2) / this.across + this.x;
    }

    /** @param {number} screenY */
    diagramY(screenY) {
        return (screenY - this.surface.height / 2) / this.zoom + this.y;
    }

    /**
     * On the screen.
     * @param {number} node
     */
    heightOf(node) {
        return Math.min(CARD.height * this.across, this.diagram.room[node] * this.zoom * 0.86);
    }

    /**
     * By screen pixels. Some of the tree always stays in view.
     * @param {number} right
     * @param {number} down
     */
    pan(right, down) {
        this.x = clamp(this.x + right / this.across, 0, this.diagram.width);
        this.y = clamp(this.y + down / this.zoom, 0, this.diagram.height);
        this.isFitted = false;
        this.#goal = null;
        changed('camera');
    }

    /**
     * About a point of the screen.
     * @param {number} factor
     */
    zoomBy(factor, screenX = this.surface.width / 2, screenY = this.surface.height / 2) {
        const x = this.diagramX(screenX);
        const y = this.diagramY(screenY);
        this.zoom = clamp(this.zoom * factor, 0.8 * this.#zoomToFit, LARGEST_ZOOM);
        this.pan(this.screenX(x) - screenX, this.screenY(y) - screenY);
    }

    fit() {
        this.isFitted = true;
        this.#goal = null;
        changed('camera');
    }

    /**
     * Takes a new diagram, in which a node stays where it is on the screen.
     * @param {Diagram} diagram
     * @param {number} anchor
     */
    rearrange(diagram, anchor) {
        const x = this.screenX(this.diagram.columnOf(anchor)?.x ?? 0);
        const y = this.screenY(this.diagram.y[anchor]);
        this.diagram = diagram;
        if (this.isFitted) return;
        this.zoom = Math.max(this.zoom, this.#zoomToFit);
        this.pan(this.screenX(diagram.columnOf(anchor).x) - x, this.screenY(diagram.y[anchor]) - y);
    }

    /**
     * Glides to a node, unless it is in view.
     * @param {number} node
     */
    show(node) {
        const { x, width } = this.diagram.columnOf(node);
        const y = this.diagram.y[node];
        const isAcross = this.screenX(x) >= 0 && this.screenX(x + width) <= this.surface.width;
        const isDown = Math.abs(y - this.y) * this.zoom <= (this.surface.height - MARGIN) / 2;
        if (isAcross && isDown) return;
        const reach = Math.min(
            this.surface.width / 2 / this.across - MARGIN,
            this.diagram.width / 2,
        );
        const middle = clamp(x + width / 2, reach, this.diagram.width - reach);
        this.#goal = { x: isAcross ? this.x : middle, y: isDown ? this.y : y };
    }

    /**
     * Zooms in on a node, if it is too small to have its name.
     * @param {number} node
     * @param {number} leastHeight
     */
    magnify(node, leastHeight) {
        if (this.heightOf(node) >= leastHeight && this.across >= READABLE_ZOOM / 2) return;
        this.zoom = READABLE_ZOOM;
        this.y = this.diagram.y[node];
        this.pan(0, 0);
    }

    /** Before each picture. */
    advance() {
        if (this.isFitted) {
            this.zoom = this.#zoomToFit;
            this.x = (this.diagram.width + this.#overhang) / 2;
            this.y = this.diagram.height / 2;
        } else if (this.#goal) {
            const { x, y } = this.#goal;
            const isNear = Math.hypot(x - this.x, y - this.y) * this.across < 1;
            const share = isNear || reducedMotion.matches ? 1 : GLIDE_SHARE;
            this.x += (x - this.x) * share;
            this.y += (y - this.y) * share;
            if (share === 1) this.#goal = null;
            changed('camera');
        }
    }
}
