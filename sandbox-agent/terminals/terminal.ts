import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import { PassThrough, type Readable, type Writable } from 'node:stream';
import { AGENT_FOLDER, TOOLS_FOLDER, WORKSPACE } from '../../contracts/sandbox-protocol-constants.ts';
import { bytesFrame, controlFrame, FRAME, readFrames, UNACKNOWLEDGED_BYTES } from '../../contracts/terminal-frames.ts';
import type { StartTerminal, TerminalNotice, TerminalReport, TerminalRequest } from '../../contracts/terminals.ts';
import { killSession } from '../commands/processes.ts';
import { Activity } from './activity.ts';

const KEPT_OUTPUT_BYTES = 256 * 1024;
/** Input that no program reads waits here. Beyond this it is dropped, as a real terminal's is. */
const WAITING_INPUT_BYTES = 8 * 2 ** 20;
const KILLED = 137;
/** What keeps the agent's commands from waiting on a person. */
const UNATTENDED = ['NO_COLOR', 'PAGER', 'GIT_PAGER', 'GIT_EDITOR', 'GIT_TERMINAL_PROMPT', 'PIP_NO_INPUT'];

/** A shell on a pseudo-terminal. It outlives its readers, and keeps its latest output for the next one. */
export class Terminal {
  readonly #helper: ChildProcessWithoutNullStreams;
  readonly #activity: Activity;
  /** With the offset that each has acknowledged. */
  readonly #readers = new Map<PassThrough, number>();
  readonly #kept: Buffer[] = [];
  #keptFrom = 0;
  #length = 0;
  #exitCode: number | null = null;

  static async start({ columns, rows, environment }: StartTerminal): Promise<Terminal> {
    const inherited = Object.entries(process.env).filter(([name]) => !UNATTENDED.includes(name));
    const env = { ...Object.fromEntries(inherited), TERM: 'xterm-256color', COLORTERM: 'truecolor', ...environment };
    const script = ['-ISB', `${AGENT_FOLDER}/terminal.py`, String(columns), String(rows)];
    const helper = spawn(`${TOOLS_FOLDER}/bin/python3`, script, {
      cwd: WORKSPACE,
      env,
      detached: true,
      stdio: ['pipe', 'pipe', 'pipe', 'pipe', 'pipe'],
    });
    await once(helper, 'spawn');
    return new Terminal(helper);
  }

  private constructor(helper: ChildProcessWithoutNullStreams) {
    this.#helper = helper;
    this.#activity = new Activity(helper.stdio[4] as Readable);
    for (const stream of helper.stdio) stream?.on('error', () => {});
    for (const stream of [helper.stdout, helper.stderr]) stream.on('data', (chunk: Buffer) => this.#show(chunk));
    // Not on the helper's `close`, which a job that was left behind would hold back.
    void Promise.allSettled([once(helper, 'exit'), once(helper.stdout, 'close')]).then(() => {
      this.#exitCode = helper.exitCode ?? KILLED;
      for (const reader of this.#readers.keys()) this.#sayExit(reader);
      this.#readers.clear();
    });
  }

  /** Takes frames, and gives frames: the output from `after` on, as far as it is kept, and then what follows. */
  attach(input: AsyncIterable<Buffer>, after: number): Readable {
    const reader = new PassThrough();
    const offset = Math.min(Math.max(after, this.#keptFrom), this.#length);
    reader.write(controlFrame({ type: 'ready', offset, liveFrom: this.#length } satisfies TerminalNotice));
    if (offset < this.#length) reader.write(bytesFrame(Buffer.concat(this.#kept).subarray(offset - this.#keptFrom)));
    if (this.#exitCode === null) this.#readers.set(reader, offset);
    else this.#sayExit(reader);
    reader.on('close', () => {
      this.#readers.delete(reader);
      this.#pace();
    });
    this.#take(input, reader).catch(() => reader.destroy());
    return reader;
  }

  report(commandsSeen: number): TerminalReport {
    return { ...this.#activity.report(commandsSeen), exitCode: this.#exitCode };
  }

  /** Ends the shell with all its jobs. */
  kill(): void {
    if (this.#exitCode === null && this.#helper.pid) killSession(this.#helper.pid);
  }

  async #take(input: AsyncIterable<Buffer>, reader: PassThrough): Promise<void> {
    const { stdin, stdio } = this.#helper;
    for await (const { type, data } of readFrames(input)) {
      if (type === FRAME.bytes) {
        this.#activity.typed(data);
        if (stdin.writableLength < WAITING_INPUT_BYTES) stdin.write(data);
        continue;
      }
      const request = JSON.parse(data.toString()) as TerminalRequest;
      if (request.type === 'resize') (stdio[3] as Writable).write(`${request.columns} ${request.rows}\n`);
      else if (this.#readers.has(reader)) this.#readers.set(reader, request.offset);
      this.#pace();
    }
  }

  #show(chunk: Buffer): void {
    this.#kept.push(chunk);
    this.#length += chunk.length;
    while (this.#length - this.#keptFrom > KEPT_OUTPUT_BYTES) this.#keptFrom += this.#kept.shift()?.length ?? 0;
    for (const reader of this.#readers.keys()) reader.write(bytesFrame(chunk));
    this.#pace();
  }

  #pace(): void {
    const isBehind = ([reader, acknowledged]: [PassThrough, number]): boolean =>
      // The second stops a reader that acknowledges what it has not read.
      this.#length - acknowledged > UNACKNOWLEDGED_BYTES || reader.writableLength > 4 * UNACKNOWLEDGED_BYTES;
    if ([...this.#readers].some(isBehind)) this.#helper.stdout.pause();
    else this.#helper.stdout.resume();
  }

  #sayExit(reader: PassThrough): void {
    reader.end(controlFrame({ type: 'exit', exitCode: this.#exitCode ?? KILLED } satisfies TerminalNotice));
  }
}
