import type { Duplex } from 'node:stream';
import type { FastifyReply } from 'fastify';
import { WebSocketServer, type WebSocket } from 'ws';
import { attempt } from '../contracts/attempt.ts';
import { bytesFrame, controlFrame, FRAME, MAX_FRAME_BYTES, readFrames } from '../contracts/terminal-frames.ts';
import { TerminalNotice, TerminalRequest } from '../contracts/terminals.ts';
import type { Services } from '../core/platform/services.ts';
import { getTerminal } from '../core/terminals/terminals.ts';
import { watchAccess } from './access-watch.ts';
import { takeSocket } from './upgrades.ts';

/** Often enough for proxies that cut idle connections. A reader that misses two is gone, and must not hold the shell up. */
const PING_MS = 15_000;
const CLOSE = { done: 1000, malformed: 1007, accessLost: 1008, broken: 1011 };

const sockets = new WebSocketServer({ noServer: true, clientTracking: false, maxPayload: MAX_FRAME_BYTES });

/** Accepts the request's WebSocket, and joins it to a terminal's frames for as long as the member may use that. */
export function serveTerminal(services: Services, reply: FastifyReply, id: string, shell: Duplex): void {
  const { request } = reply;
  const raw = takeSocket(reply);
  if (raw.destroyed) return void shell.destroy();
  raw.on('close', () => shell.destroy());

  async function relay(socket: WebSocket): Promise<void> {
    using access = watchAccess(services, request, (actor) => getTerminal(services.db, actor, id));
    using _pings = keepPinging(socket);
    access.lost.addEventListener('abort', () => {
      socket.close(CLOSE.accessLost);
      shell.destroy();
    });
    shell.on('drain', () => socket.resume());
    socket.on('error', () => socket.terminate());
    socket.on('message', (data: Buffer, isBinary) => {
      const frame = isBinary ? bytesFrame(data) : toControlFrame(data);
      if (!frame) return socket.close(CLOSE.malformed, 'A text message is the JSON of a resize or an ack.');
      void access.settled().then(() => shell.writable && !shell.write(frame) && socket.pause());
    });

    for await (const { type, data } of readFrames(shell)) {
      await access.settled();
      // Checked, since any program in the sandbox can take its agent's place.
      const message = type === FRAME.bytes ? data : JSON.stringify(TerminalNotice.parse(JSON.parse(data.toString())));
      await new Promise((resolve) => socket.send(message, resolve));
    }
  }

  sockets.handleUpgrade(request.raw, raw, Buffer.alloc(0), (socket) => {
    void relay(socket)
      .then(
        () => CLOSE.done,
        () => CLOSE.broken,
      )
      .then((code) => {
        socket.resume();
        socket.close(code);
      });
  });
}

function toControlFrame(data: Buffer): Buffer | undefined {
  return attempt(() => controlFrame(TerminalRequest.parse(JSON.parse(data.toString()))));
}

function keepPinging(socket: WebSocket): Disposable {
  let unanswered = 0;
  socket.on('pong', () => (unanswered = 0));
  return setInterval(() => (++unanswered > 2 ? socket.terminate() : socket.ping()), PING_MS);
}
