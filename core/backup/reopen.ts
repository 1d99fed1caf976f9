import { randomInt } from 'node:crypto';
import { sql } from 'kysely';
import { recordAudit } from '../audit/record.ts';
import { reopenAutomations } from '../automations/reopen.ts';
import { lockConversation, writeLog } from '../events/log.ts';
import type { Transaction } from '../platform/database.ts';
import { launch } from '../runs/run-states.ts';

/**
 * Makes a restored database stand without the workflows and hosts that it knew. Open runs get new workflows, and
 * stand still until they are resumed, since what they did after the backup is unknown. Returns how many there are.
 */
export async function reopenWork(tx: Transaction): Promise<number> {
  await tx.updateTable('sandboxes').set({ hostId: null, state: 'away' }).execute();
  for (const table of ['hosts', 'processes', 'deltas', 'providerRequests'] as const)
    await tx.deleteFrom(table).execute();
  await tx
    .updateTable('sandboxOperations')
    .set({ status: 'failed', error: 'The installation was restored from a backup before this was done.' })
    .where('status', '=', 'pending')
    .execute();

  // Temporal refuses an id that it has seen, such as that of a trial restore of the same backup.
  const leap = randomInt(1000, 1_000_000);
  const open = await tx
    .updateTable('runs')
    .set({ unconfirmed: true, execution: sql`execution + ${leap}`, workingSince: null })
    .where('status', 'in', ['running', 'queued'])
    .returningAll()
    .execute();
  // Each starts its helpers again itself, and a queued one starts in its turn.
  const leads = open.filter(({ rootRunId }) => !rootRunId);
  for (const run of leads.filter(({ status }) => status === 'running')) {
    await tx.updateTable('runs').set({ waitingOn: 'pause' }).where('id', '=', run.id).execute();
    await writeLog(tx, await lockConversation(tx, run.conversationId), (log) => {
      log.addEvent(run.id, { type: 'run.paused', reason: 'restore' });
      return launch(log, run);
    });
  }
  await reopenAutomations(tx);
  for (const { id } of await tx.selectFrom('organizations').select('id').execute()) {
    await recordAudit(tx, { organizationId: id, action: 'backup.restored' });
  }
  return leads.length;
}
