import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { openLogs } from '../cli/stack/logs.ts';
import { NO_PROVIDER } from '../core/models/environment.ts';
import type { Figure, Report } from './figures.ts';
import { startInstallation } from './installation.ts';
import { childrenOf } from './process-memory.ts';

const SETTLING_SECONDS = 20;
const SECONDS = 60;

/** What an installation costs while nobody uses it. */
export async function benchIdle(report: Report): Promise<Figure[]> {
  await using installation = await startInstallation(NO_PROVIDER);
  const { env, pids } = installation;
  const admin = new pg.Client(env.DATABASE_URL);
  await admin.connect();
  await admin.query(`alter system set log_statement = 'all'`);
  await admin.query('select pg_reload_conf()');
  await admin.end();

  report(`Watching an idle installation for ${SECONDS} seconds`);
  await sleep(SETTLING_SECONDS * 1000);
  const log = openLogs(env.PERDURE_HOME ?? '', ['postgres']);
  log.read();
  const before = Object.entries(pids()).map(([name, pid]) => ({ name, pid, used: cpuSeconds(pid, name) }));
  await sleep(SECONDS * 1000);
  const shares = before.map(({ name, pid, used }) => ({
    name: `Idle CPU: ${name}`,
    unit: '% of a core',
    ours: ((cpuSeconds(pid, name) - used) / SECONDS) * 100,
  }));
  const statements = log.read().filter((line) => /LOG: +(statement|execute)/.test(line)).length;
  return [
    ...shares,
    { name: 'Idle CPU: all', unit: '% of a core', ours: shares.reduce((sum, { ours }) => sum + ours, 0) },
    { name: 'Idle SQL statements', unit: 'a minute', ours: (statements / SECONDS) * 60 },
  ];
}

/** Postgres works in a process for each connection. */
function cpuSeconds(pid: number, name: string): number {
  const ticks = [pid, ...(name === 'postgres' ? childrenOf(pid) : [])].flatMap((one) => {
    const fields = readFileSync(`/proc/${one}/stat`, 'utf8').split(') ')[1]?.split(' ') ?? [];
    return fields.slice(11, name === 'postgres' ? 15 : 13).map(Number);
  });
  return ticks.reduce((sum, count) => sum + count, 0) / 100;
}
