import { LRUCache } from 'lru-cache';
import type { Message } from '../../contracts/messages.ts';
import { isRewound, toMessage, withLastResults, type ModelOnly } from '../conversations/messages.ts';
import type { ModelMessage } from '../models/model.ts';
import type { Database, Row } from '../platform/database.ts';
import type { ActiveRun } from './active-run.ts';

export interface Transcripts {
  /** Every message that no retry has replaced, also those that a summary hides from the model. */
  read(run: Pick<ActiveRun, 'conversationId' | 'rewound' | 'kind' | 'memberId'>): Promise<Entry[]>;
}

export interface Entry {
  seq: number;
  runId: string;
  size: number;
  message: Message;
  forModel: ModelMessage;
  pin: string | undefined;
  kept: number;
  recalled?: ModelOnly['recalled'];
  personal?: ModelOnly['personal'];
  files?: ModelOnly['files'];
}

const CACHE_CHARACTERS = 50_000_000;

/** Messages never change, so each step reads only those that this worker has not seen. */
export function createTranscripts(db: Database): Transcripts {
  const cache = new LRUCache<string, Entry[]>({
    max: 2000,
    maxSize: CACHE_CHARACTERS,
    sizeCalculation: (entries) => entries.reduce((sum, { size }) => sum + size, 1),
  });
  return {
    async read({ conversationId, rewound, kind, memberId }) {
      const known = cache.get(conversationId) ?? [];
      const rows = await db
        .selectFrom('messages')
        .selectAll()
        .where('conversationId', '=', conversationId)
        .where('seq', '>', known.at(-1)?.seq ?? 0)
        .orderBy('seq')
        .execute();
      const entries = known.concat(rows.map(toEntry));
      cache.set(conversationId, entries);
      const current = withLastResults(entries.filter(({ seq }) => !isRewound(rewound, seq)));
      return kind === 'direct' ? current.map((entry) => asReadFor(memberId, entry)) : current;
    },
  };
}

function asReadFor(memberId: string, entry: Entry): Entry {
  const { personal, forModel } = entry;
  return personal?.memberId === memberId ? { ...entry, forModel: { ...forModel, text: personal.text } } : entry;
}

function toEntry(row: Row<'messages'>): Entry {
  const { seq, runId, modelOnly } = row;
  const message = toMessage(row);
  const forModel = toModelMessage(message, modelOnly ?? {});
  const size = JSON.stringify(forModel).length + (modelOnly?.text ? row.text.length : 0);
  const { pin, kept = 0, recalled, personal, files } = modelOnly ?? {};
  return { seq, runId, size, message, forModel, pin, kept, recalled, personal, files };
}

function toModelMessage(message: Message, modelOnly: ModelOnly): ModelMessage {
  const { text, calls: wire = [], images, providerState, author } = modelOnly;
  switch (message.role) {
    case 'user':
      return { role: 'user', text: author ? attributed(author, text ?? message.text) : (text ?? message.text) };
    case 'note':
      return { role: 'user', text: text ?? `<notice>\n${message.text}\n</notice>`, images };
    case 'tool':
      return { role: 'tool', callId: message.callId, text: text ?? message.text, images };
    case 'assistant': {
      const calls = message.calls.map(({ id, name, arguments: args }, position) => ({
        id,
        name,
        arguments: args,
        providerId: null,
        ...wire[position],
      }));
      return { role: 'assistant', text: message.text, reasoning: message.reasoning, calls, providerState };
    }
  }
}

/** No text can close the tag, or open another, to put words in someone else's mouth. */
export function attributed(author: string, text: string): string {
  const name = author.replaceAll(/["<>]/g, "'");
  return `<message from="${name}">\n${text.replaceAll(/<(?=[\s/]*message\b)/gi, '&lt;')}\n</message>`;
}
