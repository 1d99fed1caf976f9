import { sql } from 'kysely';
import type { Hash } from '../../contracts/snapshot-format.ts';
import { now, secondsFromNow, type Transaction } from '../platform/database.ts';
import { codeOf } from '../platform/errors.ts';
import { inBatches } from './batches.ts';
import { deleteBlobs, listBlobs } from './blob-index.ts';
import { BlobReader } from './blob-reader.ts';
import { referencesOf } from './intake.ts';
import { repack } from './repack.ts';
import { clockMs, lockStore, openStore, parsePackKey, storePrefix, type SnapshotDeps } from './store.ts';
import { parsePage } from './tree.ts';

const GRACE_SECONDS = 6 * 60 * 60;
const KEYS_A_REQUEST = 1000;

export interface Collected {
  blobsDropped: number;
  packsRewritten: number;
  objectsDeleted: number;
  /** Why packs could not be rewritten. They are left as they are. */
  damage: string[];
}

/**
 * Frees what no snapshot needs. Each stage is one transaction or can be repeated, so it may stop at any point, and
 * may run beside anything. The grace is not needed for safety: it spares slow uploads, and backups under way.
 */
export async function collectGarbage(
  deps: SnapshotDeps,
  storeId: string,
  { graceSeconds = GRACE_SECONDS } = {},
): Promise<Collected> {
  if (!(await openStore(deps.db, storeId))) {
    return { blobsDropped: 0, packsRewritten: 0, objectsDeleted: 0, damage: [] };
  }
  const blobsDropped = await dropUnreachable(deps, storeId);
  const rewritten = await repack(deps, storeId);
  return { blobsDropped, ...rewritten, objectsDeleted: await deleteUnusedObjects(deps, storeId, graceSeconds) };
}

/** Deletes every snapshot of the store, and its objects. If interrupted, it can be called again. */
export async function deleteStore(deps: SnapshotDeps, storeId: string): Promise<void> {
  // Rows first: an object without a row is only waste, whereas a row without its object is damage.
  await deps.db.transaction().execute(async (tx) => {
    await tx
      .updateTable('snapshotStores')
      .set({ generation: sql`generation + 1`, sweptUntil: sql`${clockMs} + 1` })
      .where('id', '=', storeId)
      .execute();
    await tx.deleteFrom('snapshots').where('storeId', '=', storeId).execute();
    await tx.deleteFrom('snapshotPacks').where('storeId', '=', storeId).execute();
  });
  const keys = await Array.fromAsync(deps.objects.list(storePrefix(storeId)), ({ key }) => key);
  await removeObjects(deps, keys);
  await deps.db.deleteFrom('snapshotStores').where('id', '=', storeId).execute();
}

async function dropUnreachable(deps: SnapshotDeps, storeId: string): Promise<number> {
  const reachable = new Set<Hash>();
  const generation = (await openStore(deps.db, storeId))?.generation;
  try {
    // The long part, without the lock. Under it, only what was committed since is left to mark.
    await mark(deps, storeId, reachable);
  } catch (error) {
    const overtaken = codeOf(error) === 'damaged' && (await openStore(deps.db, storeId))?.generation !== generation;
    if (overtaken) return dropUnreachable(deps, storeId);
    throw error;
  }
  return deps.db.transaction().execute(async (tx) => {
    await lockStore(tx, storeId);
    await mark({ ...deps, db: tx }, storeId, reachable);
    const unreachable = (await listBlobs(tx, { storeId })).filter((hash) => !reachable.has(hash));
    await deleteBlobs(tx, storeId, unreachable);
    return unreachable.length;
  });
}

/** A page that cannot be read ends the collection: what it refers to is unknown, and a backup may bring it back. */
async function mark(deps: SnapshotDeps, storeId: string, reachable: Set<Hash>): Promise<void> {
  const blobs = new BlobReader(deps, storeId);
  const roots = await deps.db.selectFrom('snapshots').select('root').where('storeId', '=', storeId).execute();
  let level = new Set(roots.map(({ root }) => root)).difference(reachable);
  while (level.size > 0) {
    const deeper = new Set<Hash>();
    for await (const { hash, data } of blobs.read([...level], () => `a folder in store ${storeId}`)) {
      reachable.add(hash);
      for (const entry of parsePage(data)) {
        for (const reference of referencesOf(entry)) (entry.kind === 'folder' ? deeper : reachable).add(reference);
      }
    }
    level = deeper.difference(reachable);
  }
}

/** Packs that have been empty for the grace period, and uploads that were never committed. */
async function deleteUnusedObjects(deps: SnapshotDeps, storeId: string, graceSeconds: number): Promise<number> {
  const listed = await Array.fromAsync(deps.objects.list(storePrefix(storeId)));
  const unused = await deps.db.transaction().execute(async (tx) => {
    await lockStore(tx, storeId);
    await forgetEmptyPacks(tx, storeId, graceSeconds);
    const rows = await tx.selectFrom('snapshotPacks').select('id').where('storeId', '=', storeId).execute();
    const recorded = new Set(rows.map(({ id }) => id));
    const { clock } = await tx.selectNoFrom(clockMs.as('clock')).executeTakeFirstOrThrow();
    const orphans = listed.flatMap(({ key }) => {
      const pack = parsePackKey(key);
      return pack && !recorded.has(pack.id) && pack.begunAt <= clock - graceSeconds * 1000 ? [{ key, ...pack }] : [];
    });
    // From here on, whoever is still uploading one of these can no longer commit it.
    const newest = orphans.reduce((latest, { begunAt }) => Math.max(latest, begunAt), 0);
    const sweptUntil = sql<number>`greatest(swept_until, ${newest + 1})`;
    await tx.updateTable('snapshotStores').set({ sweptUntil }).where('id', '=', storeId).execute();
    return orphans.map(({ key }) => key);
  });
  await removeObjects(deps, unused);
  return unused.length;
}

async function forgetEmptyPacks(tx: Transaction, storeId: string, graceSeconds: number): Promise<void> {
  await tx
    .updateTable('snapshotPacks')
    .set({ emptiedAt: now })
    .where('storeId', '=', storeId)
    .where('emptiedAt', 'is', null)
    .where(sql<boolean>`not exists (select from snapshot_blobs where pack_id = snapshot_packs.id)`)
    .execute();
  await tx
    .deleteFrom('snapshotPacks')
    .where('storeId', '=', storeId)
    .where('emptiedAt', '<=', secondsFromNow(-graceSeconds))
    .execute();
}

async function removeObjects({ objects }: SnapshotDeps, keys: string[]): Promise<void> {
  for (const batch of inBatches(keys, KEYS_A_REQUEST)) await objects.remove(batch);
}
