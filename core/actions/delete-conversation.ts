import { sql } from 'kysely';
import type { Attachment } from '../../contracts/messages.ts';
import { recordAudit } from '../audit/record.ts';
import { getConversation } from '../conversations/conversations.ts';
import { requireSteward } from '../conversations/participants.ts';
import { uploadKey } from '../conversations/uploads.ts';
import type { BackgroundWork } from '../platform/background.ts';
import { now, updateRow, type Database } from '../platform/database.ts';
import { notify } from '../platform/notifications.ts';
import type { Services } from '../platform/services.ts';
import { deleteStore } from '../snapshots/index.ts';
import { refuseReadKey, type Actor } from '../tenancy/actor.ts';
import { stopRunsIn } from './control-run.ts';
import { tidySandboxes } from './tidy-sandboxes.ts';

type Stores = Pick<Services, 'db' | 'objects'>;

const PER_ROUND = 100;
const REST_SECONDS = 1;
/** Of a row in `sandboxes`. One stays while a conversation that left it still needs a snapshot. */
const IS_OWNERLESS = sql<boolean>`
  case owner_kind
    when 'conversation' then not exists (select from conversations where id = sandboxes.owner_id)
    when 'topic' then not exists (select from topics where id = sandboxes.owner_id)
    else false
  end
  and not exists (select from conversations where sandbox_id = sandboxes.id)
  and not exists (
    select from snapshots where sandbox_id = sandboxes.id and (
      id in (select snapshot_id from artifacts)
      or id in (select seed ->> 'snapshotId' from sandboxes forks where forks.snapshot_id is null)
    )
  )`;
const IS_UNUSED_STORE = sql<boolean>`not exists (select from sandboxes where store_id = snapshot_stores.id)`;

/** Nobody sees it from here on. `purgeDeleted` removes its data once its commands have been stopped. */
export async function deleteConversation(
  { db, outbox }: Pick<Services, 'db' | 'outbox'>,
  actor: Actor,
  id: string,
): Promise<void> {
  refuseReadKey(actor, 'delete a conversation');
  await db.transaction().execute(async (tx) => {
    const conversation = await getConversation(tx, actor, id, { lock: true });
    if (conversation.kind === 'group') requireSteward(actor, conversation, 'delete a group conversation');
    await stopRunsIn(tx, actor, id);
    await updateRow(tx, 'conversations', id, { deletedAt: now });
    await recordAudit(tx, { ...actor, action: 'conversation.deleted', target: id });
    await notify(tx, 'perdure_access', actor.workspaceId);
  });
  outbox.flush();
}

/** By workspace. Each stage finds its work from what the one before left behind, so a crash forgets nothing. */
export const purgeDeleted: BackgroundWork = {
  name: 'purge what was deleted',
  workflow: 'purgeDeleted',
  seconds: 2,
  wakeOn: ['conversations', 'topics'],
  pending: sql`
    select workspace_id, workspace_id, deleted_at from conversations where deleted_at is not null
    union all select workspace_id, workspace_id, created_at from sandboxes where ${IS_OWNERLESS}
    union all select workspace_id, workspace_id, created_at from snapshot_stores where ${IS_UNUSED_STORE}
  `,
  async round(deps, workspaceId) {
    const { db } = deps;
    // Helpers can outlast a lead that was terminated, and need their rows to end their commands.
    const busy = db
      .selectFrom('runs')
      .select((eb) => eb.fn.coalesce('rootConversationId', 'conversationId').as('id'))
      .where('status', '=', 'running');
    const deleted = db
      .selectFrom('conversations')
      .select('id')
      .where('workspaceId', '=', workspaceId)
      .where('deletedAt', 'is not', null)
      .limit(PER_ROUND);
    for (const { id } of await deleted.where('id', 'not in', busy).execute()) await purgeConversation(deps, id);
    // The sandbox that a fork began from may have been kept only for it, and then goes in the next round.
    const sharedAStore = await dropOwnerlessSandboxes(db, workspaceId);
    if (sharedAStore) await tidySandboxes(deps);
    const stores = db.selectFrom('snapshotStores').select('id').where('workspaceId', '=', workspaceId);
    for (const { id } of await stores.where(IS_UNUSED_STORE).execute()) await deleteStore(deps, id);
    return sharedAStore || (await deleted.executeTakeFirst()) ? REST_SECONDS : null;
  },
};

async function purgeConversation({ db, objects }: Stores, id: string): Promise<void> {
  const { rows } = await sql<{ attachments: Attachment[] }>`
    select details -> 'attachments' as attachments from messages where conversation_id = ${id} and role = 'user'
    union all select attachments from inbox join runs on runs.id = run_id where conversation_id = ${id}
  `.execute(db);
  const uploadIds = rows.flatMap(({ attachments }) => attachments.map(({ uploadId }) => uploadId));
  // Those of a fork's origin are not the fork's to delete, and the other way round a fork may still point at them.
  const uploads = await db
    .selectFrom('uploads')
    .select(['id', 'workspaceId'])
    .where(sql<boolean>`id = any(${uploadIds})`)
    .where(
      sql<boolean>`not exists (
        select from messages where conversation_id != ${id} and workspace_id = uploads.workspace_id and role = 'user'
        and details -> 'attachments' @> jsonb_build_array(jsonb_build_object('uploadId', uploads.id))
      )`,
    )
    .execute();
  if (uploads.length > 0) await objects.remove(uploads.map(uploadKey));
  await db.transaction().execute(async (tx) => {
    await tx
      .deleteFrom('uploads')
      .where(sql<boolean>`id = any(${uploads.map((upload) => upload.id)})`)
      .execute();
    // A shared sandbox keeps its numbered record of changes, but their titles quote commands.
    const withHelpers = tx
      .selectFrom('conversations')
      .select('id')
      .where((eb) => eb.or({ id, rootId: id }));
    await tx.updateTable('sandboxChanges').set({ title: '' }).where('conversationId', 'in', withHelpers).execute();
    await tx.deleteFrom('conversations').where('id', '=', id).execute();
  });
}

/**
 * Their hosts then destroy the local files.
 * Returns whether a fork shares a store with one of them, and is now due to have the leftovers tidied away.
 */
async function dropOwnerlessSandboxes(db: Database, workspaceId: string): Promise<boolean> {
  const { numAffectedRows } = await sql`
    with dropped as (delete from sandboxes where workspace_id = ${workspaceId} and ${IS_OWNERLESS} returning id, store_id)
    update sandboxes set tidied_at = 'epoch'
    where store_id in (select store_id from dropped) and id not in (select id from dropped)
  `.execute(db);
  return Boolean(numAffectedRows);
}
