import { Readable } from 'node:stream';
import { sql, type RawBuilder } from 'kysely';
import type { DocumentVersion, KnowledgeDocument, WholeDocument } from '../../contracts/knowledge.ts';
import { recordAudit } from '../audit/record.ts';
import type { Database, Transaction } from '../platform/database.ts';
import { notFound, Refusal } from '../platform/errors.ts';
import { withIsoTimes } from '../platform/rows.ts';
import type { Services } from '../platform/services.ts';
import { requireRole, type Actor } from '../tenancy/actor.ts';
import { originalKey } from './originals.ts';

const original: RawBuilder<DocumentVersion['original']> = sql`(
  select jsonb_build_object('name', originals.name, 'bytes', bytes) from originals where originals.id = original_id
)`;
const OF_VERSION = ['version', 'characters', 'memberId', 'createdAt', original.as('original')] as const;
export const LISTED = ['id', 'name', ...OF_VERSION] as const;
export const CONTENT = ['text', 'parts', 'notes', 'originalId'] as const;

export async function listDocuments(db: Database, { workspaceId }: Actor): Promise<KnowledgeDocument[]> {
  const documents = db.selectFrom('documents').select(LISTED).where('workspaceId', '=', workspaceId);
  return (await documents.orderBy('name').execute()).map(withIsoTimes);
}

export async function getDocument(
  db: Database,
  actor: Actor,
  id: string,
  version?: number,
): Promise<WholeDocument & { originalId: string | null }> {
  const document = await db
    .selectFrom('documents')
    .select([...LISTED, ...CONTENT])
    .where((eb) => eb.and({ id, workspaceId: actor.workspaceId }))
    .executeTakeFirstOrThrow(() => notFound('document', id));
  if (version === undefined || version === document.version) return withIsoTimes(document);
  const earlier = await db
    .selectFrom('documentVersions')
    .select([...OF_VERSION, ...CONTENT])
    .where((eb) => eb.and({ documentId: id, version }))
    .executeTakeFirstOrThrow(() => new Refusal('not_found', `${document.name} has no version ${version}.`));
  return withIsoTimes({ ...document, ...earlier });
}

/** Newest first. */
export async function listDocumentVersions(db: Database, actor: Actor, id: string): Promise<DocumentVersion[]> {
  const newest = await getDocument(db, actor, id);
  const earlier = await db
    .selectFrom('documentVersions')
    .select(OF_VERSION)
    .where('documentId', '=', id)
    .where('version', '<', newest.version)
    .orderBy('version', 'desc')
    .execute();
  return [newest, ...earlier.map(withIsoTimes)];
}

/** One that was sent as text is its own original. */
export async function openOriginal(
  { db, objects }: Pick<Services, 'db' | 'objects'>,
  actor: Actor,
  id: string,
  version?: number,
): Promise<{ name: string; body: Readable; size: number }> {
  const { name, text, original: file, originalId } = await getDocument(db, actor, id, version);
  if (!file || !originalId) return { name, body: Readable.from([Buffer.from(text)]), size: Buffer.byteLength(text) };
  const body = await objects.stream(originalKey({ workspaceId: actor.workspaceId, id: originalId }));
  return { name: file.name, body, size: file.bytes };
}

export async function deleteDocument(tx: Transaction, actor: Actor, id: string): Promise<void> {
  requireRole(actor, 'member', 'delete knowledge');
  const { name } = await tx
    .deleteFrom('documents')
    .where((eb) => eb.and({ id, workspaceId: actor.workspaceId }))
    .returning('name')
    .executeTakeFirstOrThrow(() => notFound('document', id));
  await recordAudit(tx, { ...actor, action: 'knowledge.deleted', target: name });
}
