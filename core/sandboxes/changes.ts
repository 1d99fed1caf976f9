import { sql } from 'kysely';
import { jsonb, now, type Database, type Row, type Transaction } from '../platform/database.ts';
import { fencedOut, heldAs, type Placement } from './placement.ts';
import type { Active } from './writers.ts';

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
  /** All that it changed, where that is known. */
  paths?: string[];
  /** For one that is recorded afterwards: the number of the last snapshot from before it. */
  sinceSnapshot?: number;
}

export interface OtherWriter {
  /** The number of the snapshot that may hold what it wrote. */
  snapshot: number;
  /** Null for a terminal, and where it is not known who started the program. */
  conversationId: string | null;
  /** It ran, so it may still have moved or deleted files. */
  wroteNothing?: boolean;
}

/** Records a change before it is sent to the sandbox. If it is recorded already, returns that record instead. */
export async function beginChange(
  db: Database,
  placement: Pick<Placement, 'id' | 'generation'>,
  change: NewChange,
): Promise<Pick<Row<'sandboxChanges'>, 'bootId' | 'state'>> {
  // What is undefined is sent as null.
  const { id, kind, title, conversationId, runId, bootId, paths, sinceSnapshot } = change;
  const { rows } = await sql<Pick<Row<'sandboxChanges'>, 'bootId' | 'state'>>`
    with held as (
      update sandboxes set last_change = last_change + 1, last_used_at = now()
      where id = ${placement.id} and generation = ${placement.generation}
      returning id, workspace_id, last_change
    )
    insert into sandbox_changes
      (sandbox_id, workspace_id, number, id, kind, title, conversation_id, run_id, boot_id, state, paths, since_snapshot)
    select *, ${id}, ${kind}, ${title}, ${conversationId}, ${runId}, ${bootId}, 'running',
      ${jsonb(paths ?? null)}, ${sinceSnapshot}::int
    from held
    on conflict (id) do update set id = excluded.id
    returning boot_id, state
  `.execute(db);
  if (!rows[0]) throw fencedOut(placement.id);
  return rows[0];
}

/** False if the change was lost meanwhile: this is where a host that was taken over finds that it cannot commit. */
export async function finishChange(db: Database, id: string, paths?: string[]): Promise<boolean> {
  const result = await db
    .updateTable('sandboxChanges')
    .set({ state: 'finished', finishedAt: now, paths: paths && jsonb(paths) })
    .where('id', '=', id)
    .where('state', '=', 'running')
    .executeTakeFirst();
  return result.numUpdatedRows > 0n;
}

interface Captured {
  /** The changes that had finished when the capture began. */
  finished: string[];
  /** The number of the last change that had begun when it ended. */
  lastBegun: number;
  /** Since the snapshot before. */
  active: Active;
  afterFailure: boolean;
}

/** Makes a snapshot the sandbox's newest, and notes it on each change of which it may hold a part. */
export async function markSaved(
  tx: Transaction,
  held: Placement,
  snapshot: Row<'snapshots'>,
  { finished, lastBegun, active, afterFailure }: Captured,
): Promise<void> {
  // Retention never drops the newest, so a new one has the next number. An unchanged workspace gets the same one again.
  const { rows } = await sql<{ isNew: boolean }>`
    update sandboxes set snapshot_id = ${snapshot.id}, save_error = null
    from (select snapshot_id as newest from sandboxes where id = ${held.id}) as earlier
    where ${heldAs(held)} returning newest is distinct from ${snapshot.id} as is_new
  `.execute(tx);
  if (!rows[0]) throw fencedOut(held.id);
  const beside = rows[0].isNew ? await findOtherWriters(tx, held.id, active, snapshot.number) : [];
  const isWhole = sql<boolean>`id = any(${finished})`;
  await tx
    .updateTable('sandboxChanges')
    .set({
      sinceSnapshot: sql`coalesce(since_snapshot, ${snapshot.number - Number(rows[0].isNew)})`,
      untilSnapshot: snapshot.number,
      beside: sql`beside || ${jsonb(beside)}`,
      state: sql`case when ${isWhole} then 'saved' else state end`,
      snapshotId: sql`case when ${isWhole} then ${snapshot.id} end`,
      // Changes that piled up unsaved may have written to the same files in turn.
      paths: afterFailure ? null : undefined,
    })
    .where('sandboxId', '=', held.id)
    .where('state', 'in', ['running', 'finished'])
    .where('number', '<=', lastBegun)
    .execute();
}

/** A call that is still unsaved is no other writer, but one of the snapshot's authors. */
async function findOtherWriters(
  tx: Transaction,
  sandboxId: string,
  { wrote, ran }: Active,
  snapshot: number,
): Promise<OtherWriter[]> {
  const active = [...wrote, ...ran];
  if (active.length === 0) return [];
  const { rows } = await sql<Omit<OtherWriter, 'snapshot'>>`
    select conversation_id, bool_and(array_position(${wrote}::text[], active.id) is null) as wrote_nothing
    from unnest(${active}::text[]) as active (id)
    left join sandbox_changes as started on started.id = active.id and sandbox_id = ${sandboxId}
    where state is null or state not in ('running', 'finished') group by conversation_id
  `.execute(tx);
  return rows.map((row) => ({ snapshot, ...row }));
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
