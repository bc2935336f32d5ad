/* A tab for each tree, and the trail from the open tree down to what is shown. */

import { button, element, fill, link, part, setText } from '../dom.js';
import { icon } from '../icons.js';
import { addTree } from './edits.js';
import { viewport } from './sheet.js';
import { editor, insideOf, isWritable, on, open } from './store.js';

/** @import {Item} from './model.js' */

const HINTS = {
    tree: 'Drop above or below a node, on it to go inside, or at its left end to wrap it.',
    machine: 'Drag from a state for a transition, or a label to rewire it. Double-click opens.',
};

/** @param {Item} scope */
function show(scope) {
    viewport.focus();
    open(scope);
}

/** The tree, machines and states that the scope is in, and itself. */
export const trail = () =>
    (editor.scope?.path ?? [])
        .filter((item) => item.isMachine || item.is('BehaviorTree', 'State'))
        .reverse();

function draw() {
    const { trees, scope } = editor;
    const steps = trail();
    const tabs = trees.map((tree) => ({
        tree,
        title: tree.title,
        isMain: tree.index === editor.document?.main,
    }));
    const key = JSON.stringify([
        steps[0]?.serial,
        tabs.map((tab) => [tab.tree.serial, tab.title, tab.isMain]),
    ]);
    fill(part('trees'), key, () =>
        tabs.map(({ tree, title, isMain }) => {
            const note = isMain ? 'The main tree' : isWritable(tree) ? '' : 'Read only';
            const tab = element(
                'button',
                { role: 'tab', title: note, ariaSelected: String(tree === steps[0]) },
                ...(isMain ? [icon('play')] : []),
                title,
            );
            tab.onclick = () => show(insideOf(tree));
            return tab;
        }),
    );
    fill(part('trail'), JSON.stringify(steps.map((step) => [step.serial, step.title])), () =>
        steps.flatMap((step, i) => [
            ...(i ? [icon('chevron')] : []),
            link(step.title, () => show(step)),
        ]),
    );
    setText(part('hint'), !scope ? '' : scope.isMachine ? HINTS.machine : HINTS.tree);
    part('empty').hidden = Boolean(scope) || editor.document?.files[0].root === null;
}

/** @param {-1 | 1} way */
export function switchTree(way) {
    const { trees } = editor;
    const next = trees.at((trees.indexOf(trail()[0]) + way) % trees.length);
    if (next) show(insideOf(next));
}

export function startTabs() {
    button('add-tree').onclick = button('first-tree').onclick = addTree;
    on(['scope'], draw);
}
