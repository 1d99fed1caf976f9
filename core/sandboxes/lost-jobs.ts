import { secondsFromNow } from '../platform/database.ts';
import type { Services } from '../platform/services.ts';
import { startJob } from './jobs.ts';

const PATIENCE_SECONDS = 5;
/** Temporal also forgets a workflow that an operator ended, but much later than this. */
const RECENT_SECONDS = 86_400;

/** In case Temporal has lost their workflows. It refuses to start a second one for any that it still knows. */
export async function restartLostJobs({ db, outbox }: Pick<Services, 'db' | 'outbox'>): Promise<void> {
  const pending = await db
    .selectFrom('sandboxOperations')
    .selectAll()
    .where('status', '=', 'pending')
    .where('createdAt', '<', secondsFromNow(-PATIENCE_SECONDS))
    .where('createdAt', '>', secondsFromNow(-RECENT_SECONDS))
    .where('id', 'not in', db.selectFrom('outbox').select('workflowId'))
    .execute();
  if (pending.length === 0) return;
  await db.transaction().execute(async (tx) => {
    for (const job of pending) await startJob(tx, job);
  });
  outbox.flush();
}
