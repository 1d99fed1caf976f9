import { IdParams, pageOf } from '../../contracts/common.ts';
import { Answer, Run, RunsQuery, StartedRun, StartRun } from '../../contracts/runs.ts';
import { RunChanges } from '../../contracts/sandboxes.ts';
import { answerQuestion } from '../../core/actions/answer-question.ts';
import { resumeRun, stopRun } from '../../core/actions/control-run.ts';
import { startRun } from '../../core/actions/start-run.ts';
import { shareRead } from '../../core/platform/shared-reads.ts';
import { findRunEnd, getRun, listRuns, toRun, withHelpers } from '../../core/runs/runs.ts';
import { listRunChanges } from '../../core/sandboxes/history.ts';
import { EVENT_STREAM_SCHEMA, sendEvents } from '../event-stream.ts';
import { keepNumbersIn } from '../exact-bodies.ts';
import type { Routes } from '../routes.ts';

export const runRoutes: Routes = (api, services) => {
  const { db } = services;
  keepNumbersIn(api, 'resultSchema');
  const oneRun = { params: IdParams, response: { 200: Run } };

  api.post(
    '/runs',
    { schema: { operationId: 'startRun', summary: 'Send a task', body: StartRun, response: { 201: StartedRun } } },
    async ({ actor, body }, reply) => reply.status(201).send(await startRun(services, actor, body)),
  );

  api.get(
    '/runs',
    {
      schema: { operationId: 'listRuns', summary: 'List runs', querystring: RunsQuery, response: { 200: pageOf(Run) } },
    },
    ({ actor, query }) => listRuns(services, actor, query),
  );

  api.get(
    '/runs/:id',
    { schema: { operationId: 'getRun', summary: 'Get a run', ...oneRun } },
    async ({ actor, params }) => toRun(services, actor, await getRun(db, actor, params.id)),
  );

  api.post(
    '/runs/:id/stop',
    { schema: { operationId: 'stopRun', summary: 'Stop a run and its commands', ...oneRun } },
    async ({ actor, params }) => toRun(services, actor, await stopRun(services, actor, params.id)),
  );

  api.post(
    '/runs/:id/resume',
    { schema: { operationId: 'resumeRun', summary: 'Continue a failed or stopped run from its last step', ...oneRun } },
    async ({ actor, params }) => toRun(services, actor, await resumeRun(services, actor, params.id)),
  );

  api.post(
    '/runs/:id/answers',
    { schema: { operationId: 'answerQuestion', summary: 'Answer a question of the agent', ...oneRun, body: Answer } },
    async ({ actor, params, body }) => {
      await answerQuestion(services, actor, params.id, body);
      return toRun(services, actor, await getRun(db, actor, params.id));
    },
  );

  api.get(
    '/runs/:id/events',
    { schema: { operationId: 'followRun', summary: 'Replay a run and follow it to its end', ...EVENT_STREAM_SCHEMA } },
    async ({ actor, params, query, headers }, reply) => {
      const run = await shareRead(db, ['run', actor, params.id], () => getRun(db, actor, params.id));
      const { id: runId, conversationId, rootConversationId } = run;
      const findEnd = (): Promise<number | null> => shareRead(db, ['end', runId], () => findRunEnd(db, runId));
      const after = headers['last-event-id'] ?? query.after ?? 0;
      return sendEvents(
        services,
        reply,
        { conversationId, runId, after, findEnd },
        rootConversationId ?? conversationId,
      );
    },
  );

  api.get(
    '/runs/:id/changes',
    {
      schema: {
        operationId: 'listRunChanges',
        summary: 'List the files that a run changed',
        params: IdParams,
        response: { 200: RunChanges },
      },
    },
    async ({ actor, params }) => {
      const { id, sandboxId } = await getRun(db, actor, params.id);
      return listRunChanges(services, sandboxId, await withHelpers(db, [id]));
    },
  );
};
