import { existsSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { PassThrough } from 'node:stream';
import { FetchWaits } from '../contracts/fetch-waits.ts';
import { PROGRAMS_FOLDER } from '../contracts/sandbox-protocol-constants.ts';
import type { Need, NeedNews } from '../contracts/sandbox-protocol.ts';
import type { Routes } from './server.ts';

/** Long enough for a worker to restart. */
const PATIENCE_MS = 120_000;
const NOBODY_THERE = 'No worker is attached to this sandbox to fetch them. Try again in a minute.';
const OUTDATED = 'Perdure has changed since this sandbox started. Recycle the sandbox, which keeps its files.';

/** Every time limit on a command or a tool goes by this. */
export const fetchWaits = new FetchWaits();

/**
 * Takes what the command `need` asks for to the worker, and the worker's news back. The agent cannot open a stream, so
 * it answers the worker's with a line for each set. A new worker is asked again for all that are still awaited.
 */
export function needRoutes(): Routes {
  const waiting = new Map<Socket, string>();
  const workers = new Set<PassThrough>();
  const ask = (name: string): void => void [...workers].at(-1)?.write(`${JSON.stringify({ name } satisfies Need)}\n`);
  const askAgain = (): void => new Set(waiting.values()).forEach(ask);
  let impatience: NodeJS.Timeout | undefined;

  function answer(reply: Socket, failure: string): void {
    waiting.delete(reply);
    reply.end(failure.replaceAll(/^(?=.)/gm, 'failure ').concat('\n'));
  }

  function awaitWorker(): void {
    clearTimeout(impatience);
    if (workers.size > 0) return;
    impatience = setTimeout(() => [...waiting.keys()].forEach((reply) => answer(reply, NOBODY_THERE)), PATIENCE_MS);
  }

  // Just enough HTTP for curl. node:http would add to every sandbox's memory and start.
  function take(reply: Socket, request: string): void {
    const name = /^GET \/(\w{1,50})/.exec(request)?.[1] ?? '';
    reply.write('HTTP/1.0 200 OK\r\n\r\n');
    if (![...waiting.values()].includes(name)) ask(name);
    waiting.set(reply, name);
    void fetchWaits.during(new Promise((resolve) => reply.on('close', resolve)).then(() => waiting.delete(reply)));
    awaitWorker();
  }

  const server = createServer((socket) =>
    socket.on('error', () => {}).once('data', (bytes) => take(socket, String(bytes))),
  );
  // Out of descriptors, accepting fails for a while. That must not end the sandbox.
  server.on('error', () => {}).listen({ path: '\0perdure-needs' });

  return {
    'POST /needs'() {
      const requests = new PassThrough();
      workers.add(requests);
      requests.on('close', () => {
        workers.delete(requests);
        askAgain();
        awaitWorker();
      });
      askAgain();
      awaitWorker();
      return requests;
    },
    async 'POST /needs/news'(request) {
      const news = await request.json<NeedNews>();
      for (const [reply, name] of waiting) {
        if (name !== news.name) continue;
        if ('progress' in news) reply.write(`progress ${news.progress}\n`);
        else answer(reply, news.failure ?? (existsSync(`${PROGRAMS_FOLDER}/${name}`) ? '' : OUTDATED));
      }
      return {};
    },
  };
}
