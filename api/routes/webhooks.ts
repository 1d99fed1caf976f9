import { z } from 'zod';
import { AutomationParams, ReplaceSecret, RevealedSecret } from '../../contracts/automations.ts';
import { pageOf, PageQuery } from '../../contracts/common.ts';
import { CreatedWebhook, Delivery, DeliveryParams, SetWebhook, Webhook } from '../../contracts/webhooks.ts';
import { listDeliveries, redeliver, sendTest } from '../../core/automations/deliveries.ts';
import {
  changeWebhook,
  createWebhook,
  deleteWebhook,
  getWebhook,
  listWebhooks,
  replaceWebhookSecret,
  setWebhookPaused,
} from '../../core/automations/webhooks.ts';
import { NO_CONTENT, type Routes } from '../routes.ts';

export const webhookRoutes: Routes = (api, { db, config }) => {
  const one = { params: AutomationParams, response: { 200: Webhook } };

  api.get(
    '/webhooks',
    {
      schema: {
        operationId: 'listWebhooks',
        summary: 'List the outgoing webhooks',
        response: { 200: z.array(Webhook) },
      },
    },
    ({ actor }) => listWebhooks(db, actor),
  );

  api.post(
    '/webhooks',
    {
      schema: { operationId: 'createWebhook', summary: 'Add one', body: SetWebhook, response: { 201: CreatedWebhook } },
    },
    async ({ actor, body }, reply) =>
      reply.status(201).send(await db.transaction().execute((tx) => createWebhook(tx, config, actor, body))),
  );

  api.get('/webhooks/:id', { schema: { operationId: 'getWebhook', summary: 'Get one', ...one } }, ({ actor, params }) =>
    getWebhook(db, actor, params.id),
  );

  api.put(
    '/webhooks/:id',
    { schema: { operationId: 'changeWebhook', summary: 'Replace its address and events', body: SetWebhook, ...one } },
    ({ actor, params, body }) => db.transaction().execute((tx) => changeWebhook(tx, config, actor, params.id, body)),
  );

  api.delete(
    '/webhooks/:id',
    { schema: { operationId: 'deleteWebhook', summary: 'Delete it with its log', ...one, response: NO_CONTENT } },
    async ({ actor, params }, reply) => {
      await db.transaction().execute((tx) => deleteWebhook(tx, actor, params.id));
      return reply.status(204).send();
    },
  );

  for (const [verb, summary] of Object.entries({ pause: 'Hold its deliveries', resume: 'Send them again' })) {
    api.post(
      `/webhooks/:id/${verb}`,
      { schema: { operationId: `${verb}Webhook`, summary, ...one } },
      ({ actor, params }) => db.transaction().execute((tx) => setWebhookPaused(tx, actor, params.id, verb === 'pause')),
    );
  }

  api.post(
    '/webhooks/:id/secret',
    {
      schema: {
        operationId: 'replaceWebhookSecret',
        summary: 'Replace its secret. The old one signs too for a day',
        params: AutomationParams,
        body: ReplaceSecret.nullish(),
        response: { 200: RevealedSecret },
      },
    },
    ({ actor, params, body }) =>
      db.transaction().execute((tx) => replaceWebhookSecret(tx, config, actor, params.id, body ?? {})),
  );

  api.post(
    '/webhooks/:id/test',
    { schema: { operationId: 'testWebhook', summary: 'Send it a test event', ...one, response: { 202: Delivery } } },
    async ({ actor, params }, reply) => reply.status(202).send(await sendTest(db, actor, params.id)),
  );

  api.get(
    '/webhooks/:id/deliveries',
    {
      schema: {
        operationId: 'listDeliveries',
        summary: 'List its deliveries with their attempts',
        params: AutomationParams,
        querystring: PageQuery,
        response: { 200: pageOf(Delivery) },
      },
    },
    ({ actor, params, query }) => listDeliveries(db, actor, params.id, query),
  );

  api.post(
    '/webhooks/:id/deliveries/:deliveryId/redeliver',
    {
      schema: {
        operationId: 'redeliver',
        summary: 'Send one again now',
        params: DeliveryParams,
        response: { 202: Delivery },
      },
    },
    async ({ actor, params }, reply) =>
      reply.status(202).send(await redeliver(db, actor, params.id, params.deliveryId)),
  );
};
