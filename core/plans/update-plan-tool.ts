import { Plan, type PlanStep } from '../../contracts/plans.ts';
import { Refusal } from '../platform/errors.ts';
import { defineTool } from '../tools/tool.ts';

export const updatePlan = defineTool({
  name: 'update_plan',
  description: 'Set your whole plan, which people see live. Send it again whenever a step starts, ends or changes.',
  input: Plan,
  effect: 'ordered',
  leadOnly: true,
  exemptFromSkills: () => true,
  writtenBy: 'us',
  guidance: { work: 'For work of many steps, keep a plan, and revise it as results come in.' },
  title: ({ steps }) => `Plan: ${steps.filter(({ status }) => status === 'done').length} of ${steps.length} done`,
  run(plan) {
    checkDependencies(plan.steps);
    const deliverables = plan.deliverables?.length ? [`Deliverables: ${plan.deliverables.join(', ')}`] : [];
    const text = ['The plan is now:', ...plan.steps.map(describe), ...deliverables].join('\n');
    return Promise.resolve({ text, pin: 'plan', view: { kind: 'plan', ...plan } });
  },
});

function describe({ id, title, status, depends_on: needs = [], result }: PlanStep): string {
  return `- ${id} [${status}] ${title}${needs.length > 0 ? ` (after ${needs.join(', ')})` : ''}${result ? `: ${result}` : ''}`;
}

function checkDependencies(steps: PlanStep[]): void {
  const refuse = (problem: string): Refusal => new Refusal('invalid', `The plan was not changed: ${problem}`);
  const ids = new Set(steps.map(({ id }) => id));
  if (ids.size < steps.length) throw refuse('two steps have the same id.');
  const unknown = steps.flatMap(({ depends_on: needs = [] }) => needs).find((id) => !ids.has(id));
  if (unknown) throw refuse(`a step depends on "${unknown}", which is not in it.`);
  while (ids.size > 0) {
    const free = steps.find(({ id, depends_on: needs = [] }) => ids.has(id) && !needs.some((other) => ids.has(other)));
    if (!free) throw refuse(`the steps ${[...ids].join(', ')} wait for each other.`);
    ids.delete(free.id);
  }
}
