import { sql } from 'kysely';
import { SEARCH_ATTRIBUTES, type StepRef } from '../../contracts/workflows.ts';
import { renewApprovals, withdrawApprovals } from '../approvals/approvals.ts';
import { lockConversation, writeLog, type Log, type NewEvent } from '../events/log.ts';
import { jsonb, now, type Row, type Transaction } from '../platform/database.ts';
import { notify } from '../platform/notifications.ts';
import { enqueue } from '../platform/outbox.ts';
import { rootOf, updateRun, workflowIdOf } from './active-run.ts';
import { mayStart } from './admission.ts';
import { requestFollowUps } from './follow-ups.ts';
import { drainInbox } from './inbox.ts';
import { announceWaits, findOpenCalls, interruptCalls } from './interrupted-calls.ts';
import { ATTENDED } from './places.ts';
import { askForResult } from './results.ts';

// Each change of a run's state, as part of the caller's commit. Flush the outbox afterwards.

export type Ending = Extract<NewEvent, { type: 'run.completed' | 'run.failed' | 'run.stopped' }>;

const STATUS = { 'run.completed': 'completed', 'run.failed': 'failed', 'run.stopped': 'stopped' } as const;

export function searchAttributesOf(run: Row<'runs'>): Record<string, string> {
  return {
    [SEARCH_ATTRIBUTES.workspace]: run.workspaceId,
    [SEARCH_ATTRIBUTES.member]: run.memberId,
    [SEARCH_ATTRIBUTES.conversation]: run.conversationId,
    [SEARCH_ATTRIBUTES.trigger]: run.trigger,
  };
}

/** Starts the conversation's oldest queued run and returns its id, unless one is active or the workspace is full. */
export async function startNextRun(log: Log, { paced = false } = {}): Promise<string | undefined> {
  const next = await log.tx
    .selectFrom('runs')
    .selectAll()
    .where('conversationId', '=', log.conversationId)
    .where('status', 'in', ['running', 'queued'])
    .orderBy((eb) => eb('status', '=', 'running'), 'desc')
    .orderBy('createdAt')
    .executeTakeFirst();
  if (next?.status !== 'queued' || !(await mayStart(log.tx, next, paced))) return undefined;
  log.addEvent(next.id, { type: 'run.started', memberId: next.memberId });
  await drainInbox(log, next.id);
  if (next.resultSchema) askForResult(log, next.id, next.resultSchema);
  await launch(log, next);
  return next.id;
}

/** The new workflow repeats the last stored step, which costs nothing, and so picks up wherever the old one was. */
export async function reopenRun(log: Log, run: Row<'runs'>, memberId: string): Promise<void> {
  await launch(log, await reopen(log, run, memberId));
}

/** With its waits, and with the helpers that ended only because it did. Its workflow starts theirs. */
async function reopen(log: Log, run: Row<'runs'>, memberId: string, root = log): Promise<Row<'runs'>> {
  const { tx } = log;
  const fresh = { error: null, errorCode: null, endSeq: null, endedAt: null, stopRequestedAt: null, modelFailures: 0 };
  const execution = run.execution + 1;
  const counts = { overflows: 0, resultFailures: 0, passedOver: jsonb([]) };
  await updateRun(tx, run.id, { ...fresh, ...counts, execution, status: 'running', workingSince: null });
  const callIds = (await findOpenCalls(tx, run.id)).map(({ id }) => id);
  log.addEvent(run.id, { type: 'run.resumed', memberId, ...(callIds.length > 0 && { callIds }) });
  await announceWaits(log, run.id, callIds);
  await renewApprovals(root, run.id);

  const helpers = tx.selectFrom('runs').selectAll();
  for (const { id, conversationId } of await helpers
    .where('parentCallId', '=', sql<string>`any(${callIds})`)
    .execute()) {
    await writeLog(tx, await lockConversation(tx, conversationId), async (own) => {
      // One that is still ending is refused from here on, as its execution is over.
      const helper = await helpers.where('id', '=', id).executeTakeFirstOrThrow();
      if (helper.status === 'stopped' || helper.status === 'running') await reopen(own, helper, memberId, root);
    });
  }
  return { ...run, execution };
}

export async function launch(log: Log, run: Row<'runs'>): Promise<void> {
  await updateRun(log.tx, run.id, { status: 'running' });
  const input: StepRef = { runId: run.id, execution: run.execution, step: Math.max(run.step, 1) };
  await enqueue(log.tx, workflowIdOf(run), {
    kind: 'start',
    workflow: 'agentRun',
    input,
    attributes: searchAttributesOf(run),
    priority: ATTENDED.includes(run.trigger) ? 'attended' : undefined,
    consolePath: `/runs/${run.id}`,
  });
}

/** Leaves the conversation ready for the next message: every call has a result, and no accepted message is dropped. */
export async function endRun(log: Log, run: Row<'runs'>, ending: Ending, root = log): Promise<void> {
  if (ending.type !== 'run.completed') {
    await withdrawApprovals(root, run.id);
    await interruptCalls(log, run, STATUS[ending.type]);
    await stopHelpers(log.tx, run);
  }
  if (ending.type !== 'run.completed' && run.status === 'running') await drainInbox(log, run.id);
  log.addEvent(run.id, ending);
  await updateRun(log.tx, run.id, {
    status: STATUS[ending.type],
    endSeq: log.lastSeq,
    endedAt: now,
    waitingOn: null,
    unconfirmed: false,
    error: ending.type === 'run.failed' ? ending.error : null,
    errorCode: ending.type === 'run.failed' ? ending.code : null,
  });
  if (!run.rootRunId) await requestFollowUps(log.tx, run, ending.type === 'run.completed');
  await startNextRun(log);
}

/** All those of a lead. Those of a helper stop their own in turn. */
export async function stopHelpers(tx: Transaction, run: Row<'runs'>): Promise<void> {
  const stopped = await tx
    .updateTable('runs')
    .set({ stopRequestedAt: now })
    .where((eb) =>
      eb.and({ rootRunId: rootOf(run).runId, status: 'running', ...(run.rootRunId && { parentRunId: run.id }) }),
    )
    .where('stopRequestedAt', 'is', null)
    .returning('id')
    .execute();
  for (const { id } of stopped) await notify(tx, 'perdure_stops', id);
}

export async function signalRun(tx: Transaction, runId: string, signal: string, input: object): Promise<void> {
  const run = await tx.selectFrom('runs').select(['id', 'execution']).where('id', '=', runId).executeTakeFirstOrThrow();
  await enqueue(tx, workflowIdOf(run), { kind: 'signal', signal, input });
}
