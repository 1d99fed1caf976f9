import {
  CancellationScope,
  condition,
  continueAsNew,
  executeChild,
  patched,
  sleep,
  TemporalFailure,
  workflowInfo,
} from '@temporalio/workflow';
import {
  WORKFLOW_TASK_TIMEOUT,
  type ApprovalSignal,
  type HelperStart,
  type PlannedCall,
  type PlannedReply,
  type StepRef,
} from '../contracts/workflows.ts';
import { anywhere, WAITING_ON, type AtSandbox } from './activities.ts';
import type { Waits } from './waits.ts';

export interface RunContext {
  atSandbox: AtSandbox;
  waits: Waits;
}

interface Progress {
  call: PlannedCall;
  done: boolean;
  awaitsApproval: boolean;
}

/** Temporal rejects, again and again, a workflow task that would leave more activities than this pending. */
const MAX_PENDING = 2000;

/** Gives every call of one reply its result. If one cannot have it, the others are cancelled, and have ended on return. */
export async function runCalls(ref: StepRef, reply: PlannedReply, { atSandbox, waits }: RunContext): Promise<void> {
  // Only a plan of an earlier release is that large. Under a new history the step is planned again, within bounds.
  if (reply.calls.length > MAX_PENDING && !reply.atOnce && patched('plan-again')) await continueAsNew(ref);
  const { step, ...run } = ref;
  const all = reply.calls.map((call): Progress => ({ call, done: false, awaitsApproval: false }));
  const countDone = (): number => all.filter(({ done }) => done).length;
  let free = reply.atOnce && patched('calls-at-once') ? reply.atOnce : Infinity;

  async function runCall(own: Progress, index: number): Promise<void> {
    const { callId, tool, usesSandbox } = own.call;
    const summary = `step ${step}: ${tool}`;
    let signal: ApprovalSignal | undefined;
    let helperHasRun = false;
    while (!own.done) {
      // All that wait are woken by one free place, and the first takes it.
      do await condition(() => free > 0 && mayStart(own, all.slice(0, index)));
      while (free <= 0);
      // The same, for one whose first calls that release has already made.
      if (own.call.concurrent && free > MAX_PENDING && isTooLarge(all)) await continueAsNew(ref);
      free--;
      const doneBefore = countDone();
      const input = { ...run, callId, signal };
      const wait = await (usesSandbox ? atSandbox : anywhere)(summary, (at) => at.runTool(input));
      free++;
      if (!wait) {
        own.done = true;
      } else if (wait.helper) {
        // Its workflow is gone. Temporal starts one that it has lost, and refuses one whose run the sweep is to end.
        if (helperHasRun) await sleep('2s');
        if (!helperHasRun || patched('restart-lost-helper')) await waits.during(wait, runHelper(wait.helper, step));
        helperHasRun = true;
      } else {
        own.awaitsApproval = wait.on === 'approval';
        signal = await waits.until(wait, () => wait.on === 'helpers' && countDone() > doneBefore);
        own.awaitsApproval = false;
      }
    }
  }

  const scope = new CancellationScope();
  const failures: unknown[] = [];
  function giveUp(error: unknown): void {
    if (!(error instanceof TemporalFailure)) throw error;
    failures.push(error);
    scope.cancel();
  }
  await scope.run(() => Promise.all(all.map((own, index) => runCall(own, index).catch(giveUp))));
  if (failures.length > 0) throw failures[0];
}

/**
 * Calls that change things run in the order given, and the others run together between them. A call that waits for
 * approval holds up only the changing calls after a changing one.
 */
function mayStart({ call }: Progress, earlier: Progress[]): boolean {
  const open = earlier.filter(({ done }) => !done);
  const changing = open.find((other) => !other.call.concurrent);
  if (call.concurrent) return changing?.awaitsApproval ?? true;
  return !changing && open.every(({ awaitsApproval }) => awaitsApproval);
}

/** Whether more calls are about to start together than Temporal takes. */
function isTooLarge(all: Progress[]): boolean {
  const open = all.filter(({ done }) => !done);
  const changing = open.find(({ call }) => !call.concurrent);
  const together = changing && !changing.awaitsApproval ? open.slice(0, open.indexOf(changing)) : open;
  return together.filter(({ call }) => call.concurrent).length > MAX_PENDING;
}

/** However a helper ends, Postgres has the outcome, and that becomes the call's result. */
async function runHelper({ runId, role, restart }: HelperStart, step: number): Promise<void> {
  const { workflowId, ...from } = restart ?? { workflowId: runId, execution: 0, step: 1 };
  const input: StepRef = { runId, ...from };
  const inherited = workflowInfo().typedSearchAttributes.getAll();
  try {
    await executeChild('agentRun', {
      workflowId,
      args: [input],
      staticSummary: `step ${step}: ${role}`,
      typedSearchAttributes: inherited.filter(
        ({ key }) => key.name.startsWith('Perdure') && key.name !== WAITING_ON.name,
      ),
      workflowIdReusePolicy: 'REJECT_DUPLICATE',
      workflowTaskTimeout: WORKFLOW_TASK_TIMEOUT,
      parentClosePolicy: 'REQUEST_CANCEL',
    });
  } catch (error) {
    if (!(error instanceof TemporalFailure) || CancellationScope.current().consideredCancelled) throw error;
  }
}
