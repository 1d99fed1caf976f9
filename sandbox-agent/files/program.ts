import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { attempt } from '../../contracts/attempt.ts';
import { TOOLS_FOLDER, WORKSPACE } from '../../contracts/sandbox-protocol-constants.ts';
import { Failure } from '../failure.ts';
import { fetchWaits } from '../needs.ts';

const TIME_LIMIT_SECONDS = 120;
const COMPLAINT_LENGTH = 1500;

export interface ProgramOptions {
  folder?: string;
  input?: Buffer;
  signal?: AbortSignal;
  seconds?: number;
  /** Whether an exit code other than 0 still means that the output is good. */
  tolerate?: (exitCode: number, complaint: string) => boolean;
}

/** The output of one of the sandbox's own tools. It is killed when the reader stops; its complaint is the failure. */
export async function* runProgram(name: string, args: string[], options: ProgramOptions = {}): AsyncGenerator<Buffer> {
  const { folder = WORKSPACE, input, signal, seconds = TIME_LIMIT_SECONDS, tolerate } = options;
  const child = spawn(`${TOOLS_FOLDER}/bin/${name}`, args, { cwd: folder, detached: true });
  await once(child, 'spawn');
  const closed = once(child, 'close');
  // With the programs that it has started.
  const kill = (): void => {
    if (child.kill('SIGKILL') && child.pid) attempt(() => process.kill(-Number(child.pid), 'SIGKILL'));
  };
  const cancelDeadline = fetchWaits.deadline(seconds, kill);
  signal?.addEventListener('abort', kill);
  let complaint = '';
  child.stderr.setEncoding('utf8').on('data', (text) => (complaint = (complaint + text).slice(-COMPLAINT_LENGTH)));
  child.stdin.on('error', () => child.stdin.destroy()).end(input);
  try {
    yield* child.stdout;
    await closed;
    if (child.exitCode === null) {
      const reason = child.killed ? `took over ${seconds} s` : 'was killed, perhaps for lack of memory';
      throw new Failure('too_large', `The work ${reason}. Do it in smaller parts with bash.`);
    }
    if (child.exitCode !== 0 && !tolerate?.(child.exitCode, complaint)) throw new Failure('invalid', complaint.trim());
  } finally {
    cancelDeadline();
    signal?.removeEventListener('abort', kill);
    kill();
  }
}
