import { ScheduleAlreadyRunning, ScheduleNotFoundError, type Client, type ScheduleOptions } from '@temporalio/client';
import { defineSearchAttributeKey } from '@temporalio/common';
import { sql } from 'kysely';
import { SEARCH_ATTRIBUTES, TASK_QUEUE, WORKFLOW_TASK_TIMEOUT } from '../../contracts/workflows.ts';
import { againIf, type DueIn } from '../platform/chores.ts';
import { now, secondsFromNow, type Database } from '../platform/database.ts';
import type { Services } from '../platform/services.ts';
import { withDeadline } from '../platform/temporal.ts';
import { findAutomation, type ScheduleRow } from './access.ts';
import { toTemporalSpec } from './temporal-spec.ts';

type Deps = Pick<Services, 'db' | 'temporal'>;

/** Temporal drops a waking that is later than this. */
export const WAKING_WINDOW_SECONDS = 10;
const AT_ONCE = 10;
/** Longer than a call to Temporal may take, so that two workers never write one schedule at once. */
const CLAIM_SECONDS = 15;

/** As part of the commit that changes or deletes the schedule. */
export async function requestSync(db: Database, scheduleId: string): Promise<void> {
  await db
    .insertInto('scheduleSyncs')
    .values({ scheduleId })
    .onConflict((conflict) => conflict.column('scheduleId').doUpdateSet({ revision: sql`schedule_syncs.revision + 1` }))
    .execute();
}

/** Makes Temporal's schedules match ours. */
export async function syncSchedules({ db, temporal }: Deps): Promise<DueIn> {
  const due = db.selectFrom('scheduleSyncs').select('scheduleId').where('claimedUntil', '<=', now);
  const claim = db
    .updateTable('scheduleSyncs')
    .set({ claimedUntil: secondsFromNow(CLAIM_SECONDS) })
    .where('scheduleId', 'in', due.orderBy('claimedUntil').limit(AT_ONCE).forUpdate().skipLocked())
    .returningAll();

  async function sync({ scheduleId, revision }: { scheduleId: string; revision: number }): Promise<void> {
    const schedule = await findAutomation(db, 'schedule', scheduleId);
    await withDeadline(temporal, () => (schedule ? write(temporal, schedule) : remove(temporal, scheduleId)));
    const { numDeletedRows } = await db
      .deleteFrom('scheduleSyncs')
      .where((eb) => eb.and({ scheduleId, revision }))
      .executeTakeFirst();
    // A row that is there after this one's deletion is a new request, which another worker may have claimed.
    if (numDeletedRows) return;
    await db.updateTable('scheduleSyncs').set({ claimedUntil: now }).where('scheduleId', '=', scheduleId).execute();
  }

  for (let claimed; (claimed = await claim.execute()).length > 0;) await Promise.all(claimed.map(sync));
  // What another worker has claimed, it may not live to finish.
  return againIf((await db.selectFrom('scheduleSyncs').select('scheduleId').limit(1).execute()).length > 0);
}

async function write(temporal: Client, schedule: ScheduleRow): Promise<void> {
  const { id: scheduleId, workspaceId, memberId, definition, nextAt, pauseReason } = schedule;
  const attributes = { [SEARCH_ATTRIBUTES.workspace]: workspaceId, [SEARCH_ATTRIBUTES.member]: memberId };
  const typedSearchAttributes = Object.entries(attributes).map(([name, value]) => ({
    key: defineSearchAttributeKey(name, 'KEYWORD'),
    value,
  }));
  const settings = {
    typedSearchAttributes,
    spec: nextAt ? toTemporalSpec(definition, nextAt) : {},
    action: {
      type: 'startWorkflow',
      workflowType: 'fireSchedule',
      workflowId: scheduleId,
      args: [{ scheduleId }],
      taskQueue: TASK_QUEUE,
      workflowTaskTimeout: WORKFLOW_TASK_TIMEOUT,
      // So that none pile up while the workers are away.
      workflowExecutionTimeout: '2m',
      typedSearchAttributes,
    },
    // The schedule's own policies are applied in Postgres, to runs. These only concern wakings.
    policies: { overlap: 'ALLOW_ALL', catchupWindow: WAKING_WINDOW_SECONDS * 1000 },
    state: { paused: pauseReason !== null, note: `${schedule.name}: change, pause and resume it in Perdure` },
  } satisfies Omit<ScheduleOptions, 'scheduleId'>;
  try {
    await temporal.schedule.create({ scheduleId, ...settings });
  } catch (error) {
    if (!(error instanceof ScheduleAlreadyRunning)) throw error;
    await temporal.schedule.getHandle(scheduleId).update(() => settings);
  }
}

async function remove(temporal: Client, scheduleId: string): Promise<void> {
  try {
    await temporal.schedule.getHandle(scheduleId).delete();
  } catch (error) {
    if (!(error instanceof ScheduleNotFoundError)) throw error;
  }
}

export async function stateInTemporal(temporal: Client, scheduleId: string): Promise<'active' | 'paused' | 'missing'> {
  try {
    const { state } = await withDeadline(temporal, () => temporal.schedule.getHandle(scheduleId).describe());
    return state.paused ? 'paused' : 'active';
  } catch (error) {
    if (error instanceof ScheduleNotFoundError) return 'missing';
    throw error;
  }
}

export async function listActiveInTemporal(temporal: Client): Promise<Set<string>> {
  const listed = await withDeadline(temporal, () => Array.fromAsync(temporal.schedule.list({ pageSize: 1000 })));
  return new Set(listed.filter(({ state }) => !state.paused).map(({ scheduleId }) => scheduleId));
}
