import type { Conversation, HandOver } from '../../contracts/conversations.ts';
import { recordAudit } from '../audit/record.ts';
import { getConversation } from '../conversations/conversations.ts';
import { viewConversation } from '../conversations/listing.ts';
import { findLastMessage } from '../conversations/messages.ts';
import { addParticipants } from '../conversations/participants.ts';
import { namesOfMembers } from '../conversations/readable.ts';
import { writeLog } from '../events/log.ts';
import { shelveAsGroup } from '../memory/past-work.ts';
import { jsonb, updateRow, type Row, type Transaction } from '../platform/database.ts';
import { Refusal } from '../platform/errors.ts';
import { newId } from '../platform/ids.ts';
import type { Services } from '../platform/services.ts';
import type { Seed } from '../sandboxes/entities.ts';
import { findSnapshot } from '../sandboxes/history.ts';
import { enqueueJob } from '../sandboxes/jobs.ts';
import { getSandbox, SANDBOX_ID_PREFIX } from '../sandboxes/sandboxes.ts';
import { statPath } from '../snapshots/index.ts';
import { absolute } from '../snapshots/paths.ts';
import { requireRole, type Actor } from '../tenancy/actor.ts';
import { assertIdle } from './control-run.ts';

type Deps = Pick<Services, 'db' | 'objects' | 'outbox'>;

const PATHS_NAMED = 50;

/** Turns a direct conversation into a group. Its new sandbox shares no history and no store with the old one. */
export async function handOver(deps: Deps, actor: Actor, id: string, request: HandOver): Promise<Conversation> {
  requireRole(actor, 'member', 'hand a conversation over');
  const { db, outbox } = deps;
  const seed = await chooseFiles(deps, actor, await getConversation(db, actor, id), request.paths);
  await db.transaction().execute(async (tx) => {
    const conversation = await getConversation(tx, actor, id, { lock: true });
    if (conversation.kind === 'group') throw new Refusal('conflict', 'This is a group already. Add people to it.');
    await assertIdle(tx, id);
    await addParticipants(tx, actor, id, request.participantIds);
    const sandboxId = await makeSandbox(tx, actor, id, seed);
    await updateRow(tx, 'conversations', id, { kind: 'group', topicId: null, sandboxId });
    await tx.updateTable('uploads').set({ awaitedBy: null }).where('awaitedBy', '=', id).execute();
    await shelveAsGroup(tx, actor.workspaceId, id);
    await announce(tx, actor, conversation, seed?.paths ?? []);
    const details = { participantIds: request.participantIds };
    await recordAudit(tx, { ...actor, action: 'conversation.handed-over', target: id, details });
  });
  outbox.flush();
  return viewConversation(db, actor, id);
}

async function chooseFiles(
  deps: Deps,
  actor: Actor,
  { sandboxId }: Row<'conversations'>,
  chosen: string[],
): Promise<Seed | null> {
  const snapshot = await findSnapshot(deps.db, actor, sandboxId);
  const { saveError } = await getSandbox(deps.db, actor, sandboxId);
  if (saveError && chosen.length > 0) {
    throw new Refusal('conflict', `Nothing was handed over, since the newest files are in no snapshot. ${saveError}`);
  }
  const paths = new Set<string>();
  for (const path of chosen) {
    const file = snapshot && (await statPath(deps, snapshot, path));
    if (!file) throw new Refusal('not_found', `Nothing was handed over: there is no ${path} in this sandbox.`);
    paths.add(file.path);
  }
  return snapshot && paths.size > 0 ? { snapshotId: snapshot.id, paths: [...paths] } : null;
}

async function makeSandbox(tx: Transaction, actor: Actor, conversationId: string, seed: Seed | null): Promise<string> {
  const owner = { ownerKind: 'conversation', ownerId: conversationId } as const;
  // A fork has a sandbox already, whose other files must neither follow nor be lost.
  await tx
    .updateTable('sandboxes')
    .set({ keptFor: actor.memberId })
    .where((eb) => eb.and(owner))
    .execute();
  const id = newId(SANDBOX_ID_PREFIX);
  await tx
    .insertInto('sandboxes')
    .values({ ...owner, id, storeId: id, workspaceId: actor.workspaceId, seed: jsonb(seed) })
    .execute();
  // Whatever opens the sandbox first brings the files. This sees to it that something does.
  if (seed) await enqueueJob(tx, actor, id, { kind: 'save' });
  return id;
}

async function announce(
  tx: Transaction,
  actor: Actor,
  conversation: Row<'conversations'>,
  paths: string[],
): Promise<void> {
  const runId = (await findLastMessage(tx, conversation.id))?.runId;
  if (!runId) return;
  const name = (await namesOfMembers(tx, actor.workspaceId)).get(actor.memberId);
  const text = [
    `${name} turned this conversation into a group, which has a new sandbox. Earlier messages with no name are theirs.`,
    paths.length > 0 ? 'Only these files came along:' : 'No files came along.',
    ...paths.slice(0, PATHS_NAMED).map((path) => `- ${absolute(path)}`),
    ...(paths.length > PATHS_NAMED ? [`and ${paths.length - PATHS_NAMED} more.`] : []),
  ].join('\n');
  await writeLog(tx, conversation, (log) =>
    log.addMessage(runId, { id: newId('msg'), role: 'note', subject: 'hand-over', text }),
  );
}
