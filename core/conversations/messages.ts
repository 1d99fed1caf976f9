import type { Message } from '../../contracts/messages.ts';
import type { Database, Row } from '../platform/database.ts';
import { notFound } from '../platform/errors.ts';
import type { Actor } from '../tenancy/actor.ts';
import { visibleTo } from './access.ts';

type Without<Union, Key extends PropertyKey> = Union extends unknown ? Omit<Union, Key> : never;

/** The fields that differ by role. */
export type MessageDetails = Without<Message, 'id' | 'role' | 'text' | 'createdAt'>;

/** What a message lets the model know of files, each named by the sandbox's version of it. */
export interface FileVersions {
  shown?: (string | undefined)[];
  /** Some of a file's lines: those from `first` and before `next`. */
  part?: { version?: string; first: number; next?: number; ends?: boolean };
  /** The model's own change. It knows the file afterwards if it wrote all of it, or knew it `before`. */
  changed?: { before?: string; after?: string };
}

/** What the model needs back, and nobody is shown. */
export interface ModelOnly {
  /** In a group: the name that its author had then. */
  author?: string;
  /** What it reads in place of the message's text. */
  text?: string;
  /** Read in place of that, but only in a direct conversation of this member: not after a hand-over, nor in another's fork. */
  personal?: { memberId: string; text: string };
  /** Of a note on memory: the version of each one that it gives, by id. */
  recalled?: Record<string, number>;
  /** Of a result: the newest under each such name outlasts compaction. */
  pin?: string;
  /** Of a summary: how many of the messages before it the model goes on seeing. */
  kept?: number;
  files?: FileVersions;
  providerState?: Record<string, unknown>;
  /** In the order of the message's calls. */
  calls?: { providerId: string | null; providerState?: Record<string, unknown> }[];
  images?: { mediaType: string; base64: string }[];
}

export type NewMessage = Without<Message, 'createdAt'> & { modelOnly?: ModelOnly };

export interface SeqRange {
  from: number;
  to: number;
}

export function isRewound(rewound: SeqRange[], seq: number): boolean {
  return rewound.some(({ from, to }) => from <= seq && seq <= to);
}

/** A call that was interrupted and then resumed has several results. The last stands, in the place of the first. */
export function withLastResults<Item extends { seq: number; message: Message }>(items: Item[]): Item[] {
  const places = new Map<string, number>();
  const latest: Item[] = [];
  for (const item of items) {
    const { message } = item;
    const place = (message.role === 'tool' ? places.get(message.callId) : undefined) ?? latest.length;
    if (message.role === 'tool') places.set(message.callId, place);
    const earlier = latest[place];
    latest[place] = earlier ? { ...item, seq: earlier.seq } : item;
  }
  return latest;
}

export function toMessage(row: Pick<Row<'messages'>, 'id' | 'role' | 'text' | 'details' | 'createdAt'>): Message {
  const { id, role, text, details, createdAt } = row;
  return { id, role, text, ...details, createdAt: createdAt.toISOString() } as Message;
}

export async function getMessage(db: Database, actor: Actor, id: string): Promise<Row<'messages'>> {
  return db
    .selectFrom('messages')
    .innerJoin('conversations', 'conversations.id', 'messages.conversationId')
    .selectAll('messages')
    .where('messages.id', '=', id)
    .where(visibleTo(actor))
    .executeTakeFirstOrThrow(() => notFound('message', id));
}

/** As JPEG. */
export async function getScreenshot(db: Database, actor: Actor, messageId: string): Promise<Buffer> {
  const row = await getMessage(db, actor, messageId);
  const [message, image] = [toMessage(row), row.modelOnly?.images?.[0]];
  if (!image || message.role !== 'tool' || message.view?.kind !== 'browser') throw notFound('screenshot', messageId);
  return Buffer.from(image.base64, 'base64');
}

/** Every event names a run. One that happens between runs names the last. */
export async function readMessageText(db: Database, id: string): Promise<string> {
  return (await db.selectFrom('messages').select('text').where('id', '=', id).executeTakeFirstOrThrow()).text;
}

export function findLastMessage(
  db: Database,
  conversationId: string,
): Promise<Pick<Row<'messages'>, 'id' | 'seq' | 'runId'> | undefined> {
  const messages = db
    .selectFrom('messages')
    .select(['id', 'seq', 'runId'])
    .where('conversationId', '=', conversationId);
  return messages.orderBy('seq', 'desc').limit(1).executeTakeFirst();
}
