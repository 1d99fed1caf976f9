import { sql } from 'kysely';
import { now, type Database, type Row } from '../platform/database.ts';
import { fencedOut, type Placement } from './placement.ts';

/** `checkpoint` stands for whatever background processes wrote; `origin` is what a fork began with; `manual` is a person's work. */
export type ChangeKind = 'call' | 'upload' | 'restore' | 'checkpoint' | 'origin' | 'manual';

/** running → finished → saved. Either of the first two becomes lost when the sandbox is restored without it. */
export type ChangeState = 'running' | 'finished' | 'saved' | 'lost';

export interface NewChange {
  id: string;
  kind: ChangeKind;
  title: string;
  conversationId?: string;
  runId?: string;
  bootId?: string;
}

/** Records a change before it is sent to the sandbox. If it is recorded already, returns that record instead. */
export async function beginChange(
  db: Database,
  placement: Pick<Placement, 'id' | 'generation'>,
  change: NewChange,
): Promise<Pick<Row<'sandboxChanges'>, 'bootId' | 'state'>> {
  const { id, kind, title, conversationId = null, runId = null, bootId = null } = change;
  const { rows } = await sql<Pick<Row<'sandboxChanges'>, 'bootId' | 'state'>>`
    with held as (
      update sandboxes set last_change = last_change + 1, last_used_at = now()
      where id = ${placement.id} and generation = ${placement.generation}
      returning id, workspace_id, last_change
    )
    insert into sandbox_changes
      (sandbox_id, workspace_id, number, id, kind, title, conversation_id, run_id, boot_id, state)
    select *, ${id}, ${kind}, ${title}, ${conversationId}, ${runId}, ${bootId}, 'running' from held
    on conflict (id) do update set id = excluded.id
    returning boot_id, state
  `.execute(db);
  if (!rows[0]) throw fencedOut(placement.id);
  return rows[0];
}

/** False if the change was lost meanwhile: this is where a host that was taken over finds that it cannot commit. */
export async function finishChange(db: Database, id: string): Promise<boolean> {
  const result = await db
    .updateTable('sandboxChanges')
    .set({ state: 'finished', finishedAt: now })
    .where('id', '=', id)
    .where('state', '=', 'running')
    .executeTakeFirst();
  return result.numUpdatedRows > 0n;
}

export type Loss = Pick<Row<'sandboxChanges'>, 'id' | 'title' | 'finishedAt'>;

/** The lost calls that a conversation's model has not read about. What it was told within `replyId` is still unread. */
export function findUntoldLosses(
  db: Database,
  { sandboxId, conversationId }: { sandboxId: string; conversationId: string },
  replyId: string,
): Promise<Loss[]> {
  return db
    .selectFrom('sandboxChanges')
    .select(['id', 'title', 'finishedAt'])
    .where((eb) => eb.and({ sandboxId, conversationId, state: 'lost', kind: 'call' }))
    .where((eb) => eb.or([eb('toldIn', 'is', null), eb('toldIn', '=', replyId)]))
    .orderBy('number')
    .execute();
}

export async function markTold(db: Database, losses: Loss[], replyId: string): Promise<void> {
  if (losses.length === 0) return;
  const ids = losses.map(({ id }) => id);
  await db.updateTable('sandboxChanges').set({ toldIn: replyId }).where('id', 'in', ids).execute();
}
