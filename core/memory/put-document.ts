import type { IfTaken, KnowledgeDocument, NewDocument } from '../../contracts/knowledge.ts';
import { splitParts, type Place } from '../../contracts/places.ts';
import { recordAudit } from '../audit/record.ts';
import { jsonb, now, type Database, type Row, type Transaction } from '../platform/database.ts';
import { Refusal } from '../platform/errors.ts';
import { newId } from '../platform/ids.ts';
import { lockByName } from '../platform/locks.ts';
import { withIsoTimes } from '../platform/rows.ts';
import { requireRole, type Actor } from '../tenancy/actor.ts';
import { CONTENT, getDocument, LISTED } from './knowledge.ts';
import { addPassages, cutIntoPassages, shelfOf } from './search/passages.ts';

export type Content = Pick<Row<'documents'>, (typeof CONTENT)[number]>;

export interface Stored {
  /** If the name is `taken`, nothing was stored, and `document` is the one that has it. */
  status: 'added' | 'unchanged' | 'taken';
  document: KnowledgeDocument;
}

/** A link to a passage names its character only if its page or sheet begins further off than this. */
const NEAR_CHARACTERS = 4000;

export const TAKEN_ADVICE = 'Give yours another name, or replace theirs, which stays in its history.';

export async function putDocument(
  tx: Transaction,
  actor: Actor,
  { name, text, replace }: NewDocument,
): Promise<KnowledgeDocument> {
  const content = { text, parts: [], notes: [], originalId: null };
  const { status, document } = await storeDocument(tx, actor, name, content, replace ? 'replace' : null);
  if (status !== 'taken') return document;
  throw new Refusal('conflict', `Another member has added a document named ${name}. ${TAKEN_ADVICE}`);
}

export async function restoreDocument(
  tx: Transaction,
  actor: Actor,
  id: string,
  version: number,
): Promise<KnowledgeDocument> {
  requireRole(actor, 'member', 'add knowledge');
  const earlier = await getDocument(tx, actor, id, version);
  return (await storeDocument(tx, actor, earlier.name, earlier, 'replace')).document;
}

/** One of the same name gets a new version and keeps its id, so that links to it stay good. */
export async function storeDocument(
  tx: Transaction,
  actor: Actor,
  name: string,
  content: Content,
  ifTaken: IfTaken | null,
): Promise<Stored> {
  requireRole(actor, 'member', 'add knowledge');
  const { workspaceId, memberId } = actor;
  const { text, parts, notes, originalId } = content;
  const stored = { text, parts: jsonb(parts), notes: jsonb(notes), originalId };
  const written = { ...stored, memberId, characters: text.length, createdAt: now };
  await lockByName(tx, `document ${workspaceId} ${name}`);
  const old = await tx
    .selectFrom('documents')
    .select([...LISTED, ...CONTENT])
    .where((eb) => eb.and({ workspaceId, name }))
    .forNoKeyUpdate()
    .executeTakeFirst();
  if (!old) {
    const adding = tx.insertInto('documents').values({ id: newId('doc'), workspaceId, name, ...written });
    return index(tx, actor, withIsoTimes(await adding.returning(LISTED).executeTakeFirstOrThrow()), content);
  }

  const { id, name: _name, original: _original, ...earlier } = old;
  if (old.text === text && (await mayBeOneFile(tx, old.originalId, originalId)))
    return { status: 'unchanged', document: withIsoTimes(old) };
  if (ifTaken === 'ask' || (!ifTaken && old.memberId !== memberId))
    return { status: 'taken', document: withIsoTimes(old) };
  await tx
    .insertInto('documentVersions')
    .values({ documentId: id, ...earlier, parts: jsonb(old.parts), notes: jsonb(old.notes) })
    .execute();
  const changed = await tx
    .updateTable('documents')
    .set({ ...written, version: old.version + 1 })
    .where('id', '=', id)
    .returning(LISTED)
    .executeTakeFirstOrThrow();
  return index(tx, actor, withIsoTimes(changed), content);
}

/** Two files with the same text can differ in their pictures. */
async function mayBeOneFile(db: Database, one: string | null, other: string | null): Promise<boolean> {
  if (!one || !other) return true;
  const hashes = await db.selectFrom('originals').select('sha256').distinct().where('id', 'in', [one, other]).execute();
  return hashes.length === 1;
}

async function index(tx: Transaction, actor: Actor, document: KnowledgeDocument, content: Content): Promise<Stored> {
  const { name, version } = document;
  await tx.deleteFrom('passages').where('documentId', '=', document.id).execute();
  const source = { shelf: shelfOf('knowledge', actor.workspaceId), documentId: document.id, heading: name };
  await addPassages(
    tx,
    placedPassagesOf(content).map((passage) => ({ ...source, ...passage, kind: 'document' })),
  );
  await recordAudit(tx, { ...actor, action: 'knowledge.added', target: name, details: { version } });
  return { status: 'added', document };
}

/** None spans two pages, so that each can be cited. */
function placedPassagesOf(content: Content): { text: string; place: Place }[] {
  return splitParts(content).flatMap(({ text, from: start, ...place }) => {
    let end = start;
    return cutIntoPassages(text).flatMap((piece) => {
      const from = end;
      end += piece.length;
      const isFar = from - start > NEAR_CHARACTERS;
      return piece.trim() ? [{ text: piece.trim(), place: isFar ? { ...place, from } : place }] : [];
    });
  });
}
