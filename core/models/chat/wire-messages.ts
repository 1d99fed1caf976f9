import type {
  ChatCompletionContentPart as WirePart,
  ChatCompletionMessageParam as WireMessage,
} from 'openai/resources/chat/completions';
import type { ModelImage, ModelMessage, ModelRequest, PastCall } from '../model.ts';
import { asSeen, dataUrl, inventedId, wellFormed } from '../past-calls.ts';
import type { Quirks } from './quirks.ts';

type AssistantMessage = Extract<ModelMessage, { role: 'assistant' }>;

// Gemini's documented value for calls that it did not make itself.
const NO_SIGNATURE = { google: { thought_signature: 'skip_thought_signature_validator' } };

/** A pure function of the transcript, so that each request extends the one before and providers' caches hit. */
export function toWireMessages(request: ModelRequest, model: string, quirks: Quirks): WireMessage[] {
  const wire: WireMessage[] = request.system ? [{ role: 'system', content: request.system }] : [];
  let roundIds = new Map<string, string>();
  let images: WirePart[] = [];

  function addUser(content: string | WirePart[]): void {
    const last = wire.at(-1);
    // Many chat templates demand that user and assistant alternate.
    if (last?.role === 'user') {
      last.content = joined(last.content, content);
      return;
    }
    if (last?.role === 'tool' && quirks.has('no-user-after-tool')) wire.push({ role: 'assistant', content: 'Noted.' });
    wire.push({ role: 'user', content });
  }

  for (const [position, message] of request.messages.entries()) {
    if (message.role === 'user') {
      const { text, images: attached } = asSeen(message, quirks.has('no-images'));
      addUser(attached.length > 0 ? [{ type: 'text', text }, ...attached.map(toWireImage)] : text);
    } else if (message.role === 'assistant') {
      roundIds = wireIds(message.calls);
      if (message.text || message.calls.length > 0) wire.push(toWireAssistant(message, roundIds, model, quirks));
    } else {
      const id = roundIds.get(message.callId) ?? inventedId(message.callId);
      const seen = asSeen(message, quirks.has('no-images'));
      wire.push({ role: 'tool', tool_call_id: id, content: seen.text });
      for (const image of seen.images)
        images.push({ type: 'text', text: `Image from tool call ${id}:` }, toWireImage(image));
      // Only a user message may carry images, and none may come between the results of one round.
      if (images.length > 0 && request.messages[position + 1]?.role !== 'tool') {
        addUser(images);
        images = [];
      }
    }
  }
  return wire;
}

function toWireImage(image: ModelImage): WirePart {
  return { type: 'image_url', image_url: { url: dataUrl(image) } };
}

function toWireAssistant(
  message: AssistantMessage,
  ids: Map<string, string>,
  model: string,
  quirks: Quirks,
): WireMessage {
  // Signatures and the like mean nothing to another model, which may refuse them.
  const state = message.providerState?.model === model ? message.providerState : undefined;
  const calls = message.calls.map((call, index) => ({
    id: ids.get(call.id) ?? inventedId(call.id),
    type: 'function' as const,
    function: wellFormed(call),
    ...(index === 0 && quirks.has('needs-signature') && { extra_content: NO_SIGNATURE }),
    ...(state && call.providerState),
  }));
  const reasoning = typeof state?.reasoningField === 'string' && { [state.reasoningField]: message.reasoning };
  return {
    role: 'assistant',
    content: message.text || null,
    ...(calls.length > 0 && { tool_calls: calls }),
    ...(quirks.has('needs-reasoning') && { reasoning_content: message.reasoning }),
    ...(!quirks.has('no-reasoning') && { ...reasoning, ...(state?.fields as object | undefined) }),
  };
}

/** The provider's id for each of ours, unless it gave none, or one twice in this round. */
function wireIds(calls: PastCall[]): Map<string, string> {
  const ids = new Map<string, string>();
  const taken = new Set<string>();
  for (const { id, providerId } of calls) {
    const wireId = providerId && !taken.has(providerId) ? providerId : inventedId(id);
    taken.add(wireId);
    ids.set(id, wireId);
  }
  return ids;
}

function joined(first: string | WirePart[], second: string | WirePart[]): string | WirePart[] {
  if (typeof first === 'string' && typeof second === 'string') return `${first}\n\n${second}`;
  return [first, second].flatMap((content) =>
    typeof content === 'string' ? { type: 'text', text: content } : content,
  );
}
