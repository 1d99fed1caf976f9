import type { ModelCall, RoutedModel } from '../../models/gateway.ts';
import { spenderOf, type ActiveRun } from '../../runs/active-run.ts';
import type { PassedOver } from '../../runs/entities.ts';
import type { Setup } from '../setup/setup.ts';

/** After this long, a run tries a model that failed it again. */
const PASS_OVER_MS = 5 * 60_000;

export interface Route {
  model: RoutedModel;
  /** The chosen model, if this one stands in for it. */
  insteadOf: string | undefined;
  next: RoutedModel | undefined;
  passedOver: PassedOver[];
}

/** A helper's conversation holds a copy of its lead's choice, which counts for less than its own role's. */
export function callFor(run: ActiveRun, setup: Setup, purpose: ModelCall['purpose']): ModelCall {
  const wishes = run.rootRunId
    ? { choices: [setup.roleModel], inherited: { ...setup.leadModel, ...run.modelChoice } }
    : { choices: [run.modelChoice, setup.roleModel] };
  return { ...spenderOf(run), purpose, ...wishes };
}

/** The first model of the chain that has not just failed this run. */
export function followRoute(run: ActiveRun, chain: [RoutedModel, ...RoutedModel[]]): Route {
  const [chosen] = chain;
  // From the last failure, so that a chain of models which are slow to fail is still walked to its end.
  const passedOver = Date.now() - (run.passedOver.at(-1)?.at ?? 0) < PASS_OVER_MS ? run.passedOver : [];
  const [model = chosen, next] = chain.filter(({ ref }) => !passedOver.some((failed) => failed.model === ref));
  return { model, next, passedOver, insteadOf: model === chosen ? undefined : chosen.ref };
}
