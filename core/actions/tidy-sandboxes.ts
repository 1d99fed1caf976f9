import { sql } from 'kysely';
import { now, secondsFromNow, type Database } from '../platform/database.ts';
import type { Services } from '../platform/services.ts';
import { collectGarbage, pruneSnapshots } from '../snapshots/index.ts';

const TIDY_SECONDS = 6 * 3600;
/** For how long the files before and after a run stay. An hourly schedule would keep 8,760 versions a year. */
const KEPT_DAYS = { ofPeople: 365, ofAutomations: 7 };

/** Applies retention to the sandboxes that are due, and frees what no snapshot holds any more. */
export async function tidySandboxes(deps: Pick<Services, 'db' | 'objects'>): Promise<void> {
  for (let due = await claimDue(deps.db); due; due = await claimDue(deps.db)) await tidySandbox(deps, due);
}

export async function tidySandbox(
  deps: Pick<Services, 'db' | 'objects'>,
  { id: sandboxId, storeId }: { id: string; storeId: string },
): Promise<void> {
  const { db } = deps;
  await thinScheduledArtifacts(db, sandboxId);
  await pruneSnapshots(deps, { sandboxId, pinned: await findPinned(db, sandboxId) });
  await db
    .updateTable('sandboxChanges')
    .set({ snapshotId: null })
    .where('sandboxId', '=', sandboxId)
    .where('snapshotId', 'not in', db.selectFrom('snapshots').select('id').where('sandboxId', '=', sandboxId))
    .execute();
  await collectGarbage(deps, storeId);
}

function claimDue(db: Database): Promise<{ id: string; storeId: string } | undefined> {
  const due = db
    .selectFrom('sandboxes')
    .select('id')
    .where('tidiedAt', '<', secondsFromNow(-TIDY_SECONDS))
    .limit(1)
    .forNoKeyUpdate()
    .skipLocked();
  return db
    .updateTable('sandboxes')
    .set({ tidiedAt: now })
    .where('id', '=', due)
    .returning(['id', 'storeId'])
    .executeTakeFirst();
}

/**
 * Of a file that a schedule keeps presenting, these versions stay: a week's, the last of each day for a year, the last
 * of each month, and any that someone has answered or shared. A schedule is known by how its conversations' titles
 * begin, which outlasts it and its log.
 */
async function thinScheduledArtifacts(db: Database, sandboxId: string): Promise<void> {
  await sql`
    with versions as (
      select artifacts.id, runs.created_at as run_at, rank() over (
        partition by runs.member_id, regexp_replace(title, ' · [^·]*$', ''), path, date_trunc(case
          when artifacts.created_at > now() - make_interval(days => ${KEPT_DAYS.ofPeople}) then 'day' else 'month'
        end, artifacts.created_at, 'UTC')
        order by artifacts.created_at desc
      ) as place
      from artifacts
      join runs on runs.id = run_id
      join conversations on conversations.id = artifacts.conversation_id
      where sandbox_id = ${sandboxId} and trigger = 'schedule'
        and artifacts.created_at < now() - make_interval(days => ${KEPT_DAYS.ofAutomations})
    )
    delete from artifacts using versions
    where artifacts.id = versions.id and place > 1
      and not exists (
        select from shares where conversation_id = artifacts.conversation_id and created_at > artifacts.created_at
      )
      and 'schedule' = all(
        select trigger from runs where conversation_id = artifacts.conversation_id and created_at > run_at
        order by created_at limit 1
      )
  `.execute(db);
}

/**
 * What people can still point at: artifacts, attachments, what a restore overwrote, and the files as a run found and
 * left them. A conversation's go with it, and only what it shows as a file stays for as long as it does.
 */
async function findPinned(db: Database, sandboxId: string): Promise<string[]> {
  const { rows } = await sql<{ snapshotId: string | null }>`
    with saved as (
      select snapshot_id, kind, run_id, conversation_id,
        finished_at > now() - make_interval(days => ${KEPT_DAYS.ofPeople}) as recent,
        lead(run_id) over later as next_run_id, lead(kind) over later as next_kind
      from sandbox_changes where sandbox_id = ${sandboxId} and state = 'saved' window later as (order by number)
    ), kept_runs as (
      select id from runs
      where id in (select run_id from saved) and (ended_at is null or ended_at > now() - make_interval(days => case
        when trigger in ('schedule', 'trigger') then ${KEPT_DAYS.ofAutomations}::int else ${KEPT_DAYS.ofPeople}::int end))
    )
    select snapshot_id from saved
    where kind = 'origin'
      or (kind = 'upload' and exists (select from conversations where id = saved.conversation_id))
      or (recent and (next_kind = 'restore' or (kind = 'upload' and conversation_id is null)))
      or (run_id is distinct from next_run_id
        and (run_id in (select id from kept_runs) or next_run_id in (select id from kept_runs)))
    union
    select id from snapshots where sandbox_id = ${sandboxId} and number in (
      select unnest(array[min(since_snapshot), max(until_snapshot)]) from sandbox_changes
      where sandbox_id = ${sandboxId} and run_id in (select id from kept_runs) group by run_id
    )
    union
    select snapshot_id from artifacts join snapshots on snapshots.id = snapshot_id where sandbox_id = ${sandboxId}
    union
    select seed ->> 'snapshotId' from sandboxes where snapshot_id is null
    union
    select snapshot_id from sandboxes where id = ${sandboxId}
  `.execute(db);
  return rows.flatMap(({ snapshotId }) => snapshotId ?? []);
}
