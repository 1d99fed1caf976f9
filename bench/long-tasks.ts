import { setTimeout as sleep } from 'node:timers/promises';
import {
  bash,
  call,
  calls,
  say,
  startScriptedModel,
  textOf,
  type ScriptedModel,
} from '../tests/support/scripted-model.ts';
import { interleave, median, type Figure, type Report } from './figures.ts';
import { complete, scriptedSettings, startInstallation, type Installation } from './installation.ts';

const MODEL_MS = 1000;
const HELPER_STEPS = 3;
const STEPS = 2000;

export async function benchLongTasks(report: Report): Promise<Figure[]> {
  await using cleanUp = new AsyncDisposableStack();
  const model = cleanUp.adopt(await startScriptedModel({ keep: 1 }), (started) => started.close());
  const installation = cleanUp.use(
    await startInstallation({ ...scriptedSettings(model), PERDURE_CONTEXT_TOKENS: '16000' }),
  );

  report(`Measuring a run of ${STEPS} steps`);
  await timeSteps(installation, model, 300);
  const steps = await timeSteps(installation, model, STEPS + 10);
  const around = (step: number): number => median(steps.slice(step - 10, step + 10));

  report('Measuring helpers');
  const helpers = await interleave(5, {
    one: () => timeHelpers(installation, model, 1),
    eight: () => timeHelpers(installation, model, 8),
  });
  return [
    { name: 'Eight helpers against one', unit: 'ms', ours: helpers.eight, reference: helpers.one, limit: 1.3 },
    { name: `Step ${STEPS} against step 20`, unit: 'ms', ours: around(STEPS), reference: around(20), limit: 1.5 },
  ];
}

/** From each request to the next, as the model sees them. */
async function timeSteps({ client }: Installation, model: ScriptedModel, count: number): Promise<number[]> {
  const asked: number[] = [];
  model.respond(() =>
    asked.push(performance.now()) > count ? say('Done.') : call('glob', { pattern: `${asked.length}` }),
  );
  await complete(client, 'Work');
  return asked.slice(1).map((time, index) => time - (asked[index] ?? 0));
}

/** From the lead's delegations to its reading the reports, so that its own calls do not flatter the ratio. */
async function timeHelpers({ client }: Installation, model: ScriptedModel, count: number): Promise<number> {
  const asked: number[] = [];
  model.respond(async ({ messages }) => {
    const task = textOf(messages[1]);
    const step = messages.filter(({ role }) => role === 'assistant').length + 1;
    if (task === 'Lead') {
      asked.push(performance.now());
      return step > 1
        ? say('Done.')
        : calls(...Array.from({ length: count }, (_, n) => call('delegate', { task: `part-${n}` })));
    }
    await sleep(MODEL_MS);
    return step < HELPER_STEPS ? bash(`echo ${step} $RANDOM >> ${task}.txt`) : say('Reported.');
  });
  await complete(client, 'Lead');
  return (asked[1] ?? Number.NaN) - (asked[0] ?? 0);
}
