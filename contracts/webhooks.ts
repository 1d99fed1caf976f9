import { z } from 'zod';
import { AutomationName, SigningSecret } from './automations.ts';
import { Id, Timestamp } from './common.ts';

export const WebhookEvent = z.enum([
  'run.started',
  'run.resumed',
  'run.completed',
  'run.failed',
  'run.stopped',
  'approval.requested',
  'approval.resolved',
  'automation.paused',
]);
export type WebhookEvent = z.infer<typeof WebhookEvent>;

/** The last two go to one webhook, whatever it subscribes to. */
export const DeliveryType = z.enum([...WebhookEvent.options, 'automation.result', 'webhook.test']);
export type DeliveryType = z.infer<typeof DeliveryType>;

export const WebhookDefinition = z.strictObject({
  name: AutomationName,
  url: z
    .url({ protocol: /^https?$/, error: 'Give an http or https address.' })
    .max(2000)
    .refine((url) => !URL.parse(url)?.username && !URL.parse(url)?.password, 'The address cannot hold a password.'),
  events: z
    .array(WebhookEvent)
    .max(50)
    .default([])
    .describe('With none, it gets only the results that are sent to it.'),
});
export type WebhookDefinition = z.infer<typeof WebhookDefinition>;

export const SetWebhook = WebhookDefinition.extend({
  secret: SigningSecret.optional().describe('By default, a new webhook gets a new one and any other keeps its own.'),
});
export type SetWebhook = z.infer<typeof SetWebhook>;

export const DeliveryStatus = z.enum(['pending', 'delivered', 'failed']);
export type DeliveryStatus = z.infer<typeof DeliveryStatus>;

export const Webhook = z
  .object({
    id: Id,
    name: z.string(),
    url: z.string().describe('Only its origin, unless you are an admin.'),
    events: z.array(WebhookEvent),
    status: z.enum(['active', 'paused']),
    notice: z.string().nullable().describe('Why it was paused, and the way out.'),
    last: z.object({ at: Timestamp, status: DeliveryStatus }).nullable(),
    createdAt: Timestamp,
  })
  .meta({ id: 'Webhook' });
export type Webhook = z.infer<typeof Webhook>;

export const CreatedWebhook = Webhook.extend({ secret: z.string().describe('It is not shown again.') });
export type CreatedWebhook = z.infer<typeof CreatedWebhook>;

export const DeliveryAttempt = z.object({
  at: Timestamp,
  ms: z.number(),
  httpStatus: z.number().nullable(),
  error: z.string().nullable(),
});
export type DeliveryAttempt = z.infer<typeof DeliveryAttempt>;

export const Delivery = z
  .object({
    id: Id.describe('Sent as `webhook-id`, the same in every attempt.'),
    type: DeliveryType,
    runId: Id.nullable(),
    status: DeliveryStatus,
    attempts: z.array(DeliveryAttempt),
    nextAttemptAt: Timestamp.nullable(),
    createdAt: Timestamp,
  })
  .meta({ id: 'Delivery' });
export type Delivery = z.infer<typeof Delivery>;

export const DeliveryParams = z.object({ id: Id.describe("The webhook's id or name."), deliveryId: Id });
