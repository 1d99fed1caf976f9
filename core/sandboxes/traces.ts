import type { KeptReason, TracedChange } from '../../contracts/sandboxes.ts';
import type { Entry } from '../../contracts/snapshot-format.ts';
import { changeBetween, changesAt, differences, type Pair } from '../snapshots/changes.ts';
import { foldersAbove } from '../snapshots/paths.ts';
import type { Tree } from '../snapshots/tree.ts';
import type { Step } from './authorship.ts';

/** A path as some calls found it and as they left it. */
export interface Trace extends Pair {
  fromSnapshotId: string | null;
  toSnapshotId: string;
  /** Why the difference may not be all their work. */
  doubt?: KeptReason;
}

/** Shallow paths first. */
export async function tracePaths(tree: Tree, steps: Step[]): Promise<Trace[]> {
  const traces = new Map<string, Trace>();
  for (const { from, to, authorOf } of steps) {
    const pairs = await Array.fromAsync(differences(tree, from, to));
    const earlier = new Set(pairs.map(({ before }) => identityOf(before)));
    for (const pair of pairs) {
      const author = changeBetween(pair.before, pair.after) && authorOf(pair);
      if (!author || author === 'theirs') continue;
      const known = traces.get(pair.path);
      const trace = known ?? { ...pair, fromSnapshotId: from?.id ?? null, toSnapshotId: to.id };
      if (known && changeBetween(known.after, pair.before)) trace.doubt ??= 'changed_since';
      if (author === 'uncertain' || (author === 'ours_if_written' && !isWritten(pair, earlier)))
        trace.doubt ??= 'uncertain';
      traces.set(pair.path, Object.assign(trace, { after: pair.after, toSnapshotId: to.id }));
    }
  }
  const byDepth = Map.groupBy(traces.values(), ({ path }) => path.split('/').length);
  return [...byDepth]
    .sort(([one], [other]) => one - other)
    .flatMap(([, level]) => level.sort((one, other) => (one.path < other.path ? -1 : 1)));
}

/** Whether it takes more than moving, deleting or touching. A new folder is undone only with all that it holds. */
function isWritten({ before, after }: Pair, earlier: Set<string | undefined>): boolean {
  if (after?.kind === 'folder') return !before && after.pages.length > 0;
  const identity = identityOf(after);
  return identity !== undefined && !earlier.has(identity);
}

/** A file keeps its content and its time when it is moved. */
export function identityOf(entry: Entry | undefined): string | undefined {
  return entry?.kind === 'file' && entry.size > 0 ? `${entry.mtime} ${entry.chunks.join()}` : undefined;
}

/** A folder that came or went is told by its contents. */
export function describeTraces(traces: Trace[]): TracedChange[] {
  const changes = traces.flatMap(({ fromSnapshotId, toSnapshotId, doubt, ...pair }) =>
    changesAt(pair).map((change) => ({ ...change, fromSnapshotId, toSnapshotId, shared: doubt !== undefined })),
  );
  const filled = new Set(changes.flatMap(({ path }) => foldersAbove(path)));
  return changes.filter(({ path, kind, change }) => kind !== 'folder' || change === 'changed' || !filled.has(path));
}
