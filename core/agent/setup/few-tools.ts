import { z } from 'zod';
import { callTool } from '../../connectors/call-tool.ts';
import { describeMatches } from '../../connectors/search-tools.ts';
import type { ModelTool } from '../../models/model.ts';
import { defineTool, type Searchable, type Tool } from '../../tools/tool.ts';
import { toModelTool } from './toolbox.ts';

// A small model is shown a few tools in a few words, and looks the others up.

export interface FewTools {
  offered: ModelTool[];
  /** The two that reach the others. */
  find: (name: string) => Tool | undefined;
}

interface Beyond {
  /** Connectors' tools that no model is shown. */
  unoffered: Searchable[];
  /** A line for each. */
  skills: string[];
}

const IN_FULL = 2;

export function fewTools(tools: Tool[], { unoffered, skills }: Beyond): FewTools {
  const searchable = (): Searchable[] => [
    ...tools.filter((tool) => tool !== callTool).map(toModelTool),
    ...tools.flatMap(({ alsoFoundAs }) => alsoFoundAs?.(skills) ?? []),
    ...unoffered,
  ];
  const findTools = defineTool({
    name: 'find_tools',
    description: '',
    brief: 'Find more tools by keyword: for the web, memory, helpers, schedules, documents and outside services.',
    input: z.object({ query: z.string().max(500) }),
    effect: 'none',
    exemptFromSkills: () => true,
    title: ({ query }) => `Find tools for ${query}`,
    run: async ({ query }) => ({ text: `${describeMatches(searchable(), query, IN_FULL)}\nUse them with call_tool.` }),
  });
  const reaching: Tool[] = [findTools, callTool];
  const few = tools.filter((tool) => tool.brief && tool !== callTool);
  return {
    offered: [...few, ...(tools.length > 0 ? reaching : [])].map(briefly),
    find: (name) => reaching.find((tool) => tool.name === name),
  };
}

function briefly(tool: Tool): ModelTool {
  const schema = z.toJSONSchema(tool.input, { io: 'output', unrepresentable: 'any' });
  const { required = [], properties = {} } = schema;
  const bare = required.map((name) => [name, typeOf(properties[name])]);
  const parameters = { type: 'object', properties: Object.fromEntries(bare), required };
  return { name: tool.name, description: tool.brief ?? tool.description, parameters };
}

function typeOf(schema: z.core.JSONSchema._JSONSchema | z.core.JSONSchema._JSONSchema[] | undefined): object {
  if (typeof schema !== 'object' || Array.isArray(schema)) return {};
  const { type, items, anyOf } = schema;
  return anyOf ? typeOf(anyOf[0]) : { type, ...(items && { items: typeOf(items) }) };
}
