import { WAKE_SIGNAL, type Wait } from '../../contracts/workflows.ts';
import type { Log } from '../events/log.ts';
import type { Database, Row, Transaction } from '../platform/database.ts';
import { enqueue } from '../platform/outbox.ts';
import { changeRunAndRoot, PAUSE, updateRun, workflowIdOf, type ActiveRun } from '../runs/active-run.ts';
import type { CheckResult, RunAtStep } from './checks.ts';

/** What a wait is called while it holds back a model call. One that holds back a tool call has that call's id. */
const NEXT_STEP = 'pause';

export async function waitIfPaused({ db }: { db: Database }, { run }: RunAtStep): Promise<CheckResult> {
  const wait = await findPause(db, run, NEXT_STEP);
  return wait && { kind: 'wait', wait };
}

/** A paused run begins no model call and no tool call. What is under way goes on to its end. */
export async function findPause(db: Database, run: ActiveRun, id: string): Promise<Wait | undefined> {
  if (!run.pause && run.waitingOn !== 'pause') return undefined;
  return changeRunAndRoot(db, run, async (_root, { waitingOn, memberId }, log) => {
    // Under these locks, whoever ends the pause either is seen here or sees the call to wake.
    await log.tx.selectFrom('workspaces').select('id').where('id', '=', run.workspaceId).forShare().execute();
    const current = log.tx.selectFrom('runs').select(PAUSE.as('pause')).where('id', '=', run.id);
    const { pause } = await current.executeTakeFirstOrThrow();
    const known = waitingOn === 'pause';
    if (pause && !known) log.addEvent(run.id, { type: 'run.paused', reason: pause });
    if (!pause && known) log.addEvent(run.id, { type: 'run.resumed', memberId });
    if (pause || known) await updateRun(log.tx, run.id, { waitingOn: pause && 'pause', workingSince: null });
    return pause ? { on: 'pause', id } : undefined;
  });
}

/** Lets a run from a restored backup go on. Flush the outbox afterwards. */
export async function confirmRun(log: Log, run: Row<'runs'>, memberId: string): Promise<void> {
  await log.tx
    .updateTable('runs')
    .set({ unconfirmed: false, waitingOn: null })
    .where((eb) => eb.or({ id: run.id, rootRunId: run.id }))
    .execute();
  if (run.status !== 'running') return;
  log.addEvent(run.id, { type: 'run.resumed', memberId });
  await wakeRuns(log.tx, run.workspaceId, run.id);
}

/** Has a workspace's runs, or one run with its helpers, look again whether they are paused. */
export async function wakeRuns(tx: Transaction, workspaceId: string, rootRunId?: string): Promise<void> {
  const waits = await tx
    .selectFrom('runs')
    .leftJoin('openCalls', (join) =>
      join.onRef('openCalls.runId', '=', 'runs.id').on('openCalls.startedAt', 'is', null),
    )
    .select(['runs.id', 'runs.execution', 'openCalls.id as callId'])
    .where((eb) => eb.and({ 'runs.workspaceId': workspaceId, status: 'running' }))
    .$if(rootRunId !== undefined, (query) => query.where((eb) => eb.or({ 'runs.id': rootRunId, rootRunId })))
    .execute();
  for (const { callId, ...run } of waits) {
    const input = { callId: callId ?? NEXT_STEP };
    await enqueue(tx, workflowIdOf(run), { kind: 'signal', signal: WAKE_SIGNAL, input });
  }
}
