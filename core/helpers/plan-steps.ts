import type { PlanStep } from '../../contracts/plans.ts';
import { findPlan } from '../plans/plans.ts';
import { Refusal } from '../platform/errors.ts';
import { truncate } from '../platform/text.ts';
import type { ActiveRun, OpenCall } from '../runs/active-run.ts';
import type { Entry } from '../runs/transcript.ts';

// A helper that takes a step of the plan waits for the steps that it depends on, and is told their results.

const BRIEFING_LENGTH = 12_000;

export function dependenciesOf(entries: Entry[], stepId: string): PlanStep[] {
  const steps = findPlan(entries)?.plan.steps ?? [];
  const step = steps.find(({ id }) => id === stepId);
  if (!step)
    throw new Refusal('invalid', `The plan has no step "${stepId}". Add it with update_plan, or leave \`step\` out.`);
  return steps.filter(({ id, status }) => step.depends_on?.includes(id) && status !== 'skipped');
}

/** A later call counts only if nothing between the two has to wait for this one. */
export function isUnderWay({ id }: PlanStep, own: OpenCall, open: OpenCall[]): boolean {
  const barrier = open.find(({ delegates, position }) => !delegates && position > own.position)?.position ?? Infinity;
  return open.some((call) => call.delegates && call.position < barrier && stepOf(call) === id);
}

function stepOf(call: OpenCall): unknown {
  try {
    return (JSON.parse(call.arguments) as { step?: unknown }).step;
  } catch {
    return undefined;
  }
}

/** A new plan tends to reuse the ids of an old one, so an earlier run's report counts only for the same title. */
function findReport({ id, title }: PlanStep, run: ActiveRun, entries: Entry[]): Entry | undefined {
  return entries.findLast(({ runId, message }, index) => {
    if (message.role !== 'tool' || message.failed) return false;
    if (message.view?.kind !== 'helper' || message.view.step !== id) return false;
    if (runId === run.id) return true;
    return findPlan(entries.slice(0, index))?.plan.steps.some((step) => step.id === id && step.title === title);
  });
}

export function resultOf(step: PlanStep, run: ActiveRun, entries: Entry[]): string {
  const { id, title, status, result } = step;
  const report = findReport(step, run, entries)?.message;
  if (!report && status !== 'done') {
    throw new Refusal(
      'invalid',
      `Not started: it depends on step "${id}", which is not done. Do that first, or revise the plan.`,
    );
  }
  return `Result of the earlier step "${title}":\n${truncate(result ?? report?.text ?? 'Done.', BRIEFING_LENGTH)}`;
}
