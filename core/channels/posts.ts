import { sql } from 'kysely';
import { secondsFromNow, updateRow, type Database, type Row } from '../platform/database.ts';
import { derivedId } from '../platform/ids.ts';
import { failedWith, type Card, type Idempotency, type ChatLocation } from './adapter.ts';
import type { Session } from './session.ts';

/** Names one message of the bot's. */
export interface Slot {
  ownerId: string;
  key: string;
  place: ChatLocation;
}

/** Well past the last redelivery: Feishu's comes after six hours, and Slack's after a day. */
const REMEMBERED_SECONDS = 7 * 24 * 3600;

/** When a `reply`'s run ended, if it has shown that and stays only in case the run is resumed. Otherwise null. */
export const ENDED_AT = sql<Date | null>`(select ended_at from runs where id = reply.run_id and end_seq <= reply.shown_seq)`;

/** Makes the slot's message show the card: posts it, edits it, or does nothing. True if it sent anything. */
export async function show(session: Session, slot: Slot, card: Card): Promise<boolean> {
  const { adapter, db } = session;
  const digest = derivedId('dig', JSON.stringify(card));
  const { post, once } = await claim(session, slot);
  if (post.digest === digest) return false;
  const messageId = post.messageId ?? (await adapter.post(slot.place, card, once));
  try {
    // What an earlier attempt posted may show something else.
    if (post.messageId || once.triedAt) await adapter.edit(slot.place.chat, messageId, card);
  } catch (error) {
    if (!failedWith(error, 'missing')) throw error;
    await db.deleteFrom('channelPosts').where('id', '=', post.id).execute();
    return show(session, slot, card);
  }
  await updateRow(db, 'channelPosts', post.id, { messageId, digest });
  return true;
}

/** Sends a file once. It is read only if it has yet to be sent. */
export async function attach(session: Session, slot: Slot, name: string, read: () => Promise<Buffer>): Promise<void> {
  const { post, once } = await claim(session, slot);
  if (post.digest) return;
  await session.adapter.upload(slot.place, { name, content: await read() }, once);
  await updateRow(session.db, 'channelPosts', post.id, { digest: 'file' });
}

async function claim(session: Session, slot: Slot): Promise<{ post: Row<'channelPosts'>; once: Idempotency }> {
  const { db, channel, lease } = session;
  const { ownerId, key, place } = slot;
  const id = derivedId('cps', channel.id, ownerId, key);
  const added = await db
    .insertInto('channelPosts')
    .values({ id, channelId: channel.id, ownerId, chat: place.chat })
    .onConflict((conflict) => conflict.doNothing())
    .returningAll()
    .executeTakeFirst();
  const post =
    added ?? (await db.selectFrom('channelPosts').selectAll().where('id', '=', id).executeTakeFirstOrThrow());
  lease.assertHeld();
  // With the row's time in it, a message that takes the place of a deleted one is not mistaken for that one.
  const once = { key: derivedId('msg', id, post.createdAt.getTime()), triedAt: added ? undefined : post.createdAt };
  return { post, once };
}

export async function forgetOld(db: Database, channelId: string): Promise<void> {
  const longAgo = secondsFromNow(-REMEMBERED_SECONDS);
  await db
    .deleteFrom('channelEvents')
    .where((eb) => eb.and([eb('channelId', '=', channelId), eb('createdAt', '<', longAgo), eb('incoming', 'is', null)]))
    .execute();
  await db
    .deleteFrom('channelReplies as reply')
    .where('channelId', '=', channelId)
    .where(ENDED_AT, '<', longAgo)
    .execute();
  await db
    .deleteFrom('channelPosts')
    .where('channelId', '=', channelId)
    .where('createdAt', '<', longAgo)
    .where(sql<boolean>`not exists (select from channel_replies where id = owner_id)`)
    .where(sql<boolean>`not exists (select from channel_results where id = owner_id)`)
    .where(sql<boolean>`not exists (select from approvals where id = owner_id and status = 'pending')`)
    .execute();
}
