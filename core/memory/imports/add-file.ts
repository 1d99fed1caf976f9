import { MAX_READ_LENGTH } from '../../../contracts/knowledge.ts';
import { splitParts, type Part } from '../../../contracts/places.ts';
import type { Database } from '../../platform/database.ts';
import { Refusal } from '../../platform/errors.ts';
import { truncate } from '../../platform/text.ts';
import { readWhole } from '../../sandboxes/read-document.ts';
import type { Throwaway } from '../../sandboxes/throwaway.ts';
import { findActor } from '../../tenancy/actor.ts';
import { storeDocument } from '../put-document.ts';
import { settle, updateOpen, type OpenFile, type Progress } from './open-file.ts';

const LIMITS = { characters: MAX_READ_LENGTH, seconds: 4 * 3600 };
const OVER = {
  characters: `It has over ${MAX_READ_LENGTH.toLocaleString('en')} characters of text. Split it.`,
  seconds: `It takes over ${LIMITS.seconds / 3600} hours to read. Split it.`,
};
/** How the reader names what it left out. */
const OMISSION = /\[Not shown: ([^\n[]{1,600})\]/g;
/** A scan whose text was read. The original shows how it looks. */
const RECOGNIZED = / as it looks\b/;

/** The very same file under the same name need not be read again, unless it is meant to replace that reading. */
export async function findUnchanged(
  db: Database,
  { workspaceId, name, sha256, ifTaken }: OpenFile,
): Promise<{ documentId: string; version: number } | undefined> {
  if (ifTaken === 'replace') return undefined;
  return db
    .selectFrom('documents')
    .innerJoin('originals', 'originals.id', 'documents.originalId')
    .select(['documents.id as documentId', 'version'])
    .where((eb) => eb.and({ 'documents.workspaceId': workspaceId, 'documents.name': name, sha256 }))
    .executeTakeFirst();
}

export async function addFile(
  { db }: { db: Database },
  box: Throwaway,
  file: OpenFile & { path: string },
  show: (progress: Progress) => void,
): Promise<void> {
  const { path, fileName: name, originalId } = file;
  const onProgress = (place: string, progress: number | null): void => show({ progress, detail: place || null });
  const { cut, ...reading } = await readWhole(box, { path, name, limits: LIMITS, onProgress });
  if (cut) throw new Refusal('too_large', OVER[cut]);
  const leftOut = describeOmissions(reading);
  if (!reading.text.replaceAll(OMISSION, '').trim())
    throw new Refusal('invalid', leftOut ? `No text was found in it. ${leftOut}` : 'It is empty, or has no text.');

  await db.transaction().execute(async (tx) => {
    if (!(await updateOpen(tx, file, { status: 'reading' }))) return;
    const actor = await findActor(tx, file.memberId);
    if (!actor) throw new Refusal('forbidden', 'Its sender has left the workspace.');
    const { status, document } = await storeDocument(tx, actor, file.name, { ...reading, originalId }, file.ifTaken);
    const whose = document.memberId === actor.memberId ? 'You have' : 'Another member has';
    const detail = { added: leftOut, unchanged: null, taken: `${whose} added a document of this name.` }[status];
    await settle(tx, file, { status, detail, documentId: document.id, version: document.version });
  });
}

function describeOmissions(reading: { text: string; parts: Part[] }): string | null {
  const all = splitParts(reading)
    .flatMap(({ text, member = 'a file in it' }) =>
      Array.from(text.matchAll(OMISSION), ([, what = '']) => what.replace(/^this file\b/, () => member)),
    )
    .filter((what) => !RECOGNIZED.test(what));
  if (all.length === 0) return null;
  const kinds = [...Map.groupBy(all, (what) => what)].map(
    ([what, { length }]) => `${truncate(what.replace(/\.$/, ''), 200)}${length > 1 ? ` (${length} times)` : ''}`,
  );
  return `Not read: ${kinds.slice(0, 3).join('; ')}${kinds.length > 3 ? `; and ${kinds.length - 3} more` : ''}.`;
}
