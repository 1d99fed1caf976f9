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
import type { Handlers } from '../routes.ts';

export const webhooks: Handlers<'webhooks'> = ({ db, config }) => ({
  list: ({ actor }) => listWebhooks(db, actor),
  get: ({ actor, params }) => getWebhook(db, actor, params.id),
  create: ({ actor, body }) => db.transaction().execute((tx) => createWebhook(tx, config, actor, body)),
  change: ({ actor, params, body }) =>
    db.transaction().execute((tx) => changeWebhook(tx, config, actor, params.id, body)),
  delete: ({ actor, params }) => db.transaction().execute((tx) => deleteWebhook(tx, actor, params.id)),
  replaceSecret: ({ actor, params, body }) =>
    db.transaction().execute((tx) => replaceWebhookSecret(tx, config, actor, params.id, body ?? {})),
  test: ({ actor, params }) => sendTest(db, actor, params.id),
  deliveries: ({ actor, params, query }) => listDeliveries(db, actor, params.id, query),
  redeliver: ({ actor, params }) => redeliver(db, actor, params.id, params.deliveryId),
  pause: ({ actor, params }) => db.transaction().execute((tx) => setWebhookPaused(tx, actor, params.id, true)),
  resume: ({ actor, params }) => db.transaction().execute((tx) => setWebhookPaused(tx, actor, params.id, false)),
});
