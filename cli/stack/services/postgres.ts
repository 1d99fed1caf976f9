import { execFile } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, readlinkSync, realpathSync } from 'node:fs';
import { rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { attempt } from '../../../contracts/attempt.ts';
import { messageOf, Refusal } from '../../../core/platform/errors.ts';
import { identify } from '../../../launcher/processes.js';
import { ensureSecrets } from '../home.ts';
import { claimPort, LOOPBACK } from '../ports.ts';
import { bareEnvironment, stopProcess, type Launch, type Service } from '../service.ts';

const USER = 'perdure';
const DATABASE = 'perdure';

// Durability keeps its defaults: fsync and synchronous commits are on.
const SETTINGS = {
  listen_addresses: LOOPBACK,
  // A socket's path is limited to about 100 bytes, and a home's is not.
  unix_socket_directories: '',
  shared_buffers: '64MB',
  // Kept in the data folder, where a restart clears it. In /dev/shm it would leak with every kill.
  dynamic_shared_memory_type: 'mmap',
  io_method: 'sync',
  jit: 'off',
  timezone: 'UTC',
  log_timezone: 'UTC',
  log_checkpoints: 'off',
  // The details of an error quote rows, and so what people wrote.
  log_error_verbosity: 'terse',
};

export const postgresFolder = (home: string): string => join(home, 'postgres');

export function postgres(home: string, programs: string): Service {
  const data = postgresFolder(home);
  const pidFile = join(data, 'postmaster.pid');
  return {
    name: 'postgres',
    async prepare() {
      const password = ensureSecrets(home).postgresPassword;
      if (!existsSync(data)) await createCluster(home, programs, data, password);
      await endLeftovers(data);
      // Postgres would take a zombie, or a stranger with the same id, for a running server. Its shared memory still
      // keeps two servers off one folder.
      await rm(pidFile, { force: true });
      const port = await claimPort(home, 'postgres');
      const settings = Object.entries({ ...SETTINGS, port }).flatMap(([name, value]) => ['-c', `${name}=${value}`]);
      return {
        command: unprivileged([join(programs, 'bin/postgres'), '-D', data, ...settings]),
        env: environment(home),
        provides: { DATABASE_URL: `postgres://${USER}:${password}@${LOOPBACK}:${port}/${DATABASE}` },
        isReady: async () => /^ready\b/m.test(attempt(() => readFileSync(pidFile, 'utf8')) ?? ''),
      };
    },
  };
}

/** The backends of a killed postmaster run on until their query ends, and keep a new one from starting. */
export async function endLeftovers(data: string): Promise<void> {
  if (process.platform !== 'linux' || !existsSync(join(data, 'postmaster.pid'))) return;
  const folder = realpathSync(data);
  const leftovers = readdirSync('/proc')
    .filter((pid) => /^\d+$/.test(pid) && attempt(() => readlinkSync(`/proc/${pid}/cwd`)) === folder)
    .filter((pid) => attempt(() => readFileSync(`/proc/${pid}/comm`, 'utf8')) === 'postgres\n')
    .flatMap((pid) => identify(Number(pid)) ?? []);
  await Promise.all(leftovers.map((leftover) => stopProcess(leftover, 'SIGKILL')));
}

/** Made aside and moved into place, so that an interrupted first start leaves no half of a cluster. */
async function createCluster(home: string, programs: string, data: string, password: string): Promise<void> {
  const [draft, passwordFile] = [`${data}.new`, join(home, 'run', 'postgres-password')];
  const run = async (command: Launch['command'], input = ''): Promise<void> => {
    const [program, ...args] = unprivileged(command);
    const running = promisify(execFile)(program, args, { cwd: home, env: environment(home) });
    running.child.stdin?.on('error', () => {}).end(input);
    await running;
  };
  await endLeftovers(draft);
  await rm(draft, { recursive: true, force: true, maxRetries: 5 });
  await writeFile(passwordFile, password, { mode: 0o600 });
  try {
    await run([
      join(programs, 'bin/initdb'),
      `--pgdata=${draft}`,
      `--username=${USER}`,
      `--pwfile=${passwordFile}`,
      '--auth=scram-sha-256',
      '--encoding=UTF8',
      // Postgres's own collation: one from the system may change with an upgrade, and corrupt indexes.
      '--locale-provider=builtin',
      '--builtin-locale=C.UTF-8',
      '--locale=C',
      `--lc-ctype=${process.platform === 'darwin' ? 'en_US.UTF-8' : 'C.UTF-8'}`,
    ]);
    const single = ['--single', '-D', draft, '-c', 'exit_on_error=on', 'postgres'];
    await run([join(programs, 'bin/postgres'), ...single], `create database ${DATABASE}\n`);
    await rename(draft, data);
  } catch (cause) {
    const advice = /unshare(:| ENOENT)/.test(messageOf(cause))
      ? 'Postgres refuses to run as root, and `unshare --user` does not work here. Run Perdure as an ordinary user, or set DATABASE_URL.'
      : `Postgres could not create its data in ${data}.`;
    throw new Refusal('unavailable', `${advice}\n${messageOf(cause).trim()}`, { cause });
  } finally {
    await rm(passwordFile, { force: true });
  }
}

/** Postgres refuses root. In a user namespace it has another id and no capabilities, yet still owns root's files. */
function unprivileged(command: Launch['command']): Launch['command'] {
  return process.getuid?.() === 0 ? ['unshare', '--user', '--map-user=1000', '--map-group=1000', ...command] : command;
}

function environment(home: string): NodeJS.ProcessEnv {
  // With no locale named, Postgres on macOS starts threads to find one, and then refuses to run.
  return { ...bareEnvironment(home), LC_ALL: 'C' };
}
