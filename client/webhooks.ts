import type { RevealedSecret } from '../contracts/automations.ts';
import type { Page, PageQuery } from '../contracts/common.ts';
import type { CreatedWebhook, Delivery, Webhook, WebhookInput } from '../contracts/webhooks.ts';
import { route, type Http } from './http.ts';

/** Outgoing ones. Each `id` may be a name. */
export interface Webhooks {
  list(): Promise<Webhook[]>;
  get(id: string): Promise<Webhook>;
  create(definition: WebhookInput): Promise<CreatedWebhook>;
  change(id: string, definition: WebhookInput): Promise<Webhook>;
  delete(id: string): Promise<void>;
  pause(id: string): Promise<Webhook>;
  resume(id: string): Promise<Webhook>;
  replaceSecret(id: string, secret?: string): Promise<RevealedSecret>;
  test(id: string): Promise<Delivery>;
  deliveries(id: string, query?: Partial<PageQuery>): Promise<Page<Delivery>>;
  redeliver(id: string, deliveryId: string): Promise<Delivery>;
}

export function webhooks(http: Http): Webhooks {
  return {
    list: () => http.json('GET', '/webhooks'),
    get: (id) => http.json('GET', route`/webhooks/${id}`),
    create: (json) => http.json('POST', '/webhooks', { json }),
    change: (id, json) => http.json('PUT', route`/webhooks/${id}`, { json }),
    delete: (id) => http.json('DELETE', route`/webhooks/${id}`),
    pause: (id) => http.json('POST', route`/webhooks/${id}/pause`, { repeatable: true }),
    resume: (id) => http.json('POST', route`/webhooks/${id}/resume`, { repeatable: true }),
    replaceSecret: (id, secret) => http.json('POST', route`/webhooks/${id}/secret`, { json: { secret } }),
    test: (id) => http.json('POST', route`/webhooks/${id}/test`),
    deliveries: (id, query) => http.json('GET', route`/webhooks/${id}/deliveries`, { query }),
    redeliver: (id, deliveryId) => http.json('POST', route`/webhooks/${id}/deliveries/${deliveryId}/redeliver`),
  };
}
