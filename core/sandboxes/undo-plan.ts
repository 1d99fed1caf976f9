import type { KeptFile, KeptReason, UndoPlan } from '../../contracts/sandboxes.ts';
import type { Entry } from '../../contracts/snapshot-format.ts';
import { treeOf } from '../snapshots/browse.ts';
import { changeBetween } from '../snapshots/changes.ts';
import type { Snapshot, SnapshotDeps } from '../snapshots/index.ts';
import { foldersAbove } from '../snapshots/paths.ts';
import { childOf, isFolder, type Placed, type Tree } from '../snapshots/tree.ts';
import { findSteps, type ChosenCalls } from './authorship.ts';
import { describeTraces, identityOf, tracePaths, type Trace } from './traces.ts';

export interface PlannedUndo extends Pick<UndoPlan, 'undone' | 'kept'> {
  /** In order. A path that its snapshot lacks is removed. */
  restores: { snapshotId: string | null; paths: string[]; modes?: string[] }[];
}

interface NearbyEntries {
  entries: Map<string, Entry>;
  children: Map<string, string[]>;
}

const REPOSITORY = /^(?:[^/]+\/)*?\.git(?=\/|$)/;

/** What it takes to undo some calls in the files of `current`, without touching anything that is not theirs alone. */
export async function planUndo(deps: SnapshotDeps, current: Snapshot, calls: ChosenCalls): Promise<PlannedUndo> {
  const tree = treeOf(deps, current);
  const traces = await tracePaths(tree, await findSteps(deps.db, tree, current.sandboxId, calls));
  const around = await readAround(tree, current, traces);
  const { rest, kept } = spareRepositories(traces, (some) => plan(some, around));
  const planned = plan(rest, around);
  return { ...planned, kept: [...planned.kept, ...kept] };
}

/**
 * A git repository is whole only as one thing, so one that others have worked in is kept as it is. Objects go only with
 * their repository: a branch or a tag that someone has made since can need them.
 */
function spareRepositories(
  traces: Trace[],
  tryOut: (traces: Trace[]) => PlannedUndo,
): { rest: Trace[]; kept: KeptFile[] } {
  const kept: KeptFile[] = [];
  const spared = new Set<Trace>();
  for (const [path, inside] of Map.groupBy(traces, (trace) => REPOSITORY.exec(trace.path)?.[0])) {
    const [first] = inside;
    if (!path || !first) continue;
    const trial = tryOut(inside);
    const goes = trial.restores.some(({ snapshotId, paths }) => !snapshotId && paths.includes(path));
    if (goes) continue;
    const isNew = first.path === path && !first.before;
    const reason = trial.kept[0]?.reason ?? (isNew && trial.undone.length > 0 ? 'changed_since' : undefined);
    if (reason) kept.push({ path, reason, fromSnapshotId: first.fromSnapshotId });
    for (const trace of inside) {
      if (reason || (!trace.before && trace.path.startsWith(`${path}/objects/`))) spared.add(trace);
    }
  }
  return { rest: traces.filter((trace) => !spared.has(trace)), kept };
}

