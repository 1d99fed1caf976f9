import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, readSync } from 'node:fs';
import { Socket } from 'node:net';
import { attempt } from '../../contracts/attempt.ts';
import { WORKSPACE } from '../../contracts/sandbox-protocol-constants.ts';
import type { CommandRequest, CommandResult } from '../../contracts/sandbox-protocol.ts';
import { fetchWaits } from '../needs.ts';
import type { Pipe } from './pipes.ts';
import { killSession } from './processes.ts';
import { noteSession } from './writers.ts';

export type ShellEnding = Pick<CommandResult, 'ending' | 'exitCode' | 'signal'>;

// The command arrives on standard input. As an argument it would be limited to 128 kB, and `pkill -f word` would
// match the very shell that runs it. Its processes are marked as the first to go when memory runs out.
const SHELL_SCRIPT = [
  'IFS= read -r -N 2000000000 __command',
  'exec </dev/null',
  '{ echo 1000 >/proc/self/oom_score_adj; } 2>/dev/null',
  `cd ${WORKSPACE}`,
  'eval "$__command"',
].join('; ');

const LARGEST_PIPE_BYTES = 2 ** 20;

/** Ends when the shell does, whatever it leaves running. */
export async function runShell(
  { callId, command, environment, timeoutSeconds }: CommandRequest,
  pipe: Pipe,
  stop: AbortSignal,
  onOutput: (chunk: Buffer) => void,
): Promise<ShellEnding> {
  const reader = new Socket({ fd: pipe.readEnd, readable: true, writable: false });
  reader.on('data', onOutput).on('error', () => reader.destroy());
  const shell = await startShell(command, environment, pipe.writeEnd);
  if (shell.pid) noteSession(shell.pid, callId);

  let ending: ShellEnding['ending'] = 'exited';
  const end = (reason: ShellEnding['ending']): void => {
    if (ending === 'exited') ending = reason;
    if (shell.pid) killSession(shell.pid);
  };
  const onStop = (): void => end('stopped');
  const cancelDeadline = fetchWaits.deadline(timeoutSeconds, () => end('timed_out'));
  stop.addEventListener('abort', onStop);
  if (stop.aborted) onStop();

  await once(shell, 'exit');
  cancelDeadline();
  stop.removeEventListener('abort', onStop);
  if (!reader.destroyed) drain(pipe.readEnd, onOutput);
  // Still read, and dropped: a server left in the background would die of a closed pipe, or block on a full one.
  reader.off('data', onOutput).resume();
  return { ending, exitCode: shell.exitCode, signal: shell.signalCode };
}

async function startShell(command: string, environment: Record<string, string>, output: number): Promise<ChildProcess> {
  try {
    const shell = spawn('/bin/bash', ['--norc', '-c', SHELL_SCRIPT], {
      argv0: 'bash',
      cwd: '/',
      env: { ...process.env, ...environment },
      detached: true,
      stdio: ['pipe', output, output],
    });
    shell.stdin?.on('error', () => shell.stdin?.destroy()).end(command);
    await once(shell, 'spawn');
    return shell;
  } finally {
    closeSync(output);
  }
}

/** All that the shell wrote is in the pipe by now. Waiting for the pipe's end would wait for its background jobs. */
function drain(pipe: number, onOutput: (chunk: Buffer) => void): void {
  for (let total = 0; total < LARGEST_PIPE_BYTES;) {
    const buffer = Buffer.allocUnsafe(65_536);
    const bytes = attempt(() => readSync(pipe, buffer));
    if (!bytes) return;
    onOutput(buffer.subarray(0, bytes));
    total += bytes;
  }
}
