import { defineEntity, p } from '@mikro-orm/core';
import type { ChannelLanguage, ChannelPlatform } from '../../contracts/channels.ts';
import { Conversation } from '../conversations/entities.ts';
import { Member, Workspace } from '../tenancy/entities.ts';
import type { Incoming, ChatLocation } from './adapter.ts';
import type { Progress } from './progress.ts';

export const Channel = defineEntity({
  name: 'channels',
  properties: {
    id: p.text().primary(),
    workspaceId: () => p.manyToOne(Workspace).mapToPk().fieldName('workspace_id').deleteRule('cascade'),
    name: p.text(),
    platform: p.text().$type<ChannelPlatform>(),
    url: p.text().nullable(),
    language: p.text().$type<ChannelLanguage>(),
    enabled: p.boolean(),
    encryptedCredentials: p.text(),
    /** Counts changes of the above. A connection lasts for one revision. */
    revision: p.integer().default(0),
    /** Unique, because a platform shares out one bot's events among all of its connections. */
    botId: p.text().nullable().unique(),
    botName: p.text().nullable(),
    /** The worker that has the connection, until the lease ends. */
    holder: p.text().nullable(),
    leasedUntil: p.datetime().nullable(),
    connected: p.boolean().default(false),
    problem: p.text().nullable(),
  },
  uniques: [{ properties: ['workspaceId', 'name'] }],
});

const channelId = () => p.manyToOne(Channel).mapToPk().fieldName('channel_id').deleteRule('cascade');
const memberId = () => p.manyToOne(Member).mapToPk().fieldName('member_id').deleteRule('cascade');
const conversationId = () => p.manyToOne(Conversation).mapToPk().fieldName('conversation_id').deleteRule('cascade');
const retried = { failures: p.integer().default(0), dueAt: p.datetime().defaultRaw('now()') };

export const ChannelLink = defineEntity({
  name: 'channelLinks',
  properties: {
    id: p.text().primary(),
    channelId,
    memberId,
    account: p.text(),
    /** Their direct chat with the bot. */
    chat: p.text(),
    approvals: p.boolean().default(true),
    createdAt: p.datetime().defaultRaw('now()'),
  },
  uniques: [{ properties: ['channelId', 'memberId'] }, { properties: ['channelId', 'account'] }],
});

/** Set where only that member reads, so that nothing more goes there once they unlink. */
const linkId = () => p.manyToOne(ChannelLink).mapToPk().fieldName('link_id').deleteRule('cascade').nullable();

export const ChannelLinkCode = defineEntity({
  name: 'channelLinkCodes',
  properties: {
    channelId: () => channelId().primary(),
    memberId: () => memberId().primary(),
    hash: p.text(),
    expiresAt: p.datetime(),
  },
});

/** A group chat in which a member has addressed the bot, and so is known to be able to write. */
export const ChannelChat = defineEntity({
  name: 'channelChats',
  properties: {
    channelId: () => channelId().primary(),
    memberId: () => memberId().primary(),
    chat: p.text().primary(),
    name: p.text(),
  },
});

/** The conversation that a direct chat or a thread continues. */
export const ChannelThread = defineEntity({
  name: 'channelThreads',
  properties: {
    id: p.text().primary(),
    channelId,
    linkId,
    conversationId: () => conversationId().index(),
    /** The last message that the agent was given. */
    lastMessage: p.text(),
  },
});

/** Stored before it is acknowledged. Once handled it is emptied, and stays to recognise a redelivery. */
export const ChannelEvent = defineEntity({
  name: 'channelEvents',
  properties: {
    id: p.text().primary(),
    channelId,
    incoming: p.json<Incoming>().nullable(),
    ...retried,
    createdAt: p.datetime().defaultRaw('now()'),
  },
  indexes: [{ name: 'channel_events_unhandled', properties: ['channelId'], where: 'incoming is not null' }],
});

/** A run that is being shown in a chat. Deleted once it has completed, or a week after it failed or was stopped. */
export const ChannelReply = defineEntity({
  name: 'channelReplies',
  properties: {
    id: p.text().primary(),
    channelId,
    linkId,
    conversationId: () => conversationId().index(),
    runId: p.text(),
    place: p.json<ChatLocation>(),
    /** The log has been shown up to this `seq`, and `progress` is what it came to. */
    shownSeq: p.integer(),
    progress: p.json<Progress>().nullable(),
    ...retried,
  },
  uniques: [{ properties: ['channelId', 'runId'] }],
});

/** What a schedule or a trigger has to say in a chat. Deleted once it has been posted. */
export const ChannelResult = defineEntity({
  name: 'channelResults',
  properties: {
    id: p.text().primary(),
    channelId,
    linkId,
    chat: p.text(),
    automationName: p.text(),
    /** Where the console shows it. */
    path: p.text(),
    outcome: p.text().$type<'completed' | 'failed' | 'paused'>(),
    /** The answer, the error or the notice. */
    text: p.text(),
    runId: p.text().nullable(),
    conversationId: () => conversationId().nullable().index(),
    ...retried,
    createdAt: p.datetime().defaultRaw('now()'),
  },
  indexes: [{ properties: ['channelId', 'chat', 'createdAt'] }],
});

/** One message of the bot's. The row comes first, so one without a `messageId` may or may not have been sent. */
export const ChannelPost = defineEntity({
  name: 'channelPosts',
  properties: {
    id: p.text().primary(),
    channelId,
    /** The reply, result, approval or event that it belongs to. */
    ownerId: p.text().index(),
    chat: p.text(),
    messageId: p.text().nullable(),
    /** Of what it shows. */
    digest: p.text().nullable(),
    createdAt: p.datetime().defaultRaw('now()'),
  },
});
