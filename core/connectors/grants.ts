import { isDeepStrictEqual } from 'node:util';
import type { AccountScope } from '../../contracts/connectors.ts';
import { recordAudit } from '../audit/record.ts';
import type { Database, Transaction } from '../platform/database.ts';
import { notFound, Refusal } from '../platform/errors.ts';
import { newId } from '../platform/ids.ts';
import { readIfIntact, type KeySettings } from '../secrets/encryption.ts';
import { hasRole, requireFullScope, requireOrganizationAdmin, requireRole, type Actor } from '../tenancy/actor.ts';
import { isStdio, listAccess } from './access.ts';
import { openCredentials, sealCredentials, type Credentials } from './credentials.ts';
import { findInstalled, type Installed } from './installation.ts';
import { wakeWaiting } from './waits.ts';

export interface GrantKey {
  name: string;
  scope: AccountScope;
}

interface GrantTarget {
  connector: Installed;
  ownerId: string;
  workspaceId: string | null;
}

export function seesAllConnectors(actor: Actor): boolean {
  return hasRole(actor, 'admin') || actor.organizationRole === 'admin';
}

/** Checks that the member may change that grant. */
export async function locateGrant(db: Database, actor: Actor, { name, scope }: GrantKey): Promise<GrantTarget> {
  if (scope === 'organization') requireOrganizationAdmin(actor, "connect the organization's account");
  else if (scope === 'workspace') requireRole(actor, 'admin', "connect the workspace's account");
  else requireRole(actor, 'member', 'connect an account');
  requireFullScope(actor, 'connect an account');
  const connector = await findInstalled(db, actor, name, { lock: db.isTransaction });
  const visible = connector && (seesAllConnectors(actor) || (await listAccess(db, actor, connector)).length > 0);
  if (!visible) throw notFound('connector', name);
  if (isStdio(connector)) {
    throw new Refusal('invalid', `${name} runs in a sandbox, where no credential may go. Give it a secret instead.`);
  }
  const { organizationId, workspaceId, memberId } = actor;
  const ownerId = { organization: organizationId, workspace: workspaceId, member: memberId }[scope];
  return { connector, ownerId, workspaceId: scope === 'organization' ? null : workspaceId };
}

/** Creates or replaces it, and wakes the calls that wait for it. Flush the outbox afterwards. */
export async function storeGrant(
  tx: Transaction,
  keys: KeySettings,
  actor: Actor,
  key: GrantKey,
  credentials: Credentials,
): Promise<void> {
  const { connector, ownerId, workspaceId } = await locateGrant(tx, actor, key);
  const [{ scope }, { kind }, id] = [key, credentials, newId('grt')];
  const which = { connectorId: connector.id, ownerId };
  if (await holdsAlready(tx, keys, which, credentials)) return wakeWaiting(tx, which);
  await forgetGrant(tx, which);
  await tx
    .insertInto('connectorGrants')
    .values({ id, ...which, workspaceId, scope, kind, encryptedCredentials: sealCredentials(keys, id, credentials) })
    .execute();
  await wakeWaiting(tx, which);
  await recordAudit(tx, {
    ...actor,
    workspaceId,
    action: 'connector.connected',
    target: key.name,
    details: { scope, kind },
  });
}

export async function deleteGrant(tx: Transaction, actor: Actor, key: GrantKey): Promise<void> {
  const { connector, ownerId, workspaceId } = await locateGrant(tx, actor, key);
  const { name, scope } = key;
  if (!(await forgetGrant(tx, { connectorId: connector.id, ownerId }))) throw notFound(`${scope} grant of`, name);
  await recordAudit(tx, { ...actor, workspaceId, action: 'connector.disconnected', target: name, details: { scope } });
}

type GrantRef = { connectorId: string; ownerId: string };

async function holdsAlready(
  db: Database,
  keys: KeySettings,
  which: GrantRef,
  credentials: Credentials,
): Promise<boolean> {
  const old = await db
    .selectFrom('connectorGrants')
    .select(['id as grantId', 'encryptedCredentials'])
    .where((eb) => eb.and(which))
    .executeTakeFirst();
  return isDeepStrictEqual(old && readIfIntact(() => openCredentials(keys, old)), credentials);
}

async function forgetGrant(tx: Transaction, which: GrantRef): Promise<boolean> {
  await tx
    .deleteFrom('connectorChecks')
    .where((eb) => eb.and(which))
    .execute();
  const { numDeletedRows } = await tx
    .deleteFrom('connectorGrants')
    .where((eb) => eb.and(which))
    .executeTakeFirst();
  return numDeletedRows > 0n;
}
