import { execFile } from 'node:child_process';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { ensureSecrets } from '../cli/stack/home.ts';
import { readState } from '../cli/stack/state.ts';
import { readStatus, type Status } from '../cli/stack/status.ts';
import { createClient, type Client } from '../client/index.ts';
import { NO_PROVIDER } from '../core/models/environment.ts';
import { packageRoot } from '../launcher/paths.js';

export interface Installation extends AsyncDisposable {
  url: string;
  token: string;
  client: Client;
  /** What its API and worker were started with. */
  env: NodeJS.ProcessEnv;
  pids: () => Status['pids'];
  perdure: (...args: string[]) => Promise<string>;
}

// Set but empty, so that no .env file can point a measurement at somebody's real installation.
export const NO_OTHER_SERVICES = {
  PERDURE_URL: '',
  PERDURE_TOKEN: '',
  PERDURE_PUBLIC_URL: '',
  PERDURE_HOST: '',
  DATABASE_URL: '',
  TEMPORAL_ADDRESS: '',
  S3_ENDPOINT: '',
  PERDURE_NETWORK_REACH: 'loopback',
  PERDURE_EMBEDDING_MODEL: 'none',
  PERDURE_MEMORY_LEARNING: 'false',
};

/** The product as `perdure up` starts it, in a temporary home. */
export async function startInstallation(settings: NodeJS.ProcessEnv): Promise<Installation> {
  const home = await mkdtemp(join(tmpdir(), 'perdure-bench-'));
  const env = { ...process.env, ...NO_OTHER_SERVICES, PERDURE_HOME: home, PERDURE_PORT: '0', ...settings };
  const perdure = async (...args: string[]): Promise<string> =>
    (await promisify(execFile)(process.execPath, [join(packageRoot, 'bin/perdure.js'), ...args], { env })).stdout;
  async function dispose(): Promise<void> {
    await perdure('down');
    await rm(home, { recursive: true, force: true });
  }

  await perdure('up', '--detach').catch((error: unknown) => dispose().then(() => Promise.reject(error)));
  const { url = '', connections } = readState(home) ?? {};
  const { ownerKey: token, encryptionKeys } = ensureSecrets(home);
  return {
    url,
    token,
    client: createClient({ url, token }),
    env: { ...env, ...connections, PERDURE_ENCRYPTION_KEYS: encryptionKeys.join() },
    pids: () => readStatus(home).pids,
    perdure,
    [Symbol.asyncDispose]: dispose,
  };
}

export function scriptedSettings(model: { url: string }): NodeJS.ProcessEnv {
  return {
    ...NO_PROVIDER,
    OPENAI_BASE_URL: model.url,
    OPENAI_API_KEY: 'none',
    PERDURE_MODEL: 'scripted',
    PERDURE_SANDBOX: 'bubblewrap',
  };
}

/** Runs a task as a client would, reading every event, and fails unless it completes. */
export async function complete(client: Client, task: string): Promise<string> {
  const { runId } = await client.runs.start({ task });
  const end = await client.runs.result(runId);
  if (end.type !== 'run.completed') throw new Error(`The run did not complete: ${JSON.stringify(end)}`);
  return runId;
}
