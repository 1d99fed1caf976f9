import {
  appendFileSync,
  closeSync,
  copyFileSync,
  existsSync,
  fstatSync,
  openSync,
  readSync,
  statSync,
  truncateSync,
} from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { attempt } from '../../contracts/attempt.ts';
import { logFile, type ProcessName } from './home.ts';

const ROTATE_AT_BYTES = 10_000_000;
const TAIL_BYTES = 1_000_000;
// Each service has a format of its own, but all write a date and a time in UTC.
const TIMESTAMP = /(\d{4})[-/](\d\d)[-/](\d\d)[T ](\d\d:\d\d:\d\d(?:\.\d+)?)/;

export interface Logs {
  /** The lines since the last call, merged by time, each with its service's name. At most `limit` of each service. */
  read(limit?: number): string[];
  follow(onLine: (line: string) => void, signal: AbortSignal): Promise<void>;
}

export function openLogs(home: string, names: readonly ProcessName[]): Logs {
  const positions = new Map<ProcessName, number>();
  const width = Math.max(...names.map((name) => name.length));

  function read(limit = Infinity): string[] {
    const entries = names.flatMap((name) => {
      const { lines, end } = readLines(logFile(home, name), positions.get(name));
      positions.set(name, end);
      let time = '';
      const timed = lines.map((line) => {
        time = TIMESTAMP.exec(line)?.slice(1).join('') ?? time;
        return { time, text: `${name.padEnd(width)} | ${line}` };
      });
      return timed.slice(Math.max(0, timed.length - limit));
    });
    return entries.sort((a, b) => a.time.localeCompare(b.time)).map(({ text }) => text);
  }

  return {
    read,
    async follow(onLine, signal) {
      while (!signal.aborted) {
        await sleep(200);
        for (const line of read()) onLine(line);
      }
    },
  };
}

/** The disk may be full, and losing a log is better than losing the supervisor. */
export function appendLine(path: string, text: string): void {
  attempt(() => appendFileSync(path, `${new Date().toISOString()} ${text}\n`, { mode: 0o600 }));
}

export function sizeOf(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.size ?? 0;
}

/** Copied and emptied in place: services write straight to their files, so that they outlive a killed supervisor. */
export function rotateIfLarge(path: string): void {
  if (sizeOf(path) < ROTATE_AT_BYTES) return;
  // On a full disk the copy fails, and the log is emptied all the same.
  attempt(() => copyFileSync(path, `${path}.1`));
  attempt(() => truncateSync(path));
}

/** The whole lines after byte `from`, at most the last megabyte of them, and the byte at which they end. */
export function readLines(path: string, from = 0): { lines: string[]; end: number } {
  if (!existsSync(path)) return { lines: [], end: 0 };
  const file = openSync(path, 'r');
  try {
    const { size } = fstatSync(file);
    const wanted = from > size ? 0 : from;
    const start = Math.max(wanted, size - TAIL_BYTES);
    const space = Buffer.alloc(size - start);
    const bytes = space.subarray(0, readSync(file, space, { position: start }));
    const whole = bytes.subarray(0, bytes.lastIndexOf('\n') + 1);
    const lines = whole.toString().split('\n');
    return { lines: lines.slice(start > wanted ? 1 : 0, -1), end: start + whole.length };
  } finally {
    closeSync(file);
  }
}
