import { z } from 'zod';
import { AgentRoleName } from './agent.ts';
import { Artifact } from './artifacts.ts';
import { Id, PageQuery, Timestamp } from './common.ts';
import { Name } from './tenancy.ts';

export const ConversationKind = z.enum(['direct', 'group']);
export type ConversationKind = z.infer<typeof ConversationKind>;

const Title = z.string().trim().min(1, 'The title is empty.').max(200, 'The title is over 200 characters.');
const ParticipantIds = z.array(Id).max(200).describe('Members of the workspace. You are always one.');

export const Conversation = z
  .object({
    id: Id,
    kind: ConversationKind,
    title: z.string(),
    memberId: Id.describe('Who started it.'),
    participantIds: z.array(Id).describe('Who can read it.'),
    topicId: Id.nullable(),
    sandboxId: Id,
    forkedFromId: Id.nullable(),
    pinned: z.boolean().describe('By you.'),
    archived: z.boolean().describe('By you.'),
    lastSeq: z.number(),
    createdAt: Timestamp,
    updatedAt: Timestamp,
  })
  .meta({ id: 'Conversation' });
export type Conversation = z.infer<typeof Conversation>;

export const ConversationsQuery = PageQuery.extend({
  search: z.string().max(200).optional().describe('Words that the title must contain.'),
  kind: ConversationKind.optional(),
  topicId: Id.optional(),
  pinned: z.stringbool().optional(),
  archived: z.stringbool().default(false),
});
export type ConversationsQuery = z.infer<typeof ConversationsQuery>;

export const CreateConversation = z.strictObject({
  title: Title.optional().describe('By default the model gives it one.'),
  participantIds: ParticipantIds.optional().describe('Makes it a group. In a topic, the topic decides instead.'),
  topicId: Id.optional(),
  role: AgentRoleName.optional().describe('The role that leads it.'),
});
export type CreateConversation = z.infer<typeof CreateConversation>;

export const ChangeConversation = z.strictObject({
  title: Title.optional(),
  pinned: z.boolean().optional(),
  archived: z.boolean().optional(),
});
export type ChangeConversation = z.infer<typeof ChangeConversation>;

export const HandOver = z.strictObject({
  participantIds: ParticipantIds.min(1, 'Name at least one member to hand it to.'),
  paths: z.array(z.string().min(1).max(4096)).max(1000).default([]).describe('The files and folders that follow.'),
});
export type HandOver = z.infer<typeof HandOver>;

export const ExportQuery = z.object({ format: z.enum(['markdown', 'json']).default('markdown') });
export type ExportFormat = z.infer<typeof ExportQuery>['format'];

export const Forked = z.object({
  conversationId: Id,
  sandboxId: Id,
  exactFiles: z
    .boolean()
    .describe('False if the files of that moment are gone or precede a hand-over. It has earlier ones, or none.'),
});
export type Forked = z.infer<typeof Forked>;

const Instructions = z.string().max(20_000, 'The instructions are over 20,000 characters.');

export const Topic = z
  .object({
    id: Id,
    name: z.string(),
    instructions: z.string(),
    memberId: Id.describe('Who made it.'),
    participantIds: z.array(Id),
    shared: z.boolean().describe('Once it is, its new conversations are groups of its participants.'),
    ownSandbox: z.boolean().describe("Otherwise it uses its creator's, which only a private topic can."),
    createdAt: Timestamp,
  })
  .meta({ id: 'Topic' });
export type Topic = z.infer<typeof Topic>;

export const CreateTopic = z.strictObject({
  name: Name,
  instructions: Instructions.default(''),
  participantIds: ParticipantIds.default([]),
  ownSandbox: z.boolean().default(false),
});
export type CreateTopic = z.infer<typeof CreateTopic>;

export const ChangeTopic = z.strictObject({ name: Name.optional(), instructions: Instructions.optional() });
export type ChangeTopic = z.infer<typeof ChangeTopic>;

export const Share = z
  .object({
    id: Id,
    conversationId: Id,
    memberId: Id,
    url: z.string().describe("The console's /shared/TOKEN."),
    createdAt: Timestamp,
  })
  .meta({ id: 'Share' });
export type Share = z.infer<typeof Share>;

export const SharedConversation = z
  .object({
    title: z.string(),
    sharedAt: Timestamp,
    messages: z.array(
      z.object({
        role: z.enum(['user', 'assistant']),
        author: z.string(),
        text: z.string(),
        attachments: z.array(z.string()).describe('Their names only.'),
        createdAt: Timestamp,
      }),
    ),
    artifacts: z.array(Artifact.pick({ id: true, path: true, version: true, bytes: true, createdAt: true })),
  })
  .meta({ id: 'SharedConversation' });
export type SharedConversation = z.infer<typeof SharedConversation>;
