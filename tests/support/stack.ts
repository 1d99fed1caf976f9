import { Client as TemporalClient, Connection } from '@temporalio/client';
import { pino } from 'pino';
import { test as base, onTestFailed } from 'vitest';
import { createClient, type Client } from '../../client/index.ts';
import type { ProviderModel } from '../../contracts/models.ts';
import type { StartedRun, StartRunInput } from '../../contracts/runs.ts';
import { openDatabase, type Database } from '../../core/platform/database.ts';
import type { Actor } from '../../core/tenancy/actor.ts';
import { startInstallation, type Installation } from './installation.ts';
import { startScriptedModel, type ScriptedModel } from './scripted-model.ts';
import { createDatabase, nameBucket } from './services.ts';
import { joinInstallation, takeTurns } from './shared-installation.ts';
import { addOwner, localOwner, retireOwner } from './team.ts';
import { watch } from './watch.ts';

export type { WatchedRun } from './watch.ts';
export type Stack = ReturnType<typeof connect>;

interface OwnStack {
  /** For tests of the whole installation, rather than of one organization in it. The other two imply it. */
  own?: true;
  env?: NodeJS.ProcessEnv;
  /** Its own Postgres and MinIO, for tests that kill them. Otherwise it uses the shared ones, and starts sooner. */
  ownServices?: boolean;
}

interface SharedStack {
  /** What the organization's provider says of the scripted model. */
  modelFacts?: Omit<ProviderModel, 'name'>;
}

/**
 * A `test` with a running installation (`stack`) and the model that it talks to (`model`). By default that is the one
 * which all files share, where this file has an organization and a workspace of its own.
 */
export function testWithStack({ modelFacts, ...own }: OwnStack & SharedStack = {}) {
  return base.extend<{
    $file: { modelServer: ScriptedModel; running: Stack };
    $test: { model: ScriptedModel; stack: Stack };
  }>({
    modelServer: [
      async ({}, use) => {
        const model = await startScriptedModel();
        await use(model);
        await model.close();
      },
      { scope: 'file' },
    ],
    running: [
      async ({ modelServer }, use) => {
        const stack = await (Object.keys(own).length > 0
          ? startStack(modelServer, own)
          : joinStack(modelServer, modelFacts));
        await use(stack);
        await stack.dispose();
      },
      { scope: 'file' },
    ],
    async model({ modelServer }, use) {
      modelServer.reset();
      await use(modelServer);
    },
    async stack({ running }, use) {
      onTestFailed(() => console.error(running.logs('api', 'worker').split('\n').slice(-30).join('\n')));
      await running.untilHealthy();
      await use(running);
      await running.endTest();
    },
  });
}

export const test = testWithStack();

export async function startStack(model: ScriptedModel, { env, ownServices }: OwnStack = {}): Promise<Stack> {
  const shared = ownServices ? {} : { DATABASE_URL: await createDatabase(), ...(await nameBucket()) };
  const installation = await startInstallation({
    OPENAI_BASE_URL: model.url,
    PERDURE_MODEL: 'scripted',
    ...shared,
    ...env,
  });
  const db = openDatabase(installation.databaseUrl, pino({ level: 'silent' }));
  return connect(installation, db, await localOwner(db));
}

async function joinStack(model: ScriptedModel, facts: SharedStack['modelFacts']): Promise<Stack> {
  const installation = await joinInstallation();
  const { DATABASE_URL } = installation.env;
  const turns = await takeTurns(DATABASE_URL!);
  const db = openDatabase(DATABASE_URL!, pino({ level: 'silent' }));
  const provider = { baseUrl: model.url, model: { name: 'scripted', ...facts } };
  const owner = await addOwner({ db, provider });
  installation.env.PERDURE_TOKEN = owner.key;
  installation.dispose = async () => {
    installation.endCommands();
    await turns.end();
  };
  for (const name of ['kill', 'freeze', 'down'] as const) {
    const act = installation[name] as (...names: never[]) => never;
    installation[name] = (...names) => {
      if (!turns.isAlone()) throw new Error('Other files use this installation. Begin with `await stack.alone()`.');
      return act(...(names as never[]));
    };
  }
  const stack = connect(installation, db, owner);
  const { dispose, endTest } = stack;
  return Object.assign(stack, {
    provider,
    alone: () => turns.alone(),
    async endTest() {
      if (turns.isAlone()) await installation.untilHealthy();
      await endTest().finally(() => turns.giveWay());
    },
    dispose: () => retireOwner(stack).finally(dispose),
  });
}

function connect(installation: Installation, db: Database, owner: Actor) {
  const client = createClient({ url: installation.url, token: installation.token });
  const temporal = new TemporalClient({ connection: Connection.lazy({ address: installation.temporalAddress }) });
  const leaving = new AbortController();
  const stopInstallation = installation.dispose;

  const start = async (task: string, more: Partial<StartRunInput> = {}, as: Client = client) =>
    watch(as, await as.runs.start({ task, ...more }), leaving.signal);

  async function stopActiveRuns() {
    for (const { id } of (await client.runs.list({ status: 'running' })).items) await client.runs.stop(id);
  }

  return Object.assign(installation, {
    /** The operator, who owns this file's workspace. */
    owner,
    /** The typed client, as that owner. */
    client,
    db,
    temporal,
    start,
    watch: (started: StartedRun, as: Client = client) => watch(as, started, leaving.signal),
    /** Starts a task and waits for it to complete. */
    async run(task: string, more?: Partial<StartRunInput>, as?: Client) {
      const run = await start(task, more, as);
      return Object.assign(run, { completed: await run.until('run.completed') });
    },
    /** A file of a conversation's sandbox, from its newest snapshot. */
    async readFile({ conversationId }: { conversationId: string }, path: string) {
      const { sandboxId } = await client.conversations.get(conversationId);
      return (await client.files.download(sandboxId, { path })).text();
    },
    /** A request with the owner's key, for what the typed client would not send. */
    fetch(path: string, init: Omit<RequestInit, 'headers'> & { headers?: Record<string, string> } = {}) {
      const headers = { authorization: `Bearer ${installation.token}`, ...init.headers };
      return fetch(`${installation.url}/api/v1${path}`, { ...init, headers });
    },
    stopActiveRuns,
    /** Waits until no other file's test uses the installation, and keeps them out until this test ends. */
    alone: async () => {},
    endTest: stopActiveRuns,
    dispose: async () => {
      leaving.abort();
      await Promise.all([db.destroy(), temporal.connection.close()]);
      await stopInstallation();
    },
  });
}
