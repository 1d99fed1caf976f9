import { sql } from 'kysely';
import { IMPORT_LIMITS, type ImportAnswer, type ImportQuery } from '../../../contracts/knowledge.ts';
import { now, type Database, type Row, type Transaction } from '../../platform/database.ts';
import { notFound, Refusal } from '../../platform/errors.ts';
import { newId } from '../../platform/ids.ts';
import { lockByName } from '../../platform/locks.ts';
import type { Services } from '../../platform/services.ts';
import { formatBytes } from '../../platform/text.ts';
import { requireRole, type Actor } from '../../tenancy/actor.ts';
import { storeOriginal, sweepOriginals } from '../originals.ts';

// An import is the files that share its id. Writing one as `waiting` is all that starts the work on it.

type Stores = Pick<Services, 'db' | 'objects'>;
type Queued = Pick<Row<'importedFiles'>, 'id' | 'importId' | 'workspaceId' | 'memberId' | 'name'> &
  Partial<Pick<Row<'importedFiles'>, 'originalId' | 'bytes' | 'ifTaken' | 'depth' | 'status' | 'detail' | 'renamed'>>;

export async function importFile(
  stores: Stores,
  actor: Actor,
  { name, as, into, ifTaken }: ImportQuery,
  content: AsyncIterable<Uint8Array>,
): Promise<{ importId: string; fileId: string }> {
  requireRole(actor, 'member', 'add knowledge');
  const { workspaceId, memberId } = actor;
  if (into) await requireImport(stores.db, actor, into);
  const file = { id: newId('file'), importId: into ?? newId('imp'), workspaceId, memberId, ifTaken };
  await storeOriginal(stores, { workspaceId, name }, content, async (tx, { id: originalId, bytes }) => {
    await lockImport(tx, file.importId);
    if (into) await requireImport(tx, actor, into);
    await queueFile(tx, { ...file, name: as ?? name, renamed: as !== undefined, originalId, bytes });
  });
  return { importId: file.importId, fileId: file.id };
}

/** So that no file joins an import that is being stopped. */
export function lockImport(tx: Transaction, importId: string): Promise<void> {
  return lockByName(tx, `import ${importId}`);
}

/** Under the import's lock. */
export async function queueFile(tx: Transaction, file: Queued): Promise<void> {
  // macOS spells accents apart from their letters, which would make two documents of one.
  const name = file.name.normalize('NFC');
  const { files, bytes, namesakes } = await tx
    .selectFrom('importedFiles')
    .select([
      sql<number>`count(*)`.as('files'),
      sql<number>`coalesce(sum(bytes), 0)::float8`.as('bytes'),
      sql<number>`count(*) filter (where name = ${name})`.as('namesakes'),
    ])
    .where('importId', '=', file.importId)
    .executeTakeFirstOrThrow();
  if (files >= IMPORT_LIMITS.files || bytes + (file.bytes ?? 0) > IMPORT_LIMITS.bytes) {
    const limits = `${IMPORT_LIMITS.files.toLocaleString('en')} files and ${formatBytes(IMPORT_LIMITS.bytes)}`;
    throw new Refusal('too_large', `An import holds at most ${limits}. Add the rest in another.`);
  }
  // Nobody means one file of a batch to replace another.
  const ifTaken = namesakes > 0 ? 'ask' : file.ifTaken;
  await tx
    .insertInto('importedFiles')
    .values({ ...file, name, ifTaken })
    .execute();
}

export async function requireImport(db: Database, { memberId }: Actor, importId: string): Promise<void> {
  await db
    .selectFrom('importedFiles')
    .select('id')
    .where((eb) => eb.and({ importId, memberId }))
    .limit(1)
    .executeTakeFirstOrThrow(() => notFound('import', importId));
}

export async function answerImport(db: Database, actor: Actor, importId: string, given: ImportAnswer): Promise<void> {
  requireRole(actor, 'member', 'add knowledge');
  await requireImport(db, actor, importId);
  const again = { status: 'waiting', detail: null, documentId: null, version: null, queuedAt: now } as const;
  const change =
    given.answer === 'rename'
      ? { ...again, name: await freeName(db, actor, given.name), ifTaken: 'ask' as const }
      : given.answer === 'replace'
        ? { ...again, ifTaken: 'replace' as const }
        : { status: 'skipped' as const, detail: null, originalId: null };
  const { numUpdatedRows } = await db
    .updateTable('importedFiles')
    .set(change)
    .where((eb) => eb.and({ importId, status: 'taken', id: given.fileId }))
    .executeTakeFirstOrThrow();
  if (numUpdatedRows === 0n) throw new Refusal('conflict', 'No such file of this import is waiting for an answer.');
}

async function freeName(db: Database, { workspaceId }: Actor, given: string): Promise<string> {
  const name = given.normalize('NFC');
  const named = db.selectFrom('documents').select('id');
  if (await named.where((eb) => eb.and({ workspaceId, name })).executeTakeFirst())
    throw new Refusal('conflict', 'A document has this name too.');
  return name;
}

export async function deleteImport(tx: Transaction, actor: Actor, importId: string): Promise<void> {
  requireRole(actor, 'member', 'stop an import');
  await lockImport(tx, importId);
  await requireImport(tx, actor, importId);
  await tx.deleteFrom('importedFiles').where('importId', '=', importId).execute();
}

/** Forgets the imports that have been over for a week, with their unanswered questions, and frees what they held. */
export async function sweepImports(stores: Stores): Promise<void> {
  await sql`
    delete from imported_files where import_id in (
      select import_id from imported_files group by import_id
      having max(queued_at) < now() - interval '7 days' and not bool_or(status in ('waiting', 'reading'))
    )
  `.execute(stores.db);
  await sweepOriginals(stores);
}
