import { z } from 'zod';
import {
  CancelRun,
  CreateRun,
  JoinRun,
  ListRuns,
  RunParams,
  ThreadParams,
  ThreadRun,
} from '../../contracts/langgraph.ts';
import { stopRun } from '../../core/actions/control-run.ts';
import type { Followed } from '../../core/langgraph/follow.ts';
import { parsePosition } from '../../core/langgraph/position.ts';
import { findSegments, getSegment, viewSegment } from '../../core/langgraph/runs.ts';
import { createRun, stopAndWait } from '../../core/langgraph/start.ts';
import { getThread } from '../../core/langgraph/threads.ts';
import type { Actor } from '../../core/tenancy/actor.ts';
import type { PlainRoutes } from '../routes.ts';
import { createAnswers, pathOf } from './answers.ts';
import { operation } from './operation.ts';

const STREAM = {
  200: { description: 'Server-sent events', content: { 'text/event-stream': { schema: z.unknown() } } },
};
const RESULT = { 200: z.unknown().describe("The thread's values, with `__interrupt__` if it waits; or `__error__`.") };
/** With no thread, a run gets a new one. */
const PLACES = [
  { path: '/threads/:thread_id/runs', name: 'Run', schema: { params: ThreadParams, body: CreateRun } },
  { path: '/runs', name: 'RunInNewThread', schema: { params: z.object({}), body: CreateRun } },
];

export const runRoutes: PlainRoutes = (api, services) => {
  const { db } = services;
  const answers = createAnswers(api, services);

  async function start({ actor, params, body }: { actor: Actor; params: object; body: CreateRun }): Promise<Followed> {
    return { actor, ...(await createRun(services, actor, ThreadParams.safeParse(params).data?.thread_id, body)) };
  }

  async function named({ actor, params }: { actor: Actor; params: z.infer<typeof RunParams> }): Promise<Followed> {
    const thread = await getThread(db, actor, params.thread_id);
    return { actor, thread, segment: await getSegment(db, thread, params.run_id) };
  }

  for (const { path, name, schema } of PLACES) {
    api.post(
      path,
      operation(`Create${name}`, 'Start a run', { ...schema, response: { 200: ThreadRun } }),
      async (request, reply) => {
        const started = await start(request);
        return reply.header('content-location', pathOf(started)).send(viewSegment(started.thread, started.segment));
      },
    );
    api.post(
      `${path}/stream`,
      operation(`Stream${name}`, 'Start a run and stream it', { ...schema, response: STREAM }),
      async (request, reply) =>
        answers.stream(reply, await start(request), { cancelOnDisconnect: request.body.on_disconnect === 'cancel' }),
    );
    api.post(
      `${path}/wait`,
      operation(`WaitFor${name}`, 'Start a run and wait for it', { ...schema, response: RESULT }),
      async (request, reply) =>
        answers.wait(reply, await start(request), { cancelOnDisconnect: request.body.on_disconnect === 'cancel' }),
    );
  }

  api.get(
    '/threads/:thread_id/runs',
    operation('ListRuns', "List a thread's runs", {
      params: ThreadParams,
      querystring: ListRuns,
      response: { 200: z.array(ThreadRun) },
    }),
    async ({ actor, params, query }) => {
      const thread = await getThread(db, actor, params.thread_id);
      return (await findSegments(db, thread, query)).map((segment) => viewSegment(thread, segment));
    },
  );

  api.get(
    '/threads/:thread_id/runs/:run_id',
    operation('GetRun', 'Get a run', { params: RunParams, response: { 200: ThreadRun } }),
    async (request) => {
      const { thread, segment } = await named(request);
      return viewSegment(thread, segment);
    },
  );

  api.get(
    '/threads/:thread_id/runs/:run_id/join',
    operation('JoinRun', 'Wait for a run', { params: RunParams, querystring: JoinRun, response: RESULT }),
    async (request, reply) =>
      answers.wait(reply, await named(request), { cancelOnDisconnect: request.query.cancel_on_disconnect }),
  );

  api.get(
    '/threads/:thread_id/runs/:run_id/stream',
    operation('JoinStream', 'Stream a run from its start, or from Last-Event-ID', {
      params: RunParams,
      querystring: JoinRun,
      response: STREAM,
    }),
    async (request, reply) => {
      const { stream_mode: modes, cancel_on_disconnect: cancelOnDisconnect } = request.query;
      const from = parsePosition(request.headers['last-event-id']?.toString());
      return answers.stream(reply, await named(request), { modes, from, cancelOnDisconnect });
    },
  );

  api.post(
    '/threads/:thread_id/runs/:run_id/cancel',
    operation('CancelRun', 'Stop a run', {
      params: RunParams,
      querystring: CancelRun,
      response: { 202: z.null(), 204: z.null() },
    }),
    async (request, reply) => {
      const { actor, segment } = await named(request);
      await (request.query.wait ? stopAndWait : stopRun)(services, actor, segment.runId);
      return reply.status(request.query.wait ? 204 : 202).send(null);
    },
  );
};
