import { defineEntity, p } from '@mikro-orm/core';
import type { AutomationKind, FiringStatus, PauseReason } from '../../contracts/automations.ts';
import type { ScheduleDefinition } from '../../contracts/schedules.ts';
import type { TriggerDefinition } from '../../contracts/triggers.ts';
import type { DeliveryAttempt, DeliveryStatus, DeliveryType, WebhookEvent } from '../../contracts/webhooks.ts';
import { Conversation } from '../conversations/entities.ts';
import { Member, Workspace } from '../tenancy/entities.ts';

const inWorkspace = () => p.manyToOne(Workspace).mapToPk().fieldName('workspace_id').deleteRule('cascade');
const aboutConversation = () =>
  p.manyToOne(Conversation).mapToPk().fieldName('conversation_id').deleteRule('cascade').nullable().index();

/** A schedule or a trigger. Its row's lock orders everything that happens to its firings, but for an event's arrival. */
export const Automation = defineEntity({
  name: 'automations',
  properties: {
    id: p.text().primary(),
    workspaceId: inWorkspace,
    /** The owner. */
    memberId: () => p.manyToOne(Member).mapToPk().fieldName('member_id').deleteRule('cascade').index(),
    kind: p.text().$type<AutomationKind>(),
    name: p.text(),
    definition: p.json<ScheduleDefinition | TriggerDefinition>(),
    fromFile: p.boolean().default(false),
    /** The one that it continues. */
    conversationId: p.text().nullable(),
    /** It began in a group, so a conversation that takes that one's place must hold nothing personal either. */
    inGroup: p.boolean().default(false),
    /** A schedule's earliest nominal time that has not been dealt with. Null while it is paused, and once it is over. */
    nextAt: p.datetime(3).nullable().index(),
    encryptedSecret: p.text().nullable(),
    /** In a row. */
    failures: p.integer().default(0),
    pauseReason: p.text().$type<PauseReason>().nullable(),
    notice: p.text().nullable(),
    /** When the notice is to be emailed. */
    emailAt: p.datetime().nullable(),
    createdAt: p.datetime().defaultRaw('now()'),
  },
  uniques: [{ properties: ['workspaceId', 'kind', 'name'] }],
});

export const Firing = defineEntity({
  name: 'firings',
  properties: {
    id: p.text().primary(),
    workspaceId: p.text(),
    automationId: () => p.manyToOne(Automation).mapToPk().fieldName('automation_id').deleteRule('cascade'),
    /** Who may read its body and its error: the owner when it came or, if it ran, the one that it ran as. */
    memberId: p.text(),
    at: p.datetime(6).defaultRaw('clock_timestamp()'),
    /** What makes a repeat one: the nominal time, or a hash of the sender's id. */
    key: p.text().nullable(),
    /** Of the body, where the signature does not cover the id. */
    digest: p.text().nullable(),
    manual: p.boolean().default(false),
    status: p.text().$type<FiringStatus>(),
    reason: p.text().nullable(),
    /** It outlasts its run, whose conversation may be deleted. */
    runId: p.text().nullable().index(),
    eventId: p.text().nullable(),
    eventType: p.text().nullable(),
    body: p.text().nullable(),
  },
  indexes: [
    { properties: ['automationId', 'at', 'id'] },
    { name: 'firings_waiting', properties: ['automationId', 'at'], where: `status = 'waiting'` },
    { name: 'firings_started', properties: ['automationId'], where: `status = 'started'` },
  ],
  uniques: [{ properties: ['automationId', 'key'] }, { properties: ['automationId', 'digest'] }],
});

/** A schedule, perhaps a deleted one, that Temporal has yet to be told about. */
export const ScheduleSync = defineEntity({
  name: 'scheduleSyncs',
  properties: {
    scheduleId: p.text().primary(),
    /** Counts changes, so that one made during a sync gets another. */
    revision: p.integer().default(0),
    claimedUntil: p.datetime().defaultRaw('now()'),
  },
});

export const Webhook = defineEntity({
  name: 'webhooks',
  properties: {
    id: p.text().primary(),
    workspaceId: inWorkspace,
    name: p.text(),
    url: p.text(),
    events: p.json<WebhookEvent[]>(),
    fromFile: p.boolean().default(false),
    encryptedSecret: p.text(),
    /** It signs too, for a while, so that the receiver can change over without a gap. */
    encryptedFormerSecret: p.text().nullable(),
    formerSecretUntil: p.datetime().nullable(),
    paused: p.boolean().default(false),
    notice: p.text().nullable(),
    createdAt: p.datetime().defaultRaw('now()'),
  },
  uniques: [{ properties: ['workspaceId', 'name'] }],
});

export const WebhookDelivery = defineEntity({
  name: 'webhookDeliveries',
  properties: {
    id: p.text().primary(),
    workspaceId: p.text(),
    webhookId: () => p.manyToOne(Webhook).mapToPk().fieldName('webhook_id').deleteRule('cascade'),
    type: p.text().$type<DeliveryType>(),
    runId: p.text().nullable(),
    /** Set if the body quotes it, so that the two are deleted together. */
    conversationId: aboutConversation,
    /** The exact bytes that are signed. */
    body: p.text(),
    status: p.text().$type<DeliveryStatus>(),
    attempts: p.json<DeliveryAttempt[]>().defaultRaw(`'[]'`),
    /** Since it was last asked for. */
    failures: p.integer().default(0),
    nextAttemptAt: p.datetime().nullable().defaultRaw('now()'),
    createdAt: p.datetime().defaultRaw('now()'),
  },
  indexes: [
    { properties: ['webhookId', 'id'] },
    { name: 'webhook_deliveries_due', properties: ['webhookId', 'nextAttemptAt'], where: `status = 'pending'` },
  ],
});
