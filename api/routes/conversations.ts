import { Readable } from 'node:stream';
import { changeConversation } from '../../core/actions/change-conversation.ts';
import { deleteConversation } from '../../core/actions/delete-conversation.ts';
import { forkConversation } from '../../core/actions/fork.ts';
import { handOver } from '../../core/actions/hand-over.ts';
import { openConversation } from '../../core/actions/open-conversation.ts';
import { addParticipant, removeParticipant, removeTopicParticipant } from '../../core/actions/participation.ts';
import { createShare, getSharedArtifact, listShares, readShared, revokeShare } from '../../core/actions/shares.ts';
import { getConversation } from '../../core/conversations/conversations.ts';
import { exportConversation } from '../../core/conversations/export.ts';
import { listConversations, viewConversation } from '../../core/conversations/listing.ts';
import {
  addTopicParticipant,
  changeTopic,
  createTopic,
  deleteTopic,
  getTopic,
  listTopics,
} from '../../core/conversations/topics.ts';
import { readHistory } from '../../core/events/read.ts';
import { getSnapshot, openFile } from '../../core/snapshots/index.ts';
import { sendDownload, sendPdf } from '../download.ts';
import { sendEvents } from '../event-stream.ts';
import type { Handlers } from '../routes.ts';

export const conversations: Handlers<'conversations'> = (services) => {
  const { db } = services;
  return {
    list: ({ actor, query }) => listConversations(db, actor, query),
    get: ({ actor, params }) => viewConversation(db, actor, params.id),
    create: ({ actor, body }) => openConversation(db, actor, body),
    change: ({ actor, params, body }) => changeConversation(db, actor, params.id, body),
    delete: ({ actor, params }) => deleteConversation(services, actor, params.id),
    addParticipant: ({ actor, params }) => addParticipant(db, actor, params.id, params.memberId),
    removeParticipant: ({ actor, params }) => removeParticipant(services, actor, params.id, params.memberId),
    handOver: ({ actor, params, body }) => handOver(services, actor, params.id, body),
    export: async ({ actor, params, query }, reply) => {
      const { name, text } = await exportConversation(db, actor, params.id, query.format);
      return sendDownload(reply, name, { body: Readable.from([Buffer.from(text)]) });
    },
    history: async ({ actor, params, query }) =>
      readHistory(db, (await getConversation(db, actor, params.id)).id, query),
    fork: ({ actor, params }) => forkConversation(services.db, actor, params.id),
    events: async ({ actor, params, query, headers }, reply) => {
      const { id: conversationId } = await getConversation(db, actor, params.id);
      return sendEvents(services, reply, { conversationId, after: headers['last-event-id'] ?? query.after ?? 0 });
    },
  };
};

export const topics: Handlers<'topics'> = (services) => {
  const { db } = services;
  return {
    list: ({ actor }) => listTopics(db, actor),
    get: ({ actor, params }) => getTopic(db, actor, params.id),
    create: ({ actor, body }) => createTopic(db, actor, body),
    change: ({ actor, params, body }) => changeTopic(db, actor, params.id, body),
    delete: ({ actor, params }) => deleteTopic(db, actor, params.id),
    addParticipant: ({ actor, params }) => addTopicParticipant(db, actor, params.id, params.memberId),
    removeParticipant: ({ actor, params }) => removeTopicParticipant(services, actor, params.id, params.memberId),
  };
};

export const shares: Handlers<'shares'> = (services, api) => {
  const { db } = services;
  return {
    list: ({ actor, params }) => listShares(services, actor, params.id),
    create: ({ actor, params }) => createShare(services, actor, params.id),
    revoke: ({ actor, params }) => revokeShare(db, actor, params.id),
    read: ({ params }) => readShared(db, params.token),
    downloadArtifact: async ({ params }, reply) => {
      const { snapshotId, path } = await getSharedArtifact(db, params.token, params.id);
      return sendDownload(reply, path, await openFile(services, await getSnapshot(db, snapshotId), path));
    },
    downloadArtifactPages: async ({ params }, reply) => {
      const { snapshotId, path } = await getSharedArtifact(db, params.token, params.id);
      return sendPdf(reply, await api.findPages({ snapshotId, path, memberId: null }));
    },
  };
};
