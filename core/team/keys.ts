import type { ApiKey, CreateApiKey, CreatedApiKey } from '../../contracts/tenancy.ts';
import { recordAudit } from '../audit/record.ts';
import { now, updateRow, type Database, type Row } from '../platform/database.ts';
import { notFound } from '../platform/errors.ts';
import { notify } from '../platform/notifications.ts';
import { pick, withIsoTimes } from '../platform/rows.ts';
import {
  findActor,
  findActorOfUser,
  hasRole,
  requireFullScope,
  requireOperator,
  requireRole,
  type Actor,
} from '../tenancy/actor.ts';
import { storeApiKey } from '../tenancy/api-keys.ts';
import { generateApiKey } from '../tenancy/tokens.ts';

function selectKeys(db: Database, actor: Actor) {
  return db
    .selectFrom('apiKeys')
    .selectAll()
    .where('workspaceId', '=', actor.workspaceId)
    .where('revokedAt', 'is', null)
    .$if(!hasRole(actor, 'admin'), (query) => query.where('memberId', '=', actor.memberId));
}

export async function listKeys(db: Database, actor: Actor): Promise<ApiKey[]> {
  return (await selectKeys(db, actor).orderBy('id', 'desc').execute()).map(toApiKey);
}

export function createKey(db: Database, actor: Actor, request: CreateApiKey): Promise<CreatedApiKey> {
  requireFullScope(actor, 'make an API key');
  return db.transaction().execute(async (tx) => {
    const key = generateApiKey();
    const row = await storeApiKey(tx, actor, key, request);
    await recordAudit(tx, { ...actor, action: 'key.created', target: row.id, details: request });
    return { ...toApiKey(row), key };
  });
}

export async function createKeyElsewhere(
  db: Database,
  actor: Actor,
  workspaceId: string,
  request: CreateApiKey,
): Promise<CreatedApiKey> {
  requireOperator(actor, 'make a key for another workspace');
  const there = await findActorOfUser(db, actor.userId, workspaceId);
  if (!there) throw notFound('workspace', workspaceId);
  return createKey(db, there, request);
}

export function revokeKey(db: Database, actor: Actor, id: string): Promise<void> {
  if (id !== actor.keyId) requireFullScope(actor, 'revoke another key');
  return db.transaction().execute(async (tx) => {
    const key = await selectKeys(tx, actor).where('id', '=', id).executeTakeFirst();
    const holder = key && (await findActor(tx, key.memberId));
    if (!holder) throw notFound('key', id);
    if (holder.memberId !== actor.memberId) requireRole(actor, holder.role, "revoke an owner's key");
    await updateRow(tx, 'apiKeys', id, { revokedAt: now });
    await recordAudit(tx, { ...actor, action: 'key.revoked', target: id, details: { name: key.name } });
    await notify(tx, 'perdure_access', holder.userId);
  });
}

function toApiKey(row: Row<'apiKeys'>): ApiKey {
  return withIsoTimes(pick(row, ['id', 'memberId', 'name', 'scope', 'hint', 'createdAt', 'expiresAt', 'lastUsedAt']));
}
