import { describeClutter, isClutter } from '../../../contracts/clutter.ts';
import { MAX_NAME_LENGTH } from '../../../contracts/knowledge.ts';
import type { Transaction } from '../../platform/database.ts';
import { Refusal } from '../../platform/errors.ts';
import { derivedId } from '../../platform/ids.ts';
import type { Services } from '../../platform/services.ts';
import { storable, truncate } from '../../platform/text.ts';
import { unpackZip } from '../../sandboxes/read-document.ts';
import type { Throwaway } from '../../sandboxes/throwaway.ts';
import { storeOriginal } from '../originals.ts';
import { settle, updateOpen, type OpenFile, type Progress } from './open-file.ts';
import { lockImport, queueFile } from './queue.ts';

const DEEPEST = 3;
const ZIP = /\.zip$/i;

export const isZip = ({ fileName }: OpenFile): boolean => ZIP.test(fileName);

/** Each of its files joins the import. A second attempt passes over those that the first got to. */
export async function unpackFile(
  stores: Pick<Services, 'db' | 'objects'>,
  box: Throwaway,
  zip: OpenFile & { path: string },
  show: (progress: Progress) => void,
): Promise<void> {
  const { db } = stores;
  if (zip.depth >= DEEPEST) throw new Refusal('invalid', `It is inside ${DEEPEST} other zips. Unpack those first.`);
  const all = await Array.fromAsync(unpackZip(box, { path: zip.path, name: zip.fileName }));
  const entries = all.map((entry) => ({ ...entry, name: storable(entry.name) }));
  const wanted = entries.filter(({ name }) => !isClutter(name));
  if (wanted.length === 0) throw new Refusal('invalid', 'It holds no files, or only hidden ones.');
  const nameOf = namer(zip, wanted);
  const { importId, workspaceId, memberId, ifTaken } = zip;

  for (const [index, entry] of wanted.entries()) {
    show({ progress: index / wanted.length, detail: `Unpacking ${index + 1} of ${wanted.length}` });
    const [id, name] = [derivedId('file', zip.id, index), nameOf(entry.name)];
    if (await db.selectFrom('importedFiles').select('id').where('id', '=', id).executeTakeFirst()) continue;
    const file = { id, importId, workspaceId, memberId, ifTaken, name, depth: zip.depth + 1 };
    async function queue(tx: Transaction, more: Partial<Parameters<typeof queueFile>[1]>): Promise<void> {
      await lockImport(tx, importId);
      if (await updateOpen(tx, zip, { status: 'reading' })) await queueFile(tx, { ...file, ...more });
    }
    const refuse = (detail: string): Promise<void> =>
      db.transaction().execute((tx) => queue(tx, { name: truncate(name, MAX_NAME_LENGTH), status: 'refused', detail }));

    if ('failed' in entry) await refuse(asSentence(entry.failed));
    else if (name.length > MAX_NAME_LENGTH) await refuse(`Its name has over ${MAX_NAME_LENGTH} characters.`);
    else {
      const content = box.run('cat', ['--', entry.path], { seconds: 300 });
      await storeOriginal(stores, { workspaceId, name }, content, (tx, { id: originalId, bytes }) =>
        queue(tx, { originalId, bytes }),
      );
    }
  }
  const clutter = entries.map(({ name }) => name).filter(isClutter);
  await settle(db, zip, { status: 'unpacked', detail: clutter.length > 0 ? describeClutter(clutter) : null });
}

/** As a file manager unpacks it: into a folder named for the zip, unless it holds just one folder. */
function namer({ name, renamed }: OpenFile, entries: { name: string }[]): (entry: string) => string {
  const stepsOf = (path: string): string[] => path.split('/').filter((step) => !['', '.', '..'].includes(step));
  const paths = entries.map((entry) => stepsOf(entry.name));
  const hasOwnFolder = paths.every((steps) => steps.length > 1 && steps[0] === paths[0]?.[0]);
  const folder = stepsOf(name.replace(ZIP, ''));
  return (entry) => {
    const steps = stepsOf(entry);
    if (!hasOwnFolder) return [...folder, ...steps].join('/');
    return (renamed ? [...folder, ...steps.slice(1)] : [...folder.slice(0, -1), ...steps]).join('/');
  };
}

function asSentence(cause: string): string {
  return `${cause.charAt(0).toUpperCase()}${storable(truncate(cause, 1000)).slice(1).replace(/\.$/, '')}.`;
}
