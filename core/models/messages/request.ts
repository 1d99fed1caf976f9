import type {
  Base64ImageSource,
  ContentBlockParam,
  MessageCreateParamsStreaming,
  RedactedThinkingBlockParam,
  TextBlockParam,
  ThinkingBlockParam,
  Tool,
} from '@anthropic-ai/sdk/resources/messages';
import { parseExact } from '../../platform/exact-json.ts';
import type { ModelMessage, ModelRequest } from '../model.ts';
import { asSeen, uniqueWireIds, wellFormed } from '../past-calls.ts';

export type Quirk = 'no-past-thinking' | 'all-thinking' | 'thinking-budget' | 'no-thinking' | 'no-images';
type Quirks = ReadonlySet<Quirk>;

/** What a reply keeps for later requests to the same model. */
export type MessagesState = {
  messagesModel: string;
  thinking: (ThinkingBlockParam | RedactedThinkingBlockParam)[];
  /** How the reply's blocks followed each other. A number is a text, by its length. */
  order?: ('thought' | 'call' | number)[];
};

interface Turn {
  role: 'user' | 'assistant';
  content: ContentBlockParam[];
}

export const USUAL_OUTPUT_TOKENS = 16_000;
const THINKING_SHARE = { low: 0.1, medium: 0.3, high: 0.6 };
const MIN_THINKING_TOKENS = 1024;
const CACHED = { cache_control: { type: 'ephemeral' } } as const;

export function toBody(model: string, request: ModelRequest, quirks: Quirks): MessageCreateParamsStreaming {
  const { system, maxOutputTokens = USUAL_OUTPUT_TOKENS } = request;
  const tools = request.tools.map(({ name, description, parameters }): Tool => ({
    name,
    description,
    input_schema: { ...parameters, type: 'object' },
  }));
  const messages = toTurns(request.messages, model, quirks);
  // Writing to the cache costs extra, and a side call is never continued.
  const caches = tools.length > 0;
  // The end of this request, and that of the one before, which may be further back than the provider looks.
  for (const { content } of caches ? messages.filter(({ role }) => role === 'user').slice(-2) : []) {
    Object.assign(content.at(-1) ?? {}, CACHED);
  }
  return {
    model,
    stream: true,
    max_tokens: maxOutputTokens,
    ...(system && { system: [{ type: 'text', text: system, ...(caches && CACHED) }] }),
    ...(tools.length > 0 && { tools }),
    ...thinkingFor(request, maxOutputTokens, quirks),
    messages,
  };
}

function thinkingFor({ effort }: ModelRequest, room: number, quirks: Quirks): Partial<MessageCreateParamsStreaming> {
  if (!effort || quirks.has('no-thinking')) return {};
  if (!quirks.has('thinking-budget')) {
    return { thinking: { type: 'adaptive', display: 'summarized' }, output_config: { effort } };
  }
  const tokens = Math.max(MIN_THINKING_TOKENS, Math.round(room * THINKING_SHARE[effort]));
  return { thinking: { type: 'enabled', budget_tokens: tokens } };
}

/** Roles alternate, no text is blank, and the results of a round come first in the turn after it. */
function toTurns(messages: readonly ModelMessage[], model: string, quirks: Quirks): Turn[] {
  const idOf = uniqueWireIds();
  const turns: Turn[] = [];

  function blocksOf(message: ModelMessage): ContentBlockParam[] {
    if (message.role !== 'assistant') {
      const { text, images } = asSeen(message, quirks.has('no-images'));
      const shown = images.map(({ mediaType, base64: data }) => ({
        type: 'image' as const,
        source: { type: 'base64', media_type: mediaType, data } as Base64ImageSource,
      }));
      const content = [...said(text), ...shown];
      if (message.role === 'user') return content;
      return [{ type: 'tool_result', tool_use_id: idOf(message.callId), ...(content.length > 0 && { content }) }];
    }
    const own = message.providerState?.messagesModel === model;
    const calls = message.calls.map((call): ContentBlockParam => {
      const { name, arguments: input } = wellFormed(call);
      return { type: 'tool_use', id: idOf(call.id, call.providerId), name, input: parseExact(input) };
    });
    return own
      ? asReceived(message.providerState as MessagesState, message.text, calls)
      : [...said(message.text), ...calls];
  }

  for (const message of messages) {
    const [role, content] = [message.role === 'assistant' ? message.role : ('user' as const), blocksOf(message)];
    const last = turns.at(-1);
    if (last?.role === role) last.content.push(...content);
    else if (content.length > 0) turns.push({ role, content });
  }
  return turns;
}

/** A thinking block that has moved within its turn is refused. */
function asReceived(
  { thinking, order = [] }: MessagesState,
  text: string,
  calls: ContentBlockParam[],
): ContentBlockParam[] {
  const left = { thought: [...thinking], call: [...calls] };
  let at = 0;
  const placed = order.flatMap((block): ContentBlockParam[] =>
    typeof block === 'number' ? said(text.slice(at, (at += block))) : left[block].splice(0, 1),
  );
  return [...placed, ...left.thought, ...said(text.slice(at)), ...left.call];
}

function said(text: string): TextBlockParam[] {
  return text.trim() ? [{ type: 'text', text }] : [];
}
