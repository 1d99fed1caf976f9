import { sql } from 'kysely';
import type { Database, Row, Transaction } from '../platform/database.ts';
import { RateLimited } from '../platform/errors.ts';
import { firstIdAt } from '../platform/ids.ts';
import { lockByName } from '../platform/locks.ts';
import { ATTENDED, hasPlaceFor, heldBy, type Asker, type Places } from './places.ts';
import { getAgentSettings } from './settings.ts';

export const MAX_QUEUED = 5000;
const BACKLOG_RETRY_SECONDS = 30;
/** More runs at work than a person starts by hand. */
const FLOOD = 10;
const CHATTING_SECONDS = 60;

/** A script in a loop would otherwise queue work without end. Schedules and triggers have bounds of their own. */
export async function refuseFullBacklog(db: Database, memberId: string): Promise<void> {
  const waiting = db
    .selectFrom('runs')
    .select('id')
    .where('memberId', '=', memberId)
    // A literal, so that a prepared statement still uses the index of queued runs.
    .where('status', '=', sql.lit('queued' as const));
  const last = waiting.offset(MAX_QUEUED - 1).limit(1);
  if (!(await last.executeTakeFirst())) return;
  const problem = `You have ${MAX_QUEUED.toLocaleString('en')} runs waiting, which is the limit.`;
  throw new RateLimited(`${problem} Let some start, or stop them.`, BACKLOG_RETRY_SECONDS);
}

/** Whether the run may start now. A yes holds until the commit, so that no two workers give away one place. */
export async function mayStart(tx: Transaction, run: Row<'runs'>, paced: boolean): Promise<boolean> {
  await lockByName(tx, `admit ${run.workspaceId}`);
  const places = await loadPlaces(tx, run.workspaceId);
  return hasPlaceFor(places, run) && (paced || !(await floodsOthers(tx, places, run)));
}

/** Such a member's further runs start only from the backlog, at its pace. */
export async function floodsOthers(db: Database, places: Places, asker: Asker): Promise<boolean> {
  return heldBy(places, asker).length >= FLOOD && (await isSomebodyChatting(db, asker.memberId));
}

export async function isSomebodyChatting(db: Database, otherThanMember = ''): Promise<boolean> {
  const recent = await db
    .selectFrom('runs')
    .select('id')
    .where('id', '>', firstIdAt('run', Date.now() - CHATTING_SECONDS * 1000))
    .where('trigger', 'in', ATTENDED)
    .where('memberId', '<>', otherThanMember)
    .limit(1)
    .executeTakeFirst();
  return recent !== undefined;
}

export async function hasFreePlace(db: Database, run: Row<'runs'>): Promise<boolean> {
  return hasPlaceFor(await loadPlaces(db, run.workspaceId), run);
}

/** Helpers take places too. A run that only waits for a person, a timer or its helpers takes none. */
export async function loadPlaces(db: Database, workspaceId: string): Promise<Places> {
  const { limits } = await getAgentSettings(db, { workspaceId });
  const { rows } = await sql<Omit<Places, 'limit'>>`
    select (
      select count(*) > 1 from members where workspace_id = ${workspaceId} and removed_at is null and role <> 'viewer'
    ) as is_shared, coalesce(jsonb_agg(jsonb_build_object('memberId', member_id, 'trigger', trigger)), '[]') as taken
    from runs
    where status = 'running' and workspace_id = ${workspaceId} and not unconfirmed
      and (
        not exists (select from open_calls where run_id = runs.id and waiting_on is not null)
        or exists (
          select from open_calls
          where run_id = runs.id and waiting_on is null and started_at is not null and not delegates
        )
      )
      and not exists (
        select from approvals where status = 'pending' and (
          waiting_run_id = runs.id or (run_id = coalesce(runs.root_run_id, runs.id) and subject ->> 'budget' is not null)
        )
      )
  `.execute(db);
  return { limit: limits.runs, isShared: false, taken: [], ...rows[0] };
}
