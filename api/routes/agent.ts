import { z } from 'zod';
import { AgentSettings, ChangeAgentSettings, Typing } from '../../contracts/agent.ts';
import { IdParams } from '../../contracts/common.ts';
import { requestCompaction } from '../../core/conversations/conversations.ts';
import { announceTyping } from '../../core/conversations/typing.ts';
import { changeAgentSettings, getAgentSettings } from '../../core/runs/settings.ts';
import type { Routes } from '../routes.ts';

export const agentRoutes: Routes = (api, { db }) => {
  const response = { 200: AgentSettings };

  api.get(
    '/agent-settings',
    { schema: { operationId: 'getAgentSettings', summary: "Get the agent's roles and the limits of a run", response } },
    ({ actor }) => getAgentSettings(db, actor),
  );

  api.patch(
    '/agent-settings',
    {
      schema: {
        operationId: 'changeAgentSettings',
        summary: 'Replace the roles, the limits or both',
        body: ChangeAgentSettings,
        response,
      },
    },
    ({ actor, body }) => db.transaction().execute((tx) => changeAgentSettings(tx, actor, body)),
  );

  api.post(
    '/typing',
    {
      schema: {
        operationId: 'announceTyping',
        summary: 'Say that a message is being written, so that an embedded model can read ahead',
        body: Typing,
        response: { 204: z.null() },
      },
    },
    async ({ actor, body }, reply) => {
      await announceTyping(db, actor, body);
      return reply.status(204).send(null);
    },
  );

  api.post(
    '/conversations/:id/compact',
    {
      schema: {
        operationId: 'compactConversation',
        summary: "Have the model's next call start from a summary",
        params: IdParams,
        response: { 204: z.null() },
      },
    },
    async ({ actor, params }, reply) => {
      await requestCompaction(db, actor, params.id);
      return reply.status(204).send(null);
    },
  );
};
