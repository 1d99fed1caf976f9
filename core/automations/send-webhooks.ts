import { sql } from 'kysely';
import type { DeliveryAttempt } from '../../contracts/webhooks.ts';
import { recordAudit } from '../audit/record.ts';
import { guardedFetch } from '../egress/fetch.ts';
import type { BackgroundWork } from '../platform/background.ts';
import type { DueIn } from '../platform/chores.ts';
import { jsonb, now, secondsFromNow, secondsUntil, updateRow, type Row } from '../platform/database.ts';
import { isOutage, messageOf } from '../platform/errors.ts';
import type { Services } from '../platform/services.ts';
import { signedHeaders } from './signing.ts';
import { secretsOfWebhook, type WebhookRow } from './webhooks.ts';

type Deps = Pick<Services, 'db' | 'config' | 'log'>;
type DeliveryRow = Row<'webhookDeliveries'>;
type Answer = Pick<DeliveryAttempt, 'httpStatus' | 'error'> & { retryAfter?: number };

const HOUR = 3600;
const RETRY_SECONDS = [5, 30, 300, HOUR / 2, 2 * HOUR, 5 * HOUR, 10 * HOUR, 24 * HOUR, 24 * HOUR];
const TIMEOUT_SECONDS = 15;
const AT_ONCE = 8;
const ATTEMPTS_KEPT = 20;
const GONE = 410;

/** Each webhook has a workflow of its own, so that a slow receiver delays only itself. */
export const deliverWebhooks: BackgroundWork = {
  name: 'deliver webhooks',
  workflow: 'deliverWebhooks',
  seconds: 0.25,
  wakeOn: ['webhookDeliveries', 'webhooks'],
  pending: sql`
    select webhook_id, webhooks.workspace_id, next_attempt_at
    from webhook_deliveries join webhooks on webhooks.id = webhook_id
    where status = 'pending' and not paused
  `,
  round: sendDue,
};

async function sendDue(deps: Deps, id: string): Promise<DueIn> {
  const { db } = deps;
  const webhook = await db.selectFrom('webhooks').selectAll().where('id', '=', id).executeTakeFirst();
  if (!webhook || webhook.paused) return null;
  const pending = db.selectFrom('webhookDeliveries').where('webhookId', '=', id).where('status', '=', 'pending');
  const due = await pending
    .selectAll()
    .where('nextAttemptAt', '<=', now)
    .orderBy('nextAttemptAt')
    .limit(AT_ONCE)
    .execute();
  await Promise.all(due.map((delivery) => attempt(deps, webhook, delivery)));
  const next = pending.select(secondsUntil(sql`min(next_attempt_at)`).as('dueIn'));
  return (await next.executeTakeFirstOrThrow()).dueIn;
}

async function attempt(deps: Deps, webhook: WebhookRow, delivery: DeliveryRow): Promise<void> {
  const began = new Date();
  const { retryAfter = 0, ...answer } = await post(deps, webhook, delivery);
  const made = { ...answer, at: began.toISOString(), ms: Date.now() - began.getTime() };
  const pause = answer.error ? RETRY_SECONDS[delivery.failures] : undefined;
  // With some scatter, so that a receiver which comes back does not get everything at once.
  const seconds = pause && Math.max(pause * (1 + Math.random() / 10), Math.min(retryAfter, 24 * HOUR));
  await updateRow(deps.db, 'webhookDeliveries', delivery.id, {
    status: !answer.error ? 'delivered' : seconds ? 'pending' : 'failed',
    attempts: jsonb([...delivery.attempts, made].slice(-ATTEMPTS_KEPT)),
    failures: answer.error ? delivery.failures + 1 : 0,
    nextAttemptAt: answer.httpStatus === GONE && seconds ? now : seconds ? secondsFromNow(seconds) : null,
  });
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
    const retryAfter = readRetryAfter(response.headers.get('retry-after') ?? '');
    return { httpStatus: status, error: `The receiver answered ${status}.${hint}`, retryAfter };
  } catch (error) {
    if (signal.aborted)
      return { httpStatus: null, error: `The receiver did not answer in ${TIMEOUT_SECONDS} seconds.` };
    if (isOutage(error)) throw error;
    return { httpStatus: null, error: messageOf(error) };
  }
}

function readRetryAfter(retryAfter: string): number {
  return Number(retryAfter) || (Date.parse(retryAfter) - Date.now()) / 1000 || 0;
}

/** Standard Webhooks: a 410 asks the sender to stop. */
async function retire({ db }: Deps, { id, name, workspaceId }: WebhookRow): Promise<void> {
  await db.transaction().execute(async (tx) => {
    await updateRow(tx, 'webhooks', id, {
      paused: true,
      notice: 'The receiver answered 410 Gone. Check the address, then resume.',
    });
    await recordAudit(tx, { workspaceId, action: 'webhook.paused', target: id, details: { name, reason: 'gone' } });
  });
}
