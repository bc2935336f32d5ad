/* A WebSocket to the page's own server, which is opened again whenever it is lost. */

const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 2000;

/**
 * @param {(text: string) => void} hear
 * @param {() => void} lose
 * @returns {(text: string) => void} Sends a text, or drops it while there is no connection.
 */
export function keepOpen(hear, lose) {
    const address = new URL(`socket${location.search}`, import.meta.url);
    address.protocol = address.protocol.replace('http', 'ws');
    let retryMs = FIRST_RETRY_MS;
    let socket = open();

    function open() {
        const opened = new WebSocket(address);
        opened.addEventListener('message', ({ data }) => {
            retryMs = FIRST_RETRY_MS;
            hear(data);
        });
        opened.addEventListener('close', () => {
            lose();
            setTimeout(() => (socket = open()), retryMs);
            retryMs = Math.min(2 * retryMs, LONGEST_RETRY_MS);
        });
        return opened;
    }
    return (text) => {
        if (socket.readyState === WebSocket.OPEN) socket.send(text);
    };
}
