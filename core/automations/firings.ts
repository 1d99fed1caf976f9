import { sql, type Insertable } from 'kysely';
import type { Firing } from '../../contracts/automations.ts';
import type { Page, PageQuery } from '../../contracts/common.ts';
import { visibleTo } from '../conversations/access.ts';
import type { Database, Row, Tables } from '../platform/database.ts';
import { notFound, Refusal } from '../platform/errors.ts';
import { newId } from '../platform/ids.ts';
import { readPage } from '../platform/paging.ts';
import { withIsoTimes } from '../platform/rows.ts';
import type { Actor } from '../tenancy/actor.ts';
import { getAutomation, type AutomationRef, type AutomationRow } from './access.ts';

export type NewFiring = Omit<Insertable<Tables['firings']>, 'id' | 'workspaceId' | 'automationId' | 'memberId'>;

/** Returns its id, or nothing if it is a repeat. */
export async function addFiring(db: Database, of: AutomationRow, firing: NewFiring): Promise<string | undefined> {
  const added = await db
    .insertInto('firings')
    .values({ ...firing, id: newId('fir'), workspaceId: of.workspaceId, automationId: of.id, memberId: of.memberId })
    .onConflict((conflict) => conflict.doNothing())
    .returning('id')
    .executeTakeFirst();
  return added?.id;
}

// The statuses are literals, so that a prepared statement can use the partial indexes.
export const IS_WAITING = sql<boolean>`firings.status = 'waiting'`;
const IS_STARTED = sql<boolean>`firings.status = 'started'`;

export async function skipWaiting(db: Database, automationId: string, reason: string): Promise<void> {
  await db
    .updateTable('firings')
    .set({ status: 'skipped', reason })
    .where('automationId', '=', automationId)
    .where(IS_WAITING)
    .execute();
}

export async function countWaiting(db: Database, automationId: string): Promise<number> {
  const { count } = await db
    .selectFrom('firings')
    .select((eb) => eb.fn.countAll<number>().as('count'))
    .where('automationId', '=', automationId)
    .where(IS_WAITING)
    .executeTakeFirstOrThrow();
  return count;
}

/** Those that have not ended, which includes one that waits for an approval or for a place. */
export function findOpenRuns(
  db: Database,
  automationId: string,
): Promise<Pick<Row<'runs'>, 'id' | 'conversationId' | 'status'>[]> {
  return db
    .selectFrom('firings')
    .innerJoin('runs', 'runs.id', 'firings.runId')
    .select(['runs.id', 'runs.conversationId', 'runs.status'])
    .where('automationId', '=', automationId)
    .where(IS_STARTED)
    .where('runs.status', 'in', ['queued', 'running'])
    .execute();
}

export async function listFirings(
  db: Database,
  actor: Actor,
  ref: AutomationRef,
  { limit, cursor }: PageQuery,
): Promise<Page<Firing>> {
  const { id } = await getAutomation(db, actor, ref);
  let query = selectFirings(db, actor, id).orderBy('at', 'desc').orderBy('firings.id', 'desc');
  if (cursor) query = query.where(sql<boolean>`(at, firings.id) < (select at, id from firings where id = ${cursor})`);
  return readPage(query, limit, (firing) => firing.id);
}

export async function getFiring(
  db: Database,
  actor: Actor,
  ref: AutomationRef,
  firingId: string,
): Promise<Firing & { body: string }> {
  const { id, memberId: ownerId } = await getAutomation(db, actor, ref);
  const { body, memberId, ...row } = await selectFirings(db, actor, id)
    .select(['body', 'firings.memberId'])
    .where('firings.id', '=', firingId)
    .executeTakeFirstOrThrow(() => notFound('event', firingId));
  // A body is as private as the conversation that quotes it. One that waits is to run as whoever owns the trigger now.
  if (actor.memberId !== (row.status === 'waiting' ? ownerId : memberId)) {
    throw new Refusal('forbidden', 'This event came for another member, and only they can read or replay it.');
  }
  return { ...withIsoTimes(row), body: body ?? '' };
}

function selectFirings(db: Database, actor: Actor, automationId: string) {
  // A provider's error can quote what it was sent.
  const reason = sql<string | null>`case
    when firings.status != 'failed' or run_id is null or firings.member_id = ${actor.memberId} or conversations.id is not null
    then reason
  end`;
  return db
    .selectFrom('firings')
    .leftJoin('runs', 'runs.id', 'firings.runId')
    .leftJoin('conversations', (join) =>
      join.onRef('conversations.id', '=', 'runs.conversationId').on(visibleTo(actor)),
    )
    .select(['firings.id', 'at', 'manual', 'firings.status', reason.as('reason'), 'runId', 'eventId', 'eventType'])
    .select('conversations.id as conversationId')
    .where('automationId', '=', automationId);
}
