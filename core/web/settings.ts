import type { WithSeen } from '../../contracts/common.ts';
import type { SetWebSearch, WebSearchSettings } from '../../contracts/web.ts';
import { recordAudit } from '../audit/record.ts';
import type { Database, Row, Transaction } from '../platform/database.ts';
import { Refusal } from '../platform/errors.ts';
import { lockByName } from '../platform/locks.ts';
import { refuseStaleSave } from '../platform/stale-saves.ts';
import { decrypt, encrypt, type Cell, type KeySettings } from '../secrets/encryption.ts';
import { requireRole, type Actor } from '../tenancy/actor.ts';

type Stored = Row<'webSearchSettings'>;

export async function getWebSearch(db: Database, { workspaceId }: Actor): Promise<WebSearchSettings> {
  return toSettings(await findStored(db, workspaceId));
}

/** With the key in the clear, for the request to its provider and nothing else. */
export async function openWebSearch(
  { db, config }: { db: Database; config: KeySettings },
  workspaceId: string,
): Promise<SetWebSearch> {
  const { provider, url, encryptedKey } = await findStored(db, workspaceId);
  return { provider, url: url ?? undefined, key: encryptedKey && decrypt(config, keyCell(workspaceId), encryptedKey) };
}

export async function setWebSearch(
  tx: Transaction,
  config: KeySettings,
  actor: Actor,
  { provider, url, key, seen }: WithSeen<SetWebSearch>,
): Promise<WebSearchSettings> {
  requireRole(actor, 'admin', 'choose its search provider');
  const { workspaceId } = actor;
  await lockByName(tx, `web search ${workspaceId}`);
  const before = await findStored(tx, workspaceId);
  refuseStaleSave(seen, { provider: before.provider, url: before.url ?? undefined }, { provider, url });
  // One provider's key is never sent to another.
  const kept = key === undefined && provider === before.provider ? before.encryptedKey : null;
  const encryptedKey = key ? encrypt(config, keyCell(workspaceId), key) : kept;
  if (provider === 'brave' && !encryptedKey) throw new Refusal('invalid', 'Brave Search needs an API key.');

  const after = { workspaceId, provider, url: url ?? null, encryptedKey };
  if (provider !== before.provider || after.url !== before.url || encryptedKey !== before.encryptedKey) {
    await tx
      .insertInto('webSearchSettings')
      .values(after)
      .onConflict((conflict) => conflict.column('workspaceId').doUpdateSet(after))
      .execute();
    const details = { before: toSettings(before), after: toSettings(after) };
    await recordAudit(tx, { ...actor, action: 'web-search.changed', target: workspaceId, details });
  }
  return toSettings(after);
}

async function findStored(db: Database, workspaceId: string): Promise<Stored> {
  const row = await db
    .selectFrom('webSearchSettings')
    .selectAll()
    .where('workspaceId', '=', workspaceId)
    .executeTakeFirst();
  return row ?? { workspaceId, provider: 'tavily', url: null, encryptedKey: null };
}

function toSettings({ provider, url, encryptedKey }: Stored): WebSearchSettings {
  return { provider, url, hasKey: encryptedKey !== null };
}

function keyCell(id: string): Cell {
  return { table: 'webSearchSettings', column: 'encryptedKey', id };
}
