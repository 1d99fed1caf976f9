import { defineEntity, p } from '@mikro-orm/core';
import type { Intent } from './outbox.ts';

export const OutboxEntry = defineEntity({
  name: 'outbox',
  properties: {
    id: p.text().primary(),
    workflowId: p.text(),
    intent: p.json<Intent>(),
    createdAt: p.datetime().defaultRaw('now()'),
  },
});
