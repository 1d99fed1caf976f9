import type { Response, ResponseOutputItem, ResponseStreamEvent } from 'openai/resources/responses/responses';
import { isFiltered } from '../accept-reply.ts';
import type { Endpoint } from '../chat/endpoint.ts';
import { explain } from '../chat/failures.ts';
import type { Emit } from '../reply-text.ts';
import type { EventReader } from '../streaming.ts';
import type { ResponsesState } from './request.ts';

export function readResponse(endpoint: Endpoint, model: string, emit: Emit): EventReader<ResponseStreamEvent> {
  const finished: ResponseOutputItem[] = [];
  let last: Partial<Response> | undefined;
  let streamedText = false;
  let refusal = '';

  return {
    take(event) {
      switch (event.type) {
        case 'response.output_text.delta':
          streamedText = true;
          emit('text', event.delta);
          return 'progress';
        case 'response.refusal.delta':
          refusal += event.delta;
          return 'progress';
        case 'response.reasoning_summary_text.delta':
        case 'response.reasoning_text.delta':
          emit('reasoning', event.delta);
          return 'progress';
        case 'response.reasoning_summary_part.added':
          if (event.summary_index > 0) emit('reasoning', '\n\n');
          return 'progress';
        case 'response.function_call_arguments.delta':
          return 'progress';
        case 'response.output_item.done':
          finished.push(event.item);
          return 'progress';
        case 'response.completed':
        case 'response.incomplete':
          last = event.response;
          return 'end';
        case 'response.failed':
          last = event.response;
          throw explain({ body: last.error ?? 'The response failed.' }, endpoint, model);
        case 'error':
          throw explain({ body: event }, endpoint, model);
        default:
          return undefined;
      }
    },

    usage() {
      // Servers other than OpenAI's leave fields out.
      const usage: Partial<Response['usage']> = last?.usage;
      if (!usage) return undefined;
      const { input_tokens: inputTokens = 0, output_tokens: outputTokens = 0 } = usage;
      const { cached_tokens: cached, cache_write_tokens: written } = usage.input_tokens_details ?? {};
      const cacheWrites = written ? { cacheWriteTokens: written } : {};
      return { inputTokens, cachedTokens: cached ?? 0, ...cacheWrites, outputTokens, estimated: false };
    },

    finish() {
      // The closing event repeats every item, but for servers that leave it empty.
      const items = last?.output?.length ? last.output : finished;
      const said = items.filter((item) => item.type === 'message');
      for (const part of said.flatMap(({ content }) => content ?? [])) {
        if (part.type === 'refusal') refusal ||= part.refusal;
        else if (!streamedText) emit('text', part.text);
      }
      const reasoning = items
        .filter((item) => item.type === 'reasoning')
        .filter((item) => item.encrypted_content)
        .map(({ type, id, summary, encrypted_content }) => ({ type, id, summary, encrypted_content }));
      const phase = said.at(-1)?.phase ?? undefined;
      const providerState: ResponsesState = { responsesModel: model, reasoning, phase };
      return {
        calls: items
          .filter((item) => item.type === 'function_call')
          .map((call) => ({
            providerId: call.call_id || null,
            name: call.name,
            arguments: call.arguments?.trim() ? call.arguments : '{}',
          })),
        truncated: last?.incomplete_details?.reason === 'max_output_tokens',
        refusal: refusal || isFiltered(last?.incomplete_details?.reason) ? refusal : undefined,
        ...((reasoning.length > 0 || phase) && { providerState }),
      };
    },
  };
}
