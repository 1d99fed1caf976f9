import { randomInt } from 'node:crypto';
import type { ChangeChannelLink, LinkCode } from '../../contracts/channels.ts';
import { recordAudit } from '../audit/record.ts';
import { now, secondsFromNow, type Database, type Row, type Transaction } from '../platform/database.ts';
import { Refusal } from '../platform/errors.ts';
import { newId } from '../platform/ids.ts';
import { findActor, requireFullScope, requireRole, type Actor } from '../tenancy/actor.ts';
import { hashToken } from '../tenancy/tokens.ts';
import { getChannel, type ChannelRow } from './channels.ts';

export interface Linked {
  link: Row<'channelLinks'>;
  actor: Actor;
}

const CODE_SECONDS = 600;
const ALPHABET = '23456789ABCDEFGHJKMNPQRSTVWXYZ';

/**
 * The code goes from the member to the bot. The other way round, a stranger could get a member to open the stranger's
 * link, and would then act as that member.
 */
export async function createLinkCode(db: Database, actor: Actor, name: string): Promise<LinkCode> {
  requireFullScope(actor, 'link a chat account');
  const { id: channelId } = await getChannel(db, actor, name);
  const group = (): string => Array.from({ length: 4 }, () => ALPHABET.charAt(randomInt(ALPHABET.length))).join('');
  const code = [group(), group(), group()].join('-');
  const values = { hash: hashToken(code), expiresAt: secondsFromNow(CODE_SECONDS) };
  const { expiresAt } = await db
    .insertInto('channelLinkCodes')
    .values({ channelId, memberId: actor.memberId, ...values })
    .onConflict((conflict) => conflict.columns(['channelId', 'memberId']).doUpdateSet(values))
    .returning('expiresAt')
    .executeTakeFirstOrThrow();
  return { message: `link ${code}`, expiresAt: expiresAt.toISOString() };
}

/** Uses the codes up. Returns whose it was, if one was good. */
export async function spendLinkCodes(db: Database, channelId: string, codes: string[]): Promise<Actor | undefined> {
  if (codes.length === 0) return undefined;
  const hashes = codes.map((code) => hashToken(code.toUpperCase()));
  const spent = await db
    .deleteFrom('channelLinkCodes')
    .where('channelId', '=', channelId)
    .where('hash', 'in', hashes)
    .where('expiresAt', '>', now)
    .returning('memberId')
    .executeTakeFirst();
  return spent && findActor(db, spent.memberId);
}

/** It takes the place of the member's earlier link. */
export async function linkAccount(
  tx: Transaction,
  channel: ChannelRow,
  actor: Actor,
  { account, chat }: { account: string; chat: string },
): Promise<void> {
  const { memberId } = actor;
  const replaced = await tx
    .deleteFrom('channelLinks')
    .where('channelId', '=', channel.id)
    .where((eb) => eb.or({ memberId, account }))
    .returning(['memberId', 'account'])
    .execute();
  await tx
    .insertInto('channelLinks')
    .values({ id: newId('lnk'), channelId: channel.id, memberId, account, chat })
    .execute();
  await recordAudit(tx, { ...actor, action: 'channel.linked', target: channel.name, details: { account, replaced } });
}

/** With the rights that the member has now. */
export async function findLinked(db: Database, channelId: string, account: string): Promise<Linked | undefined> {
  const link = await db
    .selectFrom('channelLinks')
    .selectAll()
    .where((eb) => eb.and({ channelId, account }))
    .executeTakeFirst();
  const actor = link && (await findActor(db, link.memberId));
  return link && actor && { link, actor };
}

export async function changeLink(db: Database, actor: Actor, name: string, changes: ChangeChannelLink): Promise<void> {
  requireFullScope(actor, 'change a linked account');
  const { id: channelId } = await getChannel(db, actor, name);
  await db
    .updateTable('channelLinks')
    .set(changes)
    .where((eb) => eb.and({ channelId, memberId: actor.memberId }))
    .returning('id')
    .executeTakeFirstOrThrow(() => new Refusal('conflict', `You have no account linked on ${name}. Link one first.`));
}

export async function unlinkAccount(db: Database, actor: Actor, name: string, memberId: string): Promise<void> {
  if (memberId === actor.memberId) requireFullScope(actor, 'unlink a chat account');
  else requireRole(actor, 'admin', "unlink someone else's chat account");
  const { id: channelId } = await getChannel(db, actor, name);
  await db.transaction().execute(async (tx) => {
    const theirs = { channelId, memberId };
    await tx
      .deleteFrom('channelChats')
      .where((eb) => eb.and(theirs))
      .execute();
    const details = await tx
      .deleteFrom('channelLinks')
      .where((eb) => eb.and(theirs))
      .returning(['memberId', 'account'])
      .executeTakeFirst();
    if (details) await recordAudit(tx, { ...actor, action: 'channel.unlinked', target: name, details });
  });
}
