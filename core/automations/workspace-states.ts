// What becomes of automations when their workspace is paused or deleted.
import { sql } from 'kysely';
import type { Database, Transaction } from '../platform/database.ts';
import { requestSync } from './temporal-sync.ts';

/** Of the row in `automations`. To a schedule such a pause is an outage, and to a trigger a pause of its own. */
export const IN_PAUSED_WORKSPACE = sql<boolean>`automations.workspace_id in (
  select id from workspaces where paused_at is not null
)`;

export async function isInPausedWorkspace(db: Database, { id }: { id: string }): Promise<boolean> {
  const paused = db.selectFrom('automations').select('id').where('id', '=', id).where(IN_PAUSED_WORKSPACE);
  return (await paused.executeTakeFirst()) !== undefined;
}

/** In the commit that deletes the workspace, so that from then on no event is accepted and nothing is sent. */
export async function deleteAutomationsOf(tx: Transaction, workspaceId: string): Promise<void> {
  const deleted = await tx
    .deleteFrom('automations')
    .where('workspaceId', '=', workspaceId)
    .returning(['id', 'kind'])
    .execute();
  for (const { id, kind } of deleted) if (kind === 'schedule') await requestSync(tx, id);
  await tx.deleteFrom('webhooks').where('workspaceId', '=', workspaceId).execute();
}
