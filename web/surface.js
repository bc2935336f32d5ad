/* A canvas that is drawn on in CSS pixels, and is sharp at any size and density. */

export class Surface {
    width = 0;
    height = 0;

    /**
     * @param {HTMLCanvasElement} canvas
     * @param {() => void} onResize
     */
    constructor(canvas, onResize) {
        this.canvas = canvas;
        this.context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
        new ResizeObserver(([{ contentRect }]) => {
            this.width = contentRect.width;
            this.height = contentRect.height;
            onResize();
        }).observe(canvas);
    }

    clear() {
        const { canvas, context } = this;
        const width = Math.round(this.width * devicePixelRatio);
        const height = Math.round(this.height * devicePixelRatio);
        if (canvas.width !== width || canvas.height !== height) {
            Object.assign(canvas, { width, height });
        }
        context.reset();
        context.scale(devicePixelRatio, devicePixelRatio);
        context.textBaseline = 'middle';
        return context;
    }
}
