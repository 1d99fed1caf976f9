import { statfs } from 'node:fs/promises';
import { hostname } from 'node:os';
import { sql } from 'kysely';
import type { ProcessKind, ProcessState } from '../../contracts/operations.ts';
import { VERSION } from '../../launcher/version.js';
import type { Chore } from '../platform/chores.ts';
import { jsonb, now, secondsFromNow, type Database } from '../platform/database.ts';
import { derivedId } from '../platform/ids.ts';
import type { Services } from '../platform/services.ts';

const REPORT_SECONDS = 5;
const FORGET_SECONDS = 3600;

export const IS_ALIVE = sql<boolean>`processes.seen_at > ${secondsFromNow(-4 * REPORT_SECONDS)}`;

export interface Presence {
  chore: Chore;
  withdraw(): Promise<void>;
}

export function announceProcess({ db, config, chores }: Services, kind: ProcessKind): Presence {
  const id = derivedId('proc', kind, hostname(), config.PERDURE_HOME, kind === 'api' ? config.PERDURE_PORT : 0);
  const own = { id, kind, hostname: hostname(), version: VERSION, startedAt: new Date() };

  async function report(): Promise<void> {
    // An API that runs alone may have no home.
    const { bsize, blocks, bavail } = await statfs(config.PERDURE_HOME).catch(() => statfs('/'));
    const use = { memoryBytes: process.memoryUsage.rss(), diskBytes: bsize * blocks, diskFreeBytes: bsize * bavail };
    const state = { ...own, ...use, chores: jsonb(chores.states()), seenAt: now };
    await db
      .with('forgotten', (query) =>
        query.deleteFrom('processes').where('id', '!=', id).where('seenAt', '<', secondsFromNow(-FORGET_SECONDS)),
      )
      .insertInto('processes')
      .values(state)
      .onConflict((conflict) => conflict.column('id').doUpdateSet(state))
      .execute();
  }

  return {
    chore: { name: 'report on this process', seconds: REPORT_SECONDS, run: report },
    async withdraw() {
      // With the database away, it is shown as lost.
      await db
        .deleteFrom('processes')
        .where('id', '=', id)
        .execute()
        .catch(() => {});
    },
  };
}

export async function listProcesses(db: Database): Promise<ProcessState[]> {
  const rows = await db
    .selectFrom('processes')
    .selectAll()
    .select(IS_ALIVE.as('alive'))
    .orderBy('kind')
    .orderBy('hostname')
    .orderBy('id')
    .execute();
  return rows.map((row) => ({ ...row, startedAt: row.startedAt.toISOString(), seenAt: row.seenAt.toISOString() }));
}
