import { sql } from 'kysely';
import type { BackgroundWork } from '../../platform/background.ts';
import { againIf } from '../../platform/chores.ts';
import type { Database } from '../../platform/database.ts';
import { isOutage, messageOf, Refusal } from '../../platform/errors.ts';
import type { Services } from '../../platform/services.ts';
import type { Throwaway, UseThrowaway } from '../../sandboxes/throwaway.ts';
import { originalKey } from '../originals.ts';
import { addFile, findUnchanged } from './add-file.ts';
import { settle, updateOpen, type OpenFile, type Progress } from './open-file.ts';
import { isZip, unpackFile } from './unpack.ts';

type Deps = Pick<Services, 'db' | 'objects' | 'log'>;

/** After this long a round takes no further file, and its member goes to the end of the line for a sandbox. */
const ROUND_MS = 20_000;
const PROGRESS_MS = 1000;
/** A file that breaks its sandbox this often is refused. */
const MOST_FAULTS = 3;

/** A member has one workflow, which reads one file at a time. So no import takes more than one of the sandboxes. */
export const importKnowledge = (throwaway: UseThrowaway): BackgroundWork => ({
  name: 'import knowledge',
  workflow: 'importKnowledge',
  seconds: 0.1,
  wakeOn: ['importedFiles'],
  pending: sql`select member_id, workspace_id, queued_at from imported_files where status in ('waiting', 'reading')`,
  round: async (deps, memberId, signal) => againIf(await readForAWhile(deps, throwaway, memberId, signal)),
});

/** Returns whether it found any file to read. */
export async function readForAWhile(
  deps: Deps,
  throwaway: UseThrowaway,
  memberId: string,
  signal?: AbortSignal,
): Promise<boolean> {
  const { db } = deps;
  let file = await nextFile(db, memberId);
  if (!file) return false;
  const stopped = new AbortController();
  let progress: Progress = { progress: null, detail: null };
  const show = (shown: Progress): void => void (progress = shown);
  const options = {
    asker: { memberId },
    signal: AbortSignal.any(signal ? [signal, stopped.signal] : [stopped.signal]),
    background: true,
    report: (detail: string) => show({ progress: null, detail }),
  };

  try {
    await throwaway(options, async (box) => {
      for (const end = Date.now() + ROUND_MS; Date.now() < end && (file = await nextFile(db, memberId));) {
        show({ progress: null, detail: null });
        if (!(await updateOpen(db, file, { status: 'reading' }))) continue;
        using _saving = keepSaving(db, file, () => progress, stopped);
        await takeIn(deps, box, file, show);
      }
    });
  } catch (error) {
    signal?.throwIfAborted();
    if (stopped.signal.aborted) return true;
    if (isOutage(error) || !file) throw error;
    await blame(deps, file, error);
  }
  return true;
}

/** Saves the progress now and then, which also reveals that the import was stopped. */
function keepSaving(db: Database, file: OpenFile, progress: () => Progress, stopped: AbortController): Disposable {
  let isOver = false;
  const timer = setTimeout(() => void save(), PROGRESS_MS);
  async function save(): Promise<void> {
    const isOpen = await updateOpen(db, file, progress()).catch(() => true);
    if (isOver) return;
    if (isOpen) timer.refresh();
    else stopped.abort();
  }
  return {
    [Symbol.dispose]() {
      isOver = true;
      clearTimeout(timer);
    },
  };
}

/** The newest import goes first, so that one file need not wait for the same member's thousand. */
function nextFile(db: Database, memberId: string): Promise<OpenFile | undefined> {
  return db
    .selectFrom('importedFiles')
    .innerJoin('originals', 'originals.id', 'importedFiles.originalId')
    .selectAll('importedFiles')
    .select(['originals.id as originalId', 'originals.name as fileName', 'sha256'])
    .where('memberId', '=', memberId)
    .where(sql<boolean>`status in ('waiting', 'reading')`)
    .orderBy('importId', 'desc')
    .orderBy('queuedAt')
    .limit(1)
    .executeTakeFirst();
}

async function takeIn(deps: Deps, box: Throwaway, file: OpenFile, show: (shown: Progress) => void): Promise<void> {
  const unchanged = await findUnchanged(deps.db, file);
  if (unchanged) return settle(deps.db, file, { status: 'unchanged', ...unchanged });
  const content = await deps.objects.stream(originalKey({ workspaceId: file.workspaceId, id: file.originalId }));
  const path = await box.put(file.fileName, content);
  await (isZip(file) ? unpackFile : addFile)(deps, box, { ...file, path }, show);
}

/** The round ends with a refusal, so the next file gets a sandbox that this one has not touched. */
async function blame({ db, log }: Deps, file: OpenFile, error: unknown): Promise<void> {
  if (error instanceof Refusal) return settle(db, file, { status: 'refused', detail: causeOf(error, file) });
  log.error({ fileId: file.id, err: error }, 'A file could not be imported');
  if (file.faults + 1 < MOST_FAULTS) await updateOpen(db, file, { faults: file.faults + 1 });
  else await settle(db, file, { status: 'refused', detail: `It failed ${MOST_FAULTS} times: ${messageOf(error)}` });
}

/** The reader's sentence begins with the file's name, beside which it is shown anyway. */
function causeOf({ message }: Refusal, { fileName }: OpenFile): string {
  const cause = message.split(`Cannot read ${fileName}: `).at(-1) ?? message;
  return cause.charAt(0).toUpperCase() + cause.slice(1);
}
