import { sql } from 'kysely';
import type { Page, PageQuery } from '../../contracts/common.ts';
import type { Delivery, DeliveryType, WebhookEvent } from '../../contracts/webhooks.ts';
import { now, type Database } from '../platform/database.ts';
import { notFound } from '../platform/errors.ts';
import { newId } from '../platform/ids.ts';
import { readPage } from '../platform/paging.ts';
import { withIsoTimes } from '../platform/rows.ts';
import type { Actor } from '../tenancy/actor.ts';
import { getWebhookRow } from './webhooks.ts';

interface Announcement {
  workspaceId: string;
  type: DeliveryType;
  data: object;
  at?: Date;
  runId?: string;
  /** The one that `data` quotes. */
  conversationId?: string;
}

/** The log leaves bodies out: a result's text is for its receiver, not for every admin. */
const SHOWN = ['id', 'type', 'runId', 'status', 'attempts', 'nextAttemptAt', 'createdAt'] as const;

/** To each webhook that subscribes to it. */
export async function announce(db: Database, announcement: Announcement & { type: WebhookEvent }): Promise<void> {
  const webhooks = await db
    .selectFrom('webhooks')
    .select('id')
    .where('workspaceId', '=', announcement.workspaceId)
    .where(sql<boolean>`events ? ${announcement.type}`)
    .forKeyShare()
    .execute();
  for (const { id } of webhooks) await addDelivery(db, id, announcement);
}

export async function addDelivery(db: Database, webhookId: string, announcement: Announcement): Promise<Delivery> {
  const { data, at = new Date(), ...columns } = announcement;
  const { type, workspaceId } = columns;
  const body = JSON.stringify({ type, timestamp: at, data: { workspaceId, ...data } });
  const row = await db
    .insertInto('webhookDeliveries')
    .values({ ...columns, id: newId('dlv'), webhookId, body, status: 'pending' })
    .returning(SHOWN)
    .executeTakeFirstOrThrow();
  return withIsoTimes(row);
}

export async function sendTest(db: Database, actor: Actor, idOrName: string): Promise<Delivery> {
  const { id, name, workspaceId } = await getWebhookRow(db, actor, idOrName);
  return addDelivery(db, id, { workspaceId, type: 'webhook.test', data: { webhook: { id, name } } });
}

export async function listDeliveries(
  db: Database,
  actor: Actor,
  idOrName: string,
  { limit, cursor }: PageQuery,
): Promise<Page<Delivery>> {
  const webhook = await getWebhookRow(db, actor, idOrName);
  let query = db.selectFrom('webhookDeliveries').select(SHOWN).where('webhookId', '=', webhook.id);
  if (cursor) query = query.where('id', '<', cursor);
  return readPage(query.orderBy('id', 'desc'), limit, ({ id }) => id);
}

/** Sends it now, under the same id, with a new round of retries. */
export async function redeliver(db: Database, actor: Actor, idOrName: string, deliveryId: string): Promise<Delivery> {
  const webhook = await getWebhookRow(db, actor, idOrName);
  const row = await db
    .updateTable('webhookDeliveries')
    .set({ status: 'pending', failures: 0, nextAttemptAt: now })
    .where((eb) => eb.and({ id: deliveryId, webhookId: webhook.id }))
    .returning(SHOWN)
    .executeTakeFirstOrThrow(() => notFound('delivery', deliveryId));
  return withIsoTimes(row);
}
