import { sql } from 'kysely';
import { STOP_SIGNAL } from '../../contracts/workflows.ts';
import { getConversation } from '../conversations/conversations.ts';
import { writeLog, type Log } from '../events/log.ts';
import { now, type Row, type Transaction } from '../platform/database.ts';
import { Refusal } from '../platform/errors.ts';
import { notify } from '../platform/notifications.ts';
import type { Services } from '../platform/services.ts';
import { updateRun } from '../runs/active-run.ts';
import { endRun, reopenRun, signalRun, stopHelpers } from '../runs/run-states.ts';
import { getRun, type VisibleRun } from '../runs/runs.ts';
import { requireRole, type Actor } from '../tenancy/actor.ts';
import { confirmRun } from '../waits/pause.ts';

type Deps = Pick<Services, 'db' | 'outbox'>;

/** Stopping a run that has ended changes nothing. A queued one is withdrawn, with its message. */
export function stopRun(deps: Deps, actor: Actor, runId: string): Promise<VisibleRun> {
  return controlRun(deps, actor, runId, (log, run) => requestStop(log, run, actor));
}

/** Stops a conversation's runs, or only one member's, as part of the caller's commit. Flush the outbox afterwards. */
export async function stopRunsIn(
  tx: Transaction,
  actor: Pick<Actor, 'memberId'>,
  id: string,
  memberId?: string,
): Promise<void> {
  const conversations = tx.selectFrom('conversations').selectAll().where('id', '=', id);
  const conversation = await conversations.forNoKeyUpdate().executeTakeFirstOrThrow();
  const runs = await tx
    .selectFrom('runs')
    .selectAll()
    .where((eb) => eb.and({ conversationId: id, ...(memberId && { memberId }) }))
    .where('status', 'in', ['running', 'queued'])
    .execute();
  await writeLog(tx, conversation, async (log) => {
    for (const run of runs) await requestStop(log, run, actor);
  });
}

export async function requestStop(log: Log, run: Row<'runs'>, { memberId }: Pick<Actor, 'memberId'>): Promise<void> {
  if (run.status === 'queued') return endRun(log, run, { type: 'run.stopped' });
  if (run.status !== 'running' || run.stopRequestedAt) return;
  await updateRun(log.tx, run.id, { stopRequestedAt: now });
  await notify(log.tx, 'perdure_stops', run.id);
  await stopHelpers(log.tx, run);
  await signalRun(log.tx, run.id, STOP_SIGNAL, { memberId });
}

/** Resuming a run that is under way changes nothing, so a repeated request is safe. */
export function resumeRun(deps: Deps, actor: Actor, runId: string): Promise<VisibleRun> {
  return controlRun(deps, actor, runId, async (log, run) => {
    if (run.status === 'completed')
      throw new Refusal('conflict', `Run ${runId} has completed: there is nothing to resume.`);
    const isOpen = run.status === 'running' || run.status === 'queued';
    if (isOpen && !run.unconfirmed) return;
    if (run.memberId !== actor.memberId) {
      throw new Refusal(
        'forbidden',
        `A run acts as the member who asked, so only ${run.memberName} can resume this one.`,
      );
    }
    if (isOpen) return confirmRun(log, run, actor.memberId);
    const newest = await log.tx
      .selectFrom('messages')
      .select(['runId', sql<string | null>`details ->> 'subject'`.as('subject')])
      .where('conversationId', '=', run.conversationId)
      .orderBy('seq', 'desc')
      .limit(1)
      .executeTakeFirst();
    // A run keeps the prompt that it began with, which was written for a private conversation.
    if (newest?.runId !== runId || newest.subject === 'hand-over') {
      throw new Refusal('conflict', `The conversation has moved on since run ${runId}. Send it a new message instead.`);
    }
    await reopenRun(log, run, actor.memberId);
  });
}

async function controlRun(
  { db, outbox }: Deps,
  actor: Actor,
  runId: string,
  control: (log: Log, run: VisibleRun) => Promise<void>,
): Promise<VisibleRun> {
  requireRole(actor, 'member', 'stop or resume a run');
  const controlled = await db.transaction().execute(async (tx) => {
    const { conversationId, rootRunId } = await getRun(tx, actor, runId);
    if (rootRunId) throw new Refusal('invalid', `Run ${runId} is a helper's. Stop or resume ${rootRunId} instead.`);
    const conversation = await getConversation(tx, actor, conversationId, { lock: true });
    await writeLog(tx, conversation, async (log) => control(log, await getRun(tx, actor, runId)));
    return getRun(tx, actor, runId);
  });
  outbox.flush();
  return controlled;
}

export async function assertIdle(tx: Transaction, conversationId: string): Promise<void> {
  const active = await tx
    .selectFrom('runs')
    .select('id')
    .where('conversationId', '=', conversationId)
    .where('status', 'in', ['running', 'queued'])
    .executeTakeFirst();
  if (active) throw new Refusal('conflict', `Run ${active.id} is still active in this conversation. Stop it first.`);
}
