import type { Usage } from '../../../contracts/messages.ts';
import type { ModelMessage, ModelReply, ModelRequest } from '../model.ts';
import type { WireUsage } from './chunks.ts';

// Counting bytes, not characters, keeps the estimate near for Chinese as well as for English.
const BYTES_PER_TOKEN = 4;
const TOKENS_PER_MESSAGE = 4;
const TOKENS_PER_IMAGE = 1000;

type Written = Pick<ModelReply, 'text' | 'reasoning' | 'calls'>;

export function usageOf(reported: WireUsage | undefined, request: ModelRequest, reply: Written): Usage {
  const output = reportedOutput(reported);
  const input = reported?.prompt_tokens ?? estimateRequestTokens(request);
  const { cached_tokens: cached = reported?.prompt_cache_hit_tokens ?? 0, cache_write_tokens: written } =
    reported?.prompt_tokens_details ?? {};
  return {
    // More cached tokens than input can only mean that the server counts them apart.
    inputTokens: Math.round(cached > input ? input + cached : input),
    cachedTokens: Math.round(cached),
    ...(written && { cacheWriteTokens: Math.round(written) }),
    outputTokens: Math.round(output || writtenTokens(reply)),
    estimated: !output,
  };
}

/** Gemini charges for thinking as output, but counts it only in the total. */
function reportedOutput(reported: WireUsage = {}): number {
  const { completion_tokens: completion = 0, total_tokens: total = 0, prompt_tokens: prompt = total } = reported;
  return Math.max(completion, total - prompt);
}

function estimateRequestTokens({ system, tools, messages }: ModelRequest): number {
  const fixed = tokensIn(system) + tokensIn(JSON.stringify(tools));
  return messages.reduce((sum, message) => sum + TOKENS_PER_MESSAGE + messageTokens(message), fixed);
}

function messageTokens(message: ModelMessage): number {
  if (message.role === 'assistant') return writtenTokens(message);
  const images = message.images?.length ?? 0;
  return tokensIn(message.text) + images * TOKENS_PER_IMAGE;
}

function writtenTokens({ text, reasoning, calls }: Written): number {
  const spoken = tokensIn(text) + tokensIn(reasoning);
  return calls.reduce((sum, call) => sum + tokensIn(call.name) + tokensIn(call.arguments), spoken);
}

function tokensIn(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN);
}
