import { sql } from 'kysely';
import type { Database, Transaction } from '../platform/database.ts';
import { lockByName } from '../platform/locks.ts';
import { truncate } from '../platform/text.ts';
import { markUntrusted, onlyUntrusted, withoutUntrusted } from '../web/untrusted.ts';
import { addPassages, passagesOf, shelfOf, type NewPassage } from './search/passages.ts';

/** What is longer is mostly pasted, and would fill the index. */
const INDEXED_LENGTH = 50_000;
const RECORD = { task: 300, outcome: 500, files: 300 };

export interface EndedRun {
  id: string;
  conversationId: string;
  status: string;
}

/** Makes what was said in a run findable, with a short record of how it came out. Tool output is left out. */
export async function indexRun(db: Database, run: EndedRun): Promise<void> {
  const { conversationId } = run;
  await db.transaction().execute(async (tx) => {
    await lockPassagesOf(tx, conversationId);
    const conversation = await tx
      .selectFrom('conversations')
      .select(['kind', 'memberId', 'workspaceId'])
      .where('id', '=', conversationId)
      .executeTakeFirst();
    const said = await tx
      .selectFrom('messages')
      .select(['id', 'role', 'text'])
      .where((eb) => eb.and({ conversationId, runId: run.id }))
      .where('role', 'in', ['user', 'assistant'])
      .where('text', '!=', '')
      .orderBy('seq')
      .execute();
    const [first, last] = [said.at(0), said.at(-1)];
    if (!conversation || !first || !last) return;

    const artifacts = await tx
      .selectFrom('artifacts')
      .select('path')
      .distinct()
      .where((eb) => eb.and({ conversationId, runId: run.id }))
      .orderBy('path')
      .execute();
    const record = [
      `Task: ${truncate(withoutUntrusted(first.text), RECORD.task)}`,
      `Outcome: ${run.status === 'completed' ? truncate(last.text, RECORD.outcome) : run.status}`,
      ...(artifacts.length > 0
        ? [`Files: ${truncate(artifacts.map(({ path }) => path).join(', '), RECORD.files)}`]
        : []),
    ].join('\n');

    const ownerId = conversation.kind === 'direct' ? conversation.memberId : conversation.workspaceId;
    const source = { shelf: shelfOf('conversations', ownerId), conversationId };
    const passages = said.flatMap(({ id: messageId, text }) =>
      markedPassagesOf(truncate(text, INDEXED_LENGTH)).map((piece): NewPassage => ({
        ...source,
        messageId,
        kind: 'message',
        text: piece,
      })),
    );
    await tx
      .deleteFrom('passages')
      .where('conversationId', '=', conversationId)
      .where(sql<boolean>`message_id = any(${said.map(({ id }) => id)})`)
      .execute();
    await addPassages(tx, [...passages, { ...source, messageId: last.id, kind: 'task', text: record }]);
  });
}

/** A search shows a passage by itself, so each piece of a stranger's text needs a mark of its own. */
function markedPassagesOf(text: string): string[] {
  return [...passagesOf(withoutUntrusted(text)), ...passagesOf(onlyUntrusted(text)).map(markUntrusted)];
}

/** For a conversation that has become a group: its passages move to where its new readers look. */
export async function shelveAsGroup(tx: Transaction, workspaceId: string, conversationId: string): Promise<void> {
  await lockPassagesOf(tx, conversationId);
  const shelf = shelfOf('conversations', workspaceId);
  await tx.updateTable('passages').set({ shelf }).where('conversationId', '=', conversationId).execute();
  const moved = tx.selectFrom('passages').select('id').where('conversationId', '=', conversationId);
  await tx.updateTable('postings').set({ shelf }).where('passageId', 'in', moved).execute();
  await tx.updateTable('embeddings').set({ shelf }).where('passageId', 'in', moved).execute();
}

/** Not the conversation's own lock, for which its next run would have to wait. */
async function lockPassagesOf(tx: Transaction, conversationId: string): Promise<void> {
  await lockByName(tx, `passages ${conversationId}`);
}
