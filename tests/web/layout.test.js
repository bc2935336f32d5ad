import assert from 'node:assert/strict';
import { test } from 'node:test';

import { COUSIN_DISTANCE, tidyRows } from '../../web/layout.js';

const SLACK = 1e-6;

/** Parents in depth-first order, as the page gives them. */
function randomTree(seed) {
    let state = seed;
    const below = (limit) => (state = (state * 48271) % 2147483647) % limit;
    const parents = [-1];
    const path = [0];
    for (let left = below(150); left > 0; left--) {
        if (below(2)) path.length = Math.max(1, path.length - 1 - below(3));
        path.push(parents.push(path.at(-1)) - 1);
    }
    return parents;
}

test('no nodes overlap, and each parent is in the middle of its children', () => {
    for (let seed = 1; seed <= 500; seed++) {
        const parents = randomTree(seed);
        const rows = tidyRows(parents);
        const depths = [];
        const lastAtDepth = [];
        parents.forEach((parent, node) => {
            depths[node] = node ? depths[parent] + 1 : 0;
            const above = lastAtDepth[depths[node]];
            lastAtDepth[depths[node]] = node;
            const least = parents[above] === parent ? 1 : COUSIN_DISTANCE;
            assert.ok(!above || rows[node] - rows[above] > least - SLACK, `seed ${seed}`);
            if (!parents.includes(node)) return;
            const middle = (rows[parents.indexOf(node)] + rows[parents.lastIndexOf(node)]) / 2;
            assert.ok(Math.abs(rows[node] - middle) < SLACK, `seed ${seed}`);
        });
    }
});

test('a leaf between two wide branches is spaced evenly, and takes no room of theirs', () => {
    const rows = tidyRows([-1, 0, 1, 1, 1, 0, 0, 6, 6, 6]);
    assert.ok(Math.abs(rows[5] - (rows[1] + rows[6]) / 2) < SLACK);
    assert.ok(Math.abs(rows[7] - rows[4] - COUSIN_DISTANCE) < SLACK);
});
