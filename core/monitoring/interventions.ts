import type { AffectedRuns, RunSelection } from '../../contracts/operations.ts';
import { requestStop } from '../actions/control-run.ts';
import { recordAudit } from '../audit/record.ts';
import { lockConversation, writeLog, type Log } from '../events/log.ts';
import { now, type Row } from '../platform/database.ts';
import { notFound } from '../platform/errors.ts';
import type { Services } from '../platform/services.ts';
import { requireOperator, type Actor } from '../tenancy/actor.ts';
import { confirmRun, wakeRuns } from '../waits/pause.ts';
import { listOpenRuns } from './open-runs.ts';

// What an operator can do to any workspace's runs. Each is entered in that workspace's audit log.

type Deps = Pick<Services, 'db' | 'outbox'>;

export async function setPause(
  { db, outbox }: Deps,
  actor: Actor,
  workspaceId: string,
  paused: boolean,
): Promise<void> {
  requireOperator(actor, 'pause a workspace');
  await db.transaction().execute(async (tx) => {
    const workspace = await tx
      .selectFrom('workspaces')
      .select('pausedAt')
      .where('id', '=', workspaceId)
      .forNoKeyUpdate()
      .executeTakeFirst();
    if (!workspace) throw notFound('workspace', workspaceId);
    if (paused === (workspace.pausedAt !== null)) return;
    await tx
      .updateTable('workspaces')
      .set({ pausedAt: paused ? now : null })
      .where('id', '=', workspaceId)
      .execute();
    if (!paused) await wakeRuns(tx, workspaceId);
    await recordAudit(tx, {
      workspaceId,
      userId: actor.userId,
      action: paused ? 'workspace.paused' : 'workspace.unpaused',
    });
  });
  outbox.flush();
}

export function stopRuns(deps: Deps, actor: Actor, selection: RunSelection): Promise<AffectedRuns> {
  requireOperator(actor, "stop other people's runs");
  return forEachRun(deps, actor, selection, 'run.stopped', (log, run) => requestStop(log, run, actor));
}

/** Each goes on as the member who asked for it. */
export function confirmRuns(deps: Deps, actor: Actor, selection: RunSelection): Promise<AffectedRuns> {
  requireOperator(actor, "resume other people's runs");
  const restored = { ...selection, cause: 'restore' } as const;
  return forEachRun(deps, actor, restored, 'run.resumed', (log, run) => confirmRun(log, run, run.memberId));
}

async function forEachRun(
  { db, outbox }: Deps,
  { userId }: Actor,
  { runIds, workspaceId, cause }: RunSelection,
  action: `run.${string}`,
  act: (log: Log, run: Row<'runs'>) => Promise<void>,
): Promise<AffectedRuns> {
  const chosen = (await listOpenRuns(db))
    .filter((run) => runIds?.includes(run.id) ?? true)
    .filter((run) => (workspaceId ?? run.workspaceId) === run.workspaceId && (cause ?? run.cause) === run.cause);
  const affected: string[] = [];
  // The newest first, so that a queued run is withdrawn before the end of an older one gives it a place.
  for (const { id, conversationId } of chosen.toSorted((a, b) => b.id.localeCompare(a.id))) {
    await db.transaction().execute(async (tx) =>
      writeLog(tx, await lockConversation(tx, conversationId), async (log) => {
        const run = await tx.selectFrom('runs').selectAll().where('id', '=', id).executeTakeFirstOrThrow();
        if (run.endedAt) return;
        await act(log, run);
        await recordAudit(tx, { workspaceId: run.workspaceId, userId, action, runId: id, target: id });
        affected.push(id);
      }),
    );
    outbox.flush();
  }
  return { runIds: affected };
}
