import { sql } from 'kysely';
import { ASSISTANT_ID, type ListRuns, type ThreadRun } from '../../contracts/langgraph.ts';
import type { Database, Row } from '../platform/database.ts';
import { notFound } from '../platform/errors.ts';
import { INTERRUPTING } from './interrupts.ts';
import type { ThreadRow } from './threads.ts';

/** What LangGraph calls a run: one of ours, from a start or a resume up to its next interrupt or its end. */
export type Stretch = Omit<Row<'langgraphRuns'>, 'workspaceId' | 'conversationId'> & {
  status: ThreadRun['status'];
  /** Of the event that ended it. */
  endSeq: number | null;
  updatedAt: Date;
};

export const RUN_ENDS = ['run.completed', 'run.failed', 'run.stopped'];
const STRETCH_ENDS = [...INTERRUPTING, ...RUN_ENDS];

export async function getStretch(db: Database, thread: ThreadRow, id: string): Promise<Stretch> {
  const [stretch] = await findStretches(db, thread, { id, limit: 1, offset: 0 });
  if (!stretch) throw notFound('run', id);
  return stretch;
}

/** Newest first. A run that was started in another way counts as one stretch. */
export async function findStretches(
  db: Database,
  thread: ThreadRow,
  query: ListRuns & { id?: string },
): Promise<Stretch[]> {
  const { id = null, status = null, limit, offset } = query;
  const { rows } = await sql<Stretch>`
    with stretches as (
      select id, run_id, after, held_up, metadata, strategy, modes, created_at
      from langgraph_runs where conversation_id = ${thread.id}
      union all
      select id, id, 0, false, '{}', 'enqueue', '["values"]', created_at from runs
      where conversation_id = ${thread.id} and not exists (select from langgraph_runs where id = runs.id)
    ), judged as (
      select stretches.*, case when held_up then after else ending.seq end as end_seq,
        coalesce(ending.created_at, stretches.created_at) as updated_at,
        case
          when held_up then 'interrupted'
          when ending.type = 'run.completed' then 'success'
          when ending.type = 'run.failed' then 'error'
          when ending.type is not null then 'interrupted'
          when runs.status = 'queued' then 'pending'
          else 'running'
        end as status
      from stretches join runs on runs.id = run_id left join lateral (
        select seq, type, created_at from events
        where conversation_id = ${thread.id} and seq > after and run_id = runs.id and type = any(${STRETCH_ENDS})
        order by seq limit 1
      ) ending on true
      where stretches.id = coalesce(${id}, stretches.id)
    )
    select * from judged where status = coalesce(${status}, status)
    order by created_at desc limit ${limit} offset ${offset}
  `.execute(db);
  return rows;
}

export function viewStretch({ threadId }: ThreadRow, stretch: Stretch): ThreadRun {
  return {
    run_id: stretch.id,
    thread_id: threadId,
    assistant_id: ASSISTANT_ID,
    created_at: stretch.createdAt.toISOString(),
    updated_at: stretch.updatedAt.toISOString(),
    status: stretch.status,
    metadata: stretch.metadata,
    multitask_strategy: stretch.strategy,
  };
}
