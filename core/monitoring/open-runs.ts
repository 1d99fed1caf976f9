import { sql } from 'kysely';
import type { StuckCause, StuckRun } from '../../contracts/operations.ts';
import { WAIT_KINDS, WAITS } from '../../contracts/waits.ts';
import type { Database } from '../platform/database.ts';
import { WAITS_ON } from '../runs/runs.ts';
import { IS_ALIVE } from './processes.ts';

export interface OpenRun extends Pick<StuckRun, 'id' | 'workspaceId' | 'workspaceName' | 'memberName' | 'trigger'> {
  conversationId: string;
  execution: number;
  cause: StuckCause | null;
  since: Date;
}

const endedBy = (...which: string[]): string[] => WAIT_KINDS.filter((kind) => which.includes(WAITS[kind].endedBy));

/** The first that applies. A run that waits for a person or a timer needs no worker, so a missing one is not its cause. */
const CAUSE = sql<StuckCause | null>`case
  when runs.unconfirmed then 'restore'
  when runs.status = 'queued' then null
  when runs.stop_requested_at is null and waits.on = any(${endedBy('time', 'operator')}) then null
  when runs.stop_requested_at is null and waits.on = any(${endedBy('person')})
    then case when tree.active_at < now() - interval '1 day' then 'person' end
  when not exists (select from processes where kind = 'worker' and ${IS_ALIVE}) then 'no_worker'
  when exists (
    select from outbox where split_part(workflow_id, '~', 1) = runs.id and created_at < now() - interval '10 seconds'
  ) then 'not_started'
  when exists (
    select from sandboxes join hosts on hosts.id = host_id join sandbox_changes on sandbox_id = sandboxes.id
    where sandboxes.id = conversations.sandbox_id and sandbox_changes.state = 'running' and lease_expires_at < now()
  ) then 'host_lost'
  when runs.stop_requested_at < now() - interval '30 seconds' then 'stopping'
  when tree.trouble is not null then tree.trouble
  when tree.active_at < now() - interval '30 minutes' then 'silent'
end`;

/** Those of every workspace, the longest silent first. A lead stands for its helpers. No title is read. */
export async function listOpenRuns(db: Database): Promise<OpenRun[]> {
  const { rows } = await sql<OpenRun>`
    select runs.id, runs.workspace_id, runs.conversation_id, runs.trigger, runs.execution, ${CAUSE} as cause,
      workspaces.name as workspace_name, users.name as member_name, tree.active_at as since
    from runs
      join conversations on conversations.id = runs.conversation_id
      join workspaces on workspaces.id = runs.workspace_id
      join members on members.id = runs.member_id
      join users on users.id = members.user_id
      cross join lateral (select ${WAITS_ON} as "on") waits
      cross join lateral (
        select max(own.updated_at) as active_at,
          max(part.waiting_on) filter (where part.waiting_on in ('service', 'model')) as trouble
        from runs part join conversations own on own.id = part.conversation_id
        where part.id = runs.id or part.root_run_id = runs.id
      ) tree
    where (runs.status = 'running' or runs.status = 'queued') and runs.root_run_id is null
    order by tree.active_at
  `.execute(db);
  return rows;
}

export function countByCause(runs: OpenRun[]): Partial<Record<StuckCause, number>> {
  const counts: Partial<Record<StuckCause, number>> = {};
  for (const { cause } of runs) if (cause) counts[cause] = (counts[cause] ?? 0) + 1;
  return counts;
}
