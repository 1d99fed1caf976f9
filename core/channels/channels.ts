import { isDeepStrictEqual } from 'node:util';
import { sql } from 'kysely';
import { editablePart } from '../../contracts/channel-setup.ts';
import type { Channel, ChannelStatus, SetChannel } from '../../contracts/channels.ts';
import { recordAudit } from '../audit/record.ts';
import type { Database, Row, Transaction } from '../platform/database.ts';
import { notFound, Refusal } from '../platform/errors.ts';
import { newId } from '../platform/ids.ts';
import { lockByName } from '../platform/locks.ts';
import { pick, withIsoTimes } from '../platform/rows.ts';
import { refuseStaleSave } from '../platform/stale-saves.ts';
import { decrypt, encrypt, readIfIntact, type Cell, type KeySettings } from '../secrets/encryption.ts';
import { hasRole, requireRole, type Actor } from '../tenancy/actor.ts';
import { PLATFORMS } from './platforms.ts';

export type ChannelRow = Row<'channels'>;

const cellOf = (id: string): Cell => ({ table: 'channels', column: 'encryptedCredentials', id });

const STATUS = sql<ChannelStatus>`case
  when not enabled then 'disabled' when connected and leased_until > now() then 'connected'
  when problem is not null then 'failed' else 'connecting'
end`;

export async function listChannels(db: Database, actor: Actor): Promise<Channel[]> {
  const { workspaceId, memberId } = actor;
  const channels = db.selectFrom('channels').where('workspaceId', '=', workspaceId);
  const rows = await channels.selectAll().select(STATUS.as('status')).orderBy('name').execute();
  const links = await db
    .selectFrom('channelLinks')
    .innerJoin('members', 'members.id', 'channelLinks.memberId')
    .innerJoin('users', 'users.id', 'members.userId')
    .selectAll('channelLinks')
    .select('users.name as memberName')
    .where((eb) =>
      eb.and(hasRole(actor, 'admin') ? { 'members.workspaceId': workspaceId } : { 'members.id': memberId }),
    )
    .orderBy('users.name')
    .execute();
  const chats = await db.selectFrom('channelChats').selectAll().where('memberId', '=', memberId).execute();
  return rows.map((row) => ({
    ...pick(row, ['id', 'name', 'platform', 'url', 'language', 'enabled', 'status', 'botName']),
    problem: row.status === 'failed' ? row.problem : null,
    links: links
      .filter(({ channelId }) => channelId === row.id)
      .map((link) => withIsoTimes(pick(link, ['memberId', 'memberName', 'account', 'approvals', 'createdAt']))),
    chats: chats.filter(({ channelId }) => channelId === row.id).map(({ chat, name }) => ({ id: chat, name })),
  }));
}

export async function viewChannel(db: Database, actor: Actor, name: string): Promise<Channel> {
  const channel = (await listChannels(db, actor)).find((one) => one.name === name);
  if (!channel) throw notFound('channel', name);
  return channel;
}

export async function getChannel(db: Database, actor: Actor, name: string): Promise<ChannelRow> {
  const channel = await findChannel(db, actor, name);
  if (!channel) throw notFound('channel', name);
  return channel;
}

export function findChannel(db: Database, { workspaceId }: Actor, name: string): Promise<ChannelRow | undefined> {
  return db
    .selectFrom('channels')
    .selectAll()
    .where((eb) => eb.and({ workspaceId, name }))
    .executeTakeFirst();
}

export function credentialsOf(keys: KeySettings, { id, encryptedCredentials }: ChannelRow): Record<string, string> {
  return JSON.parse(decrypt(keys, cellOf(id), encryptedCredentials)) as Record<string, string>;
}

export async function setChannel(
  tx: Transaction,
  keys: KeySettings,
  actor: Actor,
  wanted: SetChannel & { name: string },
): Promise<void> {
  const { name, platform, url, language = PLATFORMS[platform].language, enabled, seen, ...given } = wanted;
  requireRole(actor, 'admin', 'set up a channel');
  const { workspaceId } = actor;
  await lockByName(tx, `channels ${workspaceId}`);
  const before = await findChannel(tx, actor, name);
  const settings = { platform, url: url ?? null, language, enabled };
  refuseStaleSave(seen, before && editablePart(before), editablePart(settings));
  const needed = PLATFORMS[platform].credentials;
  const fresh = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined));
  // Credentials go only where they were given for.
  const sameTarget = before?.platform === platform && before.url === settings.url;
  const stored = (sameTarget && readIfIntact(() => credentialsOf(keys, before))) || {};
  const credentials = { ...stored, ...fresh };
  const missing = needed.filter((field) => !credentials[field]);
  if (missing.length > 0) {
    const reason = before && !sameTarget ? ' again, because its platform or address changes' : '';
    throw new Refusal('invalid', `The channel ${name} needs ${missing.join(' and ')}${reason}.`);
  }
  const rekeyed = !isDeepStrictEqual(credentials, stored);
  if (before && !rekeyed && before.language === language && before.enabled === enabled) return;

  const id = before?.id ?? newId('chn');
  const values = {
    ...settings,
    encryptedCredentials: encrypt(keys, cellOf(id), JSON.stringify(credentials)),
    revision: (before?.revision ?? 0) + 1,
    connected: false,
    problem: null,
  };
  await tx
    .insertInto('channels')
    .values({ id, workspaceId, name, ...values })
    .onConflict((conflict) => conflict.column('id').doUpdateSet(values))
    .execute();
  const action = before ? 'channel.changed' : 'channel.added';
  await recordAudit(tx, { ...actor, action, target: name, details: { ...settings, newCredentials: rekeyed } });
}

/** Its links go with it. Its conversations stay. */
export async function removeChannel(tx: Transaction, actor: Actor, name: string): Promise<void> {
  requireRole(actor, 'admin', 'remove a channel');
  const { id, platform } = await getChannel(tx, actor, name);
  await tx.deleteFrom('channels').where('id', '=', id).execute();
  await recordAudit(tx, { ...actor, action: 'channel.removed', target: name, details: { platform } });
}
