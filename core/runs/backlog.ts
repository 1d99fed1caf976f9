import { sql } from 'kysely';
import { lockConversation, writeLog, type Log } from '../events/log.ts';
import type { Chore, DueIn } from '../platform/chores.ts';
import type { Services } from '../platform/services.ts';
import { floodsOthers, isSomebodyChatting, loadPlaces } from './admission.ts';
import { chooseNext, isAttended, type Asker } from './places.ts';
import { startNextRun } from './run-states.ts';

/** Of one workspace in one round, so that a backlog comes in as a stream and delays no other workspace's first step. */
const PER_ROUND = 10;
/** While somebody is chatting anywhere, one worker starts only this many unattended runs a round, in all. */
const BESIDE_PEOPLE = 1;
/** And of members who flood, one in this time. */
const FLOOD_GAP_MS = 500;

type Waiting = Asker & { workspaceId: string; conversationId: string };

/** Starts runs that were waiting for a place in their workspace. */
export function admitBacklog(services: Pick<Services, 'db' | 'outbox'>): Chore {
  const pace = { floodDueAt: 0 };
  return { name: 'admit queued runs', seconds: 0.25, wakeOn: ['runs'], run: () => admitSome(services, pace) };
}

async function admitSome(
  { db, outbox }: Pick<Services, 'db' | 'outbox'>,
  pace: { floodDueAt: number },
): Promise<DueIn> {
  // The oldest of each member and trigger, so that a long line hides no other.
  const { rows } = await sql<Waiting>`
    select * from (
      select *, row_number() over (partition by member_id, trigger order by id) as place
      from (
        select distinct on (conversation_id) id, workspace_id, conversation_id, member_id, trigger
        from runs queued
        where status = 'queued'
          and not exists (select from runs where conversation_id = queued.conversation_id and status = 'running')
        order by conversation_id, created_at
      ) heads
    ) ranked where place <= ${PER_ROUND} order by id
  `.execute(db);
  if (rows.length === 0) return null;

  const began = performance.now();
  // Starting and ending runs is what costs the engine most, and a backlog at full speed would take all of it.
  let allowance = (await isSomebodyChatting(db)) ? BESIDE_PEOPLE : Infinity;
  for (const [workspaceId, waiting] of inRandomOrder(Map.groupBy(rows, (row) => row.workspaceId))) {
    const places = await loadPlaces(db, workspaceId);
    for (const next of chooseNext(places, waiting, PER_ROUND)) {
      const floods = await floodsOthers(db, places, next);
      if (floods && pace.floodDueAt > began) continue;
      if (!isAttended(next) && allowance-- <= 0) break;
      if (floods) pace.floodDueAt = began + FLOOD_GAP_MS;
      places.taken.push(next);
      const start = (log: Log): Promise<unknown> => startNextRun(log, { paced: true });
      await db
        .transaction()
        .execute(async (tx) => writeLog(tx, await lockConversation(tx, next.conversationId), start));
      outbox.flush();
    }
  }
  return 0;
}

/** So that workspaces share a small allowance evenly, however old their backlogs are. */
function inRandomOrder<T>(items: Iterable<T>): T[] {
  return Array.from(items, (item) => ({ item, key: Math.random() }))
    .sort((a, b) => a.key - b.key)
    .map(({ item }) => item);
}
