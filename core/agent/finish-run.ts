import type { RunStatus } from '../../contracts/runs.ts';
import { WORKER_HARMED, type RunClosing, type StepRef } from '../../contracts/workflows.ts';
import { findLastMessage, readMessageText } from '../conversations/messages.ts';
import type { Log } from '../events/log.ts';
import { checkPlan } from '../plans/plans.ts';
import { now } from '../platform/database.ts';
import { newId } from '../platform/ids.ts';
import { observe } from '../platform/observations.ts';
import {
  annotateRun,
  changeRunAndRoot,
  loadActiveRun,
  replyIdOf,
  RunOver,
  workContextOf,
  type ActiveRun,
} from '../runs/active-run.ts';
import { drainInbox } from '../runs/inbox.ts';
import { giveUpLaterCalls } from '../runs/interrupted-calls.ts';
import { checkResult, refuseResult } from '../runs/results.ts';
import { endRun, type Ending } from '../runs/run-states.ts';
import { killCall } from '../sandboxes/call-sandbox.ts';
import { findUntoldLosses, markTold } from '../sandboxes/changes.ts';
import type { Agent, Attempt } from './agent.ts';
import { describeLosses } from './tool-step/losses.ts';
import { runTool } from './tool-step/run-tool.ts';

/** Completes a run once its files are in the object store, unless its model has something new to read. */
export async function finishRun(agent: Agent, ref: StepRef): Promise<{ finished: boolean }> {
  const { db } = agent;
  const run = await loadActiveRun(db, ref);
  const replyId = replyIdOf(run.id, ref.step);
  const unsaved = await db
    .selectFrom('sandboxChanges')
    .select('id')
    .where((eb) => eb.and({ runId: run.id, state: 'finished' }))
    .executeTakeFirst();
  if (unsaved) await agent.sandboxes.slot(run.sandboxId).use(({ saver }) => saver.saveFinished());
  const unfinished = run.step > 1 ? await checkPlan(agent, run, await agent.transcripts.read(run)) : undefined;
  const checked = run.resultSchema && (await checkResult(run.resultSchema, await readMessageText(db, replyId)));

  const finished = await changeRunAndRoot(db, run, async (root, current, log) => {
    // Whatever follows the reply was put there by an earlier attempt, or while the run was stopped.
    if ((await findLastMessage(log.tx, run.conversationId))?.id !== replyId) return false;

    const losses = await findUntoldLosses(log.tx, run, replyId);
    if (losses.length > 0) {
      await markTold(log.tx, losses, replyId);
      log.addMessage(run.id, { id: newId('msg'), role: 'note', subject: 'files-lost', text: describeLosses(losses) });
      return false;
    }
    if (await drainInbox(log, run.id)) return false;
    if (unfinished) {
      log.addMessage(run.id, { id: newId('msg'), role: 'note', subject: 'plan', text: unfinished });
      return false;
    }
    if (checked && 'problem' in checked) {
      await refuseResult(log, current, checked.problem);
      return false;
    }
    await endRun(log, current, { type: 'run.completed', messageId: replyId, ...checked }, root);
    return true;
  });
  agent.outbox.flush();
  if (finished) observeEnd(run, 'completed');
  return { finished };
}

/** Ends the commands of a run that is closing, and keeps what they had printed. */
export async function killCommands(agent: Agent, { reason, ...ref }: RunClosing, attempt: Attempt): Promise<void> {
  const options = { evenIfStopping: true };
  // An operator's cancellation becomes a stop, so that no command starts after this.
  if (reason === 'cancelled') await annotateRun(agent.db, ref, { stopRequestedAt: now });
  const run = await loadActiveRun(agent.db, ref, options);
  const started = await agent.db
    .selectFrom('sandboxChanges')
    .select(['id', 'sandboxId'])
    .where((eb) => eb.and({ runId: run.id, state: 'running' }))
    .execute();
  if (started.length > 0) await giveUpLaterCalls(agent.db, ref);
  for (const { id: callId, sandboxId } of started) {
    // Not always the run's: a conversation that leaves a topic has another sandbox from that commit on.
    const slot = agent.sandboxes.slot(sandboxId);
    if (slot.connection) await killCall(slot.connection, callId);
    else await slot.use(({ connection }) => killCall(connection, callId));
    // A killed call cannot start, so this only collects its result, unless that may be what brought a worker down.
    if (sandboxId === run.sandboxId && run.errorCode !== WORKER_HARMED)
      await runTool(agent, { ...ref, callId }, attempt, options);
  }
}

export async function recordClosing({ db, outbox }: Agent, closing: RunClosing): Promise<void> {
  const options = { evenIfStopping: true };
  try {
    const known = await loadActiveRun(db, closing, options);
    const end = async (root: Log, run: ActiveRun, log: Log): Promise<Ending> => {
      const ending = endingOf(run, closing);
      await endRun(log, run, ending, root);
      return ending;
    };
    const ending = await changeRunAndRoot(db, known, end, options);
    if (ending.type === 'run.failed') observeEnd(known, 'failed', ending.code);
    else observeEnd(known, 'stopped');
  } catch (error) {
    if (!(error instanceof RunOver)) throw error;
  }
  outbox.flush();
}

function observeEnd(run: ActiveRun, status: RunStatus, errorCode?: string): void {
  const { parentRunId, step: steps, createdAt: startedAt } = run;
  const work = { operation: 'invoke_agent', role: run.role ?? 'general', parentRunId, status, steps } as const;
  observe({ ...work, ...workContextOf(run), startedAt, errorCode });
}

function endingOf(run: ActiveRun, { reason }: RunClosing): Ending {
  if (run.stopRequestedAt || reason === 'cancelled' || !run.memberMayRun) return { type: 'run.stopped' };
  if (run.error && run.errorCode) return { type: 'run.failed', error: run.error, code: run.errorCode };
  return { type: 'run.failed', ...FAILURES[reason] };
}

const RESUME = 'Resume the run to go on from its last stored step.';
const FAILURES = {
  failed: { code: 'internal', error: `The run's workflow failed. Its history in Temporal has the cause. ${RESUME}` },
  terminated: {
    code: 'workflow_terminated',
    error: `An operator terminated the run's workflow in Temporal. ${RESUME}`,
  },
  vanished: { code: 'workflow_lost', error: `Temporal no longer has an open workflow for this run. ${RESUME}` },
};
