import { sql } from 'kysely';
import type { Overview, StuckRun, WorkspaceLoad } from '../../contracts/operations.ts';
import type { Database } from '../platform/database.ts';
import type { Services } from '../platform/services.ts';
import { temporalUiUrl, workflowUrl } from '../platform/temporal.ts';
import { workflowIdOf } from '../runs/active-run.ts';
import { requireOperator, type Actor } from '../tenancy/actor.ts';
import { measureBacklogs } from './backlogs.ts';
import { countByCause, listOpenRuns } from './open-runs.ts';
import { listProcesses } from './processes.ts';
import { checkServices } from './service-checks.ts';
import { listUnsavedSandboxes } from './unsaved-work.ts';

const MOST_STUCK_LISTED = 200;

export function getOverview(services: Services, actor: Actor): Promise<Overview> {
  requireOperator(actor, 'see how it is doing');
  return readOverview(services);
}

export async function readOverview(services: Services): Promise<Overview> {
  const { db, config } = services;
  const [checks, processes, backlogs, open, unsavedSandboxes, workspaces, { databaseBytes }] = await Promise.all([
    checkServices(services),
    listProcesses(db),
    measureBacklogs(services),
    listOpenRuns(db),
    listUnsavedSandboxes(db),
    listWorkspaceLoads(db),
    db.selectNoFrom(sql<number>`pg_database_size(current_database())`.as('databaseBytes')).executeTakeFirstOrThrow(),
  ]);
  const stuck = open.flatMap(({ cause, since, execution, conversationId: _conversationId, ...run }): StuckRun[] => {
    const temporalUrl = workflowUrl(config, workflowIdOf({ id: run.id, execution }));
    return cause ? [{ ...run, cause, since: since.toISOString(), temporalUrl }] : [];
  });
  return {
    services: checks,
    processes,
    backlogs,
    stuckRuns: stuck.slice(0, MOST_STUCK_LISTED),
    stuckCounts: countByCause(open),
    unsavedSandboxes,
    workspaces,
    databaseBytes,
    temporalUiUrl: temporalUiUrl(config),
  };
}

async function listWorkspaceLoads(db: Database): Promise<WorkspaceLoad[]> {
  const { rows } = await sql<WorkspaceLoad>`
    with open as (
      select workspace_id, count(*) filter (where status = 'running') as running,
        count(*) filter (where status = 'queued') as queued
      from runs where (status = 'running' or status = 'queued') and root_run_id is null group by 1
    ), stored as (select workspace_id, sum(bytes) as bytes from snapshot_packs group by 1)
    select workspaces.id, workspaces.name, organizations.name as organization_name, paused_at is not null as paused,
      coalesce(running, 0) as running, coalesce(queued, 0) as queued, coalesce(bytes, 0) as snapshot_bytes
    from workspaces
      join organizations on organizations.id = organization_id
      left join open on open.workspace_id = workspaces.id
      left join stored on stored.workspace_id = workspaces.id
    where deleted_at is null order by organizations.name, workspaces.name
  `.execute(db);
  return rows;
}
