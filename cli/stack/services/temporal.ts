import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { claimPort, LOOPBACK } from '../ports.ts';
import { answersOk } from '../probe.ts';
import { bareEnvironment, type Service } from '../service.ts';

const RETENTION = '720h';

export const DYNAMIC_CONFIG = {
  // These two, with the write-ahead log, make a step about five times as fast.
  'history.transferProcessorMaxPollRPS': 10_000,
  'system.enableActivityEagerExecution': true,
  // Fairness and priority keys order a queue only within one partition.
  'matching.enableFairness': true,
  'matching.numTaskqueueReadPartitions': 1,
  'matching.numTaskqueueWritePartitions': 1,
  'frontend.enableServerVersionCheck': false,
  // The development server would otherwise read its search attributes from disk for nearly every request.
  'system.forceSearchAttributesCacheRefreshOnRead': false,
  // Keeps a web page from reaching the HTTP API under a name of its own that resolves to this machine.
  'frontend.httpAllowedHosts': [`${LOOPBACK}:*`],
};
/** Otherwise it keeps thousands of workflows in memory, and nearly all of them have ended. */
const SMALL_CACHE = { 'history.hostLevelCacheMaxSize': 1000 };
/** Its heap is small and changes fast, so by default much of its time goes to collecting garbage. */
const FEWER_COLLECTIONS = { GOGC: '400' };
const PRAGMAS = ['journal_mode=WAL', 'synchronous=FULL'];

export function temporal(home: string, programs: string, namespace: string): Service {
  const program = join(programs, 'bin/temporal');
  const folder = join(home, 'temporal');
  const env = { ...bareEnvironment(home), ...FEWER_COLLECTIONS, TEMPORAL_VERSION_CHECK_DISABLED: '1' };

  /** The server has no option for it, and would keep finished runs for one day. */
  async function ensureRetention(address: string): Promise<boolean> {
    const done = join(folder, `retention-${encodeURIComponent(namespace)}`);
    if (existsSync(done)) return true;
    const update = ['operator', 'namespace', 'update', '--namespace', namespace, '--retention', RETENTION];
    try {
      await promisify(execFile)(program, [...update, '--address', address], { env, timeout: 30_000 });
    } catch {
      return false;
    }
    await writeFile(done, RETENTION);
    return true;
  }

  return {
    name: 'temporal',
    async prepare() {
      await mkdir(folder, { recursive: true, mode: 0o700 });
      const port = await claimPort(home, 'temporal');
      const uiPort = await claimPort(home, 'temporalUi');
      const [address, uiUrl] = [`${LOOPBACK}:${port}`, `http://${LOOPBACK}:${uiPort}`];
      return {
        command: [
          program,
          'server',
          'start-dev',
          `--ip=${LOOPBACK}`,
          `--port=${port}`,
          `--ui-port=${uiPort}`,
          `--namespace=${namespace}`,
          // Relative to the home, because it goes into a URI, where ? # and % would mean something else.
          '--db-filename=temporal/temporal.db',
          ...PRAGMAS.map((pragma) => `--sqlite-pragma=${pragma}`),
          ...Object.entries({ ...DYNAMIC_CONFIG, ...SMALL_CACHE }).map(
            ([key, value]) => `--dynamic-config-value=${key}=${JSON.stringify(value)}`,
          ),
        ],
        env,
        provides: { TEMPORAL_ADDRESS: address, TEMPORAL_UI_URL: uiUrl },
        isReady: async () =>
          (await answersOk(`${uiUrl}/api/v1/namespaces/${encodeURIComponent(namespace)}`)) && ensureRetention(address),
      };
    },
  };
}
