import { sql } from 'kysely';
import { WAKE_SIGNAL, type CallRef, type Wait } from '../../contracts/workflows.ts';
import type { Log } from '../events/log.ts';
import type { Database } from '../platform/database.ts';
import { changeRun, updateRun, type OpenCall } from '../runs/active-run.ts';
import { signalRun } from '../runs/run-states.ts';
import type { Question, Waking } from '../tools/tool.ts';

/** Ends a call's activity without a result. The workflow waits, and then the tool runs again from its start. */
export class Parked extends Error {
  override readonly name = 'Parked';
  readonly wait: Wait;

  constructor(wait: Wait) {
    super(wait.on);
    this.wait = wait;
  }
}

/** Decides under the conversation's lock, so that an answer or a message is either seen here or finds the call waiting. */
export async function resultOrPark<Result>(
  db: Database,
  ref: CallRef,
  decide: (log: Log, call: OpenCall & { now: Date; hasMessage: boolean }) => Promise<Result | Parked> | Result | Parked,
): Promise<Result> {
  const outcome = await changeRun(db, ref, async (log, run) => {
    const call = await log.tx
      .selectFrom('openCalls')
      .selectAll()
      .select([
        sql<Date>`now()`.as('now'),
        sql<boolean>`exists (select from inbox where run_id = ${ref.runId})`.as('hasMessage'),
      ])
      .where('id', '=', ref.callId)
      .executeTakeFirst();
    // A late attempt has given it its result, which the next one will find.
    if (!call) return new Parked({ on: 'timer', id: ref.callId, seconds: 0 });
    const decided = await decide(log, call);
    if (decided instanceof Parked) {
      await log.tx.updateTable('openCalls').set({ waitingOn: decided.wait.on }).where('id', '=', call.id).execute();
      // The note of an outage would otherwise hide this wait for as long as it lasts.
      if (run.waitingOn) await updateRun(log.tx, run.id, { waitingOn: null });
    }
    return decided;
  });
  if (outcome instanceof Parked) throw outcome;
  return outcome;
}

export function awaitAnswer(db: Database, ref: CallRef, question: Question): Promise<string | null> {
  return resultOrPark(db, ref, (log, { id, answer, hasMessage, waitingOn }) => {
    if (answer !== null || hasMessage) return answer;
    if (waitingOn !== 'answer') log.addEvent(ref.runId, { type: 'question.asked', callId: id, ...question });
    return new Parked({ on: 'answer', id });
  });
}

export function awaitTime(db: Database, ref: CallRef, seconds: number): Promise<Waking> {
  return resultOrPark(db, ref, (log, { id, startedAt, now, hasMessage, waitingOn }): Waking | Parked => {
    const until = new Date((startedAt ?? now).getTime() + seconds * 1000);
    if (now >= until || hasMessage) return { at: now, early: now < until };
    if (waitingOn !== 'timer')
      log.addEvent(ref.runId, { type: 'sleep.started', callId: id, until: until.toISOString() });
    return new Parked({ on: 'timer', id, seconds: (until.getTime() - now.getTime()) / 1000 });
  });
}

/** A message ends a run's sleep and its open questions. Flush the outbox afterwards. */
export async function wakeForMessage({ tx }: Log, runId: string): Promise<void> {
  const waiting = await tx
    .selectFrom('openCalls')
    .select('id')
    .where('runId', '=', runId)
    .where('waitingOn', 'in', ['answer', 'timer', 'connection'])
    .execute();
  for (const { id } of waiting) await signalRun(tx, runId, WAKE_SIGNAL, { callId: id });
}
