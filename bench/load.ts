import { get } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { pino } from 'pino';
import { openDatabase } from '../core/platform/database.ts';
import { bash, say, startScriptedModel, textOf } from '../tests/support/scripted-model.ts';
import { addMember, type Teammate } from '../tests/support/team.ts';
import { median, timed, type Figure, type Report } from './figures.ts';
import { scriptedSettings, startInstallation } from './installation.ts';
import { memoryByProcess } from './process-memory.ts';

const MEMBERS = 20;
const STREAMS = 1000;
const MODEL_CALLS = 8;
const REPLY_MS = 5000;
const SOAK_MINUTES = 20;
const WARM_UP = 'Warm up';

interface Rig {
  /** Times one run, from its request to its last event, while `streams` readers follow it. */
  run: (index: number, streams: number) => Promise<number>;
  /** Megabytes, by process. */
  memory: () => Record<string, number>;
}

const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);
const range = (length: number): number[] => Array.from({ length }, (_, index) => index);

export async function benchLoad(report: Report): Promise<Figure[]> {
  await using cleanUp = new AsyncDisposableStack();
  const rig = await startRig(cleanUp, report);
  report('Measuring one run alone');
  const alone = await rig.run(0, 1);
  const figures: Figure[] = [];
  for (const runs of [100, 200]) {
    report(`Measuring ${runs} runs at once, with ${STREAMS} open streams`);
    let peak = 0;
    const sampler = setInterval(() => (peak = Math.max(peak, sum(Object.values(rig.memory())))), 3000);
    const times = await Promise.all(range(runs).map((index) => rig.run(index, STREAMS / runs))).finally(() =>
      clearInterval(sampler),
    );
    const hasTarget = runs === 100;
    figures.push(
      {
        name: `A run among ${runs}, against one alone`,
        unit: 's',
        ours: sum(times) / runs / 1000,
        reference: alone / 1000,
        limit: hasTarget ? 1 / 0.8 : undefined,
      },
      { name: `Peak memory with ${runs} runs`, unit: 'MB', ours: peak, limit: hasTarget ? 3000 : undefined },
    );
  }
  return figures;
}

export async function benchSoak(report: Report): Promise<Figure[]> {
  await using cleanUp = new AsyncDisposableStack();
  const rig = await startRig(cleanUp, report);
  const samples: Record<string, number>[] = [];
  let [completed, isOver] = [0, false];
  async function keepBusy(index: number): Promise<void> {
    await sleep((index / 100) * MODEL_CALLS * REPLY_MS);
    for (; !isOver; completed++) await rig.run(index, STREAMS / 100);
  }
  async function sample(): Promise<void> {
    while (samples.length < SOAK_MINUTES * 6) {
      await sleep(10_000);
      const latest = rig.memory();
      if (samples.push(latest) % 6 > 0) continue;
      const sizes = Object.entries(latest).map(([name, size]) => `${name} ${Math.round(size)}`);
      report(`Minute ${samples.length / 6}: ${completed} runs; MB: ${sizes.join(', ')}`);
    }
    isOver = true;
  }
  await Promise.all([...range(100).map(keepBusy), sample()]);

  // The first quarter fills caches and pools, which are meant to fill.
  const quarter = samples.length / 4;
  const compare = (name: string, size: (sample: Record<string, number>) => number): Figure => ({
    name: `Memory of ${name} in the soak's last quarter, against its second`,
    unit: 'MB',
    ours: median(samples.slice(-quarter).map(size)),
    reference: median(samples.slice(quarter, 2 * quarter).map(size)),
  });
  return [
    { ...compare('everything', (one) => sum(Object.values(one))), limit: 1.1 },
    ...Object.keys(rig.memory()).map((name) => compare(name, (one) => one[name] ?? 0)),
    { name: 'Runs completed in the soak', unit: 'runs', ours: completed },
  ];
}

async function startRig(cleanUp: AsyncDisposableStack, report: Report): Promise<Rig> {
  const model = cleanUp.adopt(await startScriptedModel({ keep: 1 }), (started) => started.close());
  model.respond(({ messages }) => {
    const isWarmUp = textOf(messages.find(({ role }) => role === 'user')).includes(WARM_UP);
    const step = messages.filter(({ role }) => role === 'tool').length + 1;
    const reply = step < (isWarmUp ? 3 : MODEL_CALLS) ? bash(`echo ${step} $RANDOM > step.txt`) : say('Done.');
    return isWarmUp ? reply : sleep(REPLY_MS, reply);
  });
  const { url, env, client, pids } = cleanUp.use(await startInstallation(scriptedSettings(model)));
  const db = cleanUp.adopt(openDatabase(env.DATABASE_URL ?? '', pino({ level: 'silent' })), (open) => open.destroy());
  await client.workspaces.apply({ limits: { runs: 250 } });
  const members = await Promise.all(range(MEMBERS).map(() => addMember({ db, url })));

  async function complete({ client: own, key }: Teammate, task: string, streams: number): Promise<void> {
    const { runId } = await own.runs.start({ task, trigger: 'console' });
    const watchers = range(streams - 1).map(() => watch(`${url}/api/v1/runs/${runId}/events`, key));
    const [end] = await Promise.all([own.runs.result(runId), ...watchers]);
    if (end.type !== 'run.completed') throw new Error(`A run did not complete: ${JSON.stringify(end)}`);
  }
  report(`Starting a sandbox for each of ${MEMBERS} members`);
  await Promise.all(members.map((member) => complete(member, WARM_UP, 1)));

  return {
    run: (index, streams) => timed(() => complete(members[index % MEMBERS] as Teammate, 'Work', streams)),
    memory: () => memoryByProcess(pids()),
  };
}

/** Reads a stream to its end without parsing it, since this process shares the cores. */
function watch(url: string, key: string): Promise<void> {
  return new Promise((resolve, reject) => {
    const headers = { authorization: `Bearer ${key}`, accept: 'text/event-stream' };
    get(url, { headers, agent: false }, (response) => {
      if (response.statusCode !== 200) reject(new Error(`A stream was answered with ${response.statusCode}.`));
      response.resume().on('end', resolve).on('error', reject);
    }).on('error', reject);
  });
}
