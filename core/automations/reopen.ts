import { updateRow, type Transaction } from '../platform/database.ts';
import type { AutomationRow, ScheduleRow } from './access.ts';
import { addFiring, countWaiting, skipWaiting } from './firings.ts';
import { pauseWithNotice } from './pausing.ts';
import { readClock } from './store.ts';
import { requestSync } from './temporal-sync.ts';
import { latestTimes, nextTime } from './timing.ts';

const UNKNOWN = 'The installation was restored from a backup, and may have run this after the backup was taken.';
const EVENTS_WAIT =
  'Events were waiting in the backup that was restored, and may have run since. Resume it, with or without them.';

/** A backup holds nothing of Temporal's, and cannot say what ran after it was taken. Nothing is repeated unasked. */
export async function reopenAutomations(tx: Transaction): Promise<void> {
  const now = await readClock(tx);
  for (const automation of (await tx.selectFrom('automations').selectAll().execute()) as AutomationRow[]) {
    if (automation.kind === 'schedule') await reopenSchedule(tx, automation, now);
    else if (!automation.pauseReason && (await countWaiting(tx, automation.id)) > 0) {
      await pauseWithNotice(tx, automation, 'restore', EVENTS_WAIT);
    }
  }
}

async function reopenSchedule(tx: Transaction, schedule: ScheduleRow, now: Date): Promise<void> {
  const { id, definition, nextAt } = schedule;
  await requestSync(tx, id);
  await skipWaiting(tx, id, UNKNOWN);
  if (!nextAt || nextAt > now) return;
  const reason = `${UNKNOWN} No time before the restore was made up for.`;
  await addFiring(tx, schedule, { at: nextAt, status: 'missed', reason });
  const [latest = now] = latestTimes(definition, nextAt, now, 1);
  await updateRow(tx, 'automations', id, { nextAt: nextTime(definition, latest) });
}
