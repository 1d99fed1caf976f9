import { z } from 'zod';
import { defineTool, type Searchable, type Tool } from '../tools/tool.ts';
import type { ListedTool } from './listings.ts';
import { rankTools } from './search.ts';

const MOST_IN_FULL = 8;
const MOST_CHARACTERS = 16_000;
const MOST_NAMED = 100;

export function searchTools(tools: ListedTool[], listers: string[]): Tool {
  const unsearched = listers.length > 0 ? `\n\nNot searched: what ${listers.join(', ')} would list.` : '';
  return defineTool({
    name: 'search_tools',
    description: "Find the connectors' tools, with their parameters. Then use call_tool.",
    input: z.object({
      query: z
        .string()
        .max(500)
        .describe("English keywords for the action, a connector's name, or a tool's full name."),
    }),
    effect: 'none',
    exemptFromSkills: () => true,
    title: ({ query }) => `Search tools for ${query}`,
    run: async ({ query }) => ({ text: describeMatches(tools, query) + unsearched }),
  });
}

/** The best in full, and the next by name. */
export function describeMatches(tools: Searchable[], query = '', inFull = MOST_IN_FULL): string {
  const matches = query.trim() ? rankTools(tools, query) : tools;
  if (tools.length === 0) return 'There are no tools.';
  if (matches.length === 0) return `No tool matches. Try other words. There are: ${namesOf(tools)}`;
  const lines: string[] = [];
  for (const { name, description, parameters } of matches.slice(0, inFull)) {
    if (lines.join('').length < MOST_CHARACTERS) lines.push(JSON.stringify({ name, description, parameters }));
  }
  const rest = matches.slice(lines.length);
  return [...lines, ...(rest.length > 0 ? [`Search by name for the parameters of: ${namesOf(rest)}`] : [])].join('\n');
}

function namesOf(tools: Searchable[]): string {
  const names = tools.slice(0, MOST_NAMED).map(({ name, listedAs }) => listedAs ?? name);
  return names.join(', ') + (tools.length > MOST_NAMED ? `, and ${tools.length - MOST_NAMED} more` : '');
}
