import type { RunLimits } from '../../contracts/agent.ts';
import type { Signalled, StepPlan, StepRef } from '../../contracts/workflows.ts';
import type { ActiveRun } from '../runs/active-run.ts';
import type { BudgetStatus } from '../usage/budgets.ts';

/** One look at a run that is about to ask its model. */
export interface RunAtStep {
  ref: StepRef & Signalled;
  run: ActiveRun;
  setup: { limits: RunLimits };
  /** Read in one query, so that a check with nothing to do costs none. */
  due: Record<'messages' | 'uploads' | 'approvals' | 'manualChanges', boolean> & { budgets: BudgetStatus[] };
}

/** A plan for the workflow, `again` after a change to the run, or nothing if the model may be asked. */
export type CheckResult = StepPlan | 'again' | undefined;
