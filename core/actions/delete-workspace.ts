import { sql } from 'kysely';
import { recordAudit } from '../audit/record.ts';
import { uploadsPrefix } from '../conversations/uploads.ts';
import { originalsPrefix } from '../memory/originals.ts';
import type { BackgroundWork } from '../platform/background.ts';
import { now, updateRow, type Database, type Transaction } from '../platform/database.ts';
import { Refusal } from '../platform/errors.ts';
import { notify } from '../platform/notifications.ts';
import type { Services } from '../platform/services.ts';
import { deleteStore } from '../snapshots/index.ts';
import { getWorkspace } from '../team/workspaces.ts';
import { findActorOfUser, requireRole, selectActors, type Actor } from '../tenancy/actor.ts';
import { stopRunsIn } from './control-run.ts';

type Stores = Pick<Services, 'db' | 'objects'>;

const STOPPING_SECONDS = 1;

/** Everyone's access ends with this commit. `purgeWorkspace` removes the data once its commands have been stopped. */
export async function deleteWorkspace(
  { db, outbox }: Pick<Services, 'db' | 'outbox'>,
  actor: Actor,
  confirmation: string,
  /** Ends, in the same commit, what works for the workspace unasked. That belongs to subjects above this one. */
  endUnattended: (tx: Transaction, workspaceId: string) => Promise<void>,
): Promise<void> {
  requireRole(actor, 'owner', 'delete it');
  const { workspaceId } = actor;
  await db.transaction().execute(async (tx) => {
    // The lock that changes of membership take.
    await tx.selectFrom('organizations').select('id').where('id', '=', actor.organizationId).forNoKeyUpdate().execute();
    const { name } = await getWorkspace(tx, actor);
    if (confirmation !== name) throw new Refusal('invalid', `To delete this workspace, give its name: ${name}`);
    await refuseIfOperatorsHome(tx, workspaceId);

    await updateRow(tx, 'workspaces', workspaceId, { deletedAt: now });
    await tx.deleteFrom('invitations').where('workspaceId', '=', workspaceId).execute();
    await tx.deleteFrom('channels').where('workspaceId', '=', workspaceId).execute();
    await tx.deleteFrom('shares').where('workspaceId', '=', workspaceId).execute();
    await tx
      .updateTable('members')
      .set({ removedAt: now })
      .where('workspaceId', '=', workspaceId)
      .where('removedAt', 'is', null)
      .execute();
    await endUnattended(tx, workspaceId);
    await stopEveryRun(tx, workspaceId);
    await recordAudit(tx, {
      ...actor,
      workspaceId: null,
      action: 'workspace.deleted',
      target: workspaceId,
      details: { name },
    });
    await notify(tx, 'perdure_access', workspaceId);
  });
  outbox.flush();
}

async function refuseIfOperatorsHome(db: Database, workspaceId: string): Promise<void> {
  const operators = await selectActors(db)
    .where((eb) => eb.and({ 'members.workspaceId': workspaceId, 'users.operator': true }))
    .execute();
  for (const { userId } of operators) {
    if ((await findActorOfUser(db, userId))?.workspaceId !== workspaceId) continue;
    throw new Refusal(
      'conflict',
      "The server's command line works in this workspace, the first, so it cannot be deleted.",
    );
  }
}

/** Returns whether any was open. */
async function stopEveryRun(tx: Transaction, workspaceId: string): Promise<boolean> {
  const open = await tx
    .selectFrom('runs')
    .select(['memberId', sql<string>`coalesce(root_conversation_id, conversation_id)`.as('watched')])
    .where('workspaceId', '=', workspaceId)
    .where('status', 'in', ['running', 'queued'])
    .execute();
  for (const run of open) await stopRunsIn(tx, run, run.watched);
  return open.length > 0;
}

/** Objects go before the rows that lead to them, so that after a crash the next round finds what is left. */
export const purgeWorkspace: BackgroundWork = {
  name: 'purge deleted workspaces',
  workflow: 'purgeWorkspace',
  seconds: 1,
  wakeOn: ['workspaces'],
  pending: sql`select id, id, deleted_at from workspaces`,
  async round(deps, id) {
    const { db } = deps;
    const workspace = await db.selectFrom('workspaces').select('deletedAt').where('id', '=', id).executeTakeFirst();
    if (!workspace?.deletedAt) return null;
    // Also one that a request began while the workspace was being deleted.
    if (await db.transaction().execute((tx) => stopEveryRun(tx, id))) return STOPPING_SECONDS;
    // Their hosts then destroy the local files, and can commit no further snapshot.
    await db.deleteFrom('sandboxes').where('workspaceId', '=', id).execute();
    await removeObjects(deps, id);
    await db.transaction().execute((tx) => deleteRows(tx, id));
    return null;
  },
};

async function removeObjects(deps: Stores, workspaceId: string): Promise<void> {
  const stores = await deps.db
    .selectFrom('snapshotStores')
    .select('id')
    .where('workspaceId', '=', workspaceId)
    .execute();
  for (const { id } of stores) await deleteStore(deps, id);
  // First, so that an import that is still storing a file finds its row gone, and removes the file itself.
  await deps.db.deleteFrom('importedFiles').where('workspaceId', '=', workspaceId).execute();
  await deps.db.deleteFrom('originals').where('workspaceId', '=', workspaceId).execute();
  for (const prefix of [uploadsPrefix(workspaceId), originalsPrefix(workspaceId)])
    for await (const { key } of deps.objects.list(prefix)) await deps.objects.remove([key]);
}

/** What was spent stays on the organization's record, as ids and sums. */
async function deleteRows(tx: Transaction, id: string): Promise<void> {
  const members = await tx.selectFrom('members').select('userId').where('workspaceId', '=', id).execute();
  await tx.deleteFrom('adminAlerts').where('workspaceId', '=', id).execute();
  const gone = await tx.deleteFrom('workspaces').where('id', '=', id).returning('organizationId').executeTakeFirst();
  if (!gone) return;
  await sql`
    delete from users where id = any(${members.map(({ userId }) => userId)}) and not operator
      and not exists (select from members where user_id = users.id)
  `.execute(tx);
  await sql`
    delete from organizations where id = ${gone.organizationId}
      and not exists (select from workspaces where organization_id = organizations.id)
  `.execute(tx);
}
