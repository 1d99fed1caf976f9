import { updateRow, type Database, type Row, type Transaction } from '../platform/database.ts';
import { notFound } from '../platform/errors.ts';
import { truncate } from '../platform/text.ts';
import { requireRole, type Actor } from '../tenancy/actor.ts';
import { visibleTo } from './access.ts';

const TITLE_LENGTH = 80;

type NewConversation = Pick<Row<'conversations'>, 'id' | 'title' | 'sandboxId'> &
  Partial<Pick<Row<'conversations'>, 'kind' | 'topicId' | 'titleSource' | 'forkedFromId' | 'role'>>;

export function createConversation(
  tx: Transaction,
  { workspaceId, memberId }: Actor,
  { kind = 'direct', ...conversation }: NewConversation,
): Promise<Row<'conversations'>> {
  const chosen = conversation.titleSource === 'member';
  const title = chosen ? conversation.title.replaceAll(/\s+/g, ' ') : standInTitle(conversation.title);
  return tx
    .insertInto('conversations')
    .values({ ...conversation, title, workspaceId, memberId, kind })
    .returningAll()
    .executeTakeFirstOrThrow();
}

/** A conversation that began empty and unnamed is called after its first message, until the model names it. */
export async function nameAfterTask(tx: Transaction, conversation: Row<'conversations'>, task: string): Promise<void> {
  const { id, lastSeq, titleSource } = conversation;
  if (lastSeq > 0 || titleSource !== 'task') return;
  await updateRow(tx, 'conversations', id, { title: standInTitle(task) });
}

function standInTitle(task: string): string {
  return truncate(task.trim().replaceAll(/\s+/g, ' '), TITLE_LENGTH);
}

/** With `lock`, it is the caller's turn to write to the conversation until the transaction ends. */
export async function getConversation(
  db: Database,
  actor: Actor,
  id: string,
  { lock = false } = {},
): Promise<Row<'conversations'>> {
  return db
    .selectFrom('conversations')
    .selectAll()
    .where('id', '=', id)
    .where(visibleTo(actor))
    .$if(lock, (query) => query.forNoKeyUpdate())
    .executeTakeFirstOrThrow(() => notFound('conversation', id));
}

export async function wantCompaction(db: Database, id: string, compactionWanted: boolean): Promise<void> {
  await updateRow(db, 'conversations', id, { compactionWanted });
}

/** The model's next call in the conversation starts from a summary. */
export async function requestCompaction(db: Database, actor: Actor, id: string): Promise<void> {
  requireRole(actor, 'member', 'have a conversation summarised');
  await getConversation(db, actor, id);
  await wantCompaction(db, id, true);
}
