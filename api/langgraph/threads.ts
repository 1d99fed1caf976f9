import { z } from 'zod';
import { Id } from '../../contracts/common.ts';
import {
  CreateThread,
  SearchThreads,
  StateAt,
  StateQuery,
  Thread,
  ThreadHistory,
  ThreadParams,
  ThreadState,
  UpdateThread,
} from '../../contracts/langgraph.ts';
import { deleteConversation } from '../../core/actions/delete-conversation.ts';
import { getHistory, getState } from '../../core/langgraph/states.ts';
import {
  createThread,
  getThread,
  searchThreads,
  updateThread,
  viewThread,
  type ThreadRow,
} from '../../core/langgraph/threads.ts';
import type { Actor } from '../../core/tenancy/actor.ts';
import type { PlainRoutes } from '../routes.ts';
import { operation } from './operation.ts';

export const threadRoutes: PlainRoutes = (api, services) => {
  const { db } = services;
  const named = ({ actor, params }: { actor: Actor; params: { thread_id: string } }): Promise<ThreadRow> =>
    getThread(db, actor, params.thread_id);
  const oneThread = { params: ThreadParams, response: { 200: Thread } };
  const oneState = { params: ThreadParams, response: { 200: ThreadState } };

  api.post(
    '/threads',
    operation('CreateThread', 'Create a thread', { body: CreateThread.nullish(), response: { 200: Thread } }),
    async ({ actor, body }) => viewThread(db, await createThread(db, actor, body ?? {})),
  );

  api.post(
    '/threads/search',
    operation('SearchThreads', 'Search your conversations', {
      body: SearchThreads,
      response: { 200: z.array(Thread.partial()) },
    }),
    ({ actor, body }) => searchThreads(db, actor, body),
  );

  api.get('/threads/:thread_id', operation('GetThread', 'Get a thread', oneThread), async (request) =>
    viewThread(db, await named(request)),
  );

  api.patch(
    '/threads/:thread_id',
    operation('UpdateThread', "Add to a thread's metadata", { body: UpdateThread, ...oneThread }),
    async ({ actor, params, body }) => viewThread(db, await updateThread(db, actor, params.thread_id, body.metadata)),
  );

  api.delete(
    '/threads/:thread_id',
    operation('DeleteThread', 'Delete a thread and its data', { params: ThreadParams, response: { 204: z.null() } }),
    async (request, reply) => {
      await deleteConversation(services, request.actor, (await named(request)).id);
      return reply.status(204).send(null);
    },
  );

  api.get(
    '/threads/:thread_id/state',
    operation('GetState', "Get a thread's state", { querystring: StateQuery, ...oneState }),
    async (request) => getState(db, await named(request)),
  );

  api.get(
    '/threads/:thread_id/state/:checkpoint_id',
    operation('GetStateAt', 'Get it at a checkpoint', {
      querystring: StateQuery,
      ...oneState,
      params: ThreadParams.extend({ checkpoint_id: Id }),
    }),
    async (request) => getState(db, await named(request), request.params.checkpoint_id),
  );

  api.post(
    '/threads/:thread_id/state/checkpoint',
    operation('FindState', 'The same, with the checkpoint in the body', { body: StateAt, ...oneState }),
    async (request) => getState(db, await named(request), request.body.checkpoint.checkpoint_id),
  );

  api.post(
    '/threads/:thread_id/history',
    operation('GetHistory', "List a thread's states", {
      params: ThreadParams,
      body: ThreadHistory,
      response: { 200: z.array(ThreadState) },
    }),
    async (request) => getHistory(db, await named(request), request.body),
  );
};
