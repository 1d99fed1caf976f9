import { ServerResponse, type IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import type { FastifyInstance, FastifyReply } from 'fastify';

/** Other upgrades, such as to HTTP/2, are answered as the plain requests that they also are. */
export function isWebSocket({ method, headers }: IncomingMessage): boolean {
  return (
    method === 'GET' && headers.upgrade?.toLowerCase() === 'websocket' && /upgrade/i.test(headers.connection ?? '')
  );
}

/** Sends a WebSocket's handshake through the same hooks and routes as any request, so that it meets the same checks. */
export function routeUpgrades(server: FastifyInstance): void {
  const open = new Set<Socket>();
  server.server.on('upgrade', (request: IncomingMessage, socket: Socket, head: Buffer) => {
    open.add(socket);
    socket.on('error', () => socket.destroy()).on('close', () => open.delete(socket));
    if (head.length > 0) socket.unshift(head);
    const response = new ServerResponse(request);
    response.shouldKeepAlive = false;
    response.assignSocket(socket);
    response.on('finish', () => socket.destroySoon());
    server.routing(request, response);
  });
  // Node no longer counts these among the server's connections, yet waits for them.
  server.addHook('preClose', async () => {
    for (const socket of open) socket.destroy();
  });
}

/** For a handler that accepts the upgrade. */
export function takeSocket(reply: FastifyReply): Socket {
  const { socket } = reply.request.raw;
  reply.hijack().raw.detachSocket(socket);
  // A detached response no longer hears of its socket's end, and would count as an open request for ever.
  socket.once('close', () => reply.raw.emit('close'));
  return socket.setNoDelay().setKeepAlive(true, 30_000);
}
