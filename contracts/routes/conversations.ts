import { z } from 'zod';
import { pageOf, withSeen } from '../common.ts';
import {
  ChangeConversation,
  ChangeTopic,
  Conversation,
  ConversationsQuery,
  CreateConversation,
  CreateTopic,
  ExportQuery,
  Forked,
  HandOver,
  Share,
  SharedConversation,
  Topic,
} from '../conversations.ts';
import { FollowQuery, History, HistoryQuery } from '../events.ts';
import { route } from '../route.ts';

export const conversations = {
  list: route('GET /conversations', {
    id: 'listConversations',
    summary: 'List conversations, the last active first',
    query: ConversationsQuery,
    returns: pageOf(Conversation),
  }),
  get: route('GET /conversations/:id', {
    id: 'getConversation',
    summary: 'Get a conversation',
    returns: Conversation,
  }),
  /** An empty one: a group, or one in a topic. A direct conversation also begins with `runs.start`. */
  create: route('POST /conversations', {
    id: 'createConversation',
    summary: 'Start an empty conversation: direct, a group, or in a topic',
    body: CreateConversation,
    status: 201,
    returns: Conversation,
  }),
  /** The title is everyone's. Pinning and archiving are yours alone. */
  change: route('PATCH /conversations/:id', {
    id: 'changeConversation',
    summary: 'Rename, pin or archive a conversation',
    body: ChangeConversation,
    returns: Conversation,
  }),
  delete: route('DELETE /conversations/:id', {
    id: 'deleteConversation',
    summary: 'Delete a conversation with its data',
  }),
  addParticipant: route('PUT /conversations/:id/participants/:memberId', {
    id: 'addParticipant',
    summary: 'Add a member to a group',
  }),
  removeParticipant: route('DELETE /conversations/:id/participants/:memberId', {
    id: 'removeParticipant',
    summary: 'Remove a member from a group, or leave it',
  }),
  handOver: route('POST /conversations/:id/hand-over', {
    id: 'handOver',
    summary: 'Turn a direct conversation into a group, with chosen files',
    body: HandOver,
    returns: Conversation,
  }),
  export: route('GET /conversations/:id/export', {
    id: 'exportConversation',
    summary: 'Download a conversation as Markdown or JSON',
    query: ExportQuery,
    positional: 'format',
    returns: 'bytes',
  }),
  /** A page of the log, counted back from its end. */
  history: route('GET /conversations/:id/history', {
    id: 'readHistory',
    summary: "Read a page of a conversation's log",
    query: HistoryQuery,
    returns: History,
  }),
  fork: route('POST /messages/:id/fork', {
    id: 'forkMessage',
    summary: 'Start a conversation from this message, with the files as they were',
    status: 201,
    returns: Forked,
  }),
  events: route('GET /conversations/:id/events', {
    id: 'followConversation',
    summary: 'Follow a conversation, without end',
    query: FollowQuery,
    returns: 'events',
  }),
};

export const topics = {
  list: route('GET /topics', {
    id: 'listTopics',
    summary: 'List the topics that you take part in',
    returns: z.array(Topic),
  }),
  get: route('GET /topics/:id', {
    id: 'getTopic',
    summary: 'Get a topic',
    returns: Topic,
  }),
  create: route('POST /topics', {
    id: 'createTopic',
    summary: 'Make a topic',
    body: CreateTopic,
    status: 201,
    returns: Topic,
  }),
  change: route('PATCH /topics/:id', {
    id: 'changeTopic',
    summary: 'Change its name or instructions',
    body: withSeen(ChangeTopic),
    returns: Topic,
  }),
  delete: route('DELETE /topics/:id', {
    id: 'deleteTopic',
    summary: 'Delete a topic that has no conversations, with its sandbox',
  }),
  addParticipant: route('PUT /topics/:id/participants/:memberId', {
    id: 'addTopicParticipant',
    summary: 'Add a member to a topic',
  }),
  removeParticipant: route('DELETE /topics/:id/participants/:memberId', {
    id: 'removeTopicParticipant',
    summary: 'Remove a member from a topic, or leave it',
  }),
};

export const shares = {
  list: route('GET /conversations/:id/shares', {
    id: 'listShares',
    summary: "List a conversation's share links",
    returns: z.array(Share),
  }),
  create: route('POST /conversations/:id/shares', {
    id: 'createShare',
    summary: 'Make a link that shows anyone the conversation as it is now',
    status: 201,
    returns: Share,
  }),
  revoke: route('DELETE /shares/:id', {
    id: 'revokeShare',
    summary: 'Revoke a share link',
  }),
  /** Needs no sign-in, like `downloadArtifact`. */
  read: route('GET /shared/:token', {
    id: 'readShared',
    summary: 'Read a shared conversation',
    public: true,
    returns: SharedConversation,
  }),
  downloadArtifact: route('GET /shared/:token/artifacts/:id', {
    id: 'downloadSharedArtifact',
    summary: 'Download one of its artifacts',
    public: true,
    returns: 'bytes',
  }),
  downloadArtifactPages: route('GET /shared/:token/artifacts/:id/pages', {
    id: 'downloadSharedArtifactPages',
    summary: 'Render one of its Word, PowerPoint or Excel files as a PDF',
    public: true,
    returns: 'bytes',
  }),
};
