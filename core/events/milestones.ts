import { sql } from 'kysely';
import { WebhookEvent } from '../../contracts/webhooks.ts';
import { jsonb, type Row, type Transaction } from '../platform/database.ts';

export type Milestone = Row<'milestones'>;

const TYPES = new Set<string>(WebhookEvent.options);

/** Queues those of a conversation's new events that matter outside it. A helper's and a fork's copies do not. */
export async function addMilestones(
  tx: Transaction,
  conversationId: string,
  events: Pick<Row<'events'>, 'seq' | 'runId' | 'type' | 'data'>[],
): Promise<void> {
  const milestones = events.filter(({ type }) => TYPES.has(type));
  if (milestones.length === 0) return;
  await sql`
    insert into milestones (workspace_id, conversation_id, run_id, member_id, trigger, type, data)
    select workspace_id, conversation_id, runs.id, member_id, trigger, event.type, event.data
    from jsonb_to_recordset(${jsonb(milestones)}) as event (seq int, "runId" text, type text, data jsonb)
      join runs on runs.id = event."runId"
    where conversation_id = ${conversationId} and root_run_id is null
    order by event.seq
  `.execute(tx);
}

/** The oldest, which are gone once `tx` commits. One taker at a time, so that each run's come in their order. */
export async function takeMilestones(tx: Transaction, limit: number): Promise<Milestone[]> {
  const { rows } = await sql<Milestone>`
    delete from milestones where id in (select id from milestones order by id limit ${limit})
      and (select pg_try_advisory_xact_lock(hashtextextended('milestones', 0)))
    returning *
  `.execute(tx);
  return rows.sort((a, b) => a.id - b.id);
}
