import { isDeepStrictEqual } from 'node:util';
import type { WithSeen } from '../../contracts/common.ts';
import type { Secret, SecretList, SecretScope, SetSecret } from '../../contracts/secrets.ts';
import { recordAudit } from '../audit/record.ts';
import { jsonb, now, type Database, type Row, type Transaction } from '../platform/database.ts';
import { notFound, Refusal } from '../platform/errors.ts';
import { derivedId } from '../platform/ids.ts';
import { pick, withIsoTimes } from '../platform/rows.ts';
import { refuseStaleSave } from '../platform/stale-saves.ts';
import { requireFullScope, requireOrganizationAdmin, requireRole, type Actor } from '../tenancy/actor.ts';
import { encrypt, type KeySettings } from './encryption.ts';
import { secretCell, findSecrets, valueOf } from './usable.ts';

export interface SecretKey {
  scope: SecretScope;
  name: string;
}

type Reach = Pick<SetSecret, 'hosts' | 'headers' | 'allowHttp'>;

/** Those that the member's sandbox would get. Nothing gives a value back. */
export async function listSecrets(db: Database, actor: Actor): Promise<Secret[]> {
  requireRole(actor, 'member', 'see its secrets');
  return (await findSecrets(db, actor)).map(describe);
}

/** Creates or replaces it. */
export async function setSecret(
  tx: Transaction,
  keys: KeySettings,
  actor: Actor,
  { scope, name, value, seen, ...reach }: SecretKey & WithSeen<SetSecret>,
): Promise<Secret> {
  const { id, ...owner } = locate(actor, { scope, name });
  const old = await tx.selectFrom('secrets').selectAll().where('id', '=', id).forUpdate().executeTakeFirst();
  refuseStaleSave(seen, old && reachOf(old), reach);
  const encryptedValue = value === undefined ? keptValue(old, name, reach) : encrypt(keys, secretCell(id), value);
  const valueChanged = value !== undefined && value !== (old && valueOf(keys, old));
  if (old && !valueChanged && isDeepStrictEqual(reachOf(old), reachOf(reach))) return describe(old);

  const { hosts, headers, allowHttp } = reach;
  const changes = { encryptedValue, hosts: jsonb(hosts), headers: jsonb(headers), allowHttp, updatedAt: now };
  const stored = await tx
    .insertInto('secrets')
    .values({ id, ...owner, scope, name, ...changes })
    .onConflict((conflict) => conflict.column('id').doUpdateSet(changes))
    .returningAll()
    .executeTakeFirstOrThrow();
  const [action, details] = [
    `secret.${old ? 'changed' : 'created'}` as const,
    { scope, ...reachOf(reach), valueChanged },
  ];
  await recordAudit(tx, { ...actor, ...owner, action, target: name, details });
  return describe(stored);
}

export async function deleteSecret(tx: Transaction, actor: Actor, key: SecretKey): Promise<void> {
  const { id, ...owner } = locate(actor, key);
  const { numDeletedRows } = await tx.deleteFrom('secrets').where('id', '=', id).executeTakeFirst();
  if (numDeletedRows === 0n) throw notFound(`${key.scope} secret`, key.name);
  await recordAudit(tx, {
    ...actor,
    ...owner,
    action: 'secret.deleted',
    target: key.name,
    details: { scope: key.scope },
  });
}

export async function listWorkspaceSecrets(db: Database, actor: Actor): Promise<SecretList> {
  const own = (await listSecrets(db, actor)).filter(({ scope }) => scope === 'workspace');
  return own.map((secret) => ({ name: secret.name, ...reachOf(secret) }));
}

/** Makes the workspace's own secrets exactly these. */
export async function replaceWorkspaceSecrets(
  tx: Transaction,
  keys: KeySettings,
  actor: Actor,
  secrets: SecretList,
): Promise<void> {
  for (const secret of secrets) await setSecret(tx, keys, actor, { ...secret, scope: 'workspace' });
  for (const { name } of await listWorkspaceSecrets(tx, actor)) {
    if (!secrets.some((kept) => kept.name === name)) await deleteSecret(tx, actor, { scope: 'workspace', name });
  }
}

/** Checks that the member may change it. */
function locate(actor: Actor, { scope, name }: SecretKey) {
  if (scope === 'organization') requireOrganizationAdmin(actor, "change the organization's secrets");
  else if (scope === 'workspace') requireRole(actor, 'admin', 'change its secrets');
  else requireRole(actor, 'member', 'change personal secrets');
  requireFullScope(actor, 'change secrets');
  const { organizationId, workspaceId, memberId } = actor;
  const ownerId = { organization: organizationId, workspace: workspaceId, member: memberId }[scope];
  return {
    id: derivedId('sec', ownerId, name),
    ownerId,
    organizationId,
    workspaceId: scope === 'organization' ? null : workspaceId,
  };
}

/** Otherwise an admin could read any secret, by adding a host of their own to it. */
function keptValue(old: Row<'secrets'> | undefined, name: string, { hosts, headers, allowHttp }: Reach): string {
  if (!old) throw new Refusal('invalid', `${name} is a new secret, so it needs a value.`);
  const narrower =
    hosts.every((host) => old.hosts.includes(host)) &&
    headers.every((header) => old.headers.includes(header)) &&
    (old.allowHttp || !allowHttp);
  if (narrower) return old.encryptedValue;
  throw new Refusal(
    'invalid',
    `To send ${name} to another host, in another header or over HTTP, give its value again.`,
  );
}

function reachOf({ hosts, headers, allowHttp }: Reach): Reach {
  return { hosts, headers, allowHttp };
}

function describe(row: Row<'secrets'>): Secret {
  return { ...withIsoTimes(pick(row, ['id', 'scope', 'name', 'updatedAt', 'lastUsedAt'])), ...reachOf(row) };
}
