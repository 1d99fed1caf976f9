import { hostname } from 'node:os';
import { expressionBuilder, sql, type Expression, type SqlBool, type Updateable } from 'kysely';
import type { SandboxSettings } from '../../contracts/sandboxes.ts';
import { TASK_QUEUE } from '../../contracts/workflows.ts';
import { now, secondsFromNow, type Database, type Row, type Tables } from '../platform/database.ts';
import { notFound, Refusal } from '../platform/errors.ts';
import { chosenSetting, withDefaults } from '../tenancy/settings.ts';

/** A sandbox as one host holds it, for one generation. */
export type Placement = Row<'sandboxes'> & { settings: SandboxSettings };

/** Another host holds the sandbox, under a lease that has not expired. */
export class SandboxElsewhere extends Error {
  override readonly name = 'SandboxElsewhere';
  readonly queue: string;

  constructor(hostId: string) {
    super(`The sandbox is on ${hostId}.`);
    this.queue = hostQueue(hostId);
  }
}

export function hostQueue(hostId: string): string {
  return `${TASK_QUEUE}-${hostId}`;
}

/** One lease covers all of a host's sandboxes. With 0 seconds, it hands them over at once. */
export async function renewLease(db: Database, hostId: string, seconds: number): Promise<void> {
  const lease = { name: hostname(), leaseExpiresAt: secondsFromNow(seconds) };
  await db
    .insertInto('hosts')
    .values({ id: hostId, ...lease })
    .onConflict((conflict) => conflict.column('id').doUpdateSet(lease))
    .execute();
}

/** Finds the sandbox on this host, or brings it here if no live host holds it. */
export async function place(db: Database, sandboxId: string, hostId: string): Promise<Placement> {
  for (;;) {
    const row = await db
      .selectFrom('sandboxes')
      .leftJoin('hosts', 'hosts.id', 'sandboxes.hostId')
      .selectAll('sandboxes')
      .select([
        chosenSetting('sandbox', 'sandboxes.workspaceId').as('settings'),
        sql<boolean | null>`lease_expires_at > now()`.as('leased'),
      ])
      .where('sandboxes.id', '=', sandboxId)
      .executeTakeFirst();
    if (!row) throw notFound('sandbox', sandboxId);
    if (row.hostId === hostId) return { ...row, settings: withDefaults('sandbox', row.settings) };
    if (row.hostId && row.leased) throw new SandboxElsewhere(row.hostId);
    if (row.hostId && row.saveError) await refuseIfUnsaved(db, row);
    await claim(db, row, hostId);
  }
}

/** A crash costs only the last steps. Where snapshots were refused, the absent host may hold the work of days. */
async function refuseIfUnsaved(db: Database, { id, hostId, saveError }: Row<'sandboxes'>): Promise<void> {
  const unsaved = db.selectFrom('sandboxChanges').select('id').where('sandboxId', '=', id);
  if (!(await unsaved.where('state', '=', 'finished').limit(1).executeTakeFirst())) return;
  const { name } = await db.selectFrom('hosts').select('name').where('id', '=', hostId).executeTakeFirstOrThrow();
  throw new Refusal(
    'conflict',
    `This sandbox has work that is in no snapshot, on a worker that is not running (${name}). ${saveError} ` +
      'Start that worker again, with the same PERDURE_SANDBOX as before. ' +
      'To give that work up, run `perdure files restore SNAPSHOT --discard-unsaved`.',
  );
}

/** Lets another host take the sandbox over from one that is away, though that one has unsaved work. */
export async function giveUpAbsentWork(db: Database, sandboxId: string): Promise<void> {
  const absent = db.selectFrom('hosts').select('id').where('leaseExpiresAt', '<=', now);
  await db
    .updateTable('sandboxes')
    .set({ saveError: null })
    .where('id', '=', sandboxId)
    .where('hostId', 'in', absent)
    .execute();
}

/**
 * Begins a new generation, to be restored from the last snapshot. What that snapshot lacks is marked as lost in the
 * same commit. Does nothing if another host got there first.
 */
export async function claim(db: Database, seen: Row<'sandboxes'>, hostId: string): Promise<void> {
  await db.transaction().execute(async (tx) => {
    const claimed = await tx
      .updateTable('sandboxes')
      .set({ hostId, state: 'restoring', generation: seen.generation + 1, saveError: null, lastUsedAt: now })
      .where(heldAs(seen))
      .executeTakeFirst();
    if (claimed.numUpdatedRows === 0n) return;
    await tx
      .updateTable('sandboxChanges')
      .set({ state: 'lost' })
      .where('sandboxId', '=', seen.id)
      .where('state', 'in', ['running', 'finished'])
      .execute();
  });
}

/** The fence: true only of the generation that this host placed. */
export function heldAs({ id, generation }: Pick<Placement, 'id' | 'generation'>): Expression<SqlBool> {
  return expressionBuilder<Tables, 'sandboxes'>().and({ 'sandboxes.id': id, 'sandboxes.generation': generation });
}

export function fencedOut(sandboxId: string): Refusal {
  return new Refusal('unavailable', `Sandbox ${sandboxId} has been placed anew since this host opened it.`);
}

export async function updateHeld(
  db: Database,
  placement: Pick<Placement, 'id' | 'generation'>,
  changes: Updateable<Tables['sandboxes']>,
): Promise<void> {
  const result = await db.updateTable('sandboxes').set(changes).where(heldAs(placement)).executeTakeFirst();
  if (result.numUpdatedRows === 0n) throw fencedOut(placement.id);
}
