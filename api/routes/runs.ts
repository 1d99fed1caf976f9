import { answerQuestion } from '../../core/actions/answer-question.ts';
import { resumeRun, stopRun } from '../../core/actions/control-run.ts';
import { previewUndo, retryMessage } from '../../core/actions/retry-message.ts';
import { startRun } from '../../core/actions/start-run.ts';
import { requestCompaction } from '../../core/conversations/conversations.ts';
import { announceTyping } from '../../core/conversations/typing.ts';
import { shareRead } from '../../core/platform/shared-reads.ts';
import { findRunEnd, getRun, listRuns, toRun, withHelpers } from '../../core/runs/runs.ts';
import { getAgentSettings } from '../../core/runs/settings.ts';
import { listRunChanges } from '../../core/sandboxes/history.ts';
import { changeSetting } from '../../core/settings/save.ts';
import { sendEvents } from '../event-stream.ts';
import type { Handlers } from '../routes.ts';

export const runs: Handlers<'runs'> = (services) => {
  const { db } = services;
  return {
    start: ({ actor, body }) => startRun(services, actor, body),
    retry: ({ actor, params, body }) => retryMessage(services, actor, { ...body, messageId: params.id }),
    previewUndo: ({ actor, params }) => previewUndo(services, actor, params.id),
    get: async ({ actor, params }) => toRun(services, actor, await getRun(db, actor, params.id)),
    list: ({ actor, query }) => listRuns(services, actor, query),
    stop: async ({ actor, params }) => toRun(services, actor, await stopRun(services, actor, params.id)),
    resume: async ({ actor, params }) => toRun(services, actor, await resumeRun(services, actor, params.id)),
    answer: async ({ actor, params, body }) => {
      await answerQuestion(services, actor, params.id, body);
      return toRun(services, actor, await getRun(db, actor, params.id));
    },
    changes: async ({ actor, params }) => {
      const { id, sandboxId } = await getRun(db, actor, params.id);
      return listRunChanges(services, sandboxId, await withHelpers(db, [id]));
    },
    events: async ({ actor, params, query, headers }, reply) => {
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
  };
};

export const agent: Handlers<'agent'> = ({ db }) => ({
  settings: ({ actor }) => getAgentSettings(db, actor),
  changeSettings: ({ actor, body }) => changeSetting(db, actor, 'agent', body).then(() => getAgentSettings(db, actor)),
  compact: ({ actor, params }) => requestCompaction(db, actor, params.id),
  typing: ({ actor, body }) => announceTyping(db, actor, body),
});
