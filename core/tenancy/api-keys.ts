import type { CreateApiKey } from '../../contracts/tenancy.ts';
import { now, secondsFromNow, updateRow, type Database, type Row } from '../platform/database.ts';
import { newId } from '../platform/ids.ts';
import { narrow, selectActors, type Actor } from './actor.ts';
import { hashToken } from './tokens.ts';

const USE_NOTED_MS = 60_000;

export function storeApiKey(
  db: Database,
  { workspaceId, memberId }: Pick<Actor, 'workspaceId' | 'memberId'>,
  key: string,
  { name, scope, expiresInDays }: CreateApiKey,
): Promise<Row<'apiKeys'>> {
  const expiresAt = expiresInDays === null ? null : secondsFromNow(expiresInDays * 86_400);
  return db
    .insertInto('apiKeys')
    .values({
      id: newId('key'),
      workspaceId,
      memberId,
      name,
      scope,
      expiresAt,
      hash: hashToken(key),
      hint: key.slice(-4),
    })
    .returningAll()
    .executeTakeFirstOrThrow();
}

export async function findActorByKey(db: Database, key: string): Promise<Actor | undefined> {
  const found = await selectActors(db)
    .innerJoin('apiKeys', 'apiKeys.memberId', 'members.id')
    .select(['apiKeys.id as keyId', 'apiKeys.scope as keyScope', 'apiKeys.lastUsedAt'])
    .where('apiKeys.hash', '=', hashToken(key))
    .where('apiKeys.revokedAt', 'is', null)
    .where((eb) => eb.or([eb('apiKeys.expiresAt', 'is', null), eb('apiKeys.expiresAt', '>', now)]))
    .executeTakeFirst();
  if (!found) return undefined;
  const { keyId, keyScope, lastUsedAt, ...actor } = found;
  if (Date.now() - (lastUsedAt?.getTime() ?? 0) > USE_NOTED_MS) {
    await updateRow(db, 'apiKeys', keyId, { lastUsedAt: now });
  }
  return narrow({ ...actor, keyId }, keyScope);
}

export async function isRevokedKey(db: Database, key: string): Promise<boolean> {
  const row = await db.selectFrom('apiKeys').select('revokedAt').where('hash', '=', hashToken(key)).executeTakeFirst();
  return Boolean(row?.revokedAt);
}
