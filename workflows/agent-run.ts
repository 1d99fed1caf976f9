import {
  ActivityFailure,
  ApplicationFailure,
  CancellationScope,
  continueAsNew,
  defineSignal,
  isCancellation,
  setHandler,
  TemporalFailure,
  workflowInfo,
} from '@temporalio/workflow';
import {
  RUN_OVER,
  STOP_SIGNAL,
  type ApprovalSignal,
  type RunClosing,
  type RunRef,
  type StepRef,
} from '../contracts/workflows.ts';
import { activities, sandboxRouter, type AtSandbox } from './activities.ts';
import { runCalls, type RunContext } from './calls.ts';
import { createWaits } from './waits.ts';

/** About 160 steps. A shorter history is replayed sooner by the worker that takes over. */
const MAX_HISTORY_EVENTS = 2000;

/** One run of the agent, or of a helper. Its history holds ids; the content is in Postgres. */
export async function agentRun({ runId, execution, step }: StepRef): Promise<void> {
  const run = { runId, execution };
  const atSandbox = sandboxRouter();
  const waits = createWaits();
  const working = new CancellationScope();
  setHandler(defineSignal(STOP_SIGNAL), () => working.cancel());

  let nextStep: number | undefined;
  try {
    nextStep = await working.run(() => takeSteps(run, step, { atSandbox, waits }));
  } catch (error) {
    // Anything else is a bug here. It fails only the workflow task, so the run goes on once that is mended.
    if (!(error instanceof TemporalFailure)) throw error;
    const cancelled = isCancellation(error);
    await close({ ...run, reason: cancelled ? 'cancelled' : 'failed' }, atSandbox);
    const stopped = isRunOver(error) || (cancelled && !CancellationScope.current().consideredCancelled);
    if (!stopped) throw error;
  }
  // A signal that this drops is still a row, which the next activity finds.
  if (nextStep) await continueAsNew<typeof agentRun>({ ...run, step: nextStep });
}

/** Ends a run whose own workflow is gone. */
export function closeRun(closing: RunClosing): Promise<void> {
  return close(closing, sandboxRouter());
}

/** Returns the step to go on from under a new history, or nothing when the run is finished. */
async function takeSteps(run: RunRef, firstStep: number, context: RunContext): Promise<number | undefined> {
  const { atSandbox, waits } = context;
  let step = firstStep;
  let signal: ApprovalSignal | undefined;
  while (!historyIsLong() || signal) {
    const ref = { ...run, step };
    const plan = await activities(`step ${step}: model`).callModel({ ...ref, signal });
    signal = undefined;
    if (plan.kind === 'wait') {
      signal = await waits.until(plan.wait);
    } else if (plan.kind === 'files-first') {
      await atSandbox(`step ${step}: prepare files`, (at) => at.prepareFiles(run));
    } else if (plan.kind === 'compact-first') {
      await activities(`step ${step}: compact`).compact(ref);
    } else {
      if (plan.calls.length > 0) await runCalls(ref, plan, context);
      else if ((await atSandbox('finish', (at) => at.finishRun(ref))).finished) return undefined;
      waits.forgetSignals();
      step++;
    }
  }
  return step;
}

function close(closing: RunClosing, atSandbox: AtSandbox): Promise<void> {
  return CancellationScope.nonCancellable(async () => {
    // The run ends even if its sandbox cannot be opened, in which case nothing runs there either.
    await atSandbox('kill commands', (at) => at.killCommands(closing)).catch(() => {});
    await activities('end').endRun(closing);
  });
}

function historyIsLong(): boolean {
  const { historyLength, continueAsNewSuggested } = workflowInfo();
  return continueAsNewSuggested || historyLength > MAX_HISTORY_EVENTS;
}

function isRunOver(error: unknown): boolean {
  return error instanceof ActivityFailure && error.cause instanceof ApplicationFailure && error.cause.type === RUN_OVER;
}
