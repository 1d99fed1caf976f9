import { beginConversation } from '../actions/open-conversation.ts';
import { recordAudit } from '../audit/record.ts';
import type { Database, Row, Transaction } from '../platform/database.ts';
import { derivedId } from '../platform/ids.ts';
import { truncate } from '../platform/text.ts';
import { requireRole, type Actor } from '../tenancy/actor.ts';
import type { ChatMessage } from './adapter.ts';
import type { Linked } from './links.ts';
import type { Session } from './session.ts';

/** A direct chat is one conversation, threads and all. It belongs to the link, so an account's next owner starts anew. */
function threadIdOf({ channel }: Session, { link }: Linked, { direct, place }: ChatMessage): string {
  return direct ? derivedId('cth', link.id) : derivedId('cth', channel.id, place.chat, place.thread ?? '');
}

/** None once its conversation was deleted, or a private one was handed over to a group. */
export function findThread(
  db: Database,
  session: Session,
  linked: Linked,
  message: ChatMessage,
): Promise<Row<'channelThreads'> | undefined> {
  return db
    .selectFrom('channelThreads')
    .innerJoin('conversations', 'conversations.id', 'channelThreads.conversationId')
    .selectAll('channelThreads')
    .where('channelThreads.id', '=', threadIdOf(session, linked, message))
    .where('conversations.kind', '=', message.direct ? 'direct' : 'group')
    .where('conversations.deletedAt', 'is', null)
    .executeTakeFirst();
}

/** Returns the conversation's id. A thread's is always a group's, which nothing personal enters. */
export async function enterThread(
  tx: Transaction,
  session: Session,
  linked: Linked,
  message: ChatMessage,
): Promise<string> {
  const { actor, link } = linked;
  const { workspaceId, memberId } = actor;
  const thread = await findThread(tx, session, linked, message);
  const kind = message.direct ? {} : { participantIds: [] };
  const conversationId = thread?.conversationId ?? (await beginConversation(tx, actor, kind, 'New conversation')).id;
  const values = { conversationId, lastMessage: message.id, linkId: message.direct ? link.id : null };
  await tx
    .insertInto('channelThreads')
    .values({ id: threadIdOf(session, linked, message), channelId: session.channel.id, ...values })
    .onConflict((conflict) => conflict.column('id').doUpdateSet(values))
    .execute();
  if (message.direct) return conversationId;

  const joined = await tx
    .insertInto('participants')
    .values({ conversationId, memberId, workspaceId })
    .onConflict((conflict) => conflict.doNothing())
    .returning('memberId')
    .executeTakeFirst();
  const details = { conversationId, channel: session.channel.name };
  if (joined) await recordAudit(tx, { ...actor, action: 'participant.added', target: memberId, details });
  return conversationId;
}

export async function forgetThread(session: Session, linked: Linked, message: ChatMessage): Promise<void> {
  requireRole(linked.actor, 'member', 'start a conversation');
  await session.db
    .deleteFrom('channelThreads')
    .where('id', '=', threadIdOf(session, linked, message))
    .execute();
}

export async function noteChat({ db, channel, adapter }: Session, { memberId }: Actor, chat: string): Promise<void> {
  const key = { channelId: channel.id, memberId, chat };
  const known = db.selectFrom('channelChats').select('name');
  if (await known.where((eb) => eb.and(key)).executeTakeFirst()) return;
  const name = truncate(await adapter.nameOf(chat).catch(() => chat), 200);
  await db
    .insertInto('channelChats')
    .values({ ...key, name })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
}
