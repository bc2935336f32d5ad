/* Asking for a name. */

import { find, part } from '../dom.js';

/**
 * @param {string} title
 * @param {string} proposal
 * @returns {Promise<string>} Empty if the user cancels.
 */
export function askName(title, proposal) {
    const dialog = find('ask', HTMLDialogElement);
    const input = find('ask-name', HTMLInputElement);
    part('ask-title').textContent = title;
    input.value = proposal;
    dialog.returnValue = '';
    dialog.showModal();
    input.select();
    return new Promise((resolve) => {
        dialog.onclose = () => resolve(dialog.returnValue === 'ok' ? input.value.trim() : '');
    });
}
