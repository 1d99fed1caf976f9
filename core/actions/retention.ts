import { sql } from 'kysely';
import type { Retention } from '../../contracts/tenancy.ts';
import { recordAudit } from '../audit/record.ts';
import { now, type Database, type Transaction } from '../platform/database.ts';
import { notify } from '../platform/notifications.ts';
import { requireRole, type Actor } from '../tenancy/actor.ts';

const PER_ROUND = 1000;

export function getRetention(db: Database, { workspaceId }: Actor): Promise<Retention> {
  return db
    .selectFrom('workspaces')
    .select('keepConversationsDays as conversationDays')
    .where('id', '=', workspaceId)
    .executeTakeFirstOrThrow();
}

export async function setRetention(tx: Transaction, actor: Actor, retention: Retention): Promise<Retention> {
  requireRole(actor, 'admin', 'set how long conversations are kept');
  if ((await getRetention(tx, actor)).conversationDays === retention.conversationDays) return retention;
  await tx
    .updateTable('workspaces')
    .set({ keepConversationsDays: retention.conversationDays })
    .where('id', '=', actor.workspaceId)
    .execute();
  await recordAudit(tx, { ...actor, action: 'retention.changed', details: retention });
  return retention;
}

/** Deletes the conversations that have been idle for too long. One whose run is waiting is not idle. */
export async function applyRetention(db: Database): Promise<void> {
  await db.transaction().execute(async (tx) => {
    const due = tx
      .selectFrom('conversations as idle')
      .innerJoin('workspaces', 'workspaces.id', 'idle.workspaceId')
      .select('idle.id')
      .where('idle.rootId', 'is', null)
      .where('idle.deletedAt', 'is', null)
      .where('idle.updatedAt', '<', sql<Date>`now() - make_interval(days => keep_conversations_days)`)
      .where(
        sql<boolean>`not exists (select from runs where conversation_id = idle.id and status in ('running', 'queued'))`,
      )
      .limit(PER_ROUND)
      .forNoKeyUpdate('idle')
      .skipLocked();
    const expired = await tx
      .updateTable('conversations')
      .set({ deletedAt: now })
      .where('id', 'in', due)
      .returning('workspaceId')
      .execute();
    for (const [workspaceId, { length }] of Map.groupBy(expired, (row) => row.workspaceId)) {
      await recordAudit(tx, { workspaceId, action: 'retention.applied', details: { conversations: length } });
      await notify(tx, 'perdure_access', workspaceId);
    }
  });
}
