import { setTimeout as sleep } from 'node:timers/promises';
import type { Client, RunEvent } from '../client/index.ts';
import { bash, say, startScriptedModel, type ScriptedModel } from '../tests/support/scripted-model.ts';
import { timed, type Figure, type Report } from './figures.ts';
import { scriptedSettings, startInstallation } from './installation.ts';
import { totalMemory } from './process-memory.ts';

const ROUNDS = 3;
const SETTLE_MS = 20_000;

/** What a person waits for when something starts, stops or dies. Each time is the worst of three. */
export async function benchRecovery(report: Report): Promise<Figure[]> {
  await using cleanUp = new AsyncDisposableStack();
  const model = cleanUp.adopt(await startScriptedModel(), (started) => started.close());
  const installation = cleanUp.use(await startInstallation(scriptedSettings(model)));
  const { client, pids, perdure } = installation;

  report('Measuring recovery, stopping, starting and memory');
  const resumed = await worstOf(() =>
    duringCommand(
      client,
      model,
      'sleep 0.2',
      () => Promise.resolve(process.kill(Number(pids().worker), 'SIGKILL')),
      'run.completed',
    ),
  );
  const stopped = await worstOf(() =>
    duringCommand(client, model, 'sleep 600', (runId) => client.runs.stop(runId), 'run.stopped'),
  );
  const started = await worstOf(() => perdure('down').then(() => timed(() => perdure('up', '--detach'))));
  await sleep(SETTLE_MS);
  return [
    { name: 'From killing the worker mid-command to the end of the run', unit: 's', ours: resumed / 1000, limit: 10 },
    { name: 'From asking to stop a command to the end of the run', unit: 's', ours: stopped / 1000, limit: 1 },
    { name: 'Warm start', unit: 's', ours: started / 1000, limit: 10 },
    { name: 'Idle memory of all processes (PSS)', unit: 'MB', ours: totalMemory(pids()), limit: 900 },
    { name: 'The same, with shared pages counted in each (RSS)', unit: 'MB', ours: totalMemory(pids(), 'Rss') },
  ];
}

async function worstOf(measure: () => Promise<number>): Promise<number> {
  let worst = 0;
  for (let round = 0; round < ROUNDS; round++) worst = Math.max(worst, await measure());
  return worst;
}

/** The time from `interrupt`, called once the command is under way, to the run's end. */
async function duringCommand(
  client: Client,
  model: ScriptedModel,
  command: string,
  interrupt: (runId: string) => Promise<unknown>,
  expected: RunEvent['type'],
): Promise<number> {
  model.reset();
  model.replies(bash(`echo started; ${command}`), say('Done.'));
  const { runId } = await client.runs.start({ task: 'Work' });
  let began: number | undefined;
  for await (const event of client.runs.events(runId)) {
    if (event.type === expected && began) return performance.now() - began;
    if (event.type !== 'message.delta' || began) continue;
    began = performance.now();
    await interrupt(runId);
  }
  throw new Error(`Run ${runId} did not end with ${expected} after it was interrupted.`);
}
