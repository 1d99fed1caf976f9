import { lstatSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import {
  hashBlob,
  ROOT_NAME,
  rootRecord,
  shownPath,
  type DataRecord,
  type Hash,
} from '../../contracts/snapshot-format.ts';
import {
  KEPT_CHANGING,
  MAX_SKIPPED_NAMED,
  type CaptureRequest,
  type CaptureResult,
  type Send,
} from '../../contracts/snapshot-protocol.ts';
import { untilStorageWritten } from '../browser/profile.ts';
import { holdStill, type Hold } from '../commands/hold-still.ts';
import { Failure } from '../failure.ts';
import { Activity } from './activity.ts';
import type { Disk } from './disk.ts';
import { read, type Pass } from './read-tree.ts';
import { bytesOf, Scan, type Found } from './scan.ts';
import { RACY_MS, type Node, type StatCache } from './stat-cache.ts';
import { findExcess } from './usage.ts';

/** The longest that programs are paused. */
const HOLD_MS = 10_000;
/** A database with no journal is whole only between two transactions, so it can take several holds. */
const RETRY = { holds: 20, forMs: 3000, pauseMs: 15 };
/** Kept in memory during a hold, so that programs need not wait for the object store. */
const HELD_BACK_BYTES = 32 * 2 ** 20;
/** A longer log is not read again for what it has gained since the first pass. */
const SHORT_LOG_BYTES = 8 * 2 ** 20;

type Shared = Pick<Pass, 'disk' | 'delivered' | 'logs' | 'send'>;

interface Survey {
  activity: Activity;
  scan: Scan;
  found: Found;
}

type Taken = Pick<Pass, 'scan' | 'unsteady'> & { tree: Node };

/**
 * Sends the blobs of the workspace that the base lacks, as they all were at one moment. Most is read while programs
 * run. If anything has changed by the end of that, they are paused while it is read again.
 */
export async function capture(
  disk: Disk,
  cache: StatCache,
  { base, quotaBytes }: CaptureRequest,
  send: Send,
): Promise<CaptureResult> {
  await untilStorageWritten();
  const before = cache.useBase(base);
  const shared: Shared = { disk, send, delivered: new Set(), logs: new Set() };
  const first = await survey(disk, before);
  const { activity, scan, found } = first;
  const excess = findExcess(found, scan.entries, quotaBytes);
  if (excess) return excess;
  // What the last command wrote gets its stamp, and is then no reason for a hold.
  if (!activity.wasQuiet && scan.toRead > 0) await setTimeout(RACY_MS + 2);
  let taken = await take(shared, first);
  if (taken.unsteady.length > 0 || (!activity.stayedQuiet && (await hasMoved(shared, taken)))) {
    taken = await takeStill(shared, taken);
  }

  const { tree, unsteady } = taken;
  if (tree.entry.kind !== 'folder') throw new Error('The workspace is not a folder.');
  if (unsteady[0] && base && !before) {
    // The version that the base holds is not known here, and a snapshot without it would pass for its deletion.
    const problem = `The files were not saved: ${shownPath(unsteady[0])} kept changing while it was read.`;
    throw new Failure(
      'conflict',
      `${problem} Stop the program that writes to it. Until then, the last snapshot stays.`,
    );
  }
  const rootPage = rootRecord(tree.entry);
  const root = hashBlob(rootPage);
  if (root !== base) await send(rootPage);
  cache.remember(root, tree);
  return describe(root, taken);
}

async function survey(disk: Disk, before: Node | undefined, accepts?: (node: Node) => boolean): Promise<Survey> {
  const activity = new Activity();
  const scan = new Scan(disk, activity, accepts);
  return { activity, scan, found: await scan.folder('', ROOT_NAME, lstatSync(disk.at('')), before) };
}

async function take(shared: Shared, { activity, scan, found }: Survey, hold?: Hold): Promise<Taken> {
  const pass: Pass = { ...shared, activity, scan, hold, unsteady: [] };
  const tree = await read(pass, '', found);
  if (!tree) throw new Error('The workspace is gone.');
  return { tree, scan, unsteady: pass.unsteady };
}

async function hasMoved({ disk, logs }: Shared, taken: Taken): Promise<boolean> {
  const { scan } = await survey(disk, taken.tree, (node) => logs.has(node));
  return scan.toRead > 0 || scan.entries !== taken.scan.entries;
}

async function takeStill(shared: Shared, moving: Taken): Promise<Taken> {
  const isLongLog = (node: Node): boolean => shared.logs.has(node) && bytesOf(node) > SHORT_LOG_BYTES;
  const lastChance = performance.now() + RETRY.forMs;
  let taken = moving;
  for (let holds = 1; ; holds++) {
    const { tree } = taken;
    const { send, flush } = holdBack(shared.send);
    taken = await holdStill(HOLD_MS, async (hold) =>
      take({ ...shared, send }, await survey(shared.disk, tree, isLongLog), hold),
    );
    await flush();
    if (taken.unsteady.length === 0 || holds === RETRY.holds || performance.now() > lastChance) return taken;
    await setTimeout(Math.random() * 2 * RETRY.pauseMs);
  }
}

function holdBack(pass: Send): { send: Send; flush: () => Promise<void> } {
  const records: DataRecord[] = [];
  let bytes = 0;

  async function flushTo(kept: number): Promise<void> {
    for (let record; bytes > kept && (record = records.shift());) {
      bytes -= record.data.length;
      await pass(record);
    }
  }
  return {
    send(record) {
      records.push(record);
      bytes += record.data.length;
      return flushTo(HELD_BACK_BYTES);
    },
    flush: () => flushTo(0),
  };
}

function describe(root: Hash, { scan, unsteady }: Taken): CaptureResult {
  const outdated = unsteady.map((path) => ({ path: shownPath(path), reason: KEPT_CHANGING }));
  const skipped = [...outdated, ...scan.skipped].slice(0, MAX_SKIPPED_NAMED);
  return { kind: 'captured', root, skipped, skippedCount: scan.skippedCount + unsteady.length };
}
