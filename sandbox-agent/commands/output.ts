import { closeSync, mkdirSync, openSync, readdirSync, rmSync, statSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { attempt } from '../../contracts/attempt.ts';
import { RESULT_BYTES } from '../../contracts/sandbox-protocol-constants.ts';

const HEAD_BYTES = 10_000;
const TAIL_BYTES = 19_000;
const SPILL_BYTES = 50_000_000;
const SPILLS_KEPT = 20;

export interface OutputRecord {
  add(chunk: Buffer): void;
  /** All of a short output. Of a long one the head and the tail, around a note that says where more is. */
  finish(): string;
}

export function recordOutput(spillFolder: string, name: string): OutputRecord {
  let start = Buffer.alloc(0);
  let tail = Buffer.alloc(0);
  let total = 0;
  let spill: Spill | undefined;

  return {
    add(chunk) {
      total += chunk.length;
      if (total > RESULT_BYTES && !spill) {
        spill = new Spill(spillFolder, name);
        spill.write(start);
      }
      spill?.write(chunk);
      if (start.length < RESULT_BYTES) start = Buffer.concat([start, chunk.subarray(0, RESULT_BYTES - start.length)]);
      tail = Buffer.concat([tail, chunk.subarray(-TAIL_BYTES)]).subarray(-TAIL_BYTES);
    },

    finish() {
      if (!spill) return start.toString();
      const saved = spill.close();
      const head = start.subarray(0, characterStart(start, HEAD_BYTES, -1));
      const end = tail.subarray(characterStart(tail, 0, 1));
      let where = `The first ${saved} bytes are in ${spill.path}`;
      if (saved === total) where = `All of it is in ${spill.path}`;
      if (saved === 0) where = 'It could not be saved to a file';
      const note = `[${total - head.length - end.length} of ${total} bytes of output left out here. ${where}]`;
      return `${head.toString()}\n${note}\n${end.toString()}`;
    },
  };
}

/** The nearest place to cut that is not inside a UTF-8 character. */
function characterStart(bytes: Buffer, from: number, step: 1 | -1): number {
  let index = from;
  while (Math.abs(index - from) < 3 && ((bytes[index] ?? 0) & 0xc0) === 0x80) index += step;
  return index;
}

/** Never throws: a full disk costs the file, not the command's result. */
class Spill {
  readonly path: string;
  #file: number | undefined;
  #saved = 0;

  constructor(folder: string, name: string) {
    this.path = join(folder, `${encodeURIComponent(name)}.log`);
    this.#file = attempt(() => {
      mkdirSync(folder, { recursive: true });
      removeOldSpills(folder);
      return openSync(this.path, 'wx');
    });
  }

  write(chunk: Buffer): void {
    const file = this.#file;
    if (file === undefined) return;
    const written = attempt(() => writeSync(file, chunk.subarray(0, SPILL_BYTES - this.#saved)));
    this.#saved += written ?? 0;
    if (written !== chunk.length) this.close();
  }

  /** Gives the bytes saved. */
  close(): number {
    if (this.#file !== undefined) closeSync(this.#file);
    this.#file = undefined;
    return this.#saved;
  }
}

function removeOldSpills(folder: string): void {
  const newestFirst = readdirSync(folder)
    .map((name) => join(folder, name))
    .map((path) => ({ path, time: statSync(path).mtimeMs }))
    .sort((a, b) => b.time - a.time);
  for (const { path } of newestFirst.slice(SPILLS_KEPT - 1)) rmSync(path, { force: true, recursive: true });
}
