import { sql, type RawBuilder } from 'kysely';
import type { FileChanges } from '../../contracts/files.ts';
import { jsonb, secondsFromNow, type Database, type Row } from '../platform/database.ts';
import { newId } from '../platform/ids.ts';

// What people change themselves, in a terminal or the editor. Every conversation that works in the sandbox is told once.

export type ManualTool = 'terminal' | 'editor';
export type ChangedPath = Pick<FileChanges['changes'][number], 'path' | 'change'>;

type NewManualChange = Pick<Row<'manualChanges'>, 'sandboxId' | 'memberId' | 'tool' | 'paths' | 'truncated' | 'shared'>;
export type UntoldChange = Row<'manualChanges'> & { memberName: string };

const KEPT_SECONDS = 30 * 86_400;

export async function recordManualChange(db: Database, change: NewManualChange): Promise<void> {
  await db
    .insertInto('manualChanges')
    .values({ ...change, id: newId('man'), paths: jsonb(change.paths) })
    .execute();
  await db
    .deleteFrom('manualChanges')
    .where('sandboxId', '=', change.sandboxId)
    .where('createdAt', '<', secondsFromNow(-KEPT_SECONDS))
    .execute();
}

/** The ids of what a conversation has yet to be told. It has no earlier view to correct of what came before it. */
export function untoldChanges(conversationId: RawBuilder<unknown>): RawBuilder<string> {
  return sql<string>`(
    select manual.id from manual_changes as manual join conversations as reader using (sandbox_id)
    where reader.id = ${conversationId} and manual.created_at > reader.created_at and reader.id <> all(manual.told)
  )`;
}

/** Marks them as told, so pass the transaction that tells. Oldest first. */
export async function takeUntoldChanges(db: Database, conversationId: string): Promise<UntoldChange[]> {
  const { rows } = await sql<UntoldChange>`
    update manual_changes set told = array_append(told, ${conversationId})
    where id in (
      -- Locked in one order, since several conversations may be told at once.
      select id from manual_changes where id in ${untoldChanges(sql.val(conversationId))} order by id for update
    )
    returning *, (select name from users join members on user_id = users.id where members.id = member_id) as member_name
  `.execute(db);
  return rows.sort((a, b) => a.createdAt.getTime() - b.createdAt.getTime());
}
