import { spawn } from 'node:child_process';
import { hash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { closeSync, existsSync, mkdirSync, openSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { availableParallelism } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Agent, fetch } from 'undici';
import { z } from 'zod';
import { withFileLock } from '../../../launcher/lock.js';
import { identify, isAlive } from '../../../launcher/processes.js';
import type { Config } from '../../platform/config.ts';
import { codeOf } from '../../platform/errors.ts';
import { truncate } from '../../platform/text.ts';
import { ModelError, type ReplyOptions } from '../model.ts';
import { notAvailable } from './source.ts';

const POLL_MS = 100;
const STOP_GRACE_MS = 3000;
// The worker's environment holds secrets. llama.cpp gets only its own settings.
const PASSED_ON = /^(PATH|HOME|TMPDIR|(LLAMA_ARG|GGML|OMP|MKL)_\w+)$/;

const ServerRecord = z.object({
  pid: z.number(),
  started: z.string(),
  url: z.string(),
  key: z.string(),
  settings: z.string(),
});
type ServerRecord = z.infer<typeof ServerRecord>;
/** Only the worker that started it can learn its exit status. */
type Server = ServerRecord & { status?: Promise<number | null> };

const Properties = z.object({
  default_generation_settings: z.object({ n_ctx: z.number() }),
  chat_template_caps: z.object({ supports_tool_calls: z.boolean() }),
});

/** A home has at most one server for each. */
const PURPOSES = ['model', 'embeddings'] as const;
type Purpose = (typeof PURPOSES)[number];

export interface Launch {
  purpose?: Purpose;
  name: string;
  program: string;
  modelPath: string;
  templatePath: string | undefined;
  contextTokens: number;
}

export interface RunningServer {
  url: string;
  key: string;
  /** Less than was asked for, if the model was trained on less. */
  contextTokens: number;
  callsTools: boolean;
}

/** This home's llama-server: the one that runs, whichever worker started it, or else a new one. */
export async function ensureServer(config: Config, launch: Launch, options: ReplyOptions): Promise<RunningServer> {
  const { purpose = 'model' } = launch;
  const files = filesOf(config, purpose);
  const args = purpose === 'model' ? argumentsFor(config, launch) : embeddingArguments(launch);
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => PASSED_ON.test(name)));
  const changedAt = [launch.modelPath, launch.templatePath].map((path) => path && statSync(path).mtimeMs);
  const tuning = Object.entries(env).filter(([name]) => name.includes('_'));
  const settings = hash('sha256', JSON.stringify([launch.program, args, changedAt, tuning.map(String).sort()]));

  const server = await withFileLock(files.lock, async (): Promise<Server> => {
    options.signal.throwIfAborted();
    const found = readRecord(files);
    if (found?.settings === settings && isAlive(found)) return found;
    if (found) await stop(found, files);
    options.onProgress?.(`Loading ${launch.name}`);
    return start(files, { program: launch.program, args, env, settings });
  });
  return untilReady(server, files, config, options.signal);
}

export async function stopEmbeddedModel(config: Config): Promise<void> {
  await Promise.all(PURPOSES.map((purpose) => stopRecorded(filesOf(config, purpose))));
}

