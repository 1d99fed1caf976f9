import { parseExact } from '../../platform/exact-json.ts';
import { toWireTool } from '../chat/request.ts';
import type { ModelMessage, ModelRequest } from '../model.ts';
import { asSeen, uniqueWireIds, wellFormed } from '../past-calls.ts';

export type Quirk = 'no-levels' | 'no-thinking' | 'no-images';
type Quirks = ReadonlySet<Quirk>;

export function toBody(model: string, request: ModelRequest, window: number, quirks: Quirks): object {
  const { system, tools, effort, maxOutputTokens } = request;
  return {
    model,
    stream: true,
    // Otherwise Ollama drops the oldest messages to make room, the task first, and says nothing.
    truncate: false,
    shift: false,
    options: { num_ctx: window, num_predict: maxOutputTokens },
    ...(tools.length > 0 && { tools: tools.map(toWireTool) }),
    ...(effort && !quirks.has('no-thinking') && { think: quirks.has('no-levels') || effort }),
    messages: [
      ...(system ? [{ role: 'system', content: system }] : []),
      ...toMessages(request.messages, model, quirks),
    ],
  };
}

function toMessages(messages: readonly ModelMessage[], model: string, quirks: Quirks): object[] {
  const idOf = uniqueWireIds();
  const names = new Map<string, string>();
  return messages.map((message) => {
    const { role, text: content } = message;
    if (message.role === 'assistant') {
      const calls = message.calls.map((call) => {
        const { name, arguments: input } = wellFormed(call);
        names.set(call.id, name);
        return { id: idOf(call.id, call.providerId), function: { name, arguments: parseExact(input) } };
      });
      const own = message.providerState?.ollamaModel === model;
      return {
        role,
        content,
        ...(own && { thinking: message.reasoning }),
        ...(calls.length > 0 && { tool_calls: calls }),
      };
    }
    const { text, images } = asSeen(message, quirks.has('no-images'));
    const shown = images.length > 0 && { images: images.map(({ base64 }) => base64) };
    const answers = message.role === 'tool' && {
      tool_call_id: idOf(message.callId),
      tool_name: names.get(message.callId),
    };
    return { role, content: text, ...answers, ...shown };
  });
}
