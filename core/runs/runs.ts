import { sql } from 'kysely';
import type { Page } from '../../contracts/common.ts';
import type { Run, RunsQuery, WaitingOn } from '../../contracts/runs.ts';
import { visibleTo } from '../conversations/access.ts';
import type { Database, Row } from '../platform/database.ts';
import { notFound } from '../platform/errors.ts';
import { toPage } from '../platform/paging.ts';
import type { Services } from '../platform/services.ts';
import { workflowUrl } from '../platform/temporal.ts';
import type { Actor } from '../tenancy/actor.ts';
import { rootOf, workflowIdOf } from './active-run.ts';

export type VisibleRun = Row<'runs'> &
  Pick<Row<'conversations'>, 'title' | 'sandboxId' | 'role'> & { memberName: string; waitsOn: WaitingOn | null };

export const WAITS_ON = sql<WaitingOn | null>`case when runs.status = 'running' then coalesce(
  case when runs.unconfirmed or runs.waiting_on = 'pause' then 'pause' end,
  (select 'approval' from approvals where runs.id in (run_id, waiting_run_id) and status = 'pending' limit 1),
  runs.waiting_on,
  (select min(waiting_on) from open_calls where run_id = runs.id and waiting_on <> 'approval')
) end`;

export async function getRun(db: Database, actor: Actor, id: string): Promise<VisibleRun> {
  const [run] = await findRuns(db, actor, { id, limit: 1 });
  if (!run) throw notFound('run', id);
  return run;
}

/** The `seq` of its last event, once it has ended. For a caller who has been let at the run. */
export async function findRunEnd(db: Database, id: string): Promise<number | null> {
  const run = await db.selectFrom('runs').select('endSeq').where('id', '=', id).executeTakeFirst();
  if (!run) throw notFound('run', id);
  return run.endSeq;
}

export async function listRuns(services: Services, actor: Actor, query: RunsQuery): Promise<Page<Run>> {
  const rows = await findRuns(services.db, actor, { ...query, limit: query.limit + 1 });
  const runs = rows.map((row) => toRun(services, actor, row));
  return toPage(runs, query.limit, ({ id }) => id);
}

function findRuns(db: Database, actor: Actor, filter: RunsQuery & { id?: string }): Promise<VisibleRun[]> {
  let query = db
    .selectFrom('runs')
    .innerJoin('conversations as own', 'own.id', 'runs.conversationId')
    .innerJoin('conversations', (join) => join.on('conversations.id', '=', sql`coalesce(own.root_id, own.id)`))
    .innerJoin('members', 'members.id', 'runs.memberId')
    .innerJoin('users', 'users.id', 'members.userId')
    .selectAll('runs')
    .select([
      'conversations.title',
      'conversations.sandboxId',
      'own.role',
      'users.name as memberName',
      WAITS_ON.as('waitsOn'),
    ])
    .where('runs.workspaceId', '=', actor.workspaceId)
    .where(visibleTo(actor));
  if (filter.id) query = query.where('runs.id', '=', filter.id);
  else if (filter.parentRunId) query = query.where('runs.parentRunId', '=', filter.parentRunId);
  else query = query.where('runs.parentRunId', 'is', null);
  if (filter.conversationId) query = query.where('runs.conversationId', '=', filter.conversationId);
  if (filter.status) query = query.where('runs.status', '=', filter.status);
  if (filter.cursor) query = query.where('runs.id', '<', filter.cursor);
  return query.orderBy('runs.id', 'desc').limit(filter.limit).execute();
}

export function toRun({ config }: Pick<Services, 'config'>, { operator }: Actor, run: VisibleRun): Run {
  const { id, memberId, trigger, status, parentRunId, role } = run;
  return {
    id,
    conversationId: rootOf(run).conversationId,
    conversationTitle: run.title,
    memberId,
    memberName: run.memberName,
    trigger,
    parentRunId,
    role,
    status,
    stopping: status === 'running' && run.stopRequestedAt !== null,
    waitingOn: run.waitsOn,
    paused: run.waitsOn === 'pause' ? (run.unconfirmed ? 'restore' : 'workspace') : null,
    steps: run.step,
    error: status === 'failed' ? run.error : null,
    errorCode: status === 'failed' ? run.errorCode : null,
    temporalUrl: status === 'queued' || !operator ? null : workflowUrl(config, workflowIdOf(run)),
    createdAt: run.createdAt.toISOString(),
    endedAt: run.endedAt?.toISOString() ?? null,
  };
}

/** The ids of some runs and of their helpers, whose changes to files count as theirs. */
export async function withHelpers(db: Database, runIds: string[]): Promise<string[]> {
  const helpers = await db
    .selectFrom('runs')
    .select('id')
    .where('rootRunId', '=', sql<string>`any(${runIds})`)
    .execute();
  return [...runIds, ...helpers.map(({ id }) => id)];
}
