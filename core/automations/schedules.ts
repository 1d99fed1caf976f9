import type { WithSeen } from '../../contracts/common.ts';
import type { PreviewTiming, Schedule, ScheduleDefinition, Timing, TimingPreview } from '../../contracts/schedules.ts';
import type { Config } from '../platform/config.ts';
import type { Database, Transaction } from '../platform/database.ts';
import { notFound } from '../platform/errors.ts';
import { newId } from '../platform/ids.ts';
import { refuseStaleSave } from '../platform/stale-saves.ts';
import { scheduleUrl } from '../platform/temporal.ts';
import type { Actor } from '../tenancy/actor.ts';
import { getAutomation, lockToChange, requireOwner, type ScheduleRow } from './access.ts';
import { readClock, storeAutomation } from './store.ts';
import { firstTime, listTimes } from './timing.ts';
import { viewAutomations } from './views.ts';

export async function listSchedules(db: Database, config: Config, actor: Actor, onlyId?: string): Promise<Schedule[]> {
  return (await viewAutomations(db, actor, 'schedule', onlyId)).map(({ row, view }) => ({
    ...view,
    definition: row.definition,
    nextAt: row.nextAt?.toISOString() ?? null,
    temporalUrl: actor.operator ? scheduleUrl(config, row.id) : null,
  }));
}

export async function getSchedule(db: Database, config: Config, actor: Actor, idOrName: string): Promise<Schedule> {
  const { id } = await getAutomation(db, actor, { kind: 'schedule', id: idOrName });
  const [schedule] = await listSchedules(db, config, actor, id);
  if (!schedule) throw notFound('schedule', idOrName);
  return schedule;
}

export async function previewTimes(db: Database, { count, ...timing }: PreviewTiming): Promise<TimingPreview> {
  const times = listTimes(timing, firstTime(timing, await readClock(db)), count);
  return { times: times.map((time) => time.toISOString()) };
}

/** Returns its id. */
export async function changeSchedule(
  tx: Transaction,
  actor: Actor,
  idOrName: string,
  { seen, ...definition }: WithSeen<ScheduleDefinition>,
): Promise<string> {
  const old = await lockToChange(tx, actor, { kind: 'schedule', id: idOrName });
  requireOwner(actor, old, 'change it');
  refuseStaleSave(seen, old.definition, definition);
  return storeSchedule(tx, actor, definition, { old });
}

/** Makes one, or changes `old`, whose next time stays unless its timing changes. Returns its id. */
export async function storeSchedule(
  tx: Transaction,
  actor: Actor,
  definition: ScheduleDefinition,
  { old, id = old?.id ?? newId('sch'), fromFile }: { old?: ScheduleRow; id?: string; fromFile?: boolean } = {},
): Promise<string> {
  const next =
    old && isSameTiming(old.definition, definition) ? old.nextAt : firstTime(definition, await readClock(tx));
  const nextAt = old?.pauseReason ? null : next;
  await storeAutomation(tx, actor, { id, kind: 'schedule', definition, nextAt, fromFile }, old);
  return id;
}

function isSameTiming(one: Timing, other: Timing): boolean {
  return (['cron', 'every', 'at', 'timezone'] as const).every((field) => one[field] === other[field]);
}
