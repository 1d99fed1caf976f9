import { spawn } from 'node:child_process';
import { finished, PassThrough } from 'node:stream';
import { MAX_JSON_BYTES, WORKSPACE } from '../contracts/sandbox-protocol-constants.ts';
import type { ProgramRequest } from '../contracts/sandbox-protocol.ts';
import { killSession } from './commands/processes.ts';
import { Failure } from './failure.ts';
import type { AgentRequest, Routes } from './server.ts';

const KEPT_ERROR_LENGTH = 1000;
const LAST_OUTPUT_MS = 500;

/**
 * A program that the worker talks to. The request is a line that describes it, and then its input; the reply is its
 * output. It ends with the request, and unless it is `finite` the reply always ends in a failure that says why.
 */
export function programRoutes(beforeEach: () => void): Routes {
  async function start({ body }: AgentRequest): Promise<PassThrough> {
    const chunks = body[Symbol.asyncIterator]();
    const { line, rest } = await readFirstLine(chunks);
    const { command, args, environment, finite } = JSON.parse(line) as ProgramRequest;
    beforeEach();
    const program = spawn(command, args, { cwd: WORKSPACE, env: { ...process.env, ...environment }, detached: true });
    const output = new PassThrough();
    let complaints = '';
    const end = (how: string): void => void output.destroy(new Failure('invalid', `${how} ${complaints}`.trim()));

    program.on('error', (error: NodeJS.ErrnoException) =>
      end(error.code === 'ENOENT' ? `The sandbox has no program named ${command}.` : `${error.message}.`),
    );
    // Not on `close`, which a child that it left behind would hold back.
    program.on('exit', (code, signal) => {
      const how = `It ended with ${signal ?? `exit code ${code}`}.`;
      if (!finite) setTimeout(end, LAST_OUTPUT_MS, how);
      else if (code === 0) finished(program.stdout, () => output.end());
      else if (signal === 'SIGKILL') end('It was stopped, perhaps for lack of memory.');
      else setTimeout(() => end(complaints ? '' : how), LAST_OUTPUT_MS);
    });
    program.stderr
      .setEncoding('utf8')
      .on('data', (text: string) => (complaints = (complaints + text).slice(-KEPT_ERROR_LENGTH)));
    program.stdout.pipe(output, { end: false });
    output.on('close', () => program.pid && killSession(program.pid));

    program.stdin.on('error', () => {}).write(rest);
    void (async () => {
      for await (const chunk of { [Symbol.asyncIterator]: () => chunks }) program.stdin.write(chunk);
      if (finite) program.stdin.end();
    })().catch(() => output.destroy());
    return output;
  }
  return { 'POST /programs': start };
}

async function readFirstLine(chunks: AsyncIterator<Buffer>): Promise<{ line: string; rest: Buffer }> {
  let read = Buffer.alloc(0);
  while (!read.includes('\n')) {
    const next = await chunks.next();
    if (next.done || read.length > MAX_JSON_BYTES) throw new Failure('invalid', 'The request names no program.');
    read = Buffer.concat([read, next.value]);
  }
  const end = read.indexOf('\n');
  return { line: read.subarray(0, end).toString(), rest: read.subarray(end + 1) };
}
