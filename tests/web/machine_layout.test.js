import assert from 'node:assert/strict';
import { test } from 'node:test';

import { layOutMachine } from '../../web/machine_layout.js';

const SLACK = 1e-6;

const overlap = (a, b) =>
    Math.abs(a.x - b.x) < (a.width + b.width) / 2 - SLACK &&
    Math.abs(a.y - b.y) < (a.height + b.height) / 2 - SLACK;

const touches = ([x, y], box) =>
    Math.abs(x - box.x) <= box.width / 2 && Math.abs(Math.abs(y - box.y) - box.height / 2) < SLACK;

test('in random machines nothing overlaps, and each arrow joins its states', () => {
    let seed = 1;
    const below = (bound) => (seed = (seed * 48271) % 2147483647) % bound;
    const size = () => ({ width: 20 + below(100), height: 14 + below(20) });
    for (let round = 0; round < 300; round++) {
        const states = Array.from({ length: 1 + below(10) }, size);
        const edges = Array.from({ length: below(20) }, () => ({
            ...size(),
            from: below(states.length),
            to: below(states.length),
        }));
        const layout = layOutMachine(states, edges, below(states.length));
        const boxes = [...layout.states, ...layout.edges.map(({ label }) => label)];
        boxes.forEach((box, i) => {
            assert.ok(box.x - box.width / 2 >= 0 && box.x + box.width / 2 <= layout.width);
            assert.ok(box.y - box.height / 2 >= 0 && box.y + box.height / 2 <= layout.height);
            assert.ok(!boxes.slice(0, i).some((other) => overlap(box, other)), `round ${round}`);
        });
        layout.edges.forEach(({ points }, i) => {
            assert.ok(touches(points[0], layout.states[edges[i].from]));
            assert.ok(touches(points.at(-1), layout.states[edges[i].to]));
        });
    }
});
