import { Readable } from 'node:stream';
import { IdParams, pageOf } from '../../contracts/common.ts';
import {
  ChangeConversation,
  Conversation,
  ConversationsQuery,
  CreateConversation,
  ExportQuery,
} from '../../contracts/conversations.ts';
import { History, HistoryQuery } from '../../contracts/events.ts';
import { changeConversation } from '../../core/actions/change-conversation.ts';
import { deleteConversation } from '../../core/actions/delete-conversation.ts';
import { openConversation } from '../../core/actions/open-conversation.ts';
import { getConversation } from '../../core/conversations/conversations.ts';
import { exportConversation } from '../../core/conversations/export.ts';
import { listConversations, viewConversation } from '../../core/conversations/listing.ts';
import { readHistory } from '../../core/events/read.ts';
import { DOWNLOAD_RESPONSE, sendDownload } from '../download.ts';
import { EVENT_STREAM_SCHEMA, sendEvents } from '../event-stream.ts';
import { NO_CONTENT, type Routes } from '../routes.ts';

export const conversationRoutes: Routes = (api, services) => {
  const { db } = services;

  api.get(
    '/conversations',
    {
      schema: {
        operationId: 'listConversations',
        summary: 'List conversations, the last active first',
        querystring: ConversationsQuery,
        response: { 200: pageOf(Conversation) },
      },
    },
    ({ actor, query }) => listConversations(db, actor, query),
  );

  api.get(
    '/conversations/:id',
    {
      schema: {
        operationId: 'getConversation',
        summary: 'Get a conversation',
        params: IdParams,
        response: { 200: Conversation },
      },
    },
    ({ actor, params }) => viewConversation(db, actor, params.id),
  );

  api.post(
    '/conversations',
    {
      schema: {
        operationId: 'createConversation',
        summary: 'Start an empty conversation: direct, a group, or in a topic',
        body: CreateConversation,
        response: { 201: Conversation },
      },
    },
    async ({ actor, body }, reply) => reply.status(201).send(await openConversation(db, actor, body)),
  );

  api.patch(
    '/conversations/:id',
    {
      schema: {
        operationId: 'changeConversation',
        summary: 'Rename, pin or archive a conversation',
        params: IdParams,
        body: ChangeConversation,
        response: { 200: Conversation },
      },
    },
    ({ actor, params, body }) => changeConversation(db, actor, params.id, body),
  );

  api.delete(
    '/conversations/:id',
    {
      schema: {
        operationId: 'deleteConversation',
        summary: 'Delete a conversation with its data',
        params: IdParams,
        response: NO_CONTENT,
      },
    },
    async ({ actor, params }, reply) => {
      await deleteConversation(services, actor, params.id);
      return reply.status(204).send();
    },
  );

  api.get(
    '/conversations/:id/export',
    {
      schema: {
        operationId: 'exportConversation',
        summary: 'Download a conversation as Markdown or JSON',
        params: IdParams,
        querystring: ExportQuery,
        response: DOWNLOAD_RESPONSE,
      },
    },
    async ({ actor, params, query }, reply) => {
      const { name, text } = await exportConversation(db, actor, params.id, query.format);
      return sendDownload(reply, name, { body: Readable.from([Buffer.from(text)]) });
    },
  );

  api.get(
    '/conversations/:id/history',
    {
      schema: {
        operationId: 'readHistory',
        summary: "Read a page of a conversation's log",
        params: IdParams,
        querystring: HistoryQuery,
        response: { 200: History },
      },
    },
    async ({ actor, params, query }) => readHistory(db, (await getConversation(db, actor, params.id)).id, query),
  );

  api.get(
    '/conversations/:id/events',
    {
      schema: {
        operationId: 'followConversation',
        summary: 'Follow a conversation, without end',
        ...EVENT_STREAM_SCHEMA,
      },
    },
    async ({ actor, params, query, headers }, reply) => {
      const { id: conversationId } = await getConversation(db, actor, params.id);
      return sendEvents(services, reply, { conversationId, after: headers['last-event-id'] ?? query.after ?? 0 });
    },
  );
};
