import { mkdtempSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { inject, vi } from 'vitest';
import { ensureSecrets, PROCESS_NAMES, type ProcessName } from '../../cli/stack/home.ts';
import { openLogs } from '../../cli/stack/logs.ts';
import { readState } from '../../cli/stack/state.ts';
import { readStatus } from '../../cli/stack/status.ts';
import { NO_PROVIDER } from '../../core/models/environment.ts';
import { identify, isAlive } from '../../launcher/processes.js';
import { PERDURE, spawnCommand, type CliOptions, type CliResult, type RunningCli } from './installation-cli.ts';
import { SMALLEST_WHISPER } from './media.ts';

export type { CliOptions, CliResult, ProcessName, RunningCli };
export type Installation = ReturnType<typeof installationAt>;

const OWN_SETTINGS = /^(PERDURE_(?!CACHE$)|OPENAI_|ANTHROPIC_|TEMPORAL_|OTEL_|S3_|DATABASE_URL$)/;
const POLL = { timeout: 90_000, interval: 50 };

/** A new installation, started with the real command. End it with `dispose()`, or declare it with `await using`. */
export async function startInstallation(env: NodeJS.ProcessEnv = {}): Promise<Installation> {
  const installation = createInstallation(env);
  try {
    await installation.up();
    return installation;
  } catch (error) {
    await installation.dispose();
    throw error;
  }
}

/** The same, not yet started. */
export function createInstallation(extraEnv: NodeJS.ProcessEnv = {}, homePrefix = 'home-') {
  return installationAt(mkdtempSync(join(inject('homesFolder'), homePrefix)), extraEnv);
}

/** Whether or not it is running. */
export function installationAt(home: string, extraEnv: NodeJS.ProcessEnv) {
  const folder = mkdtempSync(join(inject('homesFolder'), 'folder-'));
  const env: NodeJS.ProcessEnv = {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !OWN_SETTINGS.test(name))),
    PERDURE_HOME: home,
    PERDURE_PORT: '0',
    // `auto` would find the developer's own Docker engine.
    PERDURE_SANDBOX: process.platform === 'linux' ? 'bubblewrap' : 'docker',
    // A test talks only to servers that it started, whatever rules it sets.
    PERDURE_NETWORK_REACH: 'loopback',
    // Neither a download, nor side calls that a test did not ask for.
    PERDURE_EMBEDDING_MODEL: 'none',
    PERDURE_MEMORY_LEARNING: 'false',
    PERDURE_SPEECH_MODEL: SMALLEST_WHISPER,
    PERDURE_DRAIN_SECONDS: '1',
    ...NO_PROVIDER,
    ...extraEnv,
  };
  for (const name of Object.keys(NO_PROVIDER)) env[name] ??= '';
  const commands: RunningCli[] = [];

  const state = () => readState(home) ?? fail('The installation is not running.');
  const pids = () => readStatus(home).pids;
  const logs = (...names: ProcessName[]) =>
    openLogs(home, names.length > 0 ? names : PROCESS_NAMES)
      .read()
      .join('\n');
  const processes = (names: ProcessName[]) =>
    names.map((name) => identify(pids()[name] ?? -1) ?? fail(`${name} is not running.`));

  function fail(message: string): never {
    throw new Error(`${message}\n${openLogs(home, PROCESS_NAMES).read(20).join('\n')}`);
  }

  function spawnCli(args: string[], options: CliOptions = {}): RunningCli {
    const command = spawnCommand(process.execPath, [PERDURE, ...args], {
      cwd: folder,
      ...options,
      env: { ...env, ...options.env },
    });
    commands.push(command);
    return command;
  }

  async function succeed(args: string[], options?: CliOptions): Promise<void> {
    const { exitCode, stderr } = await spawnCli(args, options).result;
    if (exitCode !== 0) fail(`perdure ${args.join(' ')} failed: ${stderr}`);
  }

  function endCommands(): void {
    for (const { child } of commands) child.kill('SIGKILL');
  }

  async function dispose(): Promise<void> {
    // First, or a `run` that is riding out the stop could start everything again.
    endCommands();
    for (const pid of Object.values(pids())) if (identify(pid)) process.kill(pid, 'SIGCONT');
    await succeed(['down']);
    // A sandbox may leave folders that cannot be entered; the global teardown tries again.
    for (const path of [home, folder]) await rm(path, { recursive: true, force: true }).catch(() => {});
  }

  return {
    home,
    /** An empty folder in which the commands run. */
    folder,
    env,
    get url() {
      return state().url;
    },
    get token() {
      return env.PERDURE_TOKEN ?? ensureSecrets(home).ownerKey;
    },
    get temporalAddress() {
      return state().connections.TEMPORAL_ADDRESS!;
    },
    get databaseUrl() {
      return state().connections.DATABASE_URL!;
    },
    /** DATABASE_URL, TEMPORAL_…, S3_… and the keys, as a further `perdure worker` or `loadConfig` needs them. */
    get connections(): Record<string, string> {
      return { ...state().connections, PERDURE_ENCRYPTION_KEYS: ensureSecrets(home).encryptionKeys.join() };
    },
    pids,
    logs,
    spawnCli,
    endCommands,
    cli: (args: string[], options?: CliOptions): Promise<CliResult> => spawnCli(args, options).result,
    /** Also the way back after killing the supervisor. */
    up: (options?: CliOptions) => succeed(['up', '--detach'], options),
    down: () => succeed(['down']),

    /** SIGKILL, all at once. Resolves when they are dead, and the supervisor may already be restarting them. */
    async kill(...names: ProcessName[]): Promise<void> {
      const victims = processes(names.toSorted((a, b) => Number(b === 'supervisor') - Number(a === 'supervisor')));
      for (const { pid } of victims) process.kill(pid, 'SIGKILL');
      await vi.waitUntil(() => !victims.some(isAlive), { ...POLL, interval: 5 });
    },
    /** SIGSTOP. Of Postgres it stops only the postmaster, so open connections keep working. */
    freeze: (...names: ProcessName[]) => processes(names).forEach(({ pid }) => process.kill(pid, 'SIGSTOP')),
    thaw: (...names: ProcessName[]) => processes(names).forEach(({ pid }) => process.kill(pid, 'SIGCONT')),

    async untilHealthy(): Promise<void> {
      await vi.waitUntil(() => readStatus(home).healthy, POLL).catch(() => fail('The installation is not healthy.'));
    },
    dispose,
    [Symbol.asyncDispose]: dispose,
  };
}
