import { sql } from 'kysely';
import type { CreateThread, SearchThreads, Thread } from '../../contracts/langgraph.ts';
import { beginConversation } from '../actions/open-conversation.ts';
import { visibleTo } from '../conversations/access.ts';
import { jsonb, type Database, type Row } from '../platform/database.ts';
import { notFound, Refusal } from '../platform/errors.ts';
import { lockByName } from '../platform/locks.ts';
import { requireRole, type Actor } from '../tenancy/actor.ts';
import { findInterrupts } from './interrupts.ts';
import { readMessages } from './messages.ts';

export type ThreadRow = Pick<Row<'conversations'>, 'id' | 'rewound' | 'lastSeq' | 'createdAt' | 'updatedAt'> &
  Pick<Thread, 'metadata' | 'status'> & { threadId: string };

const STATUS = sql<Thread['status']>`coalesce(
  (select case
      when exists (select from approvals where run_id = runs.id and status = 'pending')
        or exists (select from open_calls where run_id = runs.id and waiting_on = 'answer' and answer is null)
      then 'interrupted' else 'busy' end
    from runs where conversation_id = conversations.id and status = 'running'),
  (select case status when 'failed' then 'error' end
    from runs where conversation_id = conversations.id order by created_at desc limit 1),
  'idle'
)`;
const METADATA = sql<Thread['metadata']>`coalesce(extra.metadata, '{}')`;

function selectThreads(db: Database, actor: Actor) {
  const threadId = sql<string>`coalesce(case extra.member_id when ${actor.memberId} then alias end, conversations.id)`;
  return db
    .selectFrom('conversations')
    .leftJoin('langgraphThreads as extra', 'extra.conversationId', 'conversations.id')
    .select(['id', 'rewound', 'lastSeq', 'createdAt', 'updatedAt'])
    .select([threadId.as('threadId'), STATUS.as('status'), METADATA.as('metadata')])
    .where(visibleTo(actor));
}

function isNamed({ memberId }: Actor, threadIds: string[]): ReturnType<typeof sql<boolean>> {
  return sql<boolean>`conversations.id = any(${threadIds}::text[] || array(
    select conversation_id from langgraph_threads where member_id = ${memberId} and alias = any(${threadIds})
  ))`;
}

export function findThread(db: Database, actor: Actor, threadId: string): Promise<ThreadRow | undefined> {
  return selectThreads(db, actor)
    .where(isNamed(actor, [threadId]))
    .executeTakeFirst();
}

export async function getThread(db: Database, actor: Actor, threadId: string): Promise<ThreadRow> {
  const thread = await findThread(db, actor, threadId);
  if (!thread) throw notFound('thread', threadId);
  return thread;
}

export function createThread(db: Database, actor: Actor, request: CreateThread): Promise<ThreadRow> {
  requireRole(actor, 'member', 'start a conversation');
  const { workspaceId, memberId } = actor;
  const alias = request.thread_id ?? null;
  return db.transaction().execute(async (tx) => {
    if (alias) {
      await lockByName(tx, memberId + alias);
      const existing = await findThread(tx, actor, alias);
      if (existing && request.if_exists === 'do_nothing') return existing;
      if (existing) throw new Refusal('conflict', `The thread ${alias} already exists.`);
      if (alias.startsWith('cnv_'))
        throw new Refusal('invalid', "thread_id: Ids that start with cnv_ are Perdure's own.");
      // Left by a thread that was deleted and is yet to be purged.
      await tx
        .deleteFrom('langgraphThreads')
        .where((eb) => eb.and({ memberId, alias }))
        .execute();
    }
    const { id } = await beginConversation(tx, actor, {}, 'New conversation');
    const metadata = jsonb(request.metadata ?? {});
    await tx
      .insertInto('langgraphThreads')
      .values({ conversationId: id, workspaceId, memberId, alias, metadata })
      .execute();
    return getThread(tx, actor, id);
  });
}

/** Merges the metadata into what is there. */
export async function updateThread(
  db: Database,
  actor: Actor,
  threadId: string,
  metadata: Thread['metadata'],
): Promise<ThreadRow> {
  requireRole(actor, 'member', 'change a thread');
  const { id } = await getThread(db, actor, threadId);
  const { workspaceId, memberId } = actor;
  await db
    .insertInto('langgraphThreads')
    .values({ conversationId: id, workspaceId, memberId, metadata: jsonb(metadata) })
    .onConflict((conflict) =>
      conflict.column('conversationId').doUpdateSet({ metadata: sql`langgraph_threads.metadata || excluded.metadata` }),
    )
    .execute();
  return getThread(db, actor, id);
}

export async function searchThreads(db: Database, actor: Actor, search: SearchThreads): Promise<Partial<Thread>[]> {
  const { metadata, ids, status, select, limit, offset } = search;
  const column = {
    thread_id: 'threadId',
    status: 'status',
    created_at: 'createdAt',
    updated_at: 'updatedAt',
    state_updated_at: 'updatedAt',
  } as const;
  let query = selectThreads(db, actor);
  if (metadata) query = query.where(sql<boolean>`${METADATA} @> ${jsonb(metadata)}`);
  if (ids) query = query.where(isNamed(actor, ids));
  if (status) query = query.where(STATUS, '=', status);
  const rows = await query
    .orderBy(column[search.sort_by ?? 'created_at'], search.sort_order ?? 'desc')
    .orderBy('id')
    .limit(limit)
    .offset(offset)
    .execute();
  const threads: Partial<Thread>[] = [];
  for (const row of rows) {
    const thread = await viewThread(db, row, select?.includes('values') ?? true);
    threads.push(select ? Object.fromEntries(select.map((field) => [field, thread[field]])) : thread);
  }
  return threads;
}

export async function viewThread(db: Database, row: ThreadRow, withValues = true): Promise<Thread> {
  const { id, threadId, metadata, status, createdAt, updatedAt } = row;
  const messages = withValues ? await readMessages(db, row) : [];
  const interrupts = status === 'interrupted' ? await findInterrupts(db, id) : [];
  return {
    thread_id: threadId,
    created_at: createdAt.toISOString(),
    updated_at: updatedAt.toISOString(),
    state_updated_at: updatedAt.toISOString(),
    metadata,
    status,
    values: { messages: messages.map(({ message }) => message) },
    interrupts: Object.fromEntries(interrupts.map((interrupt) => [interrupt.id, [interrupt]])),
  };
}
