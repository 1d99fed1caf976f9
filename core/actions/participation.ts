import { recordAudit } from '../audit/record.ts';
import { READERS } from '../conversations/access.ts';
import { getConversation } from '../conversations/conversations.ts';
import { addParticipants, requireSteward } from '../conversations/participants.ts';
import { getTopic } from '../conversations/topics.ts';
import type { Database, Row, Transaction } from '../platform/database.ts';
import { Refusal } from '../platform/errors.ts';
import { notify } from '../platform/notifications.ts';
import type { Services } from '../platform/services.ts';
import { ensureSandbox } from '../sandboxes/sandboxes.ts';
import { refuseReadKey, requireRole, type Actor } from '../tenancy/actor.ts';
import { stopRunsIn } from './control-run.ts';

type Deps = Pick<Services, 'db' | 'outbox'>;

/** They read all of it, from its beginning. */
export function addParticipant(db: Database, actor: Actor, conversationId: string, memberId: string): Promise<void> {
  requireRole(actor, 'member', 'add someone to a conversation');
  return db.transaction().execute(async (tx) => {
    await lockGroup(tx, actor, conversationId);
    await addParticipants(tx, actor, conversationId, [memberId]);
    await recordAudit(tx, { ...actor, action: 'participant.added', target: memberId, details: { conversationId } });
  });
}

export async function removeParticipant(
  { db, outbox }: Deps,
  actor: Actor,
  conversationId: string,
  memberId: string,
): Promise<void> {
  await db.transaction().execute(async (tx) => {
    const conversation = await lockGroup(tx, actor, conversationId);
    const { readers } = await tx
      .selectFrom('conversations')
      .select(READERS.as('readers'))
      .where('id', '=', conversationId)
      .executeTakeFirstOrThrow();
    assertMayRemove(actor, { ...conversation, participantIds: readers }, memberId);
    await tx
      .deleteFrom('participants')
      .where((eb) => eb.and({ conversationId, memberId }))
      .execute();
    await withdraw(tx, actor, memberId, [conversationId]);
    await recordAudit(tx, { ...actor, action: 'participant.removed', target: memberId, details: { conversationId } });
  });
  outbox.flush();
}

export async function removeTopicParticipant(
  { db, outbox }: Deps,
  actor: Actor,
  topicId: string,
  memberId: string,
): Promise<void> {
  await db.transaction().execute(async (tx) => {
    assertMayRemove(actor, await getTopic(tx, actor, topicId, { lock: true }), memberId);
    await leaveTopic(tx, actor, topicId, memberId);
    await recordAudit(tx, { ...actor, action: 'participant.removed', target: memberId, details: { topicId } });
  });
  outbox.flush();
}

/** Their direct conversations from before the topic was shared leave with them, and lose the use of its sandbox. */
export async function leaveTopic(tx: Transaction, actor: Actor, topicId: string, memberId: string): Promise<void> {
  await tx
    .deleteFrom('topicParticipants')
    .where((eb) => eb.and({ topicId, memberId }))
    .execute();
  const inTopic = await tx.selectFrom('conversations').select('id').where('topicId', '=', topicId).execute();
  await withdraw(
    tx,
    actor,
    memberId,
    inTopic.map(({ id }) => id),
  );
  const sandboxId = await ensureSandbox(tx, { workspaceId: actor.workspaceId, ownerKind: 'member', ownerId: memberId });
  await tx
    .updateTable('conversations')
    .set({ topicId: null, sandboxId })
    .where((eb) => eb.and({ topicId, memberId, kind: 'direct' }))
    .execute();
}

/** Ends what a member has going in some conversations: their runs, their share links and their open streams. */
export async function withdraw(
  tx: Transaction,
  actor: Actor,
  memberId: string,
  conversationIds: string[],
): Promise<void> {
  for (const conversationId of conversationIds.toSorted()) {
    await stopRunsIn(tx, actor, conversationId, memberId);
    await tx
      .deleteFrom('shares')
      .where((eb) => eb.and({ conversationId, memberId }))
      .execute();
  }
  await notify(tx, 'perdure_access', actor.workspaceId);
}

function assertMayRemove(actor: Actor, from: { memberId: string; participantIds: string[] }, memberId: string): void {
  if (memberId === actor.memberId) refuseReadKey(actor, 'leave');
  else requireSteward(actor, from, 'remove someone else');
  if (from.participantIds.every((id) => id === memberId)) {
    throw new Refusal('conflict', 'You are the last participant, so nobody could read it again. Delete it instead.');
  }
}

async function lockGroup(tx: Transaction, actor: Actor, id: string): Promise<Row<'conversations'>> {
  const conversation = await getConversation(tx, actor, id, { lock: true });
  if (conversation.kind === 'direct') {
    throw new Refusal('conflict', 'This conversation is private. Hand it over to bring others in.');
  }
  if (conversation.topicId) {
    throw new Refusal('conflict', "This conversation has its topic's participants. Change those instead.");
  }
  return conversation;
}
