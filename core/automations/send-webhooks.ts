import { sql } from 'kysely';
import type { DeliveryAttempt } from '../../contracts/webhooks.ts';
import { recordAudit } from '../audit/record.ts';
import { guardedFetch } from '../egress/fetch.ts';
import { jsonb, now, secondsFromNow, type Row } from '../platform/database.ts';
import { isOutage, messageOf } from '../platform/errors.ts';
import type { Chore } from '../platform/periodic.ts';
import type { Services } from '../platform/services.ts';
import { signedHeaders } from './signing.ts';
import { secretsOfWebhook, updateWebhook, type WebhookRow } from './webhooks.ts';

type Deps = Pick<Services, 'db' | 'config' | 'log'>;
type DeliveryRow = Row<'webhookDeliveries'>;
type Answer = Pick<DeliveryAttempt, 'httpStatus' | 'error'> & { retryAfter?: number };

const HOUR = 3600;
const RETRY_SECONDS = [5, 30, 300, HOUR / 2, 2 * HOUR, 5 * HOUR, 10 * HOUR, 24 * HOUR, 24 * HOUR];
const TIMEOUT_SECONDS = 15;
/** After this, a delivery whose worker died is sent again. */
const CLAIM_SECONDS = 20;
const AT_ONCE = 8;
const ATTEMPTS_KEPT = 20;
const GONE = 410;
const IS_DUE = sql<boolean>`status = 'pending' and next_attempt_at <= now()`;

/** Each webhook has a lane of its own, so that a slow receiver delays only itself. */
export function sendWebhooks(deps: Deps): Chore {
  const { db, log } = deps;
  const lanes = new Set<string>();
  return {
    name: 'send webhooks',
    seconds: 0.5,
    async run() {
      const due = db.selectFrom('webhookDeliveries').select('webhookId').where(IS_DUE);
      const webhooks = await db
        .selectFrom('webhooks')
        .select('id')
        .where('id', 'in', due)
        .where('paused', '=', false)
        .execute();
      for (const { id } of webhooks.filter((webhook) => !lanes.has(webhook.id))) {
        lanes.add(id);
        void sendDue(deps, id)
          .catch((error: unknown) =>
            log.warn({ webhookId: id, reason: messageOf(error) }, 'Deliveries will be sent later'),
          )
          .finally(() => lanes.delete(id));
      }
    },
  };
}

export async function sendDue(deps: Deps, webhookId: string): Promise<void> {
  const { db } = deps;
  const active = db
    .selectFrom('webhooks')
    .selectAll()
    .where((eb) => eb.and({ id: webhookId, paused: false }));
  const due = db.selectFrom('webhookDeliveries').select('id').where('webhookId', '=', webhookId).where(IS_DUE);
  const claim = db
    .updateTable('webhookDeliveries')
    .set({ nextAttemptAt: secondsFromNow(CLAIM_SECONDS) })
    .where('id', 'in', due.orderBy('nextAttemptAt').limit(AT_ONCE).forUpdate().skipLocked())
    .returningAll();
  for (;;) {
    const webhook = await active.executeTakeFirst();
    const claimed = webhook ? await claim.execute() : [];
    if (!webhook || claimed.length === 0) return;
    await Promise.all(claimed.map((delivery) => attempt(deps, webhook, delivery)));
  }
}

async function attempt(deps: Deps, webhook: WebhookRow, delivery: DeliveryRow): Promise<void> {
  const began = new Date();
  const { retryAfter = 0, ...answer } = await post(deps, webhook, delivery);
  const made = { ...answer, at: began.toISOString(), ms: Date.now() - began.getTime() };
  const pause = answer.error ? RETRY_SECONDS[delivery.failures] : undefined;
  // With some scatter, so that a receiver which comes back does not get everything at once.
  const seconds = pause && Math.max(pause * (1 + Math.random() / 10), Math.min(retryAfter, 24 * HOUR));
  await deps.db
    .updateTable('webhookDeliveries')
    .set({
      status: !answer.error ? 'delivered' : seconds ? 'pending' : 'failed',
      attempts: jsonb([...delivery.attempts, made].slice(-ATTEMPTS_KEPT)),
      failures: answer.error ? delivery.failures + 1 : 0,
      nextAttemptAt: answer.httpStatus === GONE && seconds ? now : seconds ? secondsFromNow(seconds) : null,
    })
    .where('id', '=', delivery.id)
    .execute();
  if (answer.httpStatus === GONE) await retire(deps, webhook);
}

async function post(deps: Deps, webhook: WebhookRow, { id, body }: DeliveryRow): Promise<Answer> {
  const signal = AbortSignal.timeout(TIMEOUT_SECONDS * 1000);
  try {
    const signed = signedHeaders(secretsOfWebhook(deps.config, webhook), id, body);
    const headers = { ...signed, 'content-type': 'application/json', 'user-agent': 'Perdure' };
    const send = guardedFetch(deps, { workspaceId: webhook.workspaceId });
    const response = await send(webhook.url, { method: 'POST', headers, body, signal, redirect: 'manual' });
    await response.body?.cancel().catch(() => {});
    const { ok, status } = response;
    if (ok) return { httpStatus: status, error: null };
    const hint = status >= 300 && status < 400 ? ' Redirects are not followed: give the final address.' : '';
    const retryAfter = secondsUntil(response.headers.get('retry-after') ?? '');
    return { httpStatus: status, error: `The receiver answered ${status}.${hint}`, retryAfter };
  } catch (error) {
    if (signal.aborted)
      return { httpStatus: null, error: `The receiver did not answer in ${TIMEOUT_SECONDS} seconds.` };
    if (isOutage(error)) throw error;
    return { httpStatus: null, error: messageOf(error) };
  }
}

function secondsUntil(retryAfter: string): number {
  return Number(retryAfter) || (Date.parse(retryAfter) - Date.now()) / 1000 || 0;
}

/** Standard Webhooks: a 410 asks the sender to stop. */
async function retire({ db }: Deps, { id, name, workspaceId }: WebhookRow): Promise<void> {
  await db.transaction().execute(async (tx) => {
    await updateWebhook(tx, id, {
      paused: true,
      notice: 'The receiver answered 410 Gone. Check the address, then resume.',
    });
    await recordAudit(tx, { workspaceId, action: 'webhook.paused', target: id, details: { name, reason: 'gone' } });
  });
}
