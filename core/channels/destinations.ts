import { OWN_CHAT } from '../../contracts/channels.ts';
import type { Database, Row, Transaction } from '../platform/database.ts';
import { Refusal } from '../platform/errors.ts';
import { newId } from '../platform/ids.ts';
import { findActor, hasRole, type Actor } from '../tenancy/actor.ts';
import { findChannel } from './channels.ts';

export interface ChatDestination {
  channel: string;
  chat: string;
}

type Result = Pick<Row<'channelResults'>, 'automationName' | 'path' | 'outcome' | 'text'> & {
  runId?: string;
  conversationId?: string;
};

/** Returns the channel's id. The bot is in chats that a member is not, so a member's results go only where they wrote. */
export async function checkDestination(db: Database, actor: Actor, destination: ChatDestination): Promise<string> {
  const { chat } = destination;
  const channel = await findChannel(db, actor, destination.channel);
  if (!channel) throw new Refusal('invalid', `There is no channel named ${destination.channel}. An admin can add one.`);
  if (chat === OWN_CHAT) return channel.id;
  const known = await db
    .selectFrom('channelChats')
    .select(['chat', 'name'])
    .where((eb) => eb.and({ channelId: channel.id, memberId: actor.memberId }))
    .orderBy('name')
    .execute();
  if (known.some((one) => one.chat === chat) || (hasRole(actor, 'admin') && /^\w+$/.test(chat))) return channel.id;
  const choices = [OWN_CHAT, ...known.map((one) => `${one.chat} (${one.name})`)].join(', ');
  throw new Refusal(
    'invalid',
    `${chat} is not the id of a chat in which you have mentioned the bot of ${channel.name}. You can use: ${choices}.`,
  );
}

/** Leaves a member's result for whichever worker holds the channel. Returns the reason if it cannot go there. */
export async function queueResult(
  tx: Transaction,
  memberId: string,
  destination: ChatDestination,
  result: Result,
): Promise<string | undefined> {
  const actor = await findActor(tx, memberId);
  if (!actor) return 'Its owner has left the workspace.';
  let channelId: string;
  try {
    channelId = await checkDestination(tx, actor, destination);
  } catch (error) {
    if (error instanceof Refusal) return error.message;
    throw error;
  }
  const links = tx.selectFrom('channelLinks').select(['id as linkId', 'chat']);
  const place =
    destination.chat === OWN_CHAT
      ? await links.where((eb) => eb.and({ channelId, memberId })).executeTakeFirst()
      : { chat: destination.chat };
  if (!place) return 'Its owner has no account linked there.';
  await tx
    .insertInto('channelResults')
    .values({ id: newId('res'), channelId, ...place, ...result })
    .execute();
  return undefined;
}

/** The chat in which the conversation's active run was asked for, if it was. */
export async function findAskingChat(db: Database, conversationId: string): Promise<ChatDestination | undefined> {
  const reply = await db
    .selectFrom('channelReplies as reply')
    .innerJoin('channels', 'channels.id', 'reply.channelId')
    .innerJoin('runs', 'runs.id', 'reply.runId')
    .select(['channels.name', 'reply.place', 'reply.linkId'])
    .where((eb) => eb.and({ 'reply.conversationId': conversationId, 'runs.status': 'running' }))
    .executeTakeFirst();
  return reply && { channel: reply.name, chat: reply.linkId ? OWN_CHAT : reply.place.chat };
}
