import { defineEntity, p } from '@mikro-orm/core';
import type { ConversationKind } from '../../contracts/conversations.ts';
import type { Message as MessageView } from '../../contracts/messages.ts';
import type { ModelChoice } from '../../contracts/models.ts';
import { Member, Workspace } from '../tenancy/entities.ts';
import type { MessageDetails, ModelOnly, SeqRange } from './messages.ts';

export const Topic = defineEntity({
  name: 'topics',
  properties: {
    id: p.text().primary(),
    workspaceId: () => p.manyToOne(Workspace).mapToPk().fieldName('workspace_id').deleteRule('cascade'),
    memberId: () => p.manyToOne(Member).mapToPk().fieldName('member_id').deleteRule('cascade'),
    name: p.text(),
    instructions: p.text(),
    /** Never goes back: what others have seen stays seen. */
    shared: p.boolean(),
    ownSandbox: p.boolean(),
    createdAt: p.datetime().defaultRaw('now()'),
  },
});

export const TopicParticipant = defineEntity({
  name: 'topicParticipants',
  properties: {
    topicId: () => p.manyToOne(Topic).mapToPk().fieldName('topic_id').deleteRule('cascade').primary(),
    memberId: () => p.manyToOne(Member).mapToPk().fieldName('member_id').deleteRule('cascade').primary().index(),
    workspaceId: p.text(),
  },
});

export interface LoadedSkill {
  name: string;
  versionId: string;
  /** Its name under /perdure/skills. */
  folder: string;
  personal: boolean;
  /** The run that loaded it last. `allowedTools` binds only that one. */
  runId: string;
  allowedTools?: string[];
  /** The reply whose calls were refused to tell the model that it is revoked. */
  revokedIn?: string;
}

export const Conversation = defineEntity({
  name: 'conversations',
  properties: {
    id: p.text().primary(),
    workspaceId: () => p.manyToOne(Workspace).mapToPk().fieldName('workspace_id').deleteRule('cascade'),
    memberId: () => p.manyToOne(Member).mapToPk().fieldName('member_id').deleteRule('cascade').index(),
    kind: p.text().$type<ConversationKind>(),
    topicId: () => p.manyToOne(Topic).mapToPk().fieldName('topic_id').deleteRule('set null').nullable().index(),
    title: p.text(),
    /** `task` is a stand-in, cut from the first message, which the model's title replaces. */
    titleSource: p.text().$type<'task' | 'model' | 'member'>().default('task'),
    sandboxId: p.text().index(),
    forkedFromId: p.text().nullable(),
    /** Set for a helper's own context, which people reach only through its run. */
    rootId: () => p.manyToOne(Conversation).mapToPk().fieldName('root_id').deleteRule('cascade').nullable().index(),
    /** The agent's role here. Null for the general one. */
    role: p.text().nullable(),
    modelChoice: p.json<ModelChoice>().defaultRaw(`'{}'`),
    /** Its next model call is to start from a summary. */
    compactionWanted: p.boolean().default(false),
    /** The skills that its agent has loaded. */
    skills: p.json<LoadedSkill[]>().defaultRaw(`'[]'`),
    lastSeq: p.integer().default(0),
    /** The stretches that a retry or an edit took out of the model's view. */
    rewound: p.json<SeqRange[]>().defaultRaw(`'[]'`),
    createdAt: p.datetime().defaultRaw('now()'),
    updatedAt: p.datetime(3).defaultRaw('now()'),
    /** From then on nobody sees it. Its data goes once its run has stopped. */
    deletedAt: p.datetime().nullable(),
  },
  indexes: [{ name: 'conversations_deleted', properties: ['deletedAt'], where: 'deleted_at is not null' }],
});

/** Of a group outside any topic. One inside a topic has the topic's. */
export const Participant = defineEntity({
  name: 'participants',
  properties: {
    conversationId: () =>
      p.manyToOne(Conversation).mapToPk().fieldName('conversation_id').deleteRule('cascade').primary(),
    memberId: () => p.manyToOne(Member).mapToPk().fieldName('member_id').deleteRule('cascade').primary().index(),
    workspaceId: p.text(),
  },
});

/** Where one member keeps a conversation in their own list. */
export const ConversationMark = defineEntity({
  name: 'conversationMarks',
  properties: {
    conversationId: () =>
      p.manyToOne(Conversation).mapToPk().fieldName('conversation_id').deleteRule('cascade').primary(),
    memberId: () => p.manyToOne(Member).mapToPk().fieldName('member_id').deleteRule('cascade').primary(),
    workspaceId: p.text(),
    pinned: p.boolean().default(false),
    archived: p.boolean().default(false),
  },
});

/** A link that shows a conversation as it was. Deleted when it is revoked. */
export const Share = defineEntity({
  name: 'shares',
  properties: {
    id: p.text().primary(),
    workspaceId: p.text(),
    conversationId: () =>
      p.manyToOne(Conversation).mapToPk().fieldName('conversation_id').deleteRule('cascade').index(),
    memberId: () => p.manyToOne(Member).mapToPk().fieldName('member_id').deleteRule('cascade'),
    /** Not hashed, so that the link can be copied again: it opens nothing that this database does not hold. */
    token: p.text().unique(),
    title: p.text(),
    lastSeq: p.integer(),
    createdAt: p.datetime().defaultRaw('now()'),
  },
});

/** Append-only. `seq` is that of the event which announced it. */
export const Message = defineEntity({
  name: 'messages',
  properties: {
    id: p.text().primary(),
    workspaceId: p.text(),
    conversationId: () => p.manyToOne(Conversation).mapToPk().fieldName('conversation_id').deleteRule('cascade'),
    seq: p.integer(),
    runId: p.text(),
    role: p.text().$type<MessageView['role']>(),
    text: p.text(),
    details: p.json<MessageDetails>(),
    modelOnly: p.json<ModelOnly>().nullable(),
    createdAt: p.datetime().defaultRaw('now()'),
  },
  uniques: [{ properties: ['conversationId', 'seq'] }],
});

/** A file on its way into a sandbox. Its object is dropped once a snapshot holds it. */
export const Upload = defineEntity({
  name: 'uploads',
  properties: {
    id: p.text().primary(),
    workspaceId: () => p.manyToOne(Workspace).mapToPk().fieldName('workspace_id').deleteRule('cascade'),
    memberId: () => p.manyToOne(Member).mapToPk().fieldName('member_id').deleteRule('cascade'),
    name: p.text(),
    /** Null while it is being received. */
    bytes: p.bigint('number').nullable(),
    /** The sandbox that it was given to. */
    sandboxId: p.text().nullable(),
    /** The conversation whose model has yet to be told where it is. */
    awaitedBy: p.text().nullable().index(),
    path: p.text().nullable(),
    snapshotId: p.text().nullable(),
    objectRemovedAt: p.datetime().nullable(),
    createdAt: p.datetime().defaultRaw('now()'),
  },
});
