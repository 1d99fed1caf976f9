import { defineEntity, p } from '@mikro-orm/core';
import type { DeltaChannel, LoggedEvent } from '../../contracts/events.ts';
import type { RunTrigger } from '../../contracts/runs.ts';
import type { WebhookEvent } from '../../contracts/webhooks.ts';
import { Conversation } from '../conversations/entities.ts';

/** Content is stored once: an event about a message holds its id, and is joined to it when read. */
export const Event = defineEntity({
  name: 'events',
  properties: {
    conversationId: () =>
      p.manyToOne(Conversation).mapToPk().fieldName('conversation_id').deleteRule('cascade').primary(),
    seq: p.integer().primary().autoincrement(false),
    workspaceId: p.text(),
    runId: p.text(),
    type: p.text().$type<LoggedEvent['type']>(),
    /** The shape of `data`, so that a later release can tell what it has to convert. */
    version: p.smallint().default(1),
    messageId: p.text().nullable(),
    data: p.json<Record<string, unknown>>(),
    createdAt: p.datetime().defaultRaw('now()'),
  },
});

/** A piece of a message in the making. Dropped when the message is stored or its run ends. */
export const Delta = defineEntity({
  name: 'deltas',
  properties: {
    conversationId: () =>
      p.manyToOne(Conversation).mapToPk().fieldName('conversation_id').deleteRule('cascade').primary(),
    messageId: p.text().primary(),
    attempt: p.integer().primary().autoincrement(false),
    piece: p.integer().primary().autoincrement(false),
    workspaceId: p.text(),
    runId: p.text(),
    callId: p.text().nullable(),
    channel: p.text().$type<DeltaChannel>(),
    offset: p.integer(),
    text: p.text(),
  },
});

/** A run's start or end, or an approval's, until what is outside its conversation has heard of it. */
export const Milestone = defineEntity({
  name: 'milestones',
  properties: {
    id: p.bigint('number').primary().autoincrement(),
    workspaceId: p.text(),
    conversationId: p.text(),
    runId: p.text(),
    memberId: p.text(),
    trigger: p.text().$type<RunTrigger>(),
    type: p.text().$type<WebhookEvent>(),
    data: p.json<Record<string, unknown>>(),
    createdAt: p.datetime().defaultRaw('now()'),
  },
});
