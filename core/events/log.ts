import { sql } from 'kysely';
import type { LoggedEvent } from '../../contracts/events.ts';
import type { NewMessage } from '../conversations/messages.ts';
import { jsonb, type Row, type Transaction } from '../platform/database.ts';
import { addMilestones } from './milestones.ts';

type Payload<Event> = Event extends unknown ? Omit<Event, 'runId' | 'conversationId' | 'seq' | 'at'> : never;

/** The events that carry a message come from `addMessage`, and `run.completed` takes its text from its message. */
export type NewEvent =
  | Exclude<Payload<LoggedEvent>, { type: 'message.created' | 'tool.completed' | 'run.completed' }>
  | { type: 'run.completed'; messageId: string; result?: unknown };

export interface Log {
  readonly tx: Transaction;
  readonly conversationId: string;
  readonly lastSeq: number;
  addEvent(runId: string, event: NewEvent): void;
  addMessage(runId: string, message: NewMessage): void;
}

export type LockedConversation = Pick<Row<'conversations'>, 'id' | 'workspaceId' | 'lastSeq'>;

/** For callers that have already checked who is asking. */
export function lockConversation(tx: Transaction, id: string): Promise<LockedConversation> {
  return tx
    .selectFrom('conversations')
    .select(['id', 'workspaceId', 'lastSeq'])
    .where('id', '=', id)
    .forNoKeyUpdate()
    .executeTakeFirstOrThrow();
}

const WITHDRAWS_DELTAS = new Set(['run.retrying', 'run.completed', 'run.failed', 'run.stopped']);

/**
 * Appends what `write` adds to a conversation whose row `tx` has locked. The lock is what numbers events in the
 * order of their commits, so that a reader who has seen one has missed none before it.
 */
export async function writeLog<T>(
  tx: Transaction,
  conversation: LockedConversation,
  write: (log: Log) => T | Promise<T>,
): Promise<T> {
  const batch: Batch = { events: [], messages: [] };
  let seq = conversation.lastSeq;
  const result = await write({
    tx,
    conversationId: conversation.id,
    get lastSeq() {
      return seq;
    },
    addEvent(runId, { type, ...data }) {
      const messageId = type === 'run.completed' && 'messageId' in data ? data.messageId : null;
      batch.events.push({ seq: ++seq, runId, type, messageId, data });
    },
    addMessage(runId, { id, role, text, modelOnly, ...details }) {
      const type = role === 'tool' ? 'tool.completed' : 'message.created';
      batch.events.push({ seq: ++seq, runId, type, messageId: id, data: {} });
      batch.messages.push({ id, seq, runId, role, text, details, modelOnly: modelOnly ?? null });
    },
  });
  if (batch.events.length > 0) await store(tx, conversation, batch, seq);
  await addMilestones(tx, conversation.id, batch.events);
  return result;
}

interface Batch {
  events: Pick<Row<'events'>, 'seq' | 'runId' | 'type' | 'messageId' | 'data'>[];
  messages: Omit<Row<'messages'>, 'workspaceId' | 'conversationId' | 'createdAt'>[];
}

/** One statement, because this runs three times in every step. */
async function store(tx: Transaction, conversation: LockedConversation, batch: Batch, lastSeq: number): Promise<void> {
  const { id, workspaceId } = conversation;
  const withdrawn = batch.events.filter(({ type }) => WITHDRAWS_DELTAS.has(type)).map(({ runId }) => runId);
  await sql`
    with new_messages as (
      insert into messages (workspace_id, conversation_id, id, seq, run_id, role, text, details, model_only)
      select ${workspaceId}, ${id}, * from jsonb_to_recordset(${jsonb(batch.messages)})
        as (id text, seq int, "runId" text, role text, text text, details jsonb, "modelOnly" jsonb)
      returning id
    ), new_events as (
      insert into events (workspace_id, conversation_id, seq, run_id, type, message_id, data)
      select ${workspaceId}, ${id}, * from jsonb_to_recordset(${jsonb(batch.events)})
        as (seq int, "runId" text, type text, "messageId" text, data jsonb)
    ), spent_deltas as (
      delete from deltas
      where conversation_id = ${id} and (message_id in (select id from new_messages) or run_id = any(${withdrawn}))
    )
    update conversations set last_seq = ${lastSeq}, updated_at = now() where id = ${id}
    returning pg_notify('perdure_events', id)
  `.execute(tx);
}
