import { WorkflowNotFoundError } from '@temporalio/client';
import type { RunClosing } from '../../contracts/workflows.ts';
import type { Row } from '../platform/database.ts';
import { enqueue } from '../platform/outbox.ts';
import type { Chore } from '../platform/periodic.ts';
import type { Services } from '../platform/services.ts';
import { withDeadline } from '../platform/temporal.ts';
import { workflowIdOf } from './active-run.ts';
import { searchAttributesOf } from './run-states.ts';

/** Each round asks about this many active runs, in turn, so that thousands of waiting runs cost Temporal little. */
const PER_ROUND = 50;

/** A workflow that is terminated runs no more code, so somebody else has to end its run and its commands. */
export function closeAbandonedRuns({ db, temporal, outbox }: Services): Chore {
  let cursor = '';
  /** The step at which each run stood in the last pass through all of them, and in this one. */
  let [stepsBefore, stepsNow] = [new Map<string, number>(), new Map<string, number>()];

  async function whyGone(workflowId: string): Promise<RunClosing['reason'] | undefined> {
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
      if (error instanceof WorkflowNotFoundError) return 'vanished';
      throw error;
    }
  }

  async function close(run: Row<'runs'>, reason: RunClosing['reason']): Promise<void> {
    const input: RunClosing = { runId: run.id, execution: run.execution, reason };
    await db.transaction().execute(async (tx) => {
      const active = await tx
        .selectFrom('runs')
        .select('id')
        .where((eb) => eb.and({ id: run.id, execution: run.execution, status: 'running' }))
        .executeTakeFirst();
      if (!active) return;
      // Named by the minute, so that a closing which is itself terminated gets a successor.
      const workflowId = `${workflowIdOf(run)}~close-${Math.floor(Date.now() / 60_000)}`;
      await enqueue(tx, workflowId, {
        kind: 'start',
        workflow: 'closeRun',
        input,
        attributes: searchAttributesOf(run),
      });
    });
    outbox.flush();
  }

  return {
    name: 'close abandoned runs',
    seconds: 3,
    async run() {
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
      const standing = runs.filter(({ id, step }) => stepsBefore.get(id) === step);
      for (const { id, step } of runs) stepsNow.set(id, step);
      if (!cursor) [stepsBefore, stepsNow] = [stepsNow, new Map()];
      for (const run of standing) {
        const reason = await whyGone(workflowIdOf(run));
        // A sub-agent's row comes before its workflow, which its parent starts unless that is stopped first.
        const yetToStart =
          reason === 'vanished' && run.parentRunId && (run.step === 0 || run.unconfirmed) && !run.stopRequestedAt;
        if (reason && !yetToStart) await close(run, reason);
      }
    },
  };
}
