import type { ChatHistoryItem, ChatModelFunctionCall, ChatModelResponse } from 'node-llama-cpp';
import type { ModelRequest } from '../../model.ts';
import { asSeen, wellFormed } from '../../past-calls.ts';

/** Ends with the model's turn, which holds all its calls and their results since the person last spoke. */
export function toHistory({ system, messages }: ModelRequest): ChatHistoryItem[] {
  const history: ChatHistoryItem[] = system ? [{ type: 'system', text: system }] : [];
  const calls = new Map<string, ChatModelFunctionCall>();

  function modelTurn(): ChatModelResponse['response'] {
    const last = history.at(-1);
    if (last?.type === 'model') return last.response;
    const response: ChatModelResponse['response'] = [];
    history.push({ type: 'model', response });
    return response;
  }

  for (const message of messages) {
    const last = history.at(-1);
    if (message.role === 'user') {
      // A turn that ended on a result would be written as an empty reply, for the model to imitate.
      if (last?.type === 'model' && typeof last.response.at(-1) !== 'string') last.response.push('Noted.');
      const { text } = asSeen(message, true);
      if (last?.type === 'user') last.text += `\n\n${text}`;
      else history.push({ type: 'user', text });
    } else if (message.role === 'tool') {
      const call = calls.get(message.callId);
      if (call) call.result = asSeen(message, true).text;
    } else {
      if (message.text) modelTurn().push(message.text);
      for (const [position, past] of message.calls.entries()) {
        const { name, arguments: written } = wellFormed(past);
        const params: unknown = JSON.parse(written, keepDigits);
        const call = { type: 'functionCall' as const, name, params, result: '', startsNewChunk: position === 0 };
        calls.set(past.id, call);
        modelTurn().push(call);
      }
    }
  }
  modelTurn();
  return history;
}

/** A template can only write the numbers that JavaScript has, so it gets a longer one as text. */
function keepDigits(_key: string, value: unknown, context?: { source?: string }): unknown {
  return Number.isInteger(value) && !Number.isSafeInteger(value) ? context?.source : value;
}
