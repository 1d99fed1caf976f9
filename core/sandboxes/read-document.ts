import { Readable } from 'node:stream';
import { z } from 'zod';
import { Place } from '../../contracts/knowledge.ts';
import { describePlace, type Part } from '../../contracts/places.ts';
import { AGENT_FOLDER, FETCH_SECONDS } from '../../contracts/sandbox-protocol-constants.ts';
import { storable } from '../platform/text.ts';
import { readLines } from './agent-replies.ts';
import type { Throwaway } from './throwaway.ts';

// The worker's side of the one reader, which is sandbox-agent/runtime/convert.

export interface WholeReading {
  /** Such as `pdf`, from its content. */
  kind: string;
  text: string;
  parts: Part[];
  notes: string[];
  /** Set if it stopped before the end, at the limit of that name. */
  cut?: keyof ReadingLimits;
}

export interface ReadingLimits {
  characters: number;
  seconds: number;
}

export interface ReadingRequest {
  path: string;
  /** What its owner calls it. */
  name: string;
  limits: ReadingLimits;
  /** `share` is from 0 to 1, if the length is known. */
  onProgress?: (place: string, share: number | null) => void;
}

// Without the packages and settings of a workspace.
const PYTHON = ['-E', '-s', '-B', '-W', 'ignore'];
/** A file that yields nothing for this long is given up, however long the whole may take. */
const QUIET_SECONDS = 300;
const REPLY_BYTES = 100e6;

const Line = z.union([
  z.object({ kind: z.string().max(20), notes: z.array(z.string().max(4000)).max(10), count: z.number().optional() }),
  Place.omit({ from: true }).extend({ text: z.string() }),
]);
const Unpacked = z.union([
  z.object({ name: z.string(), path: z.string() }),
  z.object({ name: z.string(), failed: z.string() }),
]);

function ask<Reply>(box: Throwaway, script: string, args: string[], schema: z.ZodType<Reply>): AsyncIterable<Reply> {
  const output = box.run('python3', [...PYTHON, `${AGENT_FOLDER}/convert/${script}`, ...args], {
    seconds: QUIET_SECONDS,
  });
  return readLines(Readable.from(output), schema, REPLY_BYTES);
}

/** All of a file as text, with scans recognized and recordings transcribed. A file that cannot be read is a Refusal. */
export async function readWhole(
  box: Throwaway,
  { limits, onProgress, ...file }: ReadingRequest,
): Promise<WholeReading> {
  const reading: WholeReading = { kind: '', text: '', parts: [], notes: [] };
  let isLate = false;
  using _deadline = { [Symbol.dispose]: box.connection.fetching.deadline(limits.seconds, () => (isLate = true)) };
  let count: number | undefined;
  let lastPlace: string | undefined;
  // The reader's own limit must not come first, since it would leave nothing of what was read.
  const request = JSON.stringify({ ...file, seconds: limits.seconds + FETCH_SECONDS + QUIET_SECONDS });
  for await (const line of ask(box, 'main.py', ['parts', request], Line)) {
    if ('kind' in line) {
      Object.assign(reading, { kind: line.kind, notes: line.notes.map(storable) });
      count = line.count;
      continue;
    }
    if (reading.text.length >= limits.characters) return { ...reading, cut: 'characters' };
    if (isLate) return { ...reading, cut: 'seconds' };
    const { text, member, sheet, ...rest } = line;
    // An attachment is announced before its pages.
    if (!text && member) continue;
    const place = { ...rest, member: member && storable(member), sheet: sheet && storable(sheet) };
    const name = describePlace(place);
    if (name !== lastPlace) {
      if (reading.text) reading.text += '\n';
      reading.parts.push({ ...place, from: reading.text.length });
      const done = member ? undefined : (place.page ?? place.slide ?? place.seconds);
      onProgress?.(name, done !== undefined && count ? Math.min(done / count, 1) : null);
    }
    lastPlace = name;
    reading.text += storable(text);
  }
  return reading.text.length > limits.characters ? { ...reading, cut: 'characters' } : reading;
}

/** Writes a zip's files in the sandbox, and gives each with its name or with why it could not be had. */
export function unpackZip(
  box: Throwaway,
  file: { path: string; name: string },
): AsyncIterable<z.infer<typeof Unpacked>> {
  return ask(box, 'unpack.py', [file.path, file.name], Unpacked);
}
