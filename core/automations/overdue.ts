import { sql } from 'kysely';
import pLimit from 'p-limit';
import type { DueIn } from '../platform/chores.ts';
import { secondsFromNow, secondsUntil, type Database } from '../platform/database.ts';
import type { Services } from '../platform/services.ts';
import { findAutomation } from './access.ts';
import { fireSchedule } from './fire-schedule.ts';
import { pauseWithNotice } from './pausing.ts';
import { listActiveInTemporal, requestSync, stateInTemporal, WAKING_WINDOW_SECONDS } from './temporal-sync.ts';
import { IN_PAUSED_WORKSPACE } from './workspace-states.ts';

type Deps = Pick<Services, 'db' | 'outbox' | 'config' | 'log' | 'temporal'>;

/** From this many on, Temporal's list is read. It lags a little, but asking about each adds to what made them late. */
const RUSH = 20;
const AT_ONCE = 4;
const IS_SYNCING = sql<boolean>`exists (select from schedule_syncs where schedule_id = automations.id)`;

/** Finds out why Temporal has not woken a schedule: there was an outage or a rush, it is paused there, or it is lost. */
export async function fireOverdue(deps: Deps): Promise<DueIn> {
  const { db, temporal } = deps;
  const unpaused = db.selectFrom('automations').where((eb) => eb.not(IN_PAUSED_WORKSPACE));
  const overdue = unpaused
    .select(['id', 'nextAt', IS_SYNCING.as('isSyncing')])
    .where('nextAt', '<', secondsFromNow(-WAKING_WINDOW_SECONDS));
  const all = await overdue.orderBy('nextAt').execute();
  const active = all.length >= RUSH ? await listActiveInTemporal(temporal) : new Set<string>();

  await pLimit(AT_ONCE).map(all, async ({ id }) => {
    const schedule = await overdue.where('id', '=', id).executeTakeFirst();
    if (!schedule) return;
    const state = active.has(id) ? 'active' : await stateInTemporal(temporal, id);
    if (state === 'missing') await requestSync(db, id);
    if (state !== 'paused' || schedule.isSyncing) await fireSchedule(deps, { scheduleId: id });
    else await adoptPause(db, id, schedule.nextAt);
  });
  const { seconds } = await unpaused.select(secondsUntil(sql`min(next_at)`).as('seconds')).executeTakeFirstOrThrow();
  return seconds === null ? null : seconds + WAKING_WINDOW_SECONDS;
}

async function adoptPause(db: Database, id: string, seenNextAt: Date | null): Promise<void> {
  await db.transaction().execute(async (tx) => {
    const schedule = await findAutomation(tx, 'schedule', id, { lock: true });
    // Otherwise the pause was one of ours, made meanwhile.
    if (!schedule || schedule.nextAt?.getTime() !== seenNextAt?.getTime()) return;
    await pauseWithNotice(tx, schedule, 'operator', 'An operator paused it in Temporal. It is resumed from here.');
  });
}
