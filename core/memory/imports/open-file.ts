import type { Database, Row } from '../../platform/database.ts';

/** A file of an import that is waiting or being read. `name` is its document's, and `fileName` its own. */
export type OpenFile = Row<'importedFiles'> & { originalId: string; fileName: string; sha256: string | null };

export type Progress = Pick<Row<'importedFiles'>, 'progress' | 'detail'>;
type Outcome = Pick<Row<'importedFiles'>, 'status'> &
  Partial<Pick<Row<'importedFiles'>, 'detail' | 'documentId' | 'version'>>;

/** False if it is no longer open: its import was stopped, or another attempt was quicker. In a commit, this locks it. */
export async function updateOpen(
  db: Database,
  { id }: OpenFile,
  change: Partial<Row<'importedFiles'>>,
): Promise<boolean> {
  const open = db.updateTable('importedFiles').where('id', '=', id).where('status', 'in', ['waiting', 'reading']);
  return (await open.set(change).executeTakeFirstOrThrow()).numUpdatedRows > 0n;
}

/** Lets go of its original, unless an answer may still bring it back. */
export async function settle(db: Database, file: OpenFile, outcome: Outcome): Promise<void> {
  const originalId = outcome.status === 'taken' ? file.originalId : null;
  await updateOpen(db, file, { progress: null, detail: null, ...outcome, originalId });
}
