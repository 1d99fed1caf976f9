import type { Message, ToolCall } from '../../contracts/messages.ts';
import { isRewound, toMessage, withLastResults, type SeqRange } from '../conversations/messages.ts';
import type { Database } from '../platform/database.ts';
import { parseExact } from '../platform/exact-json.ts';

/** In LangChain's shape. */
export type ChainMessage = Record<string, unknown>;

export interface Placed {
  seq: number;
  createdAt: string;
  message: ChainMessage;
}

/** Converts messages in their order, since a result takes its name from the call before it. Notes are left out. */
export function createConverter(): (message: Message) => ChainMessage | undefined {
  const names = new Map<string, string>();
  return (message) => {
    const shared = { id: message.id, content: message.text, additional_kwargs: {}, response_metadata: {} };
    if (message.role === 'note') return undefined;
    if (message.role === 'user') return { ...shared, type: 'human' };
    if (message.role === 'tool') {
      const { callId, failed } = message;
      return {
        ...shared,
        type: 'tool',
        tool_call_id: callId,
        name: names.get(callId),
        status: failed ? 'error' : 'success',
      };
    }
    for (const { id, name } of message.calls) names.set(id, name);
    const { inputTokens, outputTokens } = message.usage;
    const calls = message.calls.map(toChainCall);
    return {
      ...shared,
      type: 'ai',
      additional_kwargs: message.reasoning ? { reasoning_content: message.reasoning } : {},
      response_metadata: { model_name: message.model },
      tool_calls: calls.filter(({ type }) => type === 'tool_call'),
      invalid_tool_calls: calls.filter(({ type }) => type !== 'tool_call'),
      usage_metadata: {
        input_tokens: inputTokens,
        output_tokens: outputTokens,
        total_tokens: inputTokens + outputTokens,
      },
    };
  };
}

function toChainCall({ id, name, arguments: written }: ToolCall): ChainMessage {
  try {
    return { type: 'tool_call', id, name, args: parseExact(written.trim() || '{}') };
  } catch {
    return { type: 'invalid_tool_call', id, name, args: written };
  }
}

/** The thread's messages as they were at `through`, or as they are. */
export async function readMessages(
  db: Database,
  { id, rewound }: { id: string; rewound: SeqRange[] },
  { through = 2 ** 31 - 1, convert = createConverter() } = {},
): Promise<Placed[]> {
  const rows = await db
    .selectFrom('messages')
    .select(['id', 'seq', 'role', 'text', 'details', 'createdAt'])
    .where('conversationId', '=', id)
    .where('seq', '<=', through)
    .orderBy('seq')
    .execute();
  const rewoundByThen = rewound.filter(({ to }) => to <= through);
  const current = rows.filter(({ seq }) => !isRewound(rewoundByThen, seq));
  return withLastResults(current.map((row) => ({ seq: row.seq, message: toMessage(row) }))).flatMap((item) => {
    const message = convert(item.message);
    return message ? { seq: item.seq, createdAt: item.message.createdAt, message } : [];
  });
}
