import {
  WorkflowExecutionAlreadyStartedError,
  WorkflowNotFoundError,
  type Client,
  type WorkflowStartOptions,
} from '@temporalio/client';
import { defineSearchAttributeKey } from '@temporalio/common';
import { SEARCH_ATTRIBUTES, TASK_QUEUE, WORKFLOW_TASK_TIMEOUT } from '../../contracts/workflows.ts';
import { againIf, type Chore, type DueIn } from './chores.ts';
import { jsonb, secondsFromNow, type Database, type Row, type Transaction } from './database.ts';
import { messageOf } from './errors.ts';
import { newId } from './ids.ts';
import type { Logger } from './log.ts';
import { lacksSearchAttributes, registerSearchAttributes, withDeadline } from './temporal.ts';

/** The order in which Temporal hands out tasks once workers have fallen behind. Without one, a workflow is between. */
const PRIORITY_KEYS = { attended: 2, background: 4 };

/** Something to tell Temporal, written in the transaction that makes it necessary. */
export type Intent =
  | {
      kind: 'start';
      workflow: string;
      input: object;
      attributes: Record<string, string>;
      summary?: string;
      consolePath?: string;
      priority?: keyof typeof PRIORITY_KEYS;
      /** With this, one that is running gets the signal, and one that has ended starts again. */
      signal?: string;
    }
  | { kind: 'signal'; signal: string; input: object };

export interface Outbox {
  /** Call after a commit that enqueued something. It never fails: the sweep retries. */
  flush(): void;
  /** Delivers what a crash or an outage left behind. */
  sweep(): Promise<void>;
}

const BATCH = 100;

export async function enqueue(tx: Transaction, workflowId: string, intent: Intent): Promise<void> {
  await tx
    .insertInto('outbox')
    .values({ id: newId('out'), workflowId, intent: jsonb(intent) })
    .execute();
}

export function sweepOutbox({ db, outbox }: { db: Database; outbox: Outbox }): Chore {
  async function run(): Promise<DueIn> {
    const left = await db.selectFrom('outbox').select('id').limit(1).executeTakeFirst();
    if (left) await outbox.sweep();
    return againIf(left !== undefined);
  }
  return { name: 'sweep the outbox', seconds: 1, wakeOn: ['outbox'], run };
}

/** Delivery is at least once. Temporal refuses a second start, and signals only point at rows, so repeats are harmless. */
export function createOutbox(deps: { db: Database; temporal: Client; log: Logger; consoleUrl: string }): Outbox {
  const { db, temporal, log, consoleUrl } = deps;
  const underWay = new Set<string>();

  async function tell({ workflowId, intent }: Row<'outbox'>): Promise<void> {
    if (intent.kind === 'signal') return temporal.workflow.getHandle(workflowId).signal(intent.signal, intent.input);
    const options: WorkflowStartOptions = {
      workflowId,
      args: [intent.input],
      taskQueue: TASK_QUEUE,
      workflowIdReusePolicy: intent.signal ? 'ALLOW_DUPLICATE' : 'REJECT_DUPLICATE',
      workflowTaskTimeout: WORKFLOW_TASK_TIMEOUT,
      priority: {
        priorityKey: intent.priority && PRIORITY_KEYS[intent.priority],
        fairnessKey: intent.attributes[SEARCH_ATTRIBUTES.workspace],
      },
      typedSearchAttributes: Object.entries(intent.attributes).map(([name, value]) => ({
        key: defineSearchAttributeKey(name, 'KEYWORD'),
        value,
      })),
      staticSummary: intent.summary,
      staticDetails: intent.consolePath && `[Open in the console](${consoleUrl}${intent.consolePath})`,
    };
    if (intent.signal) await temporal.workflow.signalWithStart(intent.workflow, { ...options, signal: intent.signal });
    else await temporal.workflow.start(intent.workflow, options);
  }

  async function deliver(entry: Row<'outbox'>): Promise<void> {
    underWay.add(entry.id);
    try {
      await withDeadline(temporal, () => tell(entry)).catch((error: unknown) => {
        const needless =
          error instanceof WorkflowExecutionAlreadyStartedError || error instanceof WorkflowNotFoundError;
        if (!needless) throw error;
      });
      await db.deleteFrom('outbox').where('id', '=', entry.id).execute();
    } catch (error) {
      log.warn({ workflowId: entry.workflowId, reason: messageOf(error) }, 'Temporal will be told later');
      // Temporal has lost its data since the worker started. Should this fail, the next delivery gets here again.
      if (lacksSearchAttributes(error)) {
        await withDeadline(temporal, () => registerSearchAttributes(temporal)).catch(() => {});
      }
    } finally {
      underWay.delete(entry.id);
    }
  }

  async function deliverOlderThan(seconds: number): Promise<void> {
    const entries = await db
      .selectFrom('outbox')
      .selectAll()
      .where('createdAt', '<=', secondsFromNow(-seconds))
      .orderBy('id')
      .limit(BATCH)
      .execute();
    await Promise.all(entries.filter(({ id }) => !underWay.has(id)).map(deliver));
  }

  return {
    flush: () => void deliverOlderThan(0).catch(() => {}),
    sweep: () => deliverOlderThan(1),
  };
}
