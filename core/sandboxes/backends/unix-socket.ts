import { once } from 'node:events';
import { renameSync } from 'node:fs';
import { open, rm } from 'node:fs/promises';
import { connect, createServer, type Socket } from 'node:net';

const NAME = 'agent.sock';

/** A socket's path may have 107 bytes. Reached through a descriptor, its folder can lie at any depth. */
async function withShortPath<Result>(folder: string, work: (short: string) => Promise<Result>): Promise<Result> {
  await using handle = await open(folder, 'r');
  return await work(`/proc/self/fd/${handle.fd}`);
}

export function connectIn(folder: string): Promise<Socket> {
  return withShortPath(folder, async (short) => {
    // A dying sandbox can reset it before the caller listens, which would take the process down.
    const socket = connect(`${short}/${NAME}`).on('error', () => {});
    await once(socket, 'connect');
    return socket;
  });
}

/**
 * Makes the listening socket here and lets `spawn` pass it on. The sandbox then never sees the socket's path, so it
 * cannot put a link there and have the worker dial something else.
 */
export function handOverListener<Child>(folder: string, spawn: (descriptor: number) => Child): Promise<Child> {
  return withShortPath(folder, async (short) => {
    const draft = `${short}/${NAME}.new`;
    await rm(draft, { force: true });
    const server = createServer().listen({ path: draft, exclusive: true });
    await once(server, 'listening');
    try {
      // Node has no public way to a server's descriptor.
      const child = spawn((Reflect.get(server, '_handle') as { fd: number }).fd);
      // Closing removes the path that was bound. In one tick with it, so that we never accept a connection ourselves.
      renameSync(draft, `${short}/${NAME}`);
      return child;
    } finally {
      server.close();
    }
  });
}
