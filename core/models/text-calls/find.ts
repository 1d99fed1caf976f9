import { attempt } from '../../../contracts/attempt.ts';
import { parseExact } from '../../platform/exact-json.ts';
import type { ModelRequest, ProposedCall } from '../model.ts';
import { withoutQuoted } from '../quoted.ts';
import { parseCalls, TAG_PREFIX } from './parse.ts';

/** What the model is told before it is asked again. */
export const CORRECTION =
  'Your last reply was discarded, and nothing in it ran: it had a tool call written as text. To use a tool, send the call itself, well formed and with no words around it. To show such text to the person, put it in a code fence.';

/** A tag that opens a call, with enough after it that it is more than the tag's name. */
const MARKUP = new RegExp(
  [
    String.raw`<${TAG_PREFIX}(?:tool_?calls?|function_calls?|tool_use|tool_code)>\s{0,20}(?:[<[{]|$|[\w.-]{1,128}(?:\s{0,20}[<{]|\(|\n))`,
    String.raw`<function=[\w.-]{1,128}>\s{0,20}[<{]|<${TAG_PREFIX}invoke name="|<parameter=\w{1,128}>\n`,
    String.raw`<[|｜]{1,2}(?:DSML[|｜]|/?tool[_▁]call|python_tag)|<start_function_call>|to=functions\.[\w.-]{1,128} ?(?:<\||json)`,
    String.raw`\[TOOL_CALLS\] ?(?:\[|[\w.-]{1,128}[[{])`,
  ].join('|'),
  'gi',
);
/** Without tags, only the name of an offered tool tells a call from any other JSON or code. */
const BARE =
  /^(?:<tools>\s{0,20})?(?:\[\s{0,20})?(?:\{\s{0,20}"(?:name|tool)": ?"([\w.-]{1,128})",\s{0,20}"(?:arguments|parameters|args|input)"|([\w.-]{1,128})\(\w{1,128}=)/gm;
const ONLY_A_FENCE = /^```(?:tool_code\n|tool_call\n|(?:json)?\n(?=[[{]))([^]*)\n```$/;
/** Markdown's other way to show code. */
const INDENTED = /^\n*( {4}|\t)/;
const START_CHARACTERS = 200;

/**
 * The calls in a reply that has no others, or `unclear` if the model has to be asked what it meant. A reply runs only
 * if it is nothing but calls in their tags: with words around them, or as bare JSON, they may be an example.
 */
export function findTextCalls(reply: string, request: ModelRequest): ProposedCall[] | 'unclear' | undefined {
  const { tools, messages } = request;
  if (tools.length === 0) return undefined;
  const text = reply.trim();
  const offered = (name: string | undefined): boolean => tools.some((tool) => tool.name === name);
  const hasBareCall = (part: string): boolean => part.matchAll(BARE).some(([, json, code]) => offered(json ?? code));

  const fenced = ONLY_A_FENCE.exec(text)?.[1];
  // Some models fence their calls. One that does so again, having been told what a fence means, is showing it.
  if (fenced && hasBareCall(fenced) && !messages.at(-1)?.text.includes(CORRECTION)) return 'unclear';

  const own = withoutQuoted(text);
  const tagged = own.matchAll(MARKUP).some(({ index }) => !isInSentence(own, index));
  const calls = parseCalls(text, tools);
  if (calls && tagged) return INDENTED.test(reply) || isEcho(text, calls, request) ? 'unclear' : calls;
  return tagged || calls?.every(({ name }) => offered(name)) || hasBareCall(own) ? 'unclear' : undefined;
}

/** Whether a reply that begins so is better not shown while it arrives. Undefined if it is too soon to say. */
export function opensWithCall(start: string): boolean | undefined {
  const text = start.trimStart();
  if (text && !/^[<[{]/.test(text)) return false;
  if (text.search(MARKUP) === 0 || text.search(BARE) === 0) return true;
  return start.length < START_CHARACTERS ? undefined : false;
}

/** Words lead up to it on its line, and the reply does not end in markup. */
function isInSentence(text: string, index: number): boolean {
  const before = text.slice(Math.max(0, index - START_CHARACTERS), index);
  const line = before.slice(before.lastIndexOf('\n') + 1);
  return line.trim() !== '' && !/[.!。！>]$/.test(line.trimEnd()) && !/[>}\]]$/.test(text.slice(-1));
}

/** A call that a page, a file or a person supplied is repeated, not meant, also if it is wrapped or ordered anew. */
export function isEcho(text: string, calls: ProposedCall[], { messages }: ModelRequest): boolean {
  const supplied = messages.filter(({ role }) => role !== 'assistant').map((message) => squeezed(message.text));
  const traces = [[text], ...calls.map(fieldsOf)].filter((parts) => parts.length > 0);
  return traces
    .map((parts) => parts.map(squeezed))
    .some((parts) => supplied.some((source) => parts.every((part) => source.includes(part))));
}

/** The same for JSON that is indented, inside a string, or printed by Python. */
function squeezed(text: string): string {
  return text.replace(/[\s\\]+/g, '').replace(/'|&quot;/g, '"');
}

/** None for a call without arguments, since any list of tools holds its name. */
function fieldsOf({ name, arguments: written }: ProposedCall): string[] {
  const input = attempt(() => Object.entries(parseExact(written) as object)) ?? [];
  if (input.length === 0) return [];
  return [['name', name], ...input].map((field) => field.map((half) => JSON.stringify(half)).join(':'));
}
