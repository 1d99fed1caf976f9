import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import { z } from 'zod';
import { isRounded } from '../../../contracts/exact-json.ts';
import type { Usage } from '../../../contracts/messages.ts';
import { parseExact } from '../../platform/exact-json.ts';
import type { Endpoint } from '../chat/endpoint.ts';
import { explain } from '../chat/failures.ts';
import type { ProposedCall } from '../model.ts';
import type { Emit } from '../reply-text.ts';
import type { EventReader } from '../streaming.ts';

const Call = z.object({ id: z.string().optional(), function: z.object({ name: z.string(), arguments: z.unknown() }) });
const Line = z
  .object({
    error: z.unknown(),
    message: z.object({ content: z.string(), thinking: z.string(), tool_calls: z.array(Call) }).partial(),
    done: z.boolean(),
    done_reason: z.string(),
    prompt_eval_count: z.number(),
    eval_count: z.number(),
  })
  .partial();
type Line = z.infer<typeof Line>;

/** The reply comes as one JSON object a line. */
export async function* linesOf({ body }: Response): AsyncIterable<Line> {
  for await (const line of createInterface({ input: Readable.from(body ?? []) })) {
    if (line.trim()) yield Line.parse(parseExact(line, isRounded));
  }
}

export function readLines(endpoint: Endpoint, model: string, emit: Emit): EventReader<Line> {
  const calls: ProposedCall[] = [];
  let last: Line = {};
  let thought = false;

  return {
    take(line) {
      if (line.error) throw explain({ body: line.error }, endpoint, model);
      const { content, thinking, tool_calls: made = [] } = line.message ?? {};
      thought ||= Boolean(thinking);
      emit('reasoning', thinking);
      emit('text', content);
      for (const { id, function: called } of made) {
        calls.push({ providerId: id || null, name: called.name, arguments: JSON.stringify(called.arguments ?? {}) });
      }
      last = line;
      return line.done ? 'end' : 'progress';
    },

    usage(): Usage | undefined {
      const { prompt_eval_count: inputTokens, eval_count: outputTokens = 0 } = last;
      return inputTokens ? { inputTokens, cachedTokens: 0, outputTokens, estimated: false } : undefined;
    },

    finish: () => ({
      calls,
      truncated: last.done_reason === 'length',
      refusal: undefined,
      ...(thought && { providerState: { ollamaModel: model } }),
    }),
  };
}
