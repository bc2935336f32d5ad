/* The simulator's map, with the robot as it was in the tick that is shown. */

import { find, part, setText } from './dom.js';
import { clamp } from './format.js';
import { state, watch } from './state.js';
import { Surface } from './surface.js';
import { font, themed } from './theme.js';

/** @import {Point, Prop, Scene, Site} from './protocol.js' */

/** @typedef {{scale: number, toScreen: (point: number[]) => Point}} Projection */

const CELL_COLOURS = new Map([
    [100, 'wall'],
    [-1, 'rule'],
]);

const canvas = find('map', HTMLCanvasElement);
/** @type {OffscreenCanvas | undefined} */
let floor;

/**
 * A pixel for each cell.
 * @param {Site} site
 */
function paintFloor({ width, height, cells }) {
    const picture = new OffscreenCanvas(width, height);
    const context = /** @type {OffscreenCanvasRenderingContext2D} */ (picture.getContext('2d'));
    for (let index = 0, cell = 0; index < cells.length; index += 2) {
        context.fillStyle = themed(CELL_COLOURS.get(cells[index]) ?? 'ground');
        for (const end = cell + cells[index + 1]; cell < end;) {
            const length = Math.min(end - cell, width - (cell % width));
            context.fillRect(cell % width, height - 1 - Math.floor(cell / width), length, 1);
            cell += length;
        }
    }
    return picture;
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {[number, number]} centre
 * @param {number} radius
 * @param {string} colour
 */
function drawDisc(context, centre, radius, colour) {
    context.beginPath();
    context.arc(...centre, radius, 0, 2 * Math.PI);
    context.fillStyle = themed(colour);
    context.fill();
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {[number, number][]} points
 * @param {string} colour
 * @param {number[]} dashes
 */
function drawLine(context, points, colour, dashes) {
    context.beginPath();
    for (const point of points) context.lineTo(...point);
    context.strokeStyle = themed(colour);
    context.lineWidth = 1.8;
    context.setLineDash(dashes);
    context.stroke();
    context.setLineDash([]);
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Projection} projection
 * @param {Prop} prop
 */
function drawProp(context, { scale, toScreen }, { centre, half, radius }) {
    const [x, y] = toScreen(centre);
    const [across, down] = half.map((side) => Math.max(1, (side + radius) * scale));
    context.beginPath();
    context.roundRect(x - across, y - down, 2 * across, 2 * down, radius * scale);
    context.fillStyle = themed('halted-tint');
    context.strokeStyle = themed('halted');
    context.lineWidth = 1.5;
    context.fill();
    context.stroke();
}

/**
 * A name is left out where it would cover another.
 * @param {Surface} surface
 * @param {Projection} projection
 * @param {{name: string, at: Point}[]} places
 */
function drawNames({ context, width }, { toScreen }, places) {
    /** @type {{x: number, y: number, half: number}[]} */
    const taken = [];
    context.font = font(10, 500);
    context.textAlign = 'center';
    context.strokeStyle = themed('ground');
    context.fillStyle = themed('muted');
    context.lineWidth = 3;
    for (const { name, at } of places) {
        const half = context.measureText(name).width / 2;
        const x = clamp(toScreen(at)[0], half, width - half);
        const y = toScreen(at)[1] - 11;
        const covers = taken.some(
            (other) => Math.abs(other.x - x) < other.half + half + 2 && Math.abs(other.y - y) < 11,
        );
        if (covers) continue;
        taken.push({ x, y, half });
        context.strokeText(name, x, y);
        context.fillText(name, x, y);
    }
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Projection} projection
 * @param {Site} site
 * @param {Scene} scene
 */
function drawRobot(context, { scale, toScreen }, site, { robot }) {
    const radius = Math.max(6.5, site.robotRadius * scale);
    context.translate(...toScreen(robot));
    context.rotate(-robot[2]);
    drawDisc(context, [0, 0], radius + 3.5, 'running-tint');
    drawDisc(context, [0, 0], radius, 'running');
    context.beginPath();
    for (const [x, y] of [
        [0.75, 0],
        [-0.5, 0.55],
        [-0.2, 0],
        [-0.5, -0.55],
    ]) {
        context.lineTo(x * radius, y * radius);
    }
    context.fillStyle = themed('card');
    context.fill();
}

/**
 * @param {Surface} surface
 * @param {Site} site
 * @param {Scene} scene
 */
function draw(surface, site, scene) {
    const context = surface.clear();
    const cell = Math.min(surface.width / site.width, surface.height / site.height);
    const [width, height] = [site.width * cell, site.height * cell];
    const [left, top] = [(surface.width - width) / 2, (surface.height - height) / 2];
    const scale = cell / site.resolution;
    /** @type {Projection} */
    const projection = {
        scale,
        toScreen: ([x, y]) => [
            left + (x - site.origin[0]) * scale,
            top + height - (y - site.origin[1]) * scale,
        ],
    };
    const { toScreen } = projection;
    floor ??= paintFloor(site);
    context.imageSmoothingEnabled = cell < 1;
    context.drawImage(floor, left, top, width, height);
    context.lineJoin = 'round';
    drawLine(context, (scene.trail ?? []).map(toScreen), 'edge', []);
    drawLine(context, scene.path.map(toScreen), 'running', [4, 3]);
    const props = scene.present
        .map((prop) => site.props[prop])
        .filter((prop) => prop && prop.kind !== 'signal');
    for (const prop of props) drawProp(context, projection, prop);
    const places = [...site.landmarks];
    if (site.dock) places.unshift({ name: 'dock', at: [site.dock[0], site.dock[1]] });
    for (const { at } of places) drawDisc(context, toScreen(at), 2, 'muted');
    const obstacles = props.filter(({ kind }) => kind === 'obstacle');
    drawNames(surface, projection, [
        ...obstacles.map(({ name, centre }) => ({ name, at: centre })),
        ...places,
    ]);
    drawRobot(context, projection, site, scene);
}

export function startMap() {
    watch(['site', 'theme'], () => (floor = undefined));
    const redraw = watch(['site', 'scene', 'theme'], () => {
        const { site, scene } = state;
        part('map-panel').hidden = !site || !scene;
        if (!site || !scene) return;
        const [x, y] = scene.robot.map((value) => value.toFixed(1));
        canvas.ariaLabel = `The robot is at x ${x} m, y ${y} m`;
        setText(
            part('battery'),
            `Battery ${Math.round(scene.battery)}%${scene.charging ? ', charging' : ''}`,
        );
        if (surface.width) draw(surface, site, scene);
    });
    const surface = new Surface(canvas, redraw);
}
