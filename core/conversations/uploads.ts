import type { Attachment } from '../../contracts/messages.ts';
import { MAX_UPLOAD_BYTES, type Upload } from '../../contracts/uploads.ts';
import { now, secondsFromNow, updateRow, type Row, type Transaction } from '../platform/database.ts';
import { notFound, Refusal } from '../platform/errors.ts';
import { newId } from '../platform/ids.ts';
import type { Services } from '../platform/services.ts';
import { requireRole, type Actor } from '../tenancy/actor.ts';

type Deps = Pick<Services, 'db' | 'objects'>;

const UNUSED_SECONDS = 24 * 3600;

export const uploadsPrefix = (workspaceId: string): string => `uploads/${workspaceId}/`;

export function uploadKey({ workspaceId, id }: Pick<Row<'uploads'>, 'workspaceId' | 'id'>): string {
  return uploadsPrefix(workspaceId) + id;
}

export function tooLargeToUpload(name: string): Refusal {
  return new Refusal('too_large', `${name} is over the limit of 1 GiB for one file. Split it, or compress it.`);
}

export async function receiveUpload(
  { db, objects }: Deps,
  actor: Actor,
  name: string,
  content: AsyncIterable<Uint8Array>,
): Promise<Upload> {
  requireRole(actor, 'member', 'upload a file');
  const { workspaceId, memberId } = actor;
  const id = newId('upl');
  async function* withinLimit(): AsyncGenerator<Uint8Array> {
    let received = 0;
    for await (const chunk of content) {
      received += chunk.length;
      if (received > MAX_UPLOAD_BYTES) throw tooLargeToUpload(name);
      yield chunk;
    }
  }
  // The row comes first, so that the sweep finds the object even if we die right after storing it.
  await db.insertInto('uploads').values({ id, workspaceId, memberId, name }).execute();
  const { size } = await objects.put(uploadKey({ workspaceId, id }), withinLimit());
  const stored = await db.updateTable('uploads').set({ bytes: size }).where('id', '=', id).executeTakeFirst();
  if (stored.numUpdatedRows === 0n) {
    // Without its row, no sweep would ever find it.
    await objects.remove([uploadKey({ workspaceId, id })]);
    throw new Refusal('conflict', `${name} was not kept: its workspace was deleted meanwhile, or it took too long.`);
  }
  return { id, name, bytes: size };
}

/** An upload goes to one sandbox, where any number of messages may point at it. */
export async function assignUploads(
  tx: Transaction,
  actor: Actor,
  ids: string[],
  sandboxId: string,
): Promise<Attachment[]> {
  const attachments: Attachment[] = [];
  for (const uploadId of new Set(ids)) {
    const upload = await tx
      .selectFrom('uploads')
      .select(['name', 'bytes', 'sandboxId'])
      .where((eb) => eb.and({ id: uploadId, memberId: actor.memberId }))
      .forUpdate()
      .executeTakeFirst();
    if (!upload || upload.bytes === null) throw notFound('upload', uploadId);
    if (upload.sandboxId && upload.sandboxId !== sandboxId) {
      throw new Refusal('conflict', `${upload.name} was already given to another sandbox. Upload it again.`);
    }
    await updateRow(tx, 'uploads', uploadId, { sandboxId });
    attachments.push({ uploadId, name: upload.name, bytes: upload.bytes });
  }
  return attachments;
}

/** Drops the objects that a snapshot has taken over, and the uploads that were never used. */
export async function sweepUploads({ db, objects }: Deps): Promise<void> {
  await db.transaction().execute(async (tx) => {
    const spent = await tx
      .selectFrom('uploads')
      .select(['id', 'workspaceId'])
      .where('objectRemovedAt', 'is', null)
      .where((eb) =>
        eb.or([
          eb('snapshotId', 'is not', null),
          eb.and([eb('sandboxId', 'is', null), eb('createdAt', '<', secondsFromNow(-UNUSED_SECONDS))]),
        ]),
      )
      .limit(500)
      .forUpdate()
      .skipLocked()
      .execute();
    if (spent.length === 0) return;
    await objects.remove(spent.map(uploadKey));
    const ids = spent.map(({ id }) => id);
    await tx.deleteFrom('uploads').where('id', 'in', ids).where('sandboxId', 'is', null).execute();
    await tx.updateTable('uploads').set({ objectRemovedAt: now }).where('id', 'in', ids).execute();
  });
}
