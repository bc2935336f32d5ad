/* A way to a console on loopback, which can be cut as a radio link is. */

import { once } from 'node:events';
import { connect, createServer } from 'node:net';

export async function linkTo(address) {
    const url = new URL(address);
    const port = Number(url.port);
    const sockets = new Set();
    let isCut = false;
    const server = createServer((near) => {
        if (isCut) return near.destroy();
        const far = connect(port, '127.0.0.1');
        for (const [from, to] of [
            [near, far],
            [far, near],
        ]) {
            sockets.add(from);
            from.on('data', (bytes) => to.write(bytes));
            from.on('error', () => to.destroy());
            from.on('close', () => sockets.delete(from) && to.destroy());
        }
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    url.port = server.address().port;
    const cut = () => {
        isCut = true;
        for (const socket of sockets) socket.destroy();
    };
    return {
        address: url.href,
        cut,
        mend: () => (isCut = false),
        close() {
            cut();
            server.close();
        },
    };
}
