import type {
  ResponseCreateParamsStreaming,
  ResponseInputItem,
  ResponseReasoningItem,
} from 'openai/resources/responses/responses';
import type { ModelMessage, ModelRequest } from '../model.ts';
import { asSeen, dataUrl, uniqueWireIds, wellFormed } from '../past-calls.ts';

export type Quirk = 'no-past-reasoning' | 'no-summary' | 'no-effort' | 'no-reasoning' | 'no-images';

/** What a reply keeps for later requests to the same model. */
export type ResponsesState = {
  responsesModel: string;
  reasoning: ResponseReasoningItem[];
  phase?: 'commentary' | 'final_answer';
};

/** Nothing is stored at the provider: each request carries the whole conversation, with its reasoning encrypted. */
export function toBody(
  model: string,
  request: ModelRequest,
  quirks: ReadonlySet<Quirk>,
): ResponseCreateParamsStreaming {
  const { system, maxOutputTokens: limit } = request;
  const effort = quirks.has('no-effort') ? undefined : request.effort;
  const tools = request.tools.map((tool) => ({ type: 'function' as const, ...tool, strict: false }));
  const reasons = !quirks.has('no-reasoning');
  return {
    model,
    stream: true,
    store: false,
    ...(system && { instructions: system }),
    ...(tools.length > 0 && { tools }),
    ...(limit && { max_output_tokens: limit }),
    ...(reasons && { include: ['reasoning.encrypted_content'] }),
    ...(reasons && effort && { reasoning: { effort, ...(!quirks.has('no-summary') && { summary: 'auto' }) } }),
    input: toInput(request.messages, model, quirks),
  };
}

function toInput(messages: readonly ModelMessage[], model: string, quirks: ReadonlySet<Quirk>): ResponseInputItem[] {
  const idOf = uniqueWireIds();
  return messages.flatMap((message): ResponseInputItem[] => {
    if (message.role !== 'assistant') {
      const { text, images } = asSeen(message, quirks.has('no-images'));
      const shown = images.map(
        (image) => ({ type: 'input_image', detail: 'auto', image_url: dataUrl(image) }) as const,
      );
      const content = shown.length > 0 ? [{ type: 'input_text' as const, text }, ...shown] : text;
      if (message.role === 'user') return [{ role: 'user', content }];
      return [{ type: 'function_call_output', call_id: idOf(message.callId), output: content }];
    }
    const own = message.providerState?.responsesModel === model;
    const { reasoning = [], phase } = (own ? message.providerState : {}) as Partial<ResponsesState>;
    return [
      ...(quirks.has('no-past-reasoning') ? [] : reasoning),
      ...(message.text ? [{ role: 'assistant' as const, content: message.text, ...(phase && { phase }) }] : []),
      ...message.calls.map((call) => ({
        type: 'function_call' as const,
        call_id: idOf(call.id, call.providerId),
        ...wellFormed(call),
      })),
    ];
  });
}
