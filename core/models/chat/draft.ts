import { isFiltered, type Received } from '../accept-reply.ts';
import type { ProviderState, ReplyOptions } from '../model.ts';
import { startReplyText } from '../reply-text.ts';
import type { Chunk, Delta, ReasoningDetail, WireUsage } from './chunks.ts';
import { addCallDelta, finishCalls, type OpenCall } from './tool-calls.ts';

/** A reply while it arrives. */
export interface Draft {
  add: (chunk: Chunk) => void;
  /** Whether the model has written anything. Servers send an empty first chunk before it has read the prompt. */
  begun: () => boolean;
  finishReason: () => string | undefined;
  usage: () => WireUsage | undefined;
  finish: () => Omit<Received, 'usage'>;
}

export function startDraft(model: string, onDelta: ReplyOptions['onDelta']): Draft {
  const written = startReplyText(onDelta);
  const { emit } = written;
  const calls: OpenCall[] = [];
  const details: ReasoningDetail[] = [];
  let refusal: string | undefined;
  let reasoningField: string | undefined;
  let extraContent: unknown;
  let finishReason: string | undefined;
  let usage: WireUsage | undefined;

  function begun(): boolean {
    return written.begun() || calls.length > 0 || refusal !== undefined;
  }

  function addDelta(delta: Delta): void {
    // Some servers send the same reasoning under two names.
    const field = (['reasoning_content', 'reasoning'] as const).find((name) => delta[name]);
    reasoningField ??= field;
    if (field) emit('reasoning', delta[field]);
    for (const detail of delta.reasoning_details ?? []) {
      addDetail(details, detail);
      const shown = detail.text ?? detail.summary;
      if (!reasoningField && typeof shown === 'string') emit('reasoning', shown);
    }
    for (const part of Array.isArray(delta.content) ? delta.content : [{ text: delta.content, thinking: [] }]) {
      for (const thought of part.thinking ?? []) emit('reasoning', thought.text);
      emit('text', part.text ?? undefined);
    }
    if (delta.refusal) refusal = (refusal ?? '') + delta.refusal;
    for (const call of delta.tool_calls ?? []) addCallDelta(calls, call);
    extraContent = delta.extra_content ?? extraContent;
  }

  /** What wire-messages.ts sends back: `fields` as they are, and the reasoning under the name that it came by. */
  function providerState(): ProviderState | undefined {
    const fields = {
      ...(details.length > 0 && { reasoning_details: details }),
      ...(extraContent !== undefined && { extra_content: extraContent }),
    };
    const state = {
      ...(Object.keys(fields).length > 0 && { fields }),
      ...(reasoningField && details.length === 0 && { reasoningField }),
    };
    const needed = Object.keys(state).length > 0 || calls.some((call) => call.providerState);
    return needed ? { model, ...state } : undefined;
  }

  return {
    add(chunk) {
      const choice = chunk.choices?.[0];
      // A stream may close with a `message` that repeats all its deltas.
      const delta = choice?.delta ?? (begun() ? undefined : choice?.message);
      if (delta) addDelta(delta);
      finishReason = choice?.finish_reason || finishReason;
      // OpenRouter gives the provider's own reason beside its translation.
      if (isFiltered(choice?.finish_reason) || isFiltered(choice?.native_finish_reason)) refusal ??= '';
      if (chunk.usage?.prompt_tokens) usage = chunk.usage;
    },
    begun,
    finishReason: () => finishReason,
    usage: () => usage,
    finish() {
      const state = providerState();
      return {
        ...written.finish(),
        calls: finishCalls(calls),
        truncated: finishReason === 'length',
        refusal,
        ...(state && { providerState: state }),
      };
    },
  };
}

/** OpenRouter streams each block of reasoning in pieces, its signature last, and wants the whole block back. */
function addDetail(details: ReasoningDetail[], piece: ReasoningDetail): void {
  const last = details.at(-1);
  const key = piece.type === 'reasoning.text' ? 'text' : piece.type === 'reasoning.summary' ? 'summary' : undefined;
  if (!key || !last || last.type !== piece.type || last.index !== piece.index || last.signature) {
    details.push(piece);
    return;
  }
  const text = [last[key], piece[key]].filter((part) => typeof part === 'string').join('');
  const given = Object.entries(piece).filter(([, value]) => value !== null && value !== '');
  Object.assign(last, Object.fromEntries(given), { [key]: text });
}
