import type { Database } from '../platform/database.ts';
import { Refusal } from '../platform/errors.ts';
import { isChosen, type ChosenCalls } from './authorship.ts';

// Which snapshot shows the files at some moment of a conversation, read from the sandbox's record of changes.

export interface FilesAt {
  /** Null: no files yet. */
  snapshotId: string | null;
  /** False if that moment has no snapshot of its own, because retention dropped it or it was over the quota. */
  exact: boolean;
}

/** The files as they were when a message was stored. Times are compared in Postgres, which keeps microseconds. */
export async function findFilesAtMessage(db: Database, sandboxId: string, messageId: string): Promise<FilesAt> {
  const moment = db.selectFrom('messages').select('createdAt').where('id', '=', messageId);
  const changes = db.selectFrom('sandboxChanges').select(['state', 'snapshotId']).where('sandboxId', '=', sandboxId);
  const before = changes
    .where('state', '!=', 'lost')
    .where('finishedAt', '<=', moment)
    .orderBy('finishedAt', 'desc')
    .limit(1);
  const last = await before.executeTakeFirst();
  if (!last) return { snapshotId: null, exact: true };
  if (last.state === 'finished') {
    const saveError = await findSaveError(db, sandboxId);
    if (saveError) throw new Refusal('conflict', `The files of that moment are in no snapshot. ${saveError}`);
    throw new Refusal('unavailable', 'The files of that moment are not in a snapshot yet. Try again shortly.');
  }
  if (!last.snapshotId) {
    const kept = await before.where('snapshotId', 'is not', null).executeTakeFirst();
    return { snapshotId: kept?.snapshotId ?? null, exact: false };
  }
  const later = await changes
    .where('snapshotId', '=', last.snapshotId)
    .where('kind', '!=', 'checkpoint')
    .whereRef('untilSnapshot', '>', 'sinceSnapshot')
    .where('finishedAt', '>', moment)
    .executeTakeFirst();
  return { snapshotId: last.snapshotId, exact: !later };
}

/** Whether those calls are in this sandbox's record. An undo works from snapshots, so all its files must be in one. */
export async function assertUndoable(db: Database, sandboxId: string, calls: ChosenCalls): Promise<boolean> {
  const found = await db
    .selectFrom('sandboxChanges')
    .select('state')
    .distinct()
    .where('sandboxId', '=', sandboxId)
    .where(isChosen(calls))
    .execute();
  if (found.length === 0) return false;
  const saveError = await findSaveError(db, sandboxId);
  if (saveError) {
    const refused = 'Those changes cannot be undone while the sandbox has work that is in no snapshot.';
    throw new Refusal('conflict', `${refused} ${saveError} Or restore an earlier snapshot, or retry without undoing.`);
  }
  if (found.some(({ state }) => state === 'running' || state === 'finished')) {
    throw new Refusal('unavailable', 'Those changes are not in a snapshot yet. Try again shortly, or without undoing.');
  }
  return true;
}

async function findSaveError(db: Database, sandboxId: string): Promise<string | null> {
  const sandbox = db.selectFrom('sandboxes').select('saveError').where('id', '=', sandboxId);
  return (await sandbox.executeTakeFirstOrThrow()).saveError;
}
