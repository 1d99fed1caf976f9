import { sql } from 'kysely';
import { ASSISTANT_ID, type ListRuns, type ThreadRun } from '../../contracts/langgraph.ts';
import type { Database, Row } from '../platform/database.ts';
import { notFound } from '../platform/errors.ts';
import { INTERRUPTING } from './interrupts.ts';
import type { ThreadRow } from './threads.ts';

/** What LangGraph calls a run: one of ours, from a start or a resume up to its next interrupt or its end. */
export type RunSegment = Omit<Row<'langgraphRuns'>, 'workspaceId' | 'conversationId'> & {
  status: ThreadRun['status'];
  /** Of the event that ended it. */
  endSeq: number | null;
  updatedAt: Date;
};

export const RUN_ENDS = ['run.completed', 'run.failed', 'run.stopped'];
const STRETCH_ENDS = [...INTERRUPTING, ...RUN_ENDS];

export async function getSegment(db: Database, thread: ThreadRow, id: string): Promise<RunSegment> {
  const [segment] = await findSegments(db, thread, { id, limit: 1, offset: 0 });
  if (!segment) throw notFound('run', id);
  return segment;
}

/** Newest first. A run that was started in another way counts as one segment. */
export async function findSegments(
  db: Database,
  thread: ThreadRow,
  query: ListRuns & { id?: string },
): Promise<RunSegment[]> {
  const { id = null, status = null, limit, offset } = query;
  const { rows } = await sql<RunSegment>`
    with segments as (
      select id, run_id, after, held_up, metadata, strategy, modes, created_at
      from langgraph_runs where conversation_id = ${thread.id}
      union all
      select id, id, 0, false, '{}', 'enqueue', '["values"]', created_at from runs
      where conversation_id = ${thread.id} and not exists (select from langgraph_runs where id = runs.id)
    ), judged as (
      select segments.*, case when held_up then after else ending.seq end as end_seq,
        coalesce(ending.created_at, segments.created_at) as updated_at,
        case
          when held_up then 'interrupted'
          when ending.type = 'run.completed' then 'success'
          when ending.type = 'run.failed' then 'error'
          when ending.type is not null then 'interrupted'
          when runs.status = 'queued' then 'pending'
          else 'running'
        end as status
      from segments join runs on runs.id = run_id left join lateral (
        select seq, type, created_at from events
        where conversation_id = ${thread.id} and seq > after and run_id = runs.id and type = any(${STRETCH_ENDS})
        order by seq limit 1
      ) ending on true
      where segments.id = coalesce(${id}, segments.id)
    )
    select * from judged where status = coalesce(${status}, status)
    order by created_at desc limit ${limit} offset ${offset}
  `.execute(db);
  return rows;
}

export function viewSegment({ threadId }: ThreadRow, segment: RunSegment): ThreadRun {
  return {
    run_id: segment.id,
    thread_id: threadId,
    assistant_id: ASSISTANT_ID,
    created_at: segment.createdAt.toISOString(),
    updated_at: segment.updatedAt.toISOString(),
    status: segment.status,
    metadata: segment.metadata,
    multitask_strategy: segment.strategy,
  };
}