async function stopRecorded(files: Files): Promise<void> {
  if (!existsSync(files.record)) return;
  await withFileLock(files.lock, async () => {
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

function argumentsFor(config: Config, launch: Launch): string[] {
  return [
    ['--model', launch.modelPath],
    launch.templatePath ? ['--chat-template-file', launch.templatePath] : [],
    ['--ctx-size', launch.contextTokens],
    ['--sleep-idle-seconds', config.PERDURE_EMBEDDED_IDLE_SECONDS],
    // A CPU gains nothing from two replies at once, and one slot gives each the whole context.
    ['--parallel', 1],
    ['--cache-ram', 1024],
    // Small models can repeat themselves until the context is full.
    ['--n-predict', Math.ceil(launch.contextTokens / 4)],
    ['--temp', 0.3],
    ['--timeout', Math.ceil(config.PERDURE_MODEL_FIRST_TOKEN_SECONDS)],
    ['--jinja', '--offline', '--no-ui', '--no-slots'],
  ]
    .flat()
    .map(String);
}

function embeddingArguments({ modelPath, contextTokens }: Launch): string[] {
  const slots = 4;
  return [
    ['--model', modelPath],
    ['--parallel', slots],
    ['--ctx-size', slots * contextTokens],
    // An encoder reads a whole text at once.
    ['--batch-size', contextTokens, '--ubatch-size', contextTokens],
    ['--cache-ram', 0],
    // Half the cores, since it works in the background beside runs.
    ['--threads', Math.min(Math.ceil(availableParallelism() / 2), 4)],
    ['--log-verbosity', 1],
    ['--embeddings', '--offline', '--no-ui', '--no-slots'],
  ]
    .flat()
    .map(String);
}

async function start(
  files: Files,
  { program, args, env, settings }: { program: string; args: string[]; env: NodeJS.ProcessEnv; settings: string },
): Promise<Server> {
  const port = await freePort();
  const key = randomBytes(24).toString('hex');
  writeFileSync(files.key, key, { mode: 0o600 });
  mkdirSync(dirname(files.log), { recursive: true });
  const log = openSync(files.log, 'w', 0o600);
  const address = ['--host', '127.0.0.1', '--port', String(port), '--api-key-file', files.key];
  // Detached, so that a restarted worker finds the model loaded and its prompt cached.
  const child = spawn(program, [...args, ...address], { env, detached: true, stdio: ['ignore', log, log] });
  closeSync(log);
  child.unref();
  if (child.pid === undefined) throw (await once(child, 'error'))[0];
  const status = new Promise<number | null>((resolve) => child.once('exit', resolve));
  const identity = identify(child.pid);
  if (!identity) throw exited(files, await status);
  const record = { ...identity, url: `http://127.0.0.1:${port}`, key, settings };
  writeFileSync(files.record, JSON.stringify(record), { mode: 0o600 });
  return { ...record, status };
}

async function untilReady(server: Server, files: Files, config: Config, signal: AbortSignal): Promise<RunningServer> {
  const { url, key } = server;
  const deadline = Date.now() + config.PERDURE_MODEL_FIRST_TOKEN_SECONDS * 1000;
  const dispatcher = new Agent({ headersTimeout: 10_000 });
  try {
    while (Date.now() < deadline) {
      const answer = await fetch(`${url}/props`, { dispatcher, signal, headers: { authorization: `Bearer ${key}` } })
        .then((response) => response.json())
        .catch(() => undefined);
      const properties = Properties.safeParse(answer).data;
      if (properties) {
        const contextTokens = properties.default_generation_settings.n_ctx;
        return { url, key, contextTokens, callsTools: properties.chat_template_caps.supports_tool_calls };
      }
      await sleep(POLL_MS, undefined, { signal });
      if (!isAlive(server)) throw exited(files, await server.status);
    }
  } finally {
    await dispatcher.destroy();
  }
  await stopRecorded(files);
  throw new ModelError('model_unreachable', `The embedded model server did not become ready. See ${files.log}.`);
}

function exited(files: Files, status: number | null | undefined): ModelError {
  const log = readFileSync(files.log, 'utf8');
  const logged = log.split('\n').find((line) => /\berror\b|failed to/i.test(line));
  // On a busy machine, llama.cpp sometimes exits before it has written its last lines.
  const reason = logged ?? (status ? `it exited with status ${status}` : undefined);
  // Without an error of its own it was killed, or lost its port, and a new start may well succeed.
  if (!reason || /couldn't bind/.test(log)) {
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
  try {
    return ServerRecord.parse(JSON.parse(readFileSync(files.record, 'utf8')));
  } catch {
    return undefined;
  }
}

async function freePort(): Promise<number> {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  return port;
}
