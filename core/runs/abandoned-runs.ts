import { WorkflowNotFoundError } from '@temporalio/client';
import type { RunClosing } from '../../contracts/workflows.ts';
import { lockConversation, writeLog, type Log } from '../events/log.ts';
import { againIf, type Chore } from '../platform/chores.ts';
import type { Row } from '../platform/database.ts';
import { enqueue } from '../platform/outbox.ts';
import type { Services } from '../platform/services.ts';
import { withDeadline } from '../platform/temporal.ts';
import { replyIdOf, workflowIdOf } from './active-run.ts';
import { launch, searchAttributesOf } from './run-states.ts';

/** Each round asks about this many active runs, in turn, so that thousands of waiting runs cost Temporal little. */
const PER_ROUND = 50;

/** `unknown`: Temporal has lost its data. `vanished`: the workflow has ended, though its run has not. */
type Absence = 'unknown' | 'terminated' | 'vanished';

/**
 * A run whose workflow Temporal has lost gets a new one. A workflow that is terminated runs no more code, so somebody
 * else has to end its run and its commands.
 */
export function closeAbandonedRuns({ db, temporal, outbox }: Services): Chore {
  const since = new Date();
  let cursor = '';
  /** The step at which each run stood in the last pass through all of them, and in this one. */
  let [stepsBefore, stepsNow] = [new Map<string, number>(), new Map<string, number>()];

  async function whyGone(workflowId: string): Promise<Absence | undefined> {
    // Asked first: an intent leaves the outbox only after its workflow has started.
    const undelivered = await db
      .selectFrom('outbox')
      .select('id')
      .where('workflowId', '=', workflowId)
      .executeTakeFirst();
    if (undelivered) return undefined;
    try {
      const { status } = await withDeadline(temporal, () => temporal.workflow.getHandle(workflowId).describe());
      if (['RUNNING', 'CONTINUED_AS_NEW', 'PAUSED'].includes(status.name)) return undefined;
      return status.name === 'TERMINATED' ? 'terminated' : 'vanished';
    } catch (error) {
      if (error instanceof WorkflowNotFoundError) return 'unknown';
      throw error;
    }
  }

  async function mend({ id, execution, conversationId }: Row<'runs'>, absence: Absence): Promise<void> {
    await db.transaction().execute(async (tx) => {
      const conversation = await lockConversation(tx, conversationId);
      const run = await tx
        .selectFrom('runs')
        .selectAll()
        .where((eb) => eb.and({ id, execution, status: 'running' }))
        .executeTakeFirst();
      if (!run) return;
      await writeLog(tx, conversation, async (log) => {
        if (absence !== 'unknown') await close(log, run, absence);
        else if (run.stopRequestedAt) await close(log, run, 'vanished');
        else await restart(log, run);
      });
    });
    outbox.flush();
  }

  /** Returns whether a workflow was lost. */
  async function takeRound(): Promise<boolean> {
    const runs = await db
      .selectFrom('runs')
      .selectAll()
      .where('status', '=', 'running')
      .where('conversationId', '>', cursor)
      .orderBy('conversationId')
      .limit(PER_ROUND)
      .execute();
    cursor = runs[PER_ROUND - 1]?.conversationId ?? '';
    // One that is new or has moved on is not asked about, which spares Temporal most when it is busiest.
    const unmoved = runs.filter(({ id, step, createdAt }) =>
      stepsBefore.has(id) ? stepsBefore.get(id) === step : createdAt < since,
    );
    for (const { id, step } of runs) stepsNow.set(id, step);
    if (!cursor) [stepsBefore, stepsNow] = [stepsNow, new Map()];
    let lost = false;
    for (const run of unmoved) {
      const absence = await whyGone(workflowIdOf(run));
      // A helper's workflow is started by its parent, and also started again.
      if (!absence || (absence === 'unknown' && run.parentRunId && !run.stopRequestedAt)) continue;
      await mend(run, absence);
      lost ||= absence === 'unknown';
    }
    return lost;
  }

  return {
    name: 'close abandoned runs',
    seconds: 3,
    wakeOn: ['runs'],
    async run() {
      // Where one is lost all are, so the rest do not wait for their rounds.
      while ((await takeRound()) && cursor);
      return againIf(stepsBefore.size + stepsNow.size > 0);
    },
  };
}

/** Under its old id, so that Temporal refuses a second start. An attempt from before is then like any late attempt. */
async function restart(log: Log, run: Row<'runs'>): Promise<void> {
  const halfWritten = await log.tx
    .selectFrom('deltas')
    .select('piece')
    .where((eb) => eb.and({ conversationId: run.conversationId, messageId: replyIdOf(run.id, run.step + 1) }))
    .executeTakeFirst();
  if (halfWritten) {
    const error = "Temporal lost the run's workflow.";
    log.addEvent(run.id, { type: 'run.retrying', code: 'workflow_lost', error, delayMs: 0 });
    // Tells readers that attempts count from one again.
    log.addEvent(run.id, { type: 'run.resumed', memberId: run.memberId });
  }
  await launch(log, run);
}

async function close({ tx }: Log, run: Row<'runs'>, reason: RunClosing['reason']): Promise<void> {
  const input: RunClosing = { runId: run.id, execution: run.execution, reason };
  // Named by the minute, so that a closing which is itself terminated gets a successor.
  const workflowId = `${workflowIdOf(run)}~close-${Math.floor(Date.now() / 60_000)}`;
  await enqueue(tx, workflowId, { kind: 'start', workflow: 'closeRun', input, attributes: searchAttributesOf(run) });
}
