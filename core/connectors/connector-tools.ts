import { z } from 'zod';
import { Refusal } from '../platform/errors.ts';
import { truncate } from '../platform/text.ts';
import { defineTool, type Tool } from '../tools/tool.ts';
import { callTool } from './call-tool.ts';
import { onServer, type CallDeps, type RunConnector } from './calls.ts';
import type { ListedTool, Listing } from './listings.ts';
import { connectorNameOf, toolNameOf } from './names.ts';
import { portableSchema } from './portable-schema.ts';
import { toOwnArguments } from './property-names.ts';
import { describeMatches, searchTools } from './search-tools.ts';

/** Without a listing, the server had not answered this account when the run began. */
export type KnownConnector = RunConnector & { listing?: Listing };

export interface ConnectorTools {
  offered: Tool[];
  /** Those that are left to be searched for. */
  unoffered: ListedTool[];
  /** Any tool of these connectors, offered or not. */
  find: (name: string) => Tool | undefined;
  /** For the system prompt. */
  guide: string;
}

/** Above either, the model searches for tools instead of reading them all at every step. */
const MOST_OFFERED = 40;
const MOST_OFFERED_CHARACTERS = 20_000;
const MOST_DESCRIBED = 40;

const Arguments = z.record(z.string(), z.unknown());
type Arguments = z.infer<typeof Arguments>;

/** `refused` are the tools whose schemas a provider would not take. They are reached by search instead. */
export function connectorTools(
  deps: CallDeps,
  connectors: KnownConnector[],
  allows: (name: string) => boolean,
  refused: string[] = [],
): ConnectorTools {
  const listed = connectors.flatMap(({ listing }) => listing?.tools ?? []).filter(({ name }) => allows(name));
  const unlisted = connectors
    .filter(({ listing }) => !listing)
    .map(listerNameOf)
    .filter(allows);
  const direct = [...chooseDirect(listed), ...unlisted].filter((name) => !refused.includes(name));
  const fits = direct.length === listed.length + unlisted.length;

  function find(name: string): Tool | undefined {
    const connector = connectors.find((candidate) => candidate.name === connectorNameOf(name));
    if (!connector || !allows(name)) return undefined;
    const tool = connector.listing?.tools.find((candidate) => candidate.name === name);
    return !tool && name === listerNameOf(connector)
      ? lister(deps, connector, allows)
      : serverTool(deps, connector, name, tool);
  }

  const shown = direct.flatMap((name) => find(name) ?? []);
  const indirect = [
    ...(fits ? [] : [searchTools(listed, unlisted)]),
    ...(fits && unlisted.length === 0 ? [] : [callTool]),
  ];
  const lines = connectors.map(({ name, description }, index) =>
    description && index < MOST_DESCRIBED ? `${name}: ${truncate(description, 150)}` : name,
  );
  const lead = fits
    ? 'Connectors to outside services'
    : 'Connectors to outside services. Find their tools with search_tools before you say that something cannot be done';
  return {
    offered: [...shown, ...indirect],
    unoffered: listed.filter(({ name }) => !direct.includes(name)),
    find,
    guide: shown.length + indirect.length > 0 ? [lead, ...lines].join('\n- ') : '',
  };
}

function chooseDirect(listed: ListedTool[]): string[] {
  if (listed.length > MOST_OFFERED || JSON.stringify(listed).length > MOST_OFFERED_CHARACTERS) return [];
  // With its references written out, a schema may be far longer than it was listed.
  let room = 2 * MOST_OFFERED_CHARACTERS;
  return listed.flatMap(({ name, parameters }) => {
    const length = JSON.stringify(portableSchema(parameters))?.length ?? Infinity;
    if (length > room) return [];
    room -= length;
    return name;
  });
}

function listerNameOf({ name }: RunConnector): string {
  return toolNameOf(name, 'list_tools');
}

/** One that the run does not know is looked up when it is called. */
function serverTool(deps: CallDeps, connector: RunConnector, name: string, known?: ListedTool): Tool {
  return defineTool({
    name,
    summary: known ? undefined : `a tool of ${connector.name}`,
    // Bedrock refuses an empty one.
    description: known?.description.trim() || name,
    input: known ? Arguments.transform((input) => toOwnArguments(known.parameters, input)) : Arguments,
    parameters: known?.parameters,
    exactNumbers: true,
    title: (input) => `${name.replace('__', ': ')} ${Object.keys(input).length > 0 ? JSON.stringify(input) : ''}`,
    ...onServer<Arguments>(deps, connector, known?.readOnly ?? false, async (input, servers, link, watching) => {
      const tool = known ?? (await servers.list(link)).tools.find((listed) => listed.name === name);
      if (tool) return servers.call(link, tool, input, watching);
      throw new Refusal(
        'not_found',
        `Not run: ${connector.name} has no such tool. ${connector.name}__list_tools lists them.`,
      );
    }),
  });
}

function lister(deps: CallDeps, connector: RunConnector, allows: (name: string) => boolean): Tool {
  return defineTool({
    name: listerNameOf(connector),
    description: `Connect to ${connector.name} and get its tools, for use with call_tool. If it needs an account, the person is asked and this waits.`,
    input: z.object({ query: z.string().optional().describe('Only tools that match these words.') }),
    title: () => `${connector.name}: list its tools`,
    ...onServer<{ query?: string }>(deps, connector, true, async ({ query }, servers, link) => {
      const { tools, instructions } = await servers.list(link);
      const usable = tools.filter(({ name }) => allows(name));
      return { text: [instructions, describeMatches(usable, query)].filter(Boolean).join('\n\n') };
    }),
  });
}
