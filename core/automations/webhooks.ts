import { sql } from 'kysely';
import type { ReplaceSecret, RevealedSecret } from '../../contracts/automations.ts';
import type { WithSeen } from '../../contracts/common.ts';
import type { CreatedWebhook, SetWebhook, Webhook } from '../../contracts/webhooks.ts';
import { recordAudit } from '../audit/record.ts';
import { jsonb, secondsFromNow, updateRow, type Database, type Row, type Transaction } from '../platform/database.ts';
import { notFound, Refusal } from '../platform/errors.ts';
import { newId } from '../platform/ids.ts';
import { lockByName } from '../platform/locks.ts';
import { refuseStaleSave } from '../platform/stale-saves.ts';
import { decrypt, encrypt, readIfIntact, type Cell, type KeySettings } from '../secrets/encryption.ts';
import { hasRole, requireRole, type Actor } from '../tenancy/actor.ts';
import { requireRoom } from './quota.ts';
import { checkSecret, generateSecret } from './signing.ts';

export type WebhookRow = Row<'webhooks'>;

const FORMER_SECRET_SECONDS = 86_400;
const LAST_DELIVERY = sql<Webhook['last']>`(
  select json_build_object('at', created_at, 'status', status) from webhook_deliveries where webhook_id = webhooks.id
  order by id desc limit 1
)`;

const cellOf = (id: string, column: Cell['column'] = 'encryptedSecret'): Cell => ({ table: 'webhooks', column, id });

/** Those that sign now, the newest first. */
export function secretsOfWebhook(keys: KeySettings, webhook: WebhookRow): [string, ...string[]] {
  const { id, encryptedSecret, encryptedFormerSecret: former, formerSecretUntil } = webhook;
  const current = decrypt(keys, cellOf(id), encryptedSecret);
  const stillSigns = former && formerSecretUntil && formerSecretUntil > new Date();
  return stillSigns ? [current, decrypt(keys, cellOf(id, 'encryptedFormerSecret'), former)] : [current];
}

/** Members see where they can send results. The rest of an address often holds a token, and is for admins. */
export async function listWebhooks(db: Database, actor: Actor, onlyId?: string): Promise<Webhook[]> {
  requireRole(actor, 'member', 'see its webhooks');
  const rows = await db
    .selectFrom('webhooks')
    .selectAll()
    .select(LAST_DELIVERY.as('last'))
    .where((eb) => eb.and({ workspaceId: actor.workspaceId, id: onlyId }))
    .orderBy('name')
    .execute();
  return rows.map(({ id, name, url, events, paused, notice, last, createdAt }) => ({
    id,
    name,
    url: hasRole(actor, 'admin') ? url : new URL(url).origin,
    events,
    status: paused ? 'paused' : 'active',
    notice,
    last: last && { ...last, at: new Date(last.at).toISOString() },
    createdAt: createdAt.toISOString(),
  }));
}

export async function getWebhookRow(db: Database, actor: Actor, idOrName: string): Promise<WebhookRow> {
  requireRole(actor, 'admin', 'manage its webhooks');
  return db
    .selectFrom('webhooks')
    .selectAll()
    .where('workspaceId', '=', actor.workspaceId)
    .where((eb) => eb.or({ id: idOrName, name: idOrName }))
    .executeTakeFirstOrThrow(() => notFound('webhook', idOrName));
}

export async function getWebhook(db: Database, actor: Actor, idOrName: string): Promise<Webhook> {
  const [webhook] = await listWebhooks(db, actor, (await getWebhookRow(db, actor, idOrName)).id);
  if (!webhook) throw notFound('webhook', idOrName);
  return webhook;
}

export async function createWebhook(
  tx: Transaction,
  keys: KeySettings,
  actor: Actor,
  { name, url, events, secret = generateSecret() }: SetWebhook,
  { fromFile = false } = {},
): Promise<CreatedWebhook> {
  requireRole(actor, 'admin', 'manage its webhooks');
  checkSecret('standard', secret);
  await requireRoom(tx, actor.workspaceId, 'webhook');
  const id = newId('whk');
  const encryptedSecret = encrypt(keys, cellOf(id), secret);
  const added = await tx
    .insertInto('webhooks')
    .values({ id, workspaceId: actor.workspaceId, name, url, events: jsonb(events), encryptedSecret, fromFile })
    .onConflict((conflict) => conflict.doNothing())
    .returning('id')
    .executeTakeFirst();
  if (!added) throw new Refusal('conflict', `The workspace already has a webhook named ${name}. Choose another name.`);
  await audit(tx, actor, 'created', { id, name }, { origin: new URL(url).origin, events });
  return { ...(await getWebhook(tx, actor, id)), secret };
}

export async function changeWebhook(
  tx: Transaction,
  keys: KeySettings,
  actor: Actor,
  idOrName: string,
  { name, url, events, secret, seen }: WithSeen<SetWebhook>,
): Promise<Webhook> {
  await lockByName(tx, `webhook edits ${actor.workspaceId}`);
  const old = await getWebhookRow(tx, actor, idOrName);
  if (name !== old.name) throw new Refusal('invalid', 'Results find a webhook by its name, so that cannot change.');
  refuseStaleSave(seen, { name, url: old.url, events: old.events }, { name, url, events });
  if (url !== old.url || events.join() !== old.events.join()) {
    await updateRow(tx, 'webhooks', old.id, { url, events: jsonb(events) });
    await audit(tx, actor, 'changed', old, { origin: new URL(url).origin, events });
  }
  if (secret) await replaceWebhookSecret(tx, keys, actor, old.id, { secret });
  return getWebhook(tx, actor, old.id);
}

export async function replaceWebhookSecret(
  tx: Transaction,
  keys: KeySettings,
  actor: Actor,
  idOrName: string,
  { secret = generateSecret() }: ReplaceSecret,
): Promise<RevealedSecret> {
  const webhook = await getWebhookRow(tx, actor, idOrName);
  const { id } = webhook;
  checkSecret('standard', secret);
  const former = readIfIntact(() => secretsOfWebhook(keys, webhook)[0]);
  if (former === secret) return { secret };
  await updateRow(tx, 'webhooks', id, {
    encryptedSecret: encrypt(keys, cellOf(id), secret),
    encryptedFormerSecret: former ? encrypt(keys, cellOf(id, 'encryptedFormerSecret'), former) : null,
    formerSecretUntil: secondsFromNow(FORMER_SECRET_SECONDS),
  });
  await audit(tx, actor, 'secret-replaced', webhook);
  return { secret };
}

/** While it is paused, its deliveries wait. */
export async function setWebhookPaused(
  tx: Transaction,
  actor: Actor,
  idOrName: string,
  paused: boolean,
): Promise<Webhook> {
  const webhook = await getWebhookRow(tx, actor, idOrName);
  if (webhook.paused !== paused) {
    await updateRow(tx, 'webhooks', webhook.id, { paused, notice: null });
    await audit(tx, actor, paused ? 'paused' : 'resumed', webhook);
  }
  return getWebhook(tx, actor, webhook.id);
}

export async function deleteWebhook(tx: Transaction, actor: Actor, idOrName: string): Promise<void> {
  const webhook = await getWebhookRow(tx, actor, idOrName);
  await tx.deleteFrom('webhooks').where('id', '=', webhook.id).execute();
  await audit(tx, actor, 'deleted', webhook);
}

function audit(db: Database, actor: Actor, verb: string, { id, name }: { id: string; name: string }, details = {}) {
  return recordAudit(db, { ...actor, action: `webhook.${verb}`, target: id, details: { name, ...details } });
}
