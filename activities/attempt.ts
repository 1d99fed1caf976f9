import { ApplicationFailure, Context } from '@temporalio/activity';
import { RUN_OVER, type CallRef, type Routed, type RunRef, type StepRef } from '../contracts/workflows.ts';
import type { Attempt } from '../core/agent/agent.ts';
import { RetryLater } from '../core/agent/model-step/model-failures.ts';
import { ModelError } from '../core/models/model.ts';
import { isOutage, messageOf, Refusal } from '../core/platform/errors.ts';
import type { Services } from '../core/platform/services.ts';
import { annotateRun, RunOver } from '../core/runs/active-run.ts';
import { SandboxLost } from '../core/sandboxes/agent-connection.ts';
import { SandboxElsewhere } from '../core/sandboxes/placement.ts';
import { Harmful, type Strikes } from './watchdog/strikes.ts';
import { answerFor } from './watchdog/watchdog.ts';

export type AttemptDeps = Pick<Services, 'db' | 'log'> & { strikes: Strikes };

/** Stores why some work has failed for good, where the person who asked for it will read it. */
export type RecordFailure = (failure: { error: string; errorCode: string }) => Promise<void>;

const HEARTBEAT_MS = 2000;
/** A fault that is neither an outage nor a refusal may pass, so it gets a few attempts. */
const UNEXPECTED_ATTEMPTS = 3;
const UNEXPECTED = 'internal';

/**
 * Runs one attempt at an activity: keeps its heartbeat, and decides whether a failure is retried. What Temporal
 * is told is a code, never a message, since messages can quote what people and models wrote.
 */
export async function attempt<T>(
  { log, strikes }: AttemptDeps,
  hooks: { runId?: string; subject?: string | number; recordFailure?: RecordFailure; noteOutage?: () => Promise<void> },
  work: (attempt: Attempt) => Promise<T>,
): Promise<T> {
  const context = Context.current();
  const { info, cancellationSignal: signal } = context;
  let faults = (info.heartbeatDetails as { faults?: number } | undefined)?.faults ?? 0;
  using _heartbeat = setInterval(() => context.heartbeat({ faults }), HEARTBEAT_MS);
  const about = { runId: hooks.runId, workflowId: info.workflowExecution?.workflowId, activity: info.activityType };
  // Not the activity's id: one that is routed to another host gets a new one.
  const name = [about.workflowId, about.activity, hooks.subject].filter(Boolean).join(' ');

  try {
    strikes.refuseHarmful(name);
    return await answerFor(name, () => work({ number: info.attempt, signal }));
  } catch (error) {
    if (error instanceof RunOver) throw failure(RUN_OVER, { nonRetryable: true });
    signal.throwIfAborted();
    if (error instanceof RetryLater) throw failure(error.code, { nextRetryDelay: error.delayMs });
    if (isOutage(error)) {
      log.warn({ ...about, reason: messageOf(error) }, 'Waiting for a service');
      await hooks.noteOutage?.().catch(() => {});
      throw failure('outage');
    }
    const known = error instanceof Refusal || error instanceof ModelError || error instanceof Harmful;
    if (!known) {
      log[error instanceof SandboxLost ? 'warn' : 'error']({ ...about, err: error }, 'An activity failed');
      // Counted here, because Temporal's own count also rises with every crash and outage.
      context.heartbeat({ faults: ++faults });
      if (faults < UNEXPECTED_ATTEMPTS) throw failure(UNEXPECTED);
    }
    const errorCode = known ? error.code : UNEXPECTED;
    const message = known
      ? error.message
      : `Perdure met an unexpected fault, which the worker's log details: ${messageOf(error)}`;
    await hooks.recordFailure?.({ error: message, errorCode }).catch(() => Promise.reject(failure('outage')));
    throw failure(errorCode, { nonRetryable: true });
  }
}

export function attemptForRun<T>(
  services: AttemptDeps,
  run: RunRef & Partial<StepRef & CallRef>,
  work: (attempt: Attempt) => Promise<T>,
): Promise<T> {
  const recordFailure: RecordFailure = (failed) => annotateRun(services.db, run, failed);
  const noteOutage = (): Promise<void> => annotateRun(services.db, run, { waitingOn: 'service' });
  return attempt(services, { runId: run.runId, subject: run.callId ?? run.step, recordFailure, noteOutage }, work);
}

export async function routed<T>(work: Promise<T>): Promise<Routed<T>> {
  try {
    return { result: await work };
  } catch (error) {
    if (error instanceof SandboxElsewhere) return { sandboxQueue: error.queue };
    throw error;
  }
}

function failure(code: string, options: { nonRetryable?: boolean; nextRetryDelay?: number } = {}): ApplicationFailure {
  return ApplicationFailure.create({ message: code, type: code, ...options });
}
