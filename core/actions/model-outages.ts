import { sql } from 'kysely';
import type { ModelOutage, ResumedRuns } from '../../contracts/models.ts';
import { recordAudit } from '../audit/record.ts';
import { READERS } from '../conversations/access.ts';
import { lockConversation, writeLog } from '../events/log.ts';
import { OUTAGE_CODES } from '../models/model.ts';
import { secondsFromNow, type Database, type Row } from '../platform/database.ts';
import type { Services } from '../platform/services.ts';
import { reopenRun } from '../runs/run-states.ts';
import { requireOrganizationAdmin, type Actor } from '../tenancy/actor.ts';

/** Older work is its owner's to resume: the world may have moved on. */
const RECENT_SECONDS = 7 * 86_400;

export async function listOutages(db: Database, actor: Actor): Promise<ModelOutage[]> {
  requireOrganizationAdmin(actor, 'see which runs an outage ended');
  return [...Map.groupBy(await findHitRuns(db, actor), ({ errorCode }) => errorCode ?? '')].map(([code, runs]) => ({
    code,
    error: runs.at(-1)?.error ?? '',
    runs: runs.length,
    since: (runs[0]?.endedAt ?? new Date()).toISOString(),
  }));
}

/** Each run goes on as the member who asked for it. */
export async function resumeAfterOutage(
  { db, outbox }: Pick<Services, 'db' | 'outbox'>,
  actor: Actor,
): Promise<ResumedRuns> {
  requireOrganizationAdmin(actor, 'resume the runs that an outage ended');
  let resumed = 0;
  for (const { id, conversationId } of await findHitRuns(db, actor)) {
    await db.transaction().execute(async (tx) =>
      writeLog(tx, await lockConversation(tx, conversationId), async (log) => {
        const [run] = await findHitRuns(tx, actor, id);
        if (!run) return;
        await reopenRun(log, run, run.memberId);
        await recordAudit(tx, { ...actor, workspaceId: run.workspaceId, action: 'run.resumed', runId: id, target: id });
        resumed++;
      }),
    );
    outbox.flush();
  }
  return { resumed };
}

/** Only those that their owners could resume: they can still ask there, and nothing has been said since. */
async function findHitRuns(db: Database, { organizationId }: Actor, id?: string): Promise<Row<'runs'>[]> {
  const { rows } = await sql<Row<'runs'>>`
    select runs.* from runs
      join workspaces on workspaces.id = runs.workspace_id
      join members on members.id = runs.member_id
      join conversations on conversations.id = runs.conversation_id
    where workspaces.organization_id = ${organizationId} ${id ? sql`and runs.id = ${id}` : sql``}
      and runs.status = 'failed' and runs.error_code = any(${OUTAGE_CODES}) and runs.root_run_id is null
      and runs.ended_at > ${secondsFromNow(-RECENT_SECONDS)} and conversations.deleted_at is null
      and members.removed_at is null and members.role <> 'viewer' and members.id = any(${READERS})
      and runs.id = (select run_id from messages where conversation_id = conversations.id order by seq desc limit 1)
      and not exists (select from runs other where other.conversation_id = conversations.id and other.status = 'running')
    order by runs.ended_at
  `.execute(db);
  return rows;
}
