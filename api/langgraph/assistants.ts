import { z } from 'zod';
import { Assistant, ASSISTANT_ID, SearchAssistants } from '../../contracts/langgraph.ts';
import type { Database } from '../../core/platform/database.ts';
import { notFound } from '../../core/platform/errors.ts';
import { getPersona } from '../../core/team/persona.ts';
import type { Actor } from '../../core/tenancy/actor.ts';
import type { PlainRoutes } from '../routes.ts';
import { operation } from './operation.ts';

const params = z.object({ assistant_id: z.string().max(100) });
const STATE = {
  type: 'object',
  properties: { messages: { type: 'array', items: { type: 'object' } } },
  required: ['messages'],
};
const EDGES = [
  { source: '__start__', target: 'model' },
  { source: 'model', target: 'tools', conditional: true },
  { source: 'model', target: '__end__', conditional: true },
  { source: 'tools', target: 'model' },
];

export const assistantRoutes: PlainRoutes = (api, { db }) => {
  const described = { params, response: { 200: z.record(z.string(), z.unknown()) } };

  api.post(
    '/assistants/search',
    operation('SearchAssistants', 'List the one assistant', {
      body: SearchAssistants,
      response: { 200: z.array(Assistant) },
    }),
    async ({ actor, body }) => {
      const assistant = await getAssistant(db, actor, ASSISTANT_ID);
      const matches =
        (body.graph_id ?? ASSISTANT_ID) === ASSISTANT_ID &&
        assistant.name.toLowerCase().includes(body.name?.toLowerCase() ?? '') &&
        Object.entries(body.metadata ?? {}).every(([key, value]) => assistant.metadata[key] === value);
      return matches && body.offset === 0 ? [assistant] : [];
    },
  );

  api.get(
    '/assistants/:assistant_id',
    operation('GetAssistant', 'Get the assistant', { params, response: { 200: Assistant } }),
    ({ actor, params: { assistant_id: id } }) => getAssistant(db, actor, id),
  );

  api.get(
    '/assistants/:assistant_id/graph',
    operation('GetGraph', "Get the agent's loop as a graph", described),
    async ({ actor, params: { assistant_id: id } }) => {
      await getAssistant(db, actor, id);
      return { nodes: ['__start__', 'model', 'tools', '__end__'].map((node) => ({ id: node })), edges: EDGES };
    },
  );

  api.get(
    '/assistants/:assistant_id/schemas',
    operation('GetSchemas', 'Get the shape of its state', described),
    async ({ actor, params: { assistant_id: id } }) => {
      const { graph_id: graphId } = await getAssistant(db, actor, id);
      return { graph_id: graphId, input_schema: STATE, output_schema: STATE, state_schema: STATE };
    },
  );
};

async function getAssistant(db: Database, actor: Actor, id: string): Promise<Assistant> {
  if (id !== ASSISTANT_ID) throw notFound('assistant', id);
  const { name, version, createdAt } = await getPersona(db, actor);
  const at = createdAt ?? new Date(0).toISOString();
  const fixed = { assistant_id: id, graph_id: id, config: {}, context: {}, metadata: { created_by: 'system' } };
  return { ...fixed, name, version: version + 1, created_at: at, updated_at: at };
}
