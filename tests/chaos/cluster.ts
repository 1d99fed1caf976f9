import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pino } from 'pino';
import { scriptedSettings, startInstallation } from '../../bench/installation.ts';
import { application, APPLICATIONS } from '../../cli/stack/applications.ts';
import { stopApplications } from '../../cli/stack/down.ts';
import { createHome, ensureSecrets } from '../../cli/stack/home.ts';
import { keepRunning } from '../../cli/stack/keep-running.ts';
import { claimPort } from '../../cli/stack/ports.ts';
import { readStatus } from '../../cli/stack/status.ts';
import { loadConfig } from '../../core/platform/config.ts';
import { openDatabase } from '../../core/platform/database.ts';
import { chooseBackend } from '../../core/sandboxes/backends/index.ts';
import { openLink, type Link } from './links.ts';

export type Cluster = Awaited<ReturnType<typeof startCluster>>;

/**
 * An installation as `perdure up` starts it, and a second host with an API and a worker. That host reaches the services
 * through links that can be cut, and has a small disk where this user may mount one.
 */
export async function startCluster(model: { url: string }, cleanUp: AsyncDisposableStack, logsFolder?: string) {
  const first = cleanUp.use(await startInstallation({ ...scriptedSettings(model), PERDURE_DRAIN_SECONDS: '2' }));
  const firstHome = first.env.PERDURE_HOME!;
  const keeperHome = mkdtempSync(join(tmpdir(), 'perdure-chaos-'));
  cleanUp.defer(() => rmSync(keeperHome, { recursive: true, force: true }));
  cleanUp.defer(() => {
    for (const [name, home] of Object.entries(logsFolder ? { first: firstHome, second: keeperHome } : {})) {
      cpSync(join(home, 'logs'), join(logsFolder!, name), { recursive: true });
    }
  });
  createHome(keeperHome);
  const disk = join(keeperHome, 'disk');
  mkdirSync(disk);
  const hasOwnDisk = spawnSync('mount', ['-t', 'tmpfs', '-o', 'size=128m', 'tmpfs', disk]).status === 0;
  if (hasOwnDisk) cleanUp.defer(() => void spawnSync('umount', ['--lazy', disk]));

  const env: NodeJS.ProcessEnv = {
    ...first.env,
    PERDURE_HOME: disk,
    PERDURE_PORT: String(await claimPort(keeperHome, 'api')),
    PERDURE_ENCRYPTION_KEYS: ensureSecrets(firstHome).encryptionKeys.join(),
  };
  const links: Record<string, Link> = {};
  for (const [name, setting] of Object.entries({
    postgres: 'DATABASE_URL',
    temporal: 'TEMPORAL_ADDRESS',
    minio: 'S3_ENDPOINT',
  })) {
    const [address, port] = /127\.0\.0\.1:(\d+)/.exec(env[setting]!)!;
    links[name] = cleanUp.use(await openLink(Number(port)));
    env[setting] = env[setting]!.replace(address, `127.0.0.1:${links[name].port}`);
  }

  const backends = { first: await chooseBackend(loadConfig(first.env)), second: await chooseBackend(loadConfig(env)) };
  const leaving = new AbortController();
  cleanUp.defer(async () => {
    leaving.abort();
    await stopApplications(keeperHome);
    for (const { id } of await backends.second.list()) await backends.second.destroy(id);
  });
  const keeper = { home: keeperHome, signal: leaving.signal, report() {}, onReady() {} };
  await Promise.all(
    APPLICATIONS.map((name) =>
      keepRunning(
        application(name, () => env),
        keeper,
      ),
    ),
  );

  return {
    first,
    urls: [first.url, `http://127.0.0.1:${env.PERDURE_PORT}`],
    db: cleanUp.adopt(openDatabase(first.env.DATABASE_URL!, pino({ level: 'silent' })), (db) => db.destroy()),
    links,
    backends,
    disk,
    hasOwnDisk,
    /** Those that are alive now. */
    pids(): Record<string, number | undefined> {
      const { api, worker } = readStatus(keeperHome).pids;
      return { ...first.pids(), 'second api': api, 'second worker': worker };
    },
  };
}
