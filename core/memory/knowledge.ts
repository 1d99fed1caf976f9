import type { DocumentVersion, KnowledgeDocument, NewDocument } from '../../contracts/memory.ts';
import { recordAudit } from '../audit/record.ts';
import { now, type Database, type Transaction } from '../platform/database.ts';
import { notFound, Refusal } from '../platform/errors.ts';
import { newId } from '../platform/ids.ts';
import { withIsoTimes } from '../platform/rows.ts';
import { requireRole, type Actor } from '../tenancy/actor.ts';
import { addPassages, passagesOf, shelfOf } from './search/passages.ts';

const OF_VERSION = ['version', 'characters', 'memberId', 'createdAt'] as const;
const LISTED = ['id', 'name', ...OF_VERSION] as const;

export async function listDocuments(db: Database, { workspaceId }: Actor): Promise<KnowledgeDocument[]> {
  const documents = db.selectFrom('documents').select(LISTED).where('workspaceId', '=', workspaceId);
  return (await documents.orderBy('name').execute()).map(withIsoTimes);
}

export async function getDocument(
  db: Database,
  actor: Actor,
  id: string,
  version?: number,
): Promise<KnowledgeDocument & { text: string }> {
  const document = await db
    .selectFrom('documents')
    .select([...LISTED, 'text'])
    .where((eb) => eb.and({ id, workspaceId: actor.workspaceId }))
    .executeTakeFirstOrThrow(() => notFound('document', id));
  if (version === undefined || version === document.version) return withIsoTimes(document);
  const earlier = await db
    .selectFrom('documentVersions')
    .select([...OF_VERSION, 'text'])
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

/** One of the same name gets a new version and keeps its id, so that links to it stay good. */
export async function putDocument(
  tx: Transaction,
  actor: Actor,
  { name, text, replace }: NewDocument,
): Promise<KnowledgeDocument> {
  requireRole(actor, 'member', 'add knowledge');
  const { workspaceId, memberId } = actor;
  const content = { text, memberId, characters: text.length, createdAt: now };
  const added = await tx
    .insertInto('documents')
    .values({ id: newId('doc'), workspaceId, name, ...content })
    .onConflict((conflict) => conflict.columns(['workspaceId', 'name']).doNothing())
    .returning(LISTED)
    .executeTakeFirst();
  if (added) return index(tx, actor, withIsoTimes(added), text);

  const old = await tx
    .selectFrom('documents')
    .select([...LISTED, 'text'])
    .where((eb) => eb.and({ workspaceId, name }))
    .forNoKeyUpdate()
    .executeTakeFirstOrThrow(() => new Refusal('unavailable', `${name} was deleted meanwhile. Add it again.`));
  if (old.text === text) return withIsoTimes(old);
  if (old.memberId !== memberId && !replace) {
    const way = 'Give yours another name, or replace theirs, which stays in its history.';
    throw new Refusal('conflict', `Another member has added a document named ${name}. ${way}`);
  }
  const { id: documentId, name: _name, ...earlier } = old;
  await tx
    .insertInto('documentVersions')
    .values({ documentId, ...earlier })
    .execute();
  const changed = await tx
    .updateTable('documents')
    .set({ ...content, version: old.version + 1 })
    .where('id', '=', documentId)
    .returning(LISTED)
    .executeTakeFirstOrThrow();
  return index(tx, actor, withIsoTimes(changed), text);
}

async function index(
  tx: Transaction,
  actor: Actor,
  document: KnowledgeDocument,
  text: string,
): Promise<KnowledgeDocument> {
  const { name, version } = document;
  await tx.deleteFrom('passages').where('documentId', '=', document.id).execute();
  const source = { shelf: shelfOf('knowledge', actor.workspaceId), documentId: document.id, heading: name };
  await addPassages(
    tx,
    passagesOf(text).map((piece) => ({ ...source, kind: 'document', text: piece })),
  );
  await recordAudit(tx, { ...actor, action: 'knowledge.added', target: name, details: { version } });
  return document;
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
