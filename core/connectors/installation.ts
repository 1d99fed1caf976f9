import { isDeepStrictEqual } from 'node:util';
import type { WithSeen } from '../../contracts/common.ts';
import type { ConnectorSettings, AccountScope, InstallConnector } from '../../contracts/connectors.ts';
import { recordAudit } from '../audit/record.ts';
import { jsonb, updateRow, type Database, type Row, type Transaction } from '../platform/database.ts';
import { notFound, Refusal } from '../platform/errors.ts';
import { derivedId, newId } from '../platform/ids.ts';
import { refuseStaleSave } from '../platform/stale-saves.ts';
import { encrypt, type KeySettings } from '../secrets/encryption.ts';
import { requireOrganizationAdmin, requireRole, type Actor } from '../tenancy/actor.ts';
import { isStdio } from './access.ts';
import { CATALOG } from './catalog.ts';
import { clientSecretCell } from './credentials.ts';
import { wakeWaiting } from './waits.ts';

// Each change may end a run's wait. Flush the outbox afterwards.

export type Installed = Row<'connectors'>;

const REMOTE_ONLY = ['transport', 'auth', 'headerNames', 'oauth'] as const;
const STDIO_ONLY = ['args', 'env'] as const;

export function findInstalled(
  db: Database,
  { organizationId }: Actor,
  name: string,
  { lock = false } = {},
): Promise<Installed | undefined> {
  const query = db
    .selectFrom('connectors')
    .selectAll()
    .where((eb) => eb.and({ organizationId, name }));
  return (lock ? query.forNoKeyUpdate() : query).executeTakeFirst();
}

export async function lockInstalled(tx: Transaction, actor: Actor, name: string): Promise<Installed> {
  const installed = await findInstalled(tx, actor, name, { lock: true });
  if (!installed) throw notFound('connector', name);
  return installed;
}

/** Fills in the template, and checks that the settings describe one server. */
export function settingsOf(name: string, { template, clientSecret, ...given }: InstallConnector): ConnectorSettings {
  const refuse = (problem: string): Refusal => new Refusal('invalid', `${name}: ${problem}`);
  const entry = CATALOG.find((candidate) => candidate.name === template);
  if (template !== undefined && !entry) {
    throw refuse(`The catalog has no "${template}". It has ${CATALOG.map((known) => known.name).join(', ')}.`);
  }
  const settings = { ...entry?.settings, ...(JSON.parse(JSON.stringify(given)) as ConnectorSettings) };
  if (!settings.url === !settings.command) throw refuse('Give either a url or a command.');
  const stray = (settings.url ? STDIO_ONLY : REMOTE_ONLY).find((key) => settings[key] !== undefined);
  if (stray) throw refuse(`${stray} is only for a server with a ${settings.url ? 'command' : 'url'}.`);
  if (clientSecret && !settings.oauth?.clientId) throw refuse('A clientSecret needs an oauth.clientId.');
  return settings;
}

/** Installs it for the organization, or changes it. */
export async function installConnector(
  tx: Transaction,
  keys: KeySettings,
  actor: Actor,
  name: string,
  { seen, ...wanted }: WithSeen<InstallConnector>,
): Promise<void> {
  requireOrganizationAdmin(actor, 'install or change a connector');
  const settings = settingsOf(name, wanted);
  const old = await findInstalled(tx, actor, name, { lock: true });
  refuseStaleSave(seen, old?.settings, settings);
  if (old && !wanted.clientSecret && isDeepStrictEqual(old.settings, settings)) return;

  const id = old?.id ?? newId('con');
  const moved = old?.settings.url !== settings.url;
  const sameClient = !moved && old?.settings.oauth?.clientId === settings.oauth?.clientId;
  const kept = sameClient ? (old?.encryptedClientSecret ?? null) : null;
  const encryptedClientSecret = wanted.clientSecret ? encrypt(keys, clientSecretCell(id), wanted.clientSecret) : kept;
  const values = { settings: jsonb(settings), encryptedClientSecret };
  if (old) {
    await updateRow(tx, 'connectors', id, { ...values, revision: old.revision + 1 });
    // Otherwise an admin could collect everyone's credentials, by pointing the connector at a server of their own.
    if (moved) await tx.deleteFrom('connectorGrants').where('connectorId', '=', id).execute();
    await tx.deleteFrom('connectorChecks').where('connectorId', '=', id).execute();
    await wakeWaiting(tx, { connectorId: id });
  } else {
    const added = await tx
      .insertInto('connectors')
      .values({ id, organizationId: actor.organizationId, name, ...values })
      .onConflict((conflict) => conflict.doNothing())
      .executeTakeFirst();
    if (!added.numInsertedOrUpdatedRows) throw new Refusal('conflict', `Someone has just installed ${name}.`);
  }
  const action = `connector.${old ? 'changed' : 'installed'}` as const;
  await recordAudit(tx, { ...actor, workspaceId: null, action, target: name, details: { server: serverOf(settings) } });
}

export async function uninstallConnector(tx: Transaction, actor: Actor, name: string): Promise<void> {
  requireOrganizationAdmin(actor, 'uninstall a connector');
  const { id } = await lockInstalled(tx, actor, name);
  await wakeWaiting(tx, { connectorId: id });
  await tx.deleteFrom('connectors').where('id', '=', id).execute();
  await recordAudit(tx, { ...actor, workspaceId: null, action: 'connector.uninstalled', target: name });
}

export async function enableConnector(
  tx: Transaction,
  actor: Actor,
  name: string,
  wanted: AccountScope,
): Promise<void> {
  requireRole(actor, 'admin', 'enable a connector');
  const { workspaceId } = actor;
  const installed = await lockInstalled(tx, actor, name);
  // It has the secrets of the sandbox that it runs in, and what it lists there is nobody else's concern.
  const credentials = isStdio(installed) ? 'member' : wanted;
  const connectorId = installed.id;
  const changed = await tx
    .insertInto('enabledConnectors')
    .values({ id: derivedId('enc', workspaceId, connectorId), workspaceId, connectorId, credentials })
    .onConflict((conflict) =>
      conflict.column('id').doUpdateSet({ credentials }).where('enabledConnectors.credentials', '!=', credentials),
    )
    .executeTakeFirst();
  if (!changed.numInsertedOrUpdatedRows) return;
  await wakeWaiting(tx, { connectorId, workspaceId });
  await recordAudit(tx, { ...actor, action: 'connector.enabled', target: name, details: { credentials } });
}

/** Grants stay, for when it is enabled again. */
export async function disableConnector(tx: Transaction, actor: Actor, name: string): Promise<void> {
  requireRole(actor, 'admin', 'disable a connector');
  const which = { workspaceId: actor.workspaceId, connectorId: (await lockInstalled(tx, actor, name)).id };
  const { numDeletedRows } = await tx
    .deleteFrom('enabledConnectors')
    .where((eb) => eb.and(which))
    .executeTakeFirst();
  if (numDeletedRows === 0n) return;
  await wakeWaiting(tx, which);
  await recordAudit(tx, { ...actor, action: 'connector.disabled', target: name });
}

/** Without a path or arguments, where some people keep a key. */
export function serverOf({ url, command = '' }: ConnectorSettings): string {
  return url ? new URL(url).host : command;
}
