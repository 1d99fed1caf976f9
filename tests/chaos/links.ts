import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';

export type Link = Awaited<ReturnType<typeof openLink>>;

/** A relay to one of the installation's own ports, which can be cut as a network is. */
export async function openLink(port: number) {
  const sockets = new Set<Socket>();
  let state: 'open' | 'reset' | 'silent' = 'open';
  const server = createServer((near) => {
    if (state === 'reset') return void near.destroy();
    const far = connect(port, '127.0.0.1');
    for (const [from, to] of [
      [near, far],
      [far, near],
    ] as const) {
      sockets.add(from.setNoDelay());
      from.on('data', (bytes) => to.write(bytes)).on('error', () => {});
      from.on('close', () => (sockets.delete(from), to.destroySoon()));
      if (state === 'silent') from.pause();
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  function set(next: typeof state) {
    state = next;
    for (const socket of sockets) socket[({ open: 'resume', reset: 'destroy', silent: 'pause' } as const)[state]]();
  }
  return {
    port: (server.address() as AddressInfo).port,
    set,
    [Symbol.dispose]: () => (set('reset'), void server.close()),
  };
}
