import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { sql } from 'kysely';
import type { DeltaChannel, DeltaEvent } from '../../contracts/events.ts';
import type { Database } from '../platform/database.ts';
import { shareRead } from '../platform/shared-reads.ts';

export interface DeltaTarget {
  workspaceId: string;
  conversationId: string;
  runId: string;
  messageId: string;
  callId?: string;
  attempt: number;
}

export interface DeltaWriter extends Disposable {
  write: (channel: DeltaChannel, text: string) => void;
  /** A line about slow preparation, for the person who waits. */
  progress: (text: string) => void;
}

const PAUSE_MS = 40;
/** Past this, watchers wait for the stored message. It bounds what `yes` can put in the table. */
const CHANNEL_LIMIT = 256 * 1024;

/** Sends the first piece at once and coalesces the rest. Losing pieces is harmless: the stored message replaces them. */
export function openDeltas(db: Database, target: DeltaTarget): DeltaWriter {
  const unsent = new Map<DeltaChannel, string>();
  const sent = new Map<DeltaChannel, number>();
  let piece = 0;
  let sending = false;
  let closed = false;

  async function send(): Promise<void> {
    const rows = [...unsent].map(([channel, text]) => {
      const offset = sent.get(channel) ?? 0;
      sent.set(channel, offset + text.length);
      return { ...target, piece: ++piece, channel, offset, text };
    });
    unsent.clear();
    await db
      .with('written', (query) =>
        query
          .insertInto('deltas')
          .values(rows)
          .onConflict((conflict) => conflict.doNothing()),
      )
      .selectNoFrom([
        sql`set_config('synchronous_commit', 'off', true)`.as('unsynced'),
        sql`pg_notify('perdure_events', ${target.conversationId})`.as('notified'),
      ])
      .execute();
  }

  async function keepSending(): Promise<void> {
    sending = true;
    // A reply that arrives whole is stored before any piece of it needs sending.
    await nextTurn();
    while (unsent.size > 0 && !closed) {
      await send().catch(() => (closed = true));
      await sleep(PAUSE_MS);
    }
    sending = false;
  }

  function write(channel: DeltaChannel, text: string): void {
    const waiting = unsent.get(channel) ?? '';
    const room = CHANNEL_LIMIT - (sent.get(channel) ?? 0) - waiting.length;
    if (closed || room <= 0 || !text) return;
    unsent.set(channel, waiting + text.slice(0, room));
    // Half a character cannot be stored, so it waits for its other half.
    if (!sending && !/[\uD800-\uDBFF]$/.test(text)) void keepSending();
  }

  return {
    write,
    progress: (text) => write('progress', `${text}\n`),
    [Symbol.dispose]: () => void (closed = true),
  };
}

export interface DeltaReader {
  /** The pieces that it has not returned before. */
  read: () => Promise<DeltaEvent[]>;
  /** For a message that is stored, and so has no more pieces. */
  forget: (messageId: string) => void;
}

export function deltaReader(db: Database, conversationId: string, runId?: string): DeltaReader {
  const lastPieces = new Map<string, number>();
  const select = (seen: Record<string, number>) =>
    db
      .selectFrom('deltas')
      .select(['runId', 'messageId', 'callId', 'attempt', 'piece', 'channel', 'offset', 'text'])
      .where('conversationId', '=', conversationId)
      .where((eb) => (runId ? eb('runId', '=', runId) : eb.lit(true)))
      .where('piece', '>', sql<number>`coalesce((${seen}::jsonb ->> (message_id || '/' || attempt))::int, 0)`)
      // A piece can land just after its message.
      .where(sql<boolean>`not exists (select from messages where messages.id = deltas.message_id)`)
      .orderBy('attempt')
      .orderBy('piece')
      .execute();
  return {
    async read() {
      const seen = Object.fromEntries(lastPieces);
      const rows = await shareRead(db, ['deltas', conversationId, runId, seen], () => select(seen));
      return rows.map(({ piece, callId, ...delta }) => {
        lastPieces.set(`${delta.messageId}/${delta.attempt}`, piece);
        return { type: 'message.delta', conversationId, ...delta, ...(callId && { callId }) };
      });
    },
    forget(messageId) {
      for (const key of lastPieces.keys()) if (key.startsWith(`${messageId}/`)) lastPieces.delete(key);
    },
  };
}

/** One line of progress that takes the place of the one before. */
export async function replaceProgress(db: Database, target: DeltaTarget, text: string): Promise<void> {
  const { conversationId, messageId } = target;
  await db
    .with('earlier', (query) => query.deleteFrom('deltas').where((eb) => eb.and({ conversationId, messageId })))
    .insertInto('deltas')
    .values({ ...target, piece: 1, channel: 'progress', offset: 0, text: `${text}\n` })
    .returning(sql`pg_notify('perdure_events', conversation_id)`.as('notified'))
    .execute();
}
