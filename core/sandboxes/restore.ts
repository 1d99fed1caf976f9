import { setTimeout as sleep } from 'node:timers/promises';
import type { UndoPlan } from '../../contracts/sandboxes.ts';
import { isOutage, Refusal } from '../platform/errors.ts';
import type { Services } from '../platform/services.ts';
import { describeOutdated, outdatedIn, restoreSnapshot, type Snapshot } from '../snapshots/index.ts';
import type { ChosenCalls } from './authorship.ts';
import type { NewChange } from './changes.ts';
import type { OpenSandbox } from './open.ts';
import { isTooLarge } from './saver.ts';
import { planUndo, type PlannedUndo } from './undo-plan.ts';

// Whatever is overwritten here is in a snapshot first, so a restore can itself be undone.

type Deps = Pick<Services, 'db' | 'objects'>;
type Cause = Pick<NewChange, 'title' | 'conversationId' | 'runId'>;

export interface Restore {
  title: string;
  /** Null: an empty folder. */
  snapshotId: string | null;
  paths?: string[];
  /** Go on even if the files cannot be saved. */
  discardUnsaved?: boolean;
}

/** A file that was written just before it was saved cannot be told from one that is still being written. */
const PAUSES_MS = [60, 300, 2100];
const REFUSED = 'Nothing was changed, since this sandbox has work that is in no snapshot.';
const WAY_OUT = 'To give that work up, repeat this with --discard-unsaved.';

/** Returns the snapshot that holds what was there before, unless that was given up. */
export function restoreFiles(deps: Deps, sandbox: OpenSandbox, restore: Restore): Promise<Snapshot | undefined> {
  const { title, snapshotId, paths } = restore;
  return whileWrittenTo(async () => {
    const saved = await saveBeforeRestore(sandbox, restore);
    // The sandbox checks named paths itself. The whole folder is only restored where nothing runs.
    const outdated = saved && !paths && !restore.discardUnsaved ? outdatedIn(saved) : [];
    if (outdated.length > 0) throw new Refusal('invalid', `${REFUSED} ${describeOutdated(outdated)} ${WAY_OUT}`);
    const savedRoot = paths && !restore.discardUnsaved ? saved?.root : undefined;
    await restoreSnapshot(deps, { snapshotId, connection: sandbox.connection, paths, savedRoot });
    await recordRestore(sandbox, { title }, paths, saved);
    return saved;
  });
}

export function saveBeforeRestore(sandbox: OpenSandbox, restore: Restore): Promise<Snapshot | undefined> {
  const saving = saveFirst(sandbox, { title: restore.title }, WAY_OUT);
  return restore.discardUnsaved ? saving.catch(() => undefined) : saving;
}

/** Planned against the files as they are now, so what changed after the list was shown is kept too. */
export async function undoCalls(
  deps: Deps,
  sandbox: OpenSandbox,
  calls: ChosenCalls,
  cause: Cause,
): Promise<Pick<UndoPlan, 'undone' | 'kept'>> {
  let first: PlannedUndo | undefined;
  return whileWrittenTo(async () => {
    const saved = await saveFirst(sandbox, cause, 'Then resume this run.');
    const { restores, kept, undone } = await planUndo(deps, saved, calls);
    first ??= { restores, kept, undone };
    const done: string[][] = [];
    try {
      for (const restore of restores) {
        await restoreSnapshot(deps, { ...restore, connection: sandbox.connection, savedRoot: saved.root });
        done.push(restore.paths);
      }
    } finally {
      if (done.length > 0) await recordRestore(sandbox, cause, done.flat(), saved);
    }
    const keptPaths = new Set(kept.map(({ path }) => path));
    return { undone: first.undone.filter(({ path }) => !keptPaths.has(path)), kept };
  });
}

function saveFirst({ saver }: OpenSandbox, { title }: Cause, wayOut: string): Promise<Snapshot> {
  return saver.rescue({ kind: 'checkpoint', title }).catch((error: unknown) => {
    if (!(error instanceof Refusal) || isOutage(error)) throw error;
    throw new Refusal(error.code, `${REFUSED} ${error.message} ${wayOut}`);
  });
}

async function recordRestore(
  { saver }: OpenSandbox,
  cause: Cause,
  paths: string[] | undefined,
  saved: Snapshot | undefined,
): Promise<void> {
  await saver.rescue({ ...cause, kind: 'restore', paths, sinceSnapshot: saved?.number }).catch((error: unknown) => {
    // The files are restored all the same, and the sandbox says that it is over its quota.
    if (!isTooLarge(error)) throw error;
  });
}

/** Other commands go on meanwhile. The sandbox refuses to overwrite what they wrote after the snapshot. */
async function whileWrittenTo<Result>(attempt: () => Promise<Result>): Promise<Result> {
  for (const pause of PAUSES_MS) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof Refusal && error.code === 'conflict')) throw error;
      await sleep(pause);
    }
  }
  return attempt();
}
