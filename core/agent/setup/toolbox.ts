import { z } from 'zod';
import { portableSchema } from '../../connectors/portable-schema.ts';
import type { ModelTool } from '../../models/model.ts';
import { parseExact } from '../../platform/exact-json.ts';
import { truncate } from '../../platform/text.ts';
import type { Tool } from '../../tools/tool.ts';

/** A call as the model wrote it: ready to run, or with a problem that the model can act on. */
export type CheckedCall = { title: string } & ({ tool: Tool; input: unknown } | { tool?: undefined; problem: string });

export interface Toolbox {
  /** In a fixed order, so that the prompt's prefix stays the same. */
  offered: ModelTool[];
  byName: ReadonlyMap<string, Tool>;
  check(call: { name: string; arguments: string }): CheckedCall;
}

const TITLE_LENGTH = 120;

/** `findOther` gives the tools that can be called without being offered. */
export function createToolbox(tools: Tool[], findOther?: (name: string) => Tool | undefined): Toolbox {
  const byName = new Map(tools.map((tool) => [tool.name, tool]));
  const toolbox: Toolbox = {
    offered: tools.map(toModelTool),
    byName,
    check({ name, arguments: written }) {
      const refuse = (problem: string): CheckedCall => ({ title: oneLine(name), problem: `Not run: ${problem}` });
      const tool = byName.get(name) ?? findOther?.(name);
      if (!tool)
        return refuse(`there is no tool named "${oneLine(name)}". The tools are ${[...byName.keys()].join(', ')}.`);
      const json = parseArguments(tool, written);
      if (json === undefined) {
        return refuse(
          'the arguments are not valid JSON, or were cut off. Call again with one complete JSON object. If it was long, do the work in smaller parts.',
        );
      }
      const parsed = tool.input.safeParse(json);
      if (!parsed.success) return refuse(`the arguments do not fit ${name}.\n${z.prettifyError(parsed.error)}`);
      if (tool.standsFor) return toolbox.check(tool.standsFor(parsed.data));
      return { title: oneLine(tool.title(parsed.data)), tool, input: parsed.data };
    },
  };
  return toolbox;
}

export function toModelTool(tool: Tool): ModelTool {
  const open = { type: 'object', properties: {}, additionalProperties: true };
  return { name: tool.name, description: tool.description, parameters: portableSchema(schemaOf(tool)) ?? open };
}

const schemas = new WeakMap<z.ZodType, Record<string, unknown>>();

/** What a call's arguments have to fit, under their own names. */
export function schemaOf({ input, parameters: given }: Tool): Record<string, unknown> {
  const known = given ?? schemas.get(input);
  if (known) return known;
  const { $schema: _dialect, ...parameters } = z.toJSONSchema(input, { io: 'input', override: withoutUpperBounds });
  schemas.set(input, parameters);
  return parameters;
}

/** llama.cpp spells each bound out in a grammar, and past a few thousand drops the grammar. `check` still holds them. */
function withoutUpperBounds({ jsonSchema }: { jsonSchema: z.core.JSONSchema.BaseSchema }): void {
  delete jsonSchema.maxLength;
  delete jsonSchema.maxItems;
}

function parseArguments({ exactNumbers }: Tool, written: string): unknown {
  try {
    return written.trim() === '' ? {} : (exactNumbers ? parseExact : JSON.parse)(written);
  } catch {
    return undefined;
  }
}

function oneLine(text: string): string {
  return truncate(text.trim().replaceAll(/\s+/g, ' '), TITLE_LENGTH);
}