function plan(traces: Trace[], { entries, children }: NearbyEntries): PlannedUndo {
  const kept: KeptFile[] = [];
  const undone = new Map<string, Trace>();
  const removed = new Set<string>();
  const modes: Trace[] = [];

  function keep({ path, before, after, fromSnapshotId }: Trace, reason: KeptReason): void {
    undone.delete(path);
    if (isLeaf(before) || isLeaf(after)) kept.push({ path, reason, fromSnapshotId });
  }

  // What was moved away from these places cannot go back there.
  const displaced = new Set(
    traces
      .filter(({ path, before, after }) => !after && entries.has(path) && !isSame(entries.get(path), before))
      .flatMap(({ before }) => identityOf(before) ?? []),
  );

  // Deepest first, since a folder goes only if all in it does.
  for (const trace of traces.toReversed()) {
    const { path, before, after, doubt } = trace;
    const now = entries.get(path);
    if (hasOtherMode(before, after) && hasOtherMode(before, now)) {
      if (!doubt && !hasOtherMode(after, now)) modes.push(trace);
      else kept.push({ path, reason: doubt ?? 'changed_since', fromSnapshotId: null });
    }
    if (isSame(now, before) || (!doubt && isSame(before, after))) continue;
    const holdsMore = children.get(path)?.some((child) => !removed.has(child));
    if (doubt || holdsMore || !isSame(now, after)) keep(trace, doubt ?? 'changed_since');
    else if (!before && displaced.has(identityOf(now) ?? '')) keep({ ...trace, fromSnapshotId: null }, 'moved');
    else {
      undone.set(path, trace);
      if (now && !(isLeaf(now) && isLeaf(before))) removed.add(path);
    }
  }
  const willBeLeaf = (path: string): boolean => isLeaf(undone.has(path) ? undone.get(path)?.before : entries.get(path));
  for (const trace of undone.values()) {
    if (trace.before && foldersAbove(trace.path).some(willBeLeaf)) keep(trace, 'changed_since');
  }

  const chosen = [...undone.values()].reverse();
  const gone = [...removed].filter((path) => !foldersAbove(path).some((folder) => removed.has(folder)));
  const restores: PlannedUndo['restores'] = [{ snapshotId: null, paths: gone }, ...putBack(chosen)].filter(
    ({ paths }) => paths.length > 0,
  );
  for (const [snapshotId, group] of Map.groupBy(modes, ({ fromSnapshotId }) => fromSnapshotId)) {
    restores.push({ snapshotId, paths: [], modes: group.map(({ path }) => path) });
  }
  return { undone: describeTraces([...chosen, ...modes.toReversed()]), kept: kept.reverse(), restores };
}

/** A folder comes back with its files. Restoring it by name would bring all that it held, so only an empty one is. */
function putBack(traces: Trace[]): PlannedUndo['restores'] {
  const filled = new Set(traces.flatMap(({ path, before }) => (before ? foldersAbove(path) : [])));
  const named = traces.filter(({ path, before }) =>
    before?.kind === 'folder' ? before.pages.length === 0 && !filled.has(path) : before,
  );
  return [...Map.groupBy(named, ({ fromSnapshotId }) => fromSnapshotId)].map(([snapshotId, group]) => ({
    snapshotId,
    paths: group.map(({ path }) => path),
  }));
}

/** The entries of every folder at or above a traced path, a level at a time. */
async function readAround(tree: Tree, { root }: Snapshot, traces: Trace[]): Promise<NearbyEntries> {
  const wanted = new Set(traces.flatMap(({ path }) => [path, ...foldersAbove(path)]));
  const [entries, children] = [new Map<string, Entry>(), new Map<string, string[]>()];
  for (let level = [await tree.top(root)]; level.length > 0;) {
    await tree.preload(level.map(({ path, entry }) => ({ path, pages: entry.pages })));
    const below: Placed[][] = [];
    for (const folder of level) {
      const inside = (await tree.entries(folder.path, folder.entry.pages)).map((entry) => childOf(folder, entry));
      for (const { path, entry } of inside) entries.set(path, entry);
      children.set(
        folder.path,
        inside.map(({ path }) => path),
      );
      below.push(inside);
    }
    level = below
      .flat()
      .filter(isFolder)
      .filter(({ path }) => wanted.has(path));
  }
  return { entries, children };
}

function isLeaf(entry: Entry | undefined): boolean {
  return entry !== undefined && entry.kind !== 'folder';
}

function hasOtherMode(one: Entry | undefined, other: Entry | undefined): boolean {
  return one?.kind === 'folder' && other?.kind === 'folder' && one.mode !== other.mode;
}

function isSame(one: Entry | undefined, other: Entry | undefined): boolean {
  return (one?.kind === 'folder' && other?.kind === 'folder') || !changeBetween(one, other);
}
