import { PACKAGES, RESULT_BYTES } from '../../contracts/sandbox-protocol-constants.ts';
import type { ModelMessage, ModelRequest } from '../models/model.ts';
import type { Entry } from '../runs/transcript.ts';
import { reopenMark } from '../web/untrusted.ts';

// What the model sees of a conversation, and how much room that takes.

/** Shares of the context window. What is left over the first is room for the reply. */
export const SHARE = {
  full: 0.8,
  results: 0.2,
  tail: 0.25,
  unread: 0.4,
  summary: 0.08,
  task: 0.1,
  pinned: 0.15,
} as const;

// Low on purpose: figures and code take more tokens than prose, and a guess that is too small overflows.
export const BYTES_PER_TOKEN = 3;
const TOKENS_PER_MESSAGE = 12;
export const TOKENS_PER_IMAGE = 1500;
const MIN_RESULT_BYTES = 500;

export function isSummary({ message }: Entry): boolean {
  return message.role === 'note' && message.subject === 'summary';
}

/** The newest summary, the messages that it left in place, and all that came after it. */
export function inView(entries: Entry[]): Entry[] {
  const at = entries.findLastIndex(isSummary);
  const summary = entries[at];
  if (!summary) return inCallOrder(entries);
  let start = at;
  for (let kept = summary.kept; kept > 0 && start > 0;) if (!isSummary(entries[--start] ?? summary)) kept--;
  return [summary, ...inCallOrder(entries.slice(start).filter((entry) => !isSummary(entry)))];
}

/**
 * Results are stored as they finish. Many chat templates show them without ids, so the model pairs them with its calls
 * by position. A round is whole before it is sent or summarised, so this moves nothing that was sent or counted.
 */
function inCallOrder(entries: Entry[]): Entry[] {
  const places = new Map<string, number>();
  const ranked = entries.map((entry, position) => {
    const { message } = entry;
    if (message.role === 'assistant')
      message.calls.forEach(({ id }, index, { length }) => places.set(id, position + (index + 1) / (length + 1)));
    return { entry, place: (message.role === 'tool' && places.get(message.callId)) || position };
  });
  return ranked.sort((a, b) => a.place - b.place).map(({ entry }) => entry);
}

/** The provider's count for the last request, where it still applies, and a guess for what came since. */
export function countTokens(view: Entry[], { system, tools }: Omit<ModelRequest, 'messages'>): number {
  const compactedAt = view[0] && isSummary(view[0]) ? view[0].seq : 0;
  let tokens = 0;
  for (const { seq, message, forModel } of view.toReversed()) {
    tokens += guessTokens(forModel);
    if (message.role === 'assistant' && seq > compactedAt && !message.usage.estimated)
      return tokens + message.usage.inputTokens;
  }
  return tokens + Buffer.byteLength(system + JSON.stringify(tools)) / BYTES_PER_TOKEN;
}

export function guessTokens(message: ModelMessage): number {
  const calls = message.role === 'assistant' ? message.calls.map((call) => call.name + call.arguments).join() : '';
  const reasoning = message.role === 'assistant' ? message.reasoning : '';
  const images = message.role === 'assistant' ? 0 : (message.images?.length ?? 0);
  const bytes = Buffer.byteLength(message.text + reasoning + calls);
  return TOKENS_PER_MESSAGE * (calls ? 2 : 1) + bytes / BYTES_PER_TOKEN + images * TOKENS_PER_IMAGE;
}

/** In bytes. The calls of one reply share the room, and what the sandbox has already cut to size is not cut again. */
export function resultLimit(contextTokens: number, calls: number): number {
  const share = (contextTokens * SHARE.results * BYTES_PER_TOKEN) / calls;
  return Math.floor(Math.max(MIN_RESULT_BYTES, Math.min(share, RESULT_BYTES * 1.1)));
}

/** Where the whole of a call's result, or of a person's message, is put when the model sees only part. */
export function resultFile(id: string): string {
  return `${PACKAGES}/results/${id}.txt`;
}

/** The start and the end of a text, in about that many bytes. */
export function shorten(text: string, bytes: number, where = ''): string {
  const whole = Buffer.from(text);
  if (whole.length <= bytes) return text;
  const note = `\n[Part of these ${whole.length} bytes is left out here.${where && ` All of it is in ${where}`}]\n`;
  const room = Math.max(0, Math.floor(bytes) - note.length);
  const head = Math.ceil(room * 0.6);
  const start = whole.toString('utf8', 0, head).replace(/\uFFFD$/, '');
  const end = whole.toString('utf8', whole.length - (room - head)).replace(/^\uFFFD+/, '');
  return start + note + reopenMark(end);
}
