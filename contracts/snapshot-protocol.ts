// How worker and sandbox agent exchange snapshots: both directions of a request are streams of records. Free of zod.
import {
  encodeRecord,
  MAX_BLOB_BYTES,
  RECORD,
  RECORD_HEADER_BYTES,
  type DataRecord,
  type Hash,
  type RecordType,
} from './snapshot-format.ts';

export const CAPTURE_PATH = '/snapshots/capture';
export const RESTORE_PATH = '/snapshots/restore';
export const MAX_SKIPPED_NAMED = 100;
export const LARGEST_NAMED = 5;
/** The reason given for a file that a snapshot holds only in its last whole version, if it had one. */
export const KEPT_CHANGING = 'it kept changing while it was read';

/** Answered by the blobs that `base` lacks, children before their parents, and then a result. */
export interface CaptureRequest {
  base: Hash | null;
  quotaBytes: number;
}

export interface SkippedPath {
  path: string;
  reason: string;
}

export interface Usage {
  path: string;
  /** Without the holes of sparse files. */
  bytes: number;
  holes: number;
  entries: number;
}

export type CaptureResult =
  | { kind: 'captured'; root: Hash; skipped: SkippedPath[]; skippedCount: number }
  | { kind: 'too_large'; bytes: number; holes: number; entries: number; largest: Usage[] };

/** Follows the pages that it needs. The agent names the chunks that it wants, gets them in that order, and ends. */
export interface RestoreRequest {
  root: Hash;
  /** Each as its shown names from the top. Null is everything. */
  paths: string[][] | null;
  /** The root of a capture. Nothing is changed if that would overwrite a file which has been written since. */
  savedRoot?: Hash;
}

export type RestoreReply = { kind: 'want'; chunks: Hash[] } | { kind: 'planned' } | { kind: 'restored' };

/** As the last name of a path, it selects a folder's mode and nothing in it. No entry has this name. */
export const FOLDER_ITSELF = '.';

/** The paths of a restore as a tree. `true` takes in everything below. */
export type Selection = true | Map<string, Selection>;

export function selectionOf(paths: string[][] | null): Selection {
  if (paths === null || paths.some((names) => names.length === 0)) return true;
  const groups = Map.groupBy(paths, ([first = '']) => first);
  return new Map([...groups].map(([name, below]) => [name, selectionOf(below.map((names) => names.slice(1)))]));
}

export function messageRecord(message: CaptureRequest | CaptureResult | RestoreRequest | RestoreReply): DataRecord {
  return { type: RECORD.message, data: Buffer.from(JSON.stringify(message)) };
}

export class MalformedRecord extends Error {}

/** Ends quietly inside a record that is cut off: each exchange has a last message, whose absence tells. */
export async function* readRecords(source: AsyncIterable<Buffer>): AsyncGenerator<DataRecord, void> {
  let pieces: Buffer[] = [];
  let held = 0;
  let needed = RECORD_HEADER_BYTES;
  for await (const piece of source) {
    pieces.push(piece);
    held += piece.length;
    if (held < needed) continue;
    let rest = pieces.length === 1 ? piece : Buffer.concat(pieces, held);
    for (needed = recordLength(rest); rest.length >= needed; needed = recordLength(rest)) {
      yield { type: rest.readUInt8(0) as RecordType, data: rest.subarray(RECORD_HEADER_BYTES, needed) };
      rest = rest.subarray(needed);
    }
    pieces = rest.length > 0 ? [rest] : [];
    held = rest.length;
  }
}

/** Of the record that `bytes` begins with, or of its header while that is incomplete. */
function recordLength(bytes: Buffer): number {
  if (bytes.length < RECORD_HEADER_BYTES) return RECORD_HEADER_BYTES;
  const type = bytes.readUInt8(0);
  const length = bytes.readUInt32BE(1);
  if (type < RECORD.chunk || type > RECORD.message) throw new MalformedRecord(`a record of unknown type ${type}`);
  if (length > MAX_BLOB_BYTES) throw new MalformedRecord(`a record of ${length} bytes`);
  return RECORD_HEADER_BYTES + length;
}

const BATCH_BYTES = 256 * 1024;

export type Send = (record: DataRecord) => Promise<void>;

/** Joins small records, since a write for each costs more than its bytes. A message is never held back. */
export function recordWriter(write: (bytes: Buffer) => Promise<void>): Send & { flush: () => Promise<void> } {
  let batch: Buffer[] = [];
  let bytes = 0;

  async function flush(): Promise<void> {
    const joined = Buffer.concat(batch, bytes);
    [batch, bytes] = [[], 0];
    if (joined.length > 0) await write(joined);
  }

  async function send(record: DataRecord): Promise<void> {
    batch.push(...encodeRecord(record));
    bytes += RECORD_HEADER_BYTES + record.data.length;
    if (bytes >= BATCH_BYTES || record.type === RECORD.message) await flush();
  }

  return Object.assign(send, { flush });
}
