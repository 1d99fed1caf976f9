import { fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import pg from 'pg';
import { loadConfig } from '../core/platform/config.ts';
import { openTemporal } from '../core/platform/temporal.ts';
import type { ScriptedModel } from '../tests/support/scripted-model.ts';
import { countTo, startCountingModel } from './counting-model.ts';
import { interleave, timed, type Figure, type Report } from './figures.ts';
import { timeFirstToken } from './first-token.ts';
import { complete, scriptedSettings, startInstallation, type Installation } from './installation.ts';
import { startLangGraph, type Peer } from './langgraph.ts';

/** The engine alone: an instant model and a tool that does nothing, beside LangGraph on the same Postgres and model. */
export async function benchSteps(report: Report): Promise<Figure[]> {
  await using cleanUp = new AsyncDisposableStack();
  const model = cleanUp.adopt(await startCountingModel(), (started) => started.close());
  const ours = cleanUp.use(await startInstallation(scriptedSettings(model)));
  cleanUp.use(await replaceWorker(ours));
  const peer = {
    modelUrl: model.url,
    databaseUrl: ours.env.DATABASE_URL ?? '',
    toolName: 'echo',
    runTool: (text: string) => Promise.resolve(text),
  };
  const full = cleanUp.use(await startLangGraph({ ...peer, storage: 'full' }));
  const delta = cleanUp.use(await startLangGraph({ ...peer, storage: 'delta' }));

  const last = { ours: '', full: '', delta: '' };
  function timeAStep(steps: number, rounds: number): Promise<Record<keyof typeof last, number>> {
    const task = countTo(steps, 'echo');
    return interleave(rounds, {
      ours: async () => (await timed(async () => (last.ours = await complete(ours.client, task)))) / steps,
      full: async () => (await timed(async () => (last.full = await full.run(task)))) / steps,
      delta: async () => (await timed(async () => (last.delta = await delta.run(task)))) / steps,
    });
  }

  report('Measuring steps beside LangGraph');
  await timeAStep(100, 1);
  const [short, long] = [await timeAStep(20, 9), await timeAStep(200, 3)];
  const token = await timeFirstTokens(ours, full, model);
  const db = cleanUp.adopt(new pg.Client(peer.databaseUrl), (client) => client.end());
  await db.connect();
  const stored = {
    ours: await sizeOfRun(db, ours, last.ours),
    full: await sizeOfThread(db, full, last.full),
    delta: await sizeOfThread(db, delta, last.delta),
  };

  return [
    { name: 'A step, of 20', unit: 'ms', ours: short.ours, reference: short.full, limit: 4 },
    { name: 'A step, of 200', unit: 'ms', ours: long.ours, reference: long.full, limit: 1.25 },
    { name: 'A step, of 20, against delta storage', unit: 'ms', ours: short.ours, reference: short.delta },
    { name: 'A step, of 200, against delta storage', unit: 'ms', ours: long.ours, reference: long.delta },
    { name: 'First token at the client', unit: 'ms', ours: token.ours, reference: token.peer },
    {
      name: 'Stored for 200 steps',
      unit: 'kB',
      ours: stored.ours.written,
      reference: stored.full.written,
      limit: 1 / 50,
    },
    {
      name: "The same, after Postgres's compression",
      unit: 'kB',
      ours: stored.ours.compressed,
      reference: stored.full.compressed,
    },
    {
      name: 'Stored for 200 steps, against delta storage',
      unit: 'kB',
      ours: stored.ours.written,
      reference: stored.delta.written,
    },
  ];
}

async function replaceWorker({ pids, env }: Installation): Promise<AsyncDisposable> {
  const { supervisor, worker } = pids();
  // Held still, the supervisor does not bring its own worker back.
  process.kill(Number(supervisor), 'SIGSTOP');
  process.kill(Number(worker), 'SIGKILL');
  const child = fork(join(import.meta.dirname, 'trivial-worker.ts'), {
    env,
    stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
  });
  const exited = once(child, 'exit');
  await Promise.race([once(child, 'message'), exited]);
  if (child.exitCode !== null || child.signalCode !== null) {
    process.kill(Number(supervisor), 'SIGCONT');
    throw new Error("The benchmark's worker ended before it was ready.");
  }
  return {
    async [Symbol.asyncDispose]() {
      child.kill();
      await exited;
      process.kill(Number(supervisor), 'SIGCONT');
    },
  };
}

/** Ours crosses HTTP. */
function timeFirstTokens(
  { client }: Installation,
  peer: Peer,
  model: ScriptedModel,
): Promise<Record<'ours' | 'peer', number>> {
  return interleave(21, {
    ours: () =>
      timeFirstToken(model, async (onToken) => {
        const { runId } = await client.runs.start({ task: 'Say something' });
        for await (const event of client.runs.events(runId)) if (event.type === 'message.delta') onToken();
      }),
    peer: () => timeFirstToken(model, (onToken) => peer.run('Say something', onToken)),
  });
}

/** In kB, of rows and without indexes. */
interface Size {
  written: number;
  compressed: number;
}

/** Every row that names the run, and its whole history in Temporal. */
async function sizeOfRun(db: pg.Client, { env }: Installation, runId: string): Promise<Size> {
  const temporal = openTemporal(loadConfig(env));
  let historyBytes = 0;
  for await (const { historySize = 0 } of temporal.workflow.list({ query: `WorkflowId = '${runId}'` }))
    historyBytes += historySize;
  await temporal.connection.close();
  const rows = await sizeOfRows(db, 'public', 'run_id', runId);
  return { written: rows.written + historyBytes / 1000, compressed: rows.compressed + historyBytes / 1000 };
}

function sizeOfThread(db: pg.Client, { schema }: Peer, thread: string): Promise<Size> {
  return sizeOfRows(db, schema, 'thread_id', thread);
}

async function sizeOfRows(db: pg.Client, schema: string, key: string, value: string): Promise<Size> {
  const { rows: columns } = await db.query<{ table: string; name: string; type: string }>(
    `select table_name as table, column_name as name, data_type as type from information_schema.columns
     where table_schema = $1 and table_name in
       (select table_name from information_schema.columns where table_schema = $1 and column_name = $2)`,
    [schema, key],
  );
  const size = { written: 0, compressed: 0 };
  for (const { table, name, type } of columns) {
    const content = `"${name}"${type === 'bytea' ? '' : '::text'}`;
    const { rows } = await db.query<Record<keyof Size, string | null>>(
      `select sum(octet_length(${content})) as written, sum(pg_column_size("${name}")) as compressed
       from "${schema}"."${table}" where "${key}" = $1`,
      [value],
    );
    size.written += Number(rows[0]?.written) / 1000;
    size.compressed += Number(rows[0]?.compressed) / 1000;
  }
  return size;
}
