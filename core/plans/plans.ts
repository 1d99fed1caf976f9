import type { Plan } from '../../contracts/plans.ts';
import { onRefusal } from '../platform/errors.ts';
import type { Services } from '../platform/services.ts';
import type { ActiveRun } from '../runs/active-run.ts';
import type { Entry } from '../runs/transcript.ts';
import { latestSnapshot, statPath } from '../snapshots/index.ts';

type Deps = Pick<Services, 'db' | 'objects'>;

/** The plan is the newest result of `update_plan`, so retries and forks have the right one with no further work. */
export function findPlan(entries: Entry[]): { plan: Plan; runId: string } | undefined {
  const entry = entries.findLast(({ message }) => message.role === 'tool' && message.view?.kind === 'plan');
  const view = entry?.message.role === 'tool' ? entry.message.view : undefined;
  return entry && view?.kind === 'plan' ? { plan: view, runId: entry.runId } : undefined;
}

/** What stands between a run and the end of its own plan. It is told once, and may then finish as it sees fit. */
export async function checkPlan(deps: Deps, run: ActiveRun, entries: Entry[]): Promise<string | undefined> {
  const found = findPlan(entries);
  if (found?.runId !== run.id) return undefined;
  const told = entries.some(
    ({ runId, message }) => runId === run.id && message.role === 'note' && message.subject === 'plan',
  );
  if (told) return undefined;

  const { steps, deliverables = [] } = found.plan;
  const problems = steps
    .filter(({ status }) => status === 'pending' || status === 'in_progress')
    .map(({ title }) => `- The step "${title}" is not marked as done.`);
  for (const path of deliverables) {
    if (!(await exists(deps, run, path))) problems.push(`- The deliverable ${path} is missing or empty.`);
  }
  if (problems.length === 0) return undefined;
  const advice = 'Finish the work or revise the plan, and then answer again. Say so if something cannot be done.';
  return ['Before you finish:', ...problems, advice].join('\n');
}

async function exists(deps: Deps, { sandboxId }: ActiveRun, path: string): Promise<boolean> {
  const snapshot = await latestSnapshot(deps.db, sandboxId);
  const found = snapshot && (await statPath(deps, snapshot, path, { follow: true }).catch(onRefusal(() => undefined)));
  return !!found && (found.kind !== 'file' || found.size > 0);
}
