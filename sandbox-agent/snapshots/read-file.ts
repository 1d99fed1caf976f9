import { closeSync, fstatSync, type Stats } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { CHUNK_BYTES, ZEROS, type ByteString, type Hash } from '../../contracts/snapshot-format.ts';
import type { Hold } from '../commands/hold-still.ts';
import type { Activity } from './activity.ts';
import { modeOf, readChunk, type Disk } from './disk.ts';
import { findFilledChunks } from './holes.ts';
import { isBeingWritten, isDatabase, journalsOf, jointStamp, recover, type Contents } from './sqlite.ts';
import { matches, mtimeOf, RACY_MS, settledStamp, stampOf, type Node } from './stat-cache.ts';

export interface Reading {
  disk: Disk;
  activity: Activity;
  hold: Hold | undefined;
  /** The logs that were read while they grew. */
  logs: Set<Node>;
  addChunk(data: Buffer): Promise<Hash>;
}

/** What was read is not, or might not be, what the file held at one moment. */
export const UNSTEADY = Symbol('unsteady');

/** More cannot be read within a hold, so programs would be paused for nothing. */
const LARGEST_HELD_BYTES = 2 ** 31;

export async function readFile(
  reading: Reading,
  path: ByteString,
  name: ByteString,
): Promise<Node | typeof UNSTEADY | undefined> {
  const file = reading.disk.open(path);
  try {
    const stats = fstatSync(file);
    if (!stats.isFile()) return undefined;
    // Waiting for a stamp is cheaper than reading a large file again at the next capture.
    if (stats.size <= 8 * CHUNK_BYTES || settledStamp(stats) || reading.hold) {
      return await readOpen(reading, path, name, file, stats);
    }
    await setTimeout(RACY_MS + 2);
    return await readOpen(reading, path, name, file, fstatSync(file));
  } finally {
    closeSync(file);
  }
}

/** Reads no further than the size at the start, so that a file that grows for ever does not hold up the capture. */
async function readOpen(
  reading: Reading,
  path: ByteString,
  name: ByteString,
  file: number,
  stats: Stats,
): Promise<Node | typeof UNSTEADY> {
  const { disk, activity, hold } = reading;
  const journals = isDatabase(file, stats) ? journalsOf(disk, path) : undefined;
  const settled = !activity.isMapped(stats) && [stats, ...(journals?.values() ?? [])].every(settledStamp);
  const joint = journals && jointStamp(stats, journals);
  let grew = false;

  function isSteady(): boolean {
    const now = fstatSync(file);
    const unchanged = joint ? jointStamp(now, journalsOf(disk, path)) === joint : matches(stampOf(stats), now);
    // Without a settled stamp, a write can leave no trace.
    if (unchanged && (settled || (hold ? hold.still : activity.wasQuiet))) return true;
    grew = !journals && now.size >= stats.size && activity.isLog(stats);
    return grew;
  }

  if (!isSteady() || (journals?.size === 0 && !activity.wasQuiet && isBeingWritten(stats))) return UNSTEADY;
  if (hold && !settled && stats.size > LARGEST_HELD_BYTES && !activity.isLog(stats)) return UNSTEADY;
  using contents = (journals && (await recover(disk, path, file, stats))) ?? (await plainContents(file, stats));
  const chunks: Hash[] = [];
  let size = 0;
  while (size < contents.size) {
    const data = contents.chunkAt(chunks.length);
    if (!isSteady() || data.length < Math.min(CHUNK_BYTES, contents.size - size)) return UNSTEADY;
    chunks.push(await reading.addChunk(data));
    size += data.length;
  }
  // Rolled back to before its first transaction.
  if (size === 0 && !isSteady()) return UNSTEADY;
  const node: Node = {
    entry: { name, kind: 'file', mode: modeOf(stats), mtime: contents.mtime, size, chunks },
    stamp: settled && !journals?.size ? stampOf(stats) : undefined,
    jointStamp: settled ? joint : undefined,
  };
  if (grew) reading.logs.add(node);
  return node;
}

async function plainContents(file: number, stats: Stats): Promise<Contents> {
  const { size } = stats;
  const filled = await findFilledChunks(file, stats);
  return {
    size,
    mtime: mtimeOf(fstatSync(file, { bigint: true })),
    chunkAt(index) {
      const isHole = filled && !filled.has(index) && (index + 1) * CHUNK_BYTES <= size;
      return isHole ? ZEROS : readChunk(file, index, size);
    },
    [Symbol.dispose]() {},
  };
}
