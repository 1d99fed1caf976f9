import type { ToolCall } from '../../../client/index.ts';
import { attempt } from '../../../contracts/attempt.ts';
import { parseExact } from '../../../contracts/exact-json.ts';

/** A model's arguments may be anything, or not JSON at all. */
export function inputOf(call: ToolCall): unknown {
  return attempt(() => parseExact(call.arguments));
}

export function textArgument(call: ToolCall, name: string): string | undefined {
  const value: unknown = Reflect.get(Object(inputOf(call)), name);
  return typeof value === 'string' ? value : undefined;
}

// oxlint-disable-next-line no-control-regex -- these are what it removes
const ESCAPES = /\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)|\([AB0])/g;

/** Output as a terminal would leave it: no colour codes, and only the last state of a progress bar. */
export function asOnTerminal(output: string): string {
  const lines = output.replaceAll(ESCAPES, '').split('\n');
  return lines.map((line) => line.split('\r').findLast(Boolean) ?? '').join('\n');
}
