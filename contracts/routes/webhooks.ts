import { z } from 'zod';
import { AutomationParams, ReplaceSecret, RevealedSecret } from '../automations.ts';
import { pageOf, PageQuery, withSeen } from '../common.ts';
import { route } from '../route.ts';
import { CreatedWebhook, Delivery, DeliveryParams, SetWebhook, Webhook } from '../webhooks.ts';

/** Outgoing ones. Each `id` may be a name. */
export const webhooks = {
  list: route('GET /webhooks', {
    id: 'listWebhooks',
    summary: 'List the outgoing webhooks',
    returns: z.array(Webhook),
  }),
  get: route('GET /webhooks/:id', {
    id: 'getWebhook',
    summary: 'Get one',
    params: AutomationParams,
    returns: Webhook,
  }),
  create: route('POST /webhooks', {
    id: 'createWebhook',
    summary: 'Add one',
    body: SetWebhook,
    status: 201,
    returns: CreatedWebhook,
  }),
  change: route('PUT /webhooks/:id', {
    id: 'changeWebhook',
    summary: 'Replace its address and events',
    params: AutomationParams,
    body: withSeen(SetWebhook),
    returns: Webhook,
  }),
  delete: route('DELETE /webhooks/:id', {
    id: 'deleteWebhook',
    summary: 'Delete it with its log',
    params: AutomationParams,
  }),
  replaceSecret: route('POST /webhooks/:id/secret', {
    id: 'replaceWebhookSecret',
    summary: 'Replace its secret. The old one signs too for a day',
    params: AutomationParams,
    body: ReplaceSecret.nullish(),
    positional: 'secret',
    returns: RevealedSecret,
  }),
  test: route('POST /webhooks/:id/test', {
    id: 'testWebhook',
    summary: 'Send it a test event',
    params: AutomationParams,
    status: 202,
    returns: Delivery,
  }),
  deliveries: route('GET /webhooks/:id/deliveries', {
    id: 'listDeliveries',
    summary: 'List its deliveries with their attempts',
    params: AutomationParams,
    query: PageQuery,
    returns: pageOf(Delivery),
  }),
  redeliver: route('POST /webhooks/:id/deliveries/:deliveryId/redeliver', {
    id: 'redeliver',
    summary: 'Send one again now',
    params: DeliveryParams,
    status: 202,
    returns: Delivery,
  }),
  pause: route('POST /webhooks/:id/pause', {
    id: 'pauseWebhook',
    summary: 'Hold its deliveries',
    params: AutomationParams,
    returns: Webhook,
    repeatable: true,
  }),
  resume: route('POST /webhooks/:id/resume', {
    id: 'resumeWebhook',
    summary: 'Send them again',
    params: AutomationParams,
    returns: Webhook,
    repeatable: true,
  }),
};
