import { sql } from 'kysely';
import { recordAudit } from '../audit/record.ts';
import { now, type Database } from '../platform/database.ts';
import { notify } from '../platform/notifications.ts';
import { chosenSetting } from '../tenancy/settings.ts';

const PER_ROUND = 1000;

/** For a query on `workspaces`. Null keeps all. */
export const KEPT_CONVERSATION_DAYS = sql`(${chosenSetting('retention', 'workspaces.id')} ->> 'conversationDays')::int`;

/** Deletes the conversations that have been idle for too long. One whose run is waiting is not idle. */
export async function applyRetention(db: Database): Promise<void> {
  await db.transaction().execute(async (tx) => {
    const due = tx
      .selectFrom('conversations as idle')
      .innerJoin('workspaces', 'workspaces.id', 'idle.workspaceId')
      .select('idle.id')
      .where('idle.rootId', 'is', null)
      .where('idle.deletedAt', 'is', null)
      .where('idle.updatedAt', '<', sql<Date>`now() - make_interval(days => ${KEPT_CONVERSATION_DAYS})`)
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
