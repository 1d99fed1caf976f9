import { sql } from 'kysely';
import { WAIT_EVENTS, WAITS } from '../../contracts/waits.ts';
import type { RunRef } from '../../contracts/workflows.ts';
import type { Log, NewEvent } from '../events/log.ts';
import { now, type Database, type Row } from '../platform/database.ts';
import { derivedId } from '../platform/ids.ts';
import type { OpenCall } from './active-run.ts';

// A run that ends early gives each call a result, so that the conversation can go on. A call that was only waiting also
// keeps its row. If the run is resumed it waits again, and its next result takes the place of that one.

export async function interruptCalls(log: Log, run: Row<'runs'>, status: 'failed' | 'stopped'): Promise<void> {
  const { tx } = log;
  const open = await findOpenCalls(tx, run.id);
  const cause = status === 'stopped' ? 'the run was stopped' : 'the run failed';
  for (const { id: callId, startedAt } of open) {
    const text = startedAt
      ? `Interrupted: ${cause} while this call was under way. It may have done part of its work.`
      : `Not run: ${cause} before this call began.`;
    log.addMessage(run.id, { id: derivedId('msg', callId, run.execution), role: 'tool', callId, text, failed: true });
  }
  const message = await tx.selectFrom('inbox').select('id').where('runId', '=', run.id).executeTakeFirst();
  const kept = keptForResume(open, message !== undefined).map(({ id }) => id);
  await tx
    .deleteFrom('openCalls')
    .where('runId', '=', run.id)
    .where('id', '<>', sql<string>`all(${kept})`)
    .execute();
  await tx
    .updateTable('sandboxChanges')
    .set({ state: 'finished', finishedAt: now })
    .where((eb) => eb.and({ runId: run.id, state: 'running' }))
    .execute();
}

function keptForResume(open: OpenCall[], hasMessage: boolean): OpenCall[] {
  // The message goes into the transcript now, where it would no longer end a sleep or a question.
  if (hasMessage)
    return open.filter(({ startedAt, waitingOn }) => startedAt && waitingOn && !WAITS[waitingOn].endsOnMessage);
  // What follows a call that was cut short may rest on it, so that is left to the model.
  if (open.some(({ startedAt, waitingOn }) => startedAt && !waitingOn))
    return open.filter(({ startedAt, waitingOn }) => startedAt && waitingOn);
  return open.some(({ waitingOn }) => waitingOn) ? open : [];
}

/** For a run whose command is about to be killed: the calls that have not begun are not taken up again. */
export async function giveUpLaterCalls(db: Database, { runId, execution }: RunRef): Promise<void> {
  const run = db
    .selectFrom('runs')
    .select('id')
    .where((eb) => eb.and({ id: runId, execution }));
  await db
    .updateTable('openCalls')
    .set({ waitingOn: null })
    .where('runId', '=', run)
    .where('startedAt', 'is', null)
    .execute();
}

export function findOpenCalls(db: Database, runId: string): Promise<OpenCall[]> {
  return db.selectFrom('openCalls').selectAll().where('runId', '=', runId).orderBy('position').execute();
}

/** Says again what these calls wait for, to whoever follows the run from its resumption. */
export async function announceWaits(log: Log, runId: string, callIds: string[]): Promise<void> {
  if (callIds.length === 0) return;
  const callId = sql<string>`data ->> 'callId'`;
  const earlier = await log.tx
    .selectFrom('events')
    .select(['type', 'data', 'seq'])
    .distinctOn(callId)
    .where((eb) => eb.and({ conversationId: log.conversationId, runId }))
    .where('type', 'in', WAIT_EVENTS)
    .where(callId, 'in', callIds)
    .execute();
  for (const { type, data } of earlier.sort((a, b) => a.seq - b.seq))
    log.addEvent(runId, { type, ...data } as NewEvent);
}
