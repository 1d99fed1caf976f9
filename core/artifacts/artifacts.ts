import type { Artifact } from '../../contracts/artifacts.ts';
import type { FileInfo } from '../../contracts/files.ts';
import { visibleTo } from '../conversations/access.ts';
import { getConversation } from '../conversations/conversations.ts';
import type { Database, Row } from '../platform/database.ts';
import { notFound } from '../platform/errors.ts';
import { newId } from '../platform/ids.ts';
import type { Actor } from '../tenancy/actor.ts';

type Origin = Pick<Row<'artifacts'>, 'workspaceId' | 'conversationId' | 'runId'>;

/** A file that is the same as its last version stays that version, which also makes a repeat harmless. */
export async function addVersion(db: Database, origin: Origin, snapshotId: string, file: FileInfo): Promise<Artifact> {
  const { path, size: bytes } = file;
  const digest = file.digest ?? '';
  const last = await db
    .selectFrom('artifacts')
    .selectAll()
    .where((eb) => eb.and({ conversationId: origin.conversationId, path }))
    .orderBy('version', 'desc')
    .limit(1)
    .executeTakeFirst();
  if (last?.digest === digest) {
    // A chart that it shows may have changed.
    await db.updateTable('artifacts').set({ snapshotId }).where('id', '=', last.id).execute();
    return toArtifact({ ...last, snapshotId });
  }
  const added = await db
    .insertInto('artifacts')
    .values({ ...origin, id: newId('art'), path, version: (last?.version ?? 0) + 1, snapshotId, digest, bytes })
    .onConflict((conflict) => conflict.doNothing())
    .returningAll()
    .executeTakeFirst();
  return added ? toArtifact(added) : addVersion(db, origin, snapshotId, file);
}

/** Every version, newest first. */
export async function listArtifacts(db: Database, actor: Actor, conversationId: string): Promise<Artifact[]> {
  await getConversation(db, actor, conversationId);
  const rows = await db
    .selectFrom('artifacts')
    .selectAll()
    .where('conversationId', '=', conversationId)
    .orderBy('createdAt', 'desc')
    .execute();
  return rows.map(toArtifact);
}

export async function getArtifact(db: Database, actor: Actor, id: string): Promise<Row<'artifacts'>> {
  const artifact = await db
    .selectFrom('artifacts')
    .innerJoin('conversations', 'conversations.id', 'artifacts.conversationId')
    .selectAll('artifacts')
    .where('artifacts.id', '=', id)
    .where(visibleTo(actor))
    .executeTakeFirst();
  if (!artifact) throw notFound('artifact', id);
  return artifact;
}

function toArtifact(row: Row<'artifacts'>): Artifact {
  const { id, conversationId, runId, path, version, bytes, snapshotId, createdAt } = row;
  return { id, conversationId, runId, path, version, bytes, snapshotId, createdAt: createdAt.toISOString() };
}
