import type OpenAI from 'openai';
import { adapting, hasImages, type Adaptable } from '../adapting.ts';
import type { Endpoint } from '../chat/endpoint.ts';
import { serverErrorIn } from '../chat/failures.ts';
import type { StreamTimeouts } from '../chat/watchdog.ts';
import type { ModelServer } from '../model.ts';
import { streamReply } from '../streaming.ts';
import type { OllamaModel } from './details.ts';
import { linesOf, readLines } from './reader.ts';
import { toBody, type Quirk } from './request.ts';

/** Ollama's own API, since its Chat Completions API cannot be asked for a window. */
export function ollamaReplies(
  client: OpenAI,
  endpoint: Endpoint,
  timeouts: StreamTimeouts,
  { contextTokens, mostTokens }: OllamaModel,
): ModelServer['reply'] {
  const server: Adaptable<Quirk> = {
    withoutEffort: ['no-levels', 'no-thinking'],
    signs: [
      { quirk: 'no-thinking', sign: /does not support thinking/i, lasting: true },
      { quirk: 'no-levels', sign: /think value|\.think of type/i, lasting: true },
      { quirk: 'no-images', sign: /image|vision|multimodal/i, lasting: false, when: hasImages },
    ],
  };
  return adapting(server, (model, request, options, quirks) => {
    // The same for every call, titles too: another figure makes Ollama load the model again.
    const body = toBody(model, request, Math.min(request.contextTokens ?? contextTokens, mostTokens), quirks);
    return streamReply(
      {
        endpoint,
        timeouts,
        model,
        request,
        errorIn: serverErrorIn,
        open: async (signal) => linesOf(await client.post('/api/chat', { body, signal }).asResponse()),
        read: (emit) => readLines(endpoint, model, emit),
      },
      options,
    );
  });
}
