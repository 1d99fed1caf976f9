import { fork } from 'node:child_process';
import { once } from 'node:events';
import type { FileHandle } from 'node:fs/promises';
import { getPriority, setPriority } from 'node:os';
import { programFile } from '../../../launcher/paths.js';
import { Refusal } from '../../platform/errors.ts';
import { USE_THE_SANDBOX, type Job, type OtherFile, type Outcome, type Reading } from './job.ts';

/** For a reader that is stuck without working. */
const TIMEOUT_MS = 180_000;
const NICE = 5;

/**
 * Parses a stranger's page in a process of its own, which holds none of the worker's settings. A thread would not
 * do: its limits leave out buffers.
 */
export async function readInChildProcess(
  file: FileHandle,
  job: Job,
  signal?: AbortSignal,
): Promise<Reading | OtherFile> {
  signal?.throwIfAborted();
  const reader = fork(programFile('reader'), {
    execArgv: [`--max-old-space-size=${job.limits.memoryMegabytes}`],
    env: { NODE_COMPILE_CACHE: process.env.NODE_COMPILE_CACHE },
    stdio: [file.fd, 'ignore', 'ignore', 'ipc'],
    signal,
    timeout: TIMEOUT_MS,
    killSignal: 'SIGKILL',
  });
  // Parsing must not take the processor from the worker's other steps.
  reader.once('spawn', () => setPriority(Number(reader.pid), Math.max(getPriority(), NICE)));
  let outcome: Outcome | undefined;
  reader.once('message', (message: Outcome) => (outcome = message));
  reader.send(job, () => {});
  const [exitCode] = (await once(reader, 'close')) as [number | null];
  if (!outcome && exitCode !== null) throw new Error(`The reader of web pages ended with status ${exitCode}.`);
  outcome ??= { problem: `It takes too much time or memory to read. ${USE_THE_SANDBOX}` };
  if ('problem' in outcome) throw new Refusal('invalid', outcome.problem);
  return outcome;
}
