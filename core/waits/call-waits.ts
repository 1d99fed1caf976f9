import { sql } from 'kysely';
import { WAITS } from '../../contracts/waits.ts';
import { WAKE_SIGNAL, type CallRef } from '../../contracts/workflows.ts';
import type { Log } from '../events/log.ts';
import type { Database } from '../platform/database.ts';
import { changeRun, updateRun, type OpenCall } from '../runs/active-run.ts';
import { signalRun } from '../runs/run-states.ts';
import type { ToolResult, Waiting } from '../tools/tool.ts';

type Outcome = ToolResult | Waiting;

/** Decides under the conversation's lock, so that an answer or a message is either seen here or finds the call waiting. */
export function finishOrWait(
  db: Database,
  ref: CallRef,
  decide: (log: Log, call: OpenCall & { now: Date; hasMessage: boolean }) => Outcome | Promise<Outcome>,
): Promise<Outcome> {
  return changeRun(db, ref, async (log, run) => {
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
    if (!call) return { wait: { on: 'timer', id: ref.callId, seconds: 0 } };
    const outcome = await decide(log, call);
    if ('wait' in outcome) {
      await log.tx.updateTable('openCalls').set({ waitingOn: outcome.wait.on }).where('id', '=', call.id).execute();
      // The note of an outage would otherwise hide this wait for as long as it lasts.
      if (run.waitingOn) await updateRun(log.tx, run.id, { waitingOn: null });
    }
    return outcome;
  });
}

/** Wakes the calls whose wait a message ends. Flush the outbox afterwards. */
export async function wakeForMessage({ tx }: Log, runId: string): Promise<void> {
  const calls = await tx.selectFrom('openCalls').select(['id', 'waitingOn']).where('runId', '=', runId).execute();
  for (const { id, waitingOn } of calls)
    if (waitingOn && WAITS[waitingOn].endsOnMessage) await signalRun(tx, runId, WAKE_SIGNAL, { callId: id });
}
