import type { MessageDeltaUsage, RawMessageStreamEvent } from '@anthropic-ai/sdk/resources/messages';
import { isFiltered } from '../accept-reply.ts';
import type { Emit } from '../reply-text.ts';
import type { EventReader } from '../streaming.ts';
import type { MessagesState } from './request.ts';

type Thought = MessagesState['thinking'][number];
type Call = { type: 'tool_use'; id: string; name: string; input: unknown; json: string };
type EventOf<Type> = Extract<RawMessageStreamEvent, { type: Type }>;

export function readMessage(model: string, emit: Emit): EventReader<RawMessageStreamEvent> {
  const thinking: Thought[] = [];
  const calls: Call[] = [];
  const order: NonNullable<MessagesState['order']> = [];
  const open = new Map<number, Thought | Call>();
  const counts = { fresh: 0, read: 0, written: 0, output: 0 };
  let stopReason: string | null = null;
  let explanation = '';

  /** Each report is a running total, which leaves out what has not changed. */
  function count(usage: Partial<MessageDeltaUsage> | undefined): void {
    counts.fresh = usage?.input_tokens || counts.fresh;
    counts.read = usage?.cache_read_input_tokens || counts.read;
    counts.written = usage?.cache_creation_input_tokens || counts.written;
    counts.output = usage?.output_tokens || counts.output;
  }

  function say(text: string): void {
    const length = order.at(-1);
    if (typeof length === 'number') order[order.length - 1] = length + text.length;
    emit('text', text);
  }

  function begin({ index, content_block: block }: EventOf<'content_block_start'>): void {
    if (block.type === 'text') {
      order.push(0);
      say(block.text ?? '');
    }
    if (block.type === 'tool_use') {
      const call = { type: block.type, id: block.id, name: block.name, input: block.input, json: '' };
      calls.push(call);
      order.push('call');
      open.set(index, call);
    }
    if (block.type === 'thinking' || block.type === 'redacted_thinking') {
      thinking.push(block);
      order.push('thought');
      open.set(index, block);
    }
  }

  function extend({ index, delta }: EventOf<'content_block_delta'>): void {
    const block = open.get(index);
    if (delta.type === 'text_delta') say(delta.text);
    if (delta.type === 'input_json_delta' && block?.type === 'tool_use') block.json += delta.partial_json;
    if (delta.type === 'signature_delta' && block?.type === 'thinking') block.signature = delta.signature;
    if (delta.type === 'thinking_delta' && block?.type === 'thinking') {
      block.thinking += delta.thinking;
      emit('reasoning', delta.thinking);
    }
  }

  return {
    take(event) {
      if (event.type === 'message_stop') return 'end';
      if (event.type === 'message_start') count(event.message.usage);
      if (event.type === 'content_block_start') begin(event);
      if (event.type === 'content_block_delta') extend(event);
      if (event.type === 'message_delta') {
        stopReason = event.delta.stop_reason ?? stopReason;
        explanation = event.delta.stop_details?.explanation ?? explanation;
        count(event.usage);
      }
      return event.type === 'message_start' || event.type === 'content_block_start' ? undefined : 'progress';
    },

    usage() {
      // This API counts cached input apart from the rest.
      const inputTokens = counts.fresh + counts.read + counts.written;
      if (inputTokens === 0) return undefined;
      const cacheWrites = counts.written ? { cacheWriteTokens: counts.written } : {};
      return { inputTokens, cachedTokens: counts.read, ...cacheWrites, outputTokens: counts.output, estimated: false };
    },

    finish() {
      const providerState: MessagesState = { messagesModel: model, thinking, order };
      return {
        calls: calls.map(({ id, name, input, json }) => ({
          providerId: id || null,
          name,
          arguments: json.trim() ? json : JSON.stringify(input ?? {}),
        })),
        truncated: stopReason === 'max_tokens' || stopReason === 'model_context_window_exceeded',
        refusal: isFiltered(stopReason) ? explanation : undefined,
        ...(thinking.length > 0 && { providerState }),
      };
    },
  };
}
