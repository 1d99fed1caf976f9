import { z } from 'zod';
import { attempt } from '../../../contracts/attempt.ts';
import { parseExact } from '../../platform/exact-json.ts';
import type { ModelTool, ProposedCall } from '../model.ts';

// Each family of models has its own markup for a call. A server that lacks the family's parser passes it on as text.

/** What may come before a tag's name: a namespace, or DeepSeek's marker. */
export const TAG_PREFIX = String.raw`(?:[|｜]{1,2}DSML[|｜]{1,2} ?|\w{1,20}:)?`;
const NAME = String.raw`([\w.-]{1,128})`;
const sticky = (...choices: string[]): RegExp => new RegExp(String.raw`\s*(?:${choices.join('|')})`, 'iy');

const WRAPPER = sticky(
  String.raw`</?${TAG_PREFIX}(?:tool_?calls?|function_calls?|tools|calls)>`,
  String.raw`<[|｜]/?(?:tool[_▁]calls?(?:[_▁](?:section_)?(?:begin|start|end))?|python_tag|eom_id|call)[|｜]>`,
  String.raw`\[TOOL_CALLS\]|;`,
);
const NAME_BEFORE_ARGUMENTS = sticky(
  String.raw`<function=${NAME}>`,
  String.raw`<${TAG_PREFIX}invoke name="${NAME}">`,
  String.raw`${NAME}(?:\[ARGS\]|<｜tool▁sep｜>|(?=\s*<arg_key>))`,
  String.raw`(?:functions\.)?${NAME}:\d+\s*<\|tool_call_argument_begin\|>`,
);
const END_OF_CALL = sticky(String.raw`</${TAG_PREFIX}(?:function|invoke|tool_call)>`);
const PARAMETER = sticky(
  String.raw`<parameter=([^<>]{1,128})>`,
  String.raw`<${TAG_PREFIX}parameter name="([^"]{1,128})"(?: string="\w+")?>`,
  String.raw`<arg_key>([^<>]{1,128})</arg_key>\s*<arg_value>`,
);
const PARAMETER_TAG = new RegExp(String.raw`</?${TAG_PREFIX}(?:parameter|arg_value)(?:>|=| name=)`, 'g');
const END_OF_PARAMETER = sticky(String.raw`</${TAG_PREFIX}(?:parameter|arg_value)>`);
const BEFORE_JSON = /\s*(?=[[{])/y;
const END = /\s*$/y;

const Input = z.union([z.string(), z.record(z.string(), z.unknown())]).optional();
const Named = z
  .strictObject({
    id: z.unknown().optional(),
    type: z.literal('function').optional(),
    name: z.string().min(1),
    arguments: Input,
    parameters: Input,
  })
  .refine((call) => (call.arguments ?? call.parameters) !== undefined);
const JsonCall = z.union([Named, z.object({ function: Named }).transform((call) => call.function)]);
const JsonCalls = z.union([
  JsonCall.transform((call) => [call]),
  z.array(JsonCall),
  z.strictObject({ tool_calls: z.array(JsonCall) }).transform((reply) => reply.tool_calls),
]);
const Typed = z.object({ type: z.unknown().optional(), anyOf: z.array(z.object({ type: z.unknown() })).optional() });

/** The calls in a text that is markup from start to end. Undefined if any part is unclear: a guess must not run. */
export function parseCalls(text: string, tools: readonly ModelTool[]): ProposedCall[] | undefined {
  let at = 0;

  /** Moves past the pattern, and returns what it captured. */
  function take(pattern: RegExp): string | undefined {
    pattern.lastIndex = at;
    const match = pattern.exec(text);
    if (match) at = pattern.lastIndex;
    return match ? match.slice(1).join('') : undefined;
  }
  const skip = (pattern: RegExp): boolean => take(pattern) !== undefined;

  function takeJson(): unknown {
    const start = at;
    at = endOfJson(text, start);
    return parsed(text.slice(start, at));
  }

  function takeArguments(name: string): string | undefined {
    if (skip(BEFORE_JSON)) {
      const input = takeJson();
      skip(END_OF_CALL);
      return input === undefined ? undefined : JSON.stringify(input);
    }
    const schema = tools.find((tool) => tool.name === name)?.parameters;
    const entries: [string, unknown][] = [];
    for (let key = take(PARAMETER); key !== undefined; key = take(PARAMETER)) {
      PARAMETER_TAG.lastIndex = at;
      const value = text.slice(at, (at = PARAMETER_TAG.exec(text)?.index ?? text.length));
      if (!skip(END_OF_PARAMETER)) return undefined;
      // The line breaks next to the tags are the markup's.
      entries.push([key, typed(value.replace(/^\n|\n$/g, ''), schema, key)]);
    }
    return skip(END_OF_CALL) ? JSON.stringify(Object.fromEntries(entries)) : undefined;
  }

  function takeCalls(): { name: string; arguments: string }[] | undefined {
    const name = take(NAME_BEFORE_ARGUMENTS);
    if (name) {
      const input = takeArguments(name);
      return input === undefined ? undefined : [{ name, arguments: input }];
    }
    if (!skip(BEFORE_JSON)) return undefined;
    return JsonCalls.safeParse(takeJson()).data?.map((call) => {
      const input = call.arguments ?? call.parameters;
      return { name: call.name, arguments: typeof input === 'string' ? input : JSON.stringify(input) };
    });
  }

  const calls: ProposedCall[] = [];
  while (!skip(END)) {
    const found = skip(WRAPPER) ? [] : takeCalls();
    if (!found) return undefined;
    for (const call of found) calls.push({ providerId: null, ...call });
  }
  return calls.length > 0 ? calls : undefined;
}

/** Between tags every value is text. Only the tool's schema says whether 42 is a number. */
function typed(value: string, schema: ModelTool['parameters'] | undefined, key: string): unknown {
  const { type, anyOf = [] } = Typed.safeParse((schema?.properties as Record<string, unknown>)?.[key]).data ?? {};
  if ([type, ...anyOf.map((choice) => choice.type)].flat().includes('string')) return value;
  const read = parsed(value.replace(/^(True|False)$/, (word) => word.toLowerCase()));
  return read === undefined ? value : read;
}

/** Just past the bracket that closes the one at `start`. */
function endOfJson(text: string, start: number): number {
  let [depth, quoted] = [0, false];
  for (let at = start; at < text.length; at++) {
    const character = text.charAt(at);
    if (character === '\\') at++;
    else if (character === '"') quoted = !quoted;
    else if (!quoted && '{['.includes(character)) depth++;
    else if (!quoted && '}]'.includes(character) && --depth === 0) return at + 1;
  }
  return text.length;
}

function parsed(text: string): unknown {
  return attempt(() => parseExact(text));
}
