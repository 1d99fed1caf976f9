import type { Database, Row } from '../platform/database.ts';
import { onRefusal, Refusal } from '../platform/errors.ts';
import { recordManualChange } from '../sandboxes/manual-changes.ts';
import { listChanges, type Snapshot } from '../snapshots/index.ts';
import type { ShellDeps } from './shells.ts';

const MOST_PATHS = 30;

/** Snapshots the sandbox, and keeps for the agent what differs from before the person acted. */
export async function saveTerminalChanges(
  deps: ShellDeps,
  terminal: Row<'terminals'>,
  activity: number,
): Promise<void> {
  const { db, sandboxes } = deps;
  const { id, sandboxId, memberId, baseSnapshotId } = terminal;
  const slot = sandboxes.slot(sandboxId);
  // A use would wait for a recycle to end, and then bring the sandbox back.
  if (slot.inTurns) throw new Refusal('unavailable', 'The sandbox is being opened or put away.');
  const snapshot = await slot
    .use(({ saver }) => saver.record({ kind: 'manual', title: 'Terminal' }))
    // Over its quota. The sandbox says so, and the next command leads to another try.
    .catch(onRefusal(() => undefined));

  const base = snapshot && (await findBase(db, snapshot, baseSnapshotId));
  const found = snapshot && (await listChanges(deps, base ?? null, snapshot, { limit: MOST_PATHS }));
  const shared = await hadOtherWork(db, sandboxId, base);
  await db.transaction().execute(async (tx) => {
    const saved = { activitySaved: activity, baseSnapshotId: snapshot?.id ?? baseSnapshotId };
    await tx.updateTable('terminals').set(saved).where('id', '=', id).execute();
    if (!found?.changes.length) return;
    const paths = found.changes.map(({ path, change }) => ({ path, change }));
    await recordManualChange(tx, { sandboxId, memberId, tool: 'terminal', paths, truncated: found.truncated, shared });
  });
}

/** Where retention has dropped it, the snapshot before the newest stands in. */
async function findBase(db: Database, newest: Snapshot, id: string | null): Promise<Snapshot | undefined> {
  if (!id) return undefined;
  return db
    .selectFrom('snapshots')
    .selectAll()
    .where('sandboxId', '=', newest.sandboxId)
    .where((eb) => eb.or([eb('id', '=', id), eb('number', '<', newest.number)]))
    .orderBy((eb) => eb('id', '=', id), 'desc')
    .orderBy('number', 'desc')
    .limit(1)
    .executeTakeFirst();
}

async function hadOtherWork(db: Database, sandboxId: string, base: Snapshot | undefined): Promise<boolean> {
  const other = await db
    .selectFrom('sandboxChanges')
    .leftJoin('snapshots', 'snapshots.id', 'sandboxChanges.snapshotId')
    .select('sandboxChanges.id')
    .where('sandboxChanges.sandboxId', '=', sandboxId)
    .where('kind', 'in', ['call', 'upload', 'restore'])
    .where((eb) => eb.or([eb('state', 'in', ['running', 'finished']), eb('snapshots.number', '>', base?.number ?? 0)]))
    .limit(1)
    .executeTakeFirst();
  return other !== undefined;
}
