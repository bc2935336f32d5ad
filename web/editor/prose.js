/* Descriptions, in which backquotes mark code. */

import { element } from '../dom.js';

export const prose = (text = '') =>
    text
        .split(/`([^`]+)`/)
        .flatMap((piece, i) => (i % 2 ? element('code', {}, piece) : piece || []));
