import { randomUUID } from 'node:crypto';
import type { Readable } from 'node:stream';
import type { ProgramRequest } from '../../contracts/sandbox-protocol.ts';
import { Refusal } from '../platform/errors.ts';
import { newId } from '../platform/ids.ts';
import { takeTurns } from '../platform/turns.ts';
import { connectAgent, type AgentConnection } from './agent-connection.ts';
import { DEFAULT_LIMITS, type Report, type SandboxBackend } from './backends/backend.ts';
import { placeFile } from './call-sandbox.ts';
import { servePrograms } from './on-need/serve.ts';

/** A sandbox for one job on files that nobody has vouched for. It has no network, no snapshots and nobody's files. */
export interface Throwaway {
  connection: AgentConnection;
  /** Returns the file's path there. */
  put(name: string, content: Readable): Promise<string>;
  /** What the program prints. If it fails, or is silent for `seconds`, that ends in a Refusal with the cause. */
  run(command: string, args: string[], options: { seconds: number }): AsyncIterable<Buffer>;
}

export interface ThrowawayOptions {
  asker: { memberId?: string | null };
  signal?: AbortSignal;
  /** Nobody is waiting for it. Such jobs have a line of their own, so that they hold up no other. */
  background?: boolean;
  report?: Report;
}

export type UseThrowaway = <T>(options: ThrowawayOptions, work: (box: Throwaway) => Promise<T>) => Promise<T>;

const PREFIX = 'once';
const AT_ONCE = { awaited: 2, background: 3 };
const LIMITS = { ...DEFAULT_LIMITS, diskMb: 8000 };

export const isThrowaway = (id: string): boolean => id.startsWith(`${PREFIX}_`);

/** `reap` destroys those that a worker left when it died. */
export function openThrowaways(backend: SandboxBackend): {
  use: UseThrowaway;
  reap: (localIds: string[]) => Promise<void>;
} {
  const [awaited, unawaited] = [takeTurns(AT_ONCE.awaited), takeTurns(AT_ONCE.background)];
  const inUse = new Set<string>();

  const use: UseThrowaway = ({ asker, signal, background, report = () => {} }, work) =>
    (background ? unawaited : awaited)(asker, async () => {
      signal?.throwIfAborted();
      const id = newId(PREFIX);
      await using ending = new AsyncDisposableStack();
      inUse.add(id);
      ending.defer(() => void inUse.delete(id));
      // If this fails, it is reaped.
      ending.defer(() => backend.destroy(id).catch(() => {}));
      await backend.start({ id, limits: LIMITS }, report);
      const connection = await connectAgent(backend, id);
      ending.defer(() => connection.close());
      await servePrograms(backend, connection);
      return await connection.fetching.watch(report, () => work(bind(connection, signal)));
    });

  async function reap(localIds: string[]): Promise<void> {
    for (const id of localIds) if (isThrowaway(id) && !inUse.has(id)) await backend.destroy(id);
  }
  return { use, reap };
}

function bind(connection: AgentConnection, signal?: AbortSignal): Throwaway {
  return {
    connection,
    async put(name, body) {
      const placing = placeFile(connection, { key: randomUUID(), name, body, signal });
      return (await placing.finally(() => body.destroy())).path;
    },
    async *run(command, args, { seconds }) {
      const program: ProgramRequest = { command, args, environment: {}, finite: true };
      const late = new AbortController();
      const setDeadline = (): (() => void) => connection.fetching.deadline(seconds, () => late.abort());
      let cancelDeadline = setDeadline();
      const body = Buffer.from(`${JSON.stringify(program)}\n`);
      const either = AbortSignal.any(signal ? [signal, late.signal] : [late.signal]);
      try {
        const output = await connection.request({ method: 'POST', path: '/programs', body, signal: either });
        for await (const chunk of output as AsyncIterable<Buffer>) {
          cancelDeadline();
          yield chunk;
          cancelDeadline = setDeadline();
        }
      } catch (error) {
        if (!late.signal.aborted) throw error;
        const limit = seconds < 120 ? `${seconds} s` : `${Math.round(seconds / 60)} minutes`;
        throw new Refusal('too_large', `It was given up after ${limit} without progress.`);
      } finally {
        cancelDeadline();
      }
    },
  };
}
