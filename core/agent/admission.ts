import { sql } from 'kysely';
import type { RunTrigger } from '../../contracts/runs.ts';
import type { Database, Row, Transaction } from '../platform/database.ts';
import { RateLimited } from '../platform/errors.ts';
import { lockByName } from '../platform/locks.ts';
import { getAgentSettings } from './settings.ts';

/** Somebody is waiting at a screen. Runs from anywhere else leave a part of the workspace's places to these. */
export const ATTENDED: RunTrigger[] = ['console', 'cli', 'channel'];
const UNATTENDED_SHARE = 0.8;
export const MAX_QUEUED = 5000;
const BACKLOG_RETRY_SECONDS = 30;

/** A script in a loop would otherwise queue work without end. Schedules and triggers have bounds of their own. */
export async function refuseFullBacklog(db: Database, memberId: string): Promise<void> {
  const waiting = db
    .selectFrom('runs')
    .select('id')
    .where('memberId', '=', memberId)
    // A literal, so that a prepared statement still uses the index of queued runs.
    .where('status', '=', sql.lit('queued' as const));
  if (
    !(await waiting
      .offset(MAX_QUEUED - 1)
      .limit(1)
      .executeTakeFirst())
  )
    return;
  const problem = `You have ${MAX_QUEUED.toLocaleString('en')} runs waiting, which is the limit.`;
  throw new RateLimited(`${problem} Let some start, or stop them.`, BACKLOG_RETRY_SECONDS);
}

/** Whether the run may start now. A yes holds until the commit, so that no two workers give away one place. */
export async function mayStart(tx: Transaction, run: Row<'runs'>): Promise<boolean> {
  await lockByName(tx, `admit ${run.workspaceId}`);
  return hasFreePlace(tx, run);
}

export async function hasFreePlace(db: Database, run: Row<'runs'>): Promise<boolean> {
  const free = await countFreePlaces(db, run.workspaceId);
  return (ATTENDED.includes(run.trigger) ? free.attended : free.unattended) > 0;
}

/** Sub-agents take places too. A run that waits for a person, a timer or its sub-agents takes none. */
export async function countFreePlaces(
  db: Database,
  workspaceId: string,
): Promise<Record<'attended' | 'unattended', number>> {
  const { limits } = await getAgentSettings(db, { workspaceId });
  const { rows } = await sql<{ working: number; attended: number }>`
    select count(*) as working, count(*) filter (where trigger = any(${ATTENDED})) as attended from runs
    where status = 'running' and workspace_id = ${workspaceId} and not unconfirmed
      and not exists (select from open_calls where run_id = runs.id and waiting_on is not null)
      and not exists (
        select from approvals where status = 'pending' and (
          waiting_run_id = runs.id or (run_id = coalesce(runs.root_run_id, runs.id) and subject ->> 'budget' is not null)
        )
      )
  `.execute(db);
  const { working = 0, attended = 0 } = rows[0] ?? {};
  const share = Math.max(1, Math.floor(limits.runs * UNATTENDED_SHARE));
  // Sub-agents can take unattended work past its share, which must not use up the places left to people.
  return { attended: limits.runs - attended - Math.min(working - attended, share), unattended: share - working };
}
