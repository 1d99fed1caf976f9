import type { Conversation, CreateConversation, Topic } from '../../contracts/conversations.ts';
import { createConversation } from '../conversations/conversations.ts';
import { viewConversation } from '../conversations/listing.ts';
import { addParticipants } from '../conversations/participants.ts';
import { getTopic } from '../conversations/topics.ts';
import type { Database, Row, Transaction } from '../platform/database.ts';
import { Refusal } from '../platform/errors.ts';
import { newId } from '../platform/ids.ts';
import { assertRoleExists } from '../runs/settings.ts';
import { ensureSandbox } from '../sandboxes/sandboxes.ts';
import { requireRole, type Actor } from '../tenancy/actor.ts';

/** An empty conversation: direct, a group, or whichever its topic calls for. */
export function openConversation(db: Database, actor: Actor, request: CreateConversation): Promise<Conversation> {
  requireRole(actor, 'member', 'start a conversation');
  if (request.topicId && request.participantIds) {
    throw new Refusal('invalid', "A conversation in a topic has the topic's participants. Add people to the topic.");
  }
  return db.transaction().execute(async (tx) => {
    const { id } = await beginConversation(tx, actor, request, 'New conversation');
    return viewConversation(tx, actor, id);
  });
}

export async function beginConversation(
  tx: Transaction,
  actor: Actor,
  { title, participantIds, topicId, role }: CreateConversation,
  standInTitle: string,
): Promise<Row<'conversations'>> {
  if (role) await assertRoleExists(tx, actor, role);
  const id = newId('cnv');
  const topic = topicId ? await getTopic(tx, actor, topicId, { lock: true }) : undefined;
  const owner = participantIds ? ({ ownerKind: 'conversation', ownerId: id } as const) : sandboxOwner(actor, topic);
  const conversation = await createConversation(tx, actor, {
    id,
    topicId,
    role,
    kind: participantIds || topic?.shared ? 'group' : 'direct',
    title: title ?? standInTitle,
    titleSource: title ? 'member' : 'task',
    sandboxId: await ensureSandbox(tx, { workspaceId: actor.workspaceId, ...owner }),
  });
  if (participantIds) await addParticipants(tx, actor, id, participantIds);
  return conversation;
}

function sandboxOwner(actor: Actor, topic: Topic | undefined): { ownerKind: 'topic' | 'member'; ownerId: string } {
  return topic?.ownSandbox
    ? { ownerKind: 'topic', ownerId: topic.id }
    : { ownerKind: 'member', ownerId: actor.memberId };
}
