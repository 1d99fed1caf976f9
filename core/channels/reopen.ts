import { sql } from 'kysely';
import { now, type Transaction } from '../platform/database.ts';

/**
 * Disables a restored database's channels, and returns how many. A platform shares out an app's events among all of its
 * connections, so a copy that connected by itself would take messages from an original that is still running.
 */
export async function reopenChannels(tx: Transaction): Promise<number> {
  // They may have been acted on after the backup.
  await tx
    .updateTable('channelEvents')
    .set({
      incoming: sql`case when incoming ->> 'kind' = 'message' then incoming || '{"restored": true}' end`,
      dueAt: now,
    })
    .where('incoming', 'is not', null)
    .execute();
  // A message that showed progress then may hold the answer now, which an edit would wipe out.
  await tx.deleteFrom('channelPosts').where('ownerId', 'in', tx.selectFrom('channelReplies').select('id')).execute();
  const disabled = await tx
    .updateTable('channels')
    .set({ enabled: false, connected: false, holder: null, leasedUntil: null })
    .where('enabled', '=', true)
    .returning('id')
    .execute();
  return disabled.length;
}
