/* What `tickwood check` says of the document, as a list that leads to the elements. */

import { element, fill, part, setText } from '../dom.js';
import { count } from '../format.js';
import { icon } from '../icons.js';
import { viewport } from './sheet.js';
import { editor, on, reveal } from './store.js';

/** @import {Finding} from './protocol.js' */

const MOST_LISTED = 200;

/** @param {Finding} finding */
export function describeFinding({ severity, message, suggestion }) {
    const words = element(
        'span',
        {},
        element('span', { className: 'unseen' }, `${severity}: `),
        message,
    );
    if (suggestion) words.append(element('small', {}, suggestion));
    return element('span', { className: `finding ${severity}` }, icon('error'), words);
}

/** @param {Finding} finding */
export function findingRow(finding) {
    const item = editor.items[finding.element ?? -1];
    const place = [finding.file?.split('/').at(-1), finding.line].filter(Boolean).join(':');
    const onclick = () => {
        if (item && item.index !== null) reveal(item);
        viewport.focus();
    };
    return element(
        'button',
        { className: 'row', onclick },
        describeFinding(finding),
        element('small', {}, place),
    );
}

function draw() {
    const findings = editor.document?.findings ?? [];
    const [errors, warnings] = ['error', 'warning'].map((severity) =>
        findings.filter((each) => each.severity === severity),
    );
    setText(part('finding-count'), count(findings.length));
    part('finding-count').dataset.tone = errors.length
        ? 'failure'
        : warnings.length
          ? 'halted'
          : 'success';
    const shown = [...errors, ...warnings].slice(0, MOST_LISTED);
    const rest = findings.length - shown.length;
    const note = rest
        ? `And ${count(rest)} more.`
        : findings.length
          ? ''
          : 'The checks find nothing.';
    const key = JSON.stringify([
        note,
        shown,
        shown.map((each) => editor.items[each.element ?? -1]?.serial),
    ]);
    fill(part('findings'), key, () => [
        ...shown.map(findingRow),
        element('p', { className: 'muted' }, note),
    ]);
}

export function startFindings() {
    on(['document'], draw);
}
