import { createHash } from 'node:crypto';
import { sql } from 'kysely';
import { MAX_UPLOAD_BYTES } from '../../contracts/uploads.ts';
import { tooLargeToUpload } from '../conversations/uploads.ts';
import type { Row, Transaction } from '../platform/database.ts';
import { Refusal } from '../platform/errors.ts';
import { newId } from '../platform/ids.ts';
import type { Services } from '../platform/services.ts';

type Stores = Pick<Services, 'db' | 'objects'>;
type Original = Pick<Row<'originals'>, 'id' | 'workspaceId'>;

const SWEPT_AT_ONCE = 500;

export const originalsPrefix = (workspaceId: string): string => `knowledge/${workspaceId}/`;

export const originalKey = ({ workspaceId, id }: Original): string => originalsPrefix(workspaceId) + id;

/** `keep` must make a row that names it, in the commit that marks it as whole. What no row names is swept. */
export async function storeOriginal<T>(
  { db, objects }: Stores,
  { workspaceId, name }: Pick<Row<'originals'>, 'workspaceId' | 'name'>,
  content: AsyncIterable<Uint8Array>,
  keep: (tx: Transaction, original: { id: string; bytes: number }) => Promise<T>,
): Promise<T> {
  const [original, hash] = [{ id: newId('orig'), workspaceId }, createHash('sha256')];
  async function* measured(): AsyncGenerator<Uint8Array> {
    let received = 0;
    for await (const chunk of content) {
      received += chunk.length;
      if (received > MAX_UPLOAD_BYTES) throw tooLargeToUpload(name);
      hash.update(chunk);
      yield chunk;
    }
  }
  // The row comes first, so that the sweep finds the object even if we die right after storing it.
  await db
    .insertInto('originals')
    .values({ ...original, name })
    .execute();
  const { size: bytes } = await objects.put(originalKey(original), measured());
  const kept = await db.transaction().execute(async (tx) => {
    const marking = tx.updateTable('originals').set({ bytes, sha256: hash.digest('hex') });
    const { numUpdatedRows } = await marking.where('id', '=', original.id).executeTakeFirstOrThrow();
    return numUpdatedRows > 0n && { result: await keep(tx, { id: original.id, bytes }) };
  });
  if (kept) return kept.result;
  // Without its row, no sweep would ever find it.
  await objects.remove([originalKey(original)]);
  throw new Refusal('conflict', `${name} was not kept: its workspace was deleted meanwhile, or it took too long.`);
}

/** Removes the files that no document, version or import names any longer, and those that never arrived whole. */
export async function sweepOriginals({ db, objects }: Stores): Promise<void> {
  for (let swept = SWEPT_AT_ONCE; swept === SWEPT_AT_ONCE;) {
    swept = await db.transaction().execute(async (tx) => {
      const { rows } = await sql<Original>`
        delete from originals where id in (
          select id from originals
          where (bytes is not null or created_at < now() - interval '1 day')
            and not exists (select from documents where original_id = originals.id)
            and not exists (select from document_versions where original_id = originals.id)
            and not exists (select from imported_files where original_id = originals.id)
          limit ${SWEPT_AT_ONCE} for update skip locked
        ) returning id, workspace_id
      `.execute(tx);
      // Before the commit, so that if this fails, as it does during a backup, the rows stay.
      if (rows.length > 0) await objects.remove(rows.map(originalKey));
      return rows.length;
    });
  }
}
