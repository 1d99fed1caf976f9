import type { ScheduleWaking } from '../../contracts/workflows.ts';
import { requestStop } from '../actions/control-run.ts';
import { lockConversation, writeLog } from '../events/log.ts';
import { updateRow, type Transaction } from '../platform/database.ts';
import type { Services } from '../platform/services.ts';
import { findAutomation, type ScheduleRow } from './access.ts';
import { addFiring, countWaiting, findOpenRuns, skipWaiting } from './firings.ts';
import { MAX_WAITING, startNext } from './start-firings.ts';
import { readClock } from './store.ts';
import { isNearClockChange } from './temporal-spec.ts';
import { requestSync } from './temporal-sync.ts';
import { latestTimes, nextTime } from './timing.ts';
import { isInPausedWorkspace } from './workspace-states.ts';
import { showTime } from './zones.ts';

type Deps = Pick<Services, 'db' | 'outbox' | 'config' | 'log'>;

const MAX_CATCH_UP = 50;
/** A time that is no later than this was not missed. */
const GRACE_MS = 5 * 60_000;

/** Deals with every time that has come. The schedule's `nextAt` moves on in the same commit, so a repeat finds none. */
export async function fireSchedule(deps: Deps, { scheduleId, time = 0 }: ScheduleWaking): Promise<void> {
  await deps.db.transaction().execute(async (tx) => {
    const schedule = await findAutomation(tx, 'schedule', scheduleId, { lock: true });
    // Temporal has one that we have not, as after a restore from a backup that is older than it.
    if (!schedule) return requestSync(tx, scheduleId);
    // Temporal's clock may be a little ahead of Postgres's.
    const now = new Date(Math.max(time, (await readClock(tx)).getTime()));
    if (!schedule.nextAt || schedule.nextAt > now || (await isInPausedWorkspace(tx, schedule))) return;
    const { definition } = schedule;
    const due = latestTimes(definition, schedule.nextAt, now, definition.catchUp === 'all' ? MAX_CATCH_UP : 1);
    const kept = due.filter((at) => definition.catchUp !== 'none' || now.getTime() - at.getTime() <= GRACE_MS);
    if (kept[0]?.getTime() !== schedule.nextAt.getTime()) {
      const until = showTime(definition.timezone, kept[0] ?? now);
      const reason = `Perdure was away, or the workspace was paused. This time was not made up for, nor any other before ${until}.`;
      await addFiring(tx, schedule, { at: schedule.nextAt, status: 'missed', reason });
    }
    if (kept.length > 0) await admitTimes(tx, schedule, kept);

    const nextAt = nextTime(definition, due.at(-1) ?? now);
    await updateRow(tx, 'automations', scheduleId, { nextAt });
    if (nextAt && definition.cron && isNearClockChange(definition.timezone, nextAt) && isFarOff(nextAt, now)) {
      await requestSync(tx, scheduleId);
    }
    await startNext(tx, deps, schedule);
  });
  deps.outbox.flush();
}

/** A schedule that fires every few minutes has a time of its own right after a clock change, and needs no sync. */
const isFarOff = (time: Date, now: Date): boolean => time.getTime() - now.getTime() > GRACE_MS;

/** Applies the overlap policy. Times that are made up for together wait for each other, or all but one would be skipped. */
async function admitTimes(tx: Transaction, schedule: ScheduleRow, times: Date[]): Promise<void> {
  const { id, definition } = schedule;
  const open = definition.overlap === 'skip' || definition.overlap === 'replace' ? await findOpenRuns(tx, id) : [];
  if (definition.overlap === 'replace') {
    await skipWaiting(tx, id, 'A later time replaced it.');
    for (const { id: runId, conversationId } of open) await stop(tx, schedule, runId, conversationId);
  }
  const waiting = await countWaiting(tx, id);
  const overlaps = definition.overlap === 'skip' && times.length === 1 && open.length + waiting > 0;
  for (const [index, at] of times.entries()) {
    const isFull = waiting + index >= MAX_WAITING.schedule;
    const reason = overlaps ? 'The run before had not ended.' : isFull ? 'Too many were waiting already.' : null;
    await addFiring(tx, schedule, { at, key: at.toISOString(), status: reason ? 'skipped' : 'waiting', reason });
  }
}

async function stop(tx: Transaction, owner: { memberId: string }, runId: string, conversationId: string) {
  await writeLog(tx, await lockConversation(tx, conversationId), async (log) => {
    const run = await tx.selectFrom('runs').selectAll().where('id', '=', runId).executeTakeFirstOrThrow();
    await requestStop(log, run, owner);
  });
}
