import { sql } from 'kysely';
import type { Page } from '../../contracts/common.ts';
import type { Conversation, ConversationsQuery } from '../../contracts/conversations.ts';
import type { Database } from '../platform/database.ts';
import { notFound, Refusal } from '../platform/errors.ts';
import { readPage } from '../platform/paging.ts';
import { withIsoTimes } from '../platform/rows.ts';
import type { Actor } from '../tenancy/actor.ts';
import { READERS, visibleTo } from './access.ts';

const PINNED = sql<boolean>`coalesce(marks.pinned, false)`;
const ARCHIVED = sql<boolean>`coalesce(marks.archived, false)`;

export async function viewConversation(db: Database, actor: Actor, id: string): Promise<Conversation> {
  const row = await selectVisible(db, actor).where('id', '=', id).executeTakeFirst();
  if (!row) throw notFound('conversation', id);
  return withIsoTimes(row);
}

export async function listConversations(
  db: Database,
  actor: Actor,
  { search = '', kind, topicId, pinned, archived, cursor, limit }: ConversationsQuery,
): Promise<Page<Conversation>> {
  let query = selectVisible(db, actor).where(ARCHIVED, '=', archived);
  if (pinned !== undefined) query = query.where(PINNED, '=', pinned);
  if (kind) query = query.where('kind', '=', kind);
  if (topicId) query = query.where('topicId', '=', topicId);
  for (const word of search.match(/\S+/g) ?? []) {
    query = query.where('title', 'ilike', `%${word.replaceAll(/[\\%_]/g, String.raw`\$&`)}%`);
  }
  if (cursor) {
    const [updatedAt = '', id] = cursor.split(' ');
    if (!id || Number.isNaN(Date.parse(updatedAt))) throw new Refusal('invalid', 'The cursor is not one that we gave.');
    query = query.where(sql<boolean>`(updated_at, id) < (${new Date(updatedAt)}, ${id})`);
  }
  return readPage(
    query.orderBy('updatedAt', 'desc').orderBy('id', 'desc'),
    limit,
    (row) => `${row.updatedAt} ${row.id}`,
  );
}

function selectVisible(db: Database, actor: Actor) {
  return db
    .selectFrom('conversations')
    .leftJoin('conversationMarks as marks', (join) =>
      join.onRef('marks.conversationId', '=', 'conversations.id').on('marks.memberId', '=', actor.memberId),
    )
    .select(['id', 'kind', 'title', 'conversations.memberId', 'topicId', 'sandboxId', 'forkedFromId', 'lastSeq'])
    .select(['createdAt', 'updatedAt', READERS.as('participantIds'), PINNED.as('pinned'), ARCHIVED.as('archived')])
    .where(visibleTo(actor));
}
