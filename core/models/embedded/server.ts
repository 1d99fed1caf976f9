import { spawn } from 'node:child_process';
import { hash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { closeSync, existsSync, mkdirSync, openSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Agent, fetch } from 'undici';
import { z } from 'zod';
import { attempt } from '../../../contracts/attempt.ts';
import { withFileLock, withFileLockUnlessFull } from '../../../launcher/lock.js';
import { programFile } from '../../../launcher/paths.js';
import { identify, isAlive } from '../../../launcher/processes.js';
import type { Config } from '../../platform/config.ts';
import { codeOf } from '../../platform/errors.ts';
import { truncate } from '../../platform/text.ts';
import { ModelError, type ReplyOptions } from '../model.ts';
import { LOAD_FAILED, PURPOSES, type Purpose } from './protocol.ts';
import type { RuntimeLaunch, RuntimeProperties, RuntimeSettings } from './protocol.ts';
import { notAvailable } from './source.ts';

const POLL_MS = 100;
const STOP_GRACE_MS = 3000;
// The worker's environment holds secrets. llama.cpp gets only its own settings.
const PASSED_ON = /^(PATH|HOME|TMPDIR|(GGML|OMP)_\w+)$/;

const ServerRecord = z.object({
  pid: z.number(),
  started: z.string(),
  url: z.string(),
  key: z.string(),
  settings: z.string(),
});
type ServerRecord = z.infer<typeof ServerRecord>;

const Properties = z.object({ contextTokens: z.number(), callsTools: z.boolean() });

export interface RunningServer extends RuntimeProperties {
  url: string;
  key: string;
}

/** This home's runtime: the one that runs, whichever worker started it, or else a new one. */
export async function ensureServer(
  config: Config,
  { name, ...given }: RuntimeSettings & { name: string },
  options: ReplyOptions,
): Promise<RunningServer> {
  const wanted = { ...given, threads: config.LLAMA_ARG_THREADS };
  const files = filesOf(config, wanted.purpose);
  const env = Object.fromEntries(Object.entries(process.env).filter(([variable]) => PASSED_ON.test(variable)));
  // With the program, so that a runtime from before an upgrade is replaced.
  const sources = [wanted.modelPath, wanted.templatePath, programFile('model')];
  const changedAt = sources.map((path) => path && statSync(path).mtimeMs);
  const tuning = Object.entries(env).filter(([variable]) => variable.includes('_'));
  const settings = hash('sha256', JSON.stringify([wanted, changedAt, tuning.map(String).sort()]));

  const server = await withFileLock(files.lock, async (): Promise<ServerRecord> => {
    options.signal.throwIfAborted();
    const found = readRecord(files);
    if (found?.settings === settings && isAlive(found)) return found;
    if (found) await stop(found, files);
    options.onProgress?.(`Loading ${name}`);
    return start(files, wanted, { env, settings });
  });
  return untilReady(server, files, config, options.signal);
}

export async function stopEmbeddedModel(config: Config): Promise<void> {
  await Promise.all(PURPOSES.map((purpose) => stopRecorded(filesOf(config, purpose))));
}

async function stopRecorded(files: Files): Promise<void> {
  if (!existsSync(files.record)) return;
  await withFileLockUnlessFull(files.lock, async () => {
    const found = readRecord(files);
    if (found) await stop(found, files);
  });
}

type Files = Record<'record' | 'key' | 'lock' | 'log', string>;

function filesOf({ PERDURE_HOME }: Config, purpose: Purpose): Files {
  const folder = join(PERDURE_HOME, purpose);
  return {
    record: join(folder, 'server.json'),
    key: join(folder, 'key'),
    lock: join(folder, 'lock'),
    log: join(PERDURE_HOME, 'logs', `${purpose}.log`),
  };
}

async function start(
  files: Files,
  wanted: RuntimeSettings,
  { env, settings }: { env: NodeJS.ProcessEnv; settings: string },
): Promise<ServerRecord> {
  const port = await freePort();
  const key = randomBytes(24).toString('hex');
  writeFileSync(files.key, key, { mode: 0o600 });
  mkdirSync(dirname(files.log), { recursive: true });
  const log = openSync(files.log, 'w', 0o600);
  const launch: RuntimeLaunch = { ...wanted, port, folder: dirname(files.key) };
  const args = [programFile('model'), JSON.stringify(launch)];
  // Detached, so that a restarted worker finds the model loaded and its prompt cached.
  const child = spawn(process.execPath, args, { env, detached: true, stdio: ['ignore', log, log] });
  closeSync(log);
  child.unref();
  if (child.pid === undefined) throw (await once(child, 'error'))[0];
  const identity = identify(child.pid);
  if (!identity) throw exited(files);
  const record = { ...identity, url: `http://127.0.0.1:${port}`, key, settings };
  writeFileSync(files.record, JSON.stringify(record), { mode: 0o600 });
  return record;
}

async function untilReady(
  server: ServerRecord,
  files: Files,
  config: Config,
  signal: AbortSignal,
): Promise<RunningServer> {
  const { url, key } = server;
  const deadline = Date.now() + config.PERDURE_MODEL_FIRST_TOKEN_SECONDS * 1000;
  const dispatcher = new Agent({ headersTimeout: 10_000 });
  try {
    while (Date.now() < deadline) {
      const answer = await fetch(url, { dispatcher, signal, headers: { authorization: `Bearer ${key}` } })
        .then((response) => response.json())
        .catch(() => undefined);
      const properties = Properties.safeParse(answer).data;
      if (properties) return { url, key, ...properties };
      await sleep(POLL_MS, undefined, { signal });
      if (!isAlive(server)) throw exited(files);
    }
  } finally {
    await dispatcher.destroy();
  }
  await stopRecorded(files);
  throw new ModelError('model_unreachable', `The embedded model server did not become ready. See ${files.log}.`);
}

function exited(files: Files): ModelError {
  const lines = readFileSync(files.log, 'utf8').split('\n');
  const failure = lines.find((line) => line.startsWith(LOAD_FAILED))?.slice(LOAD_FAILED.length);
  // llama.cpp logs the cause, and tells its caller only that it failed.
  const reason = failure && (/error loading model.*/.exec(lines.join('\n'))?.[0] ?? failure);
  // Without an error of its own it was killed, or lost its port, and a new start may well succeed.
  if (!reason) {
    const advice = `Check that there is enough free memory, and see ${files.log}.`;
    return new ModelError('model_unreachable', `The embedded model server ended while it was starting. ${advice}`);
  }
  return notAvailable(
    `llama.cpp could not load the embedded model (${truncate(reason.trim(), 300)}). See ${files.log}.`,
  );
}

async function stop(record: ServerRecord, files: Files): Promise<void> {
  const patientUntil = Date.now() + STOP_GRACE_MS;
  if (isAlive(record)) send(record, 'SIGTERM');
  while (isAlive(record)) {
    if (Date.now() > patientUntil) send(record, 'SIGKILL');
    await sleep(POLL_MS);
  }
  // What it would have removed itself, had it not been killed.
  rmSync(join(dirname(files.record), 'prompts'), { recursive: true, force: true });
  rmSync(files.record, { force: true });
}

function send({ pid }: ServerRecord, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch (error) {
    if (codeOf(error) !== 'ESRCH') throw error;
  }
}

function readRecord(files: Files): ServerRecord | undefined {
  return attempt(() => ServerRecord.parse(JSON.parse(readFileSync(files.record, 'utf8'))));
}

export async function freePort(): Promise<number> {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  return port;
}
