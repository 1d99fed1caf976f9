import { isUtf8 } from 'node:buffer';
import { buffer } from 'node:stream/consumers';
import { FILE_HEADERS_ONLY, formatPatch, structuredPatch } from 'diff';
import type { ChangeKind, FileChange, FileChanges, FileDiff, FileVersion } from '../../contracts/files.ts';
import { sameHashes, shownPath, type Entry, type Hash } from '../../contracts/snapshot-format.ts';
import { Refusal } from '../platform/errors.ts';
import { inBatches } from './batches.ts';
import { contentOf, describe, treeOf, type SnapshotRef } from './browse.ts';
import { absolute, splitPath } from './paths.ts';
import type { SnapshotDeps } from './store.ts';
import { childOf, isFolder, Tree, type Placed } from './tree.ts';

export const CHANGES_LISTED = 1000;
const FOLDERS_A_FETCH = 200;
const MAX_DIFF_BYTES = 1024 * 1024;
/** The cost of a diff grows with the square of this. */
const MAX_DIFF_EDITS = 2000;
const SNAPSHOTS_A_FETCH = 1000;

export interface Pair {
  path: string;
  before: Entry | undefined;
  after: Entry | undefined;
}

/** A new modification time alone is no change. */
export async function listChanges(
  deps: SnapshotDeps,
  from: SnapshotRef | null,
  to: SnapshotRef,
  { limit = CHANGES_LISTED } = {},
): Promise<FileChanges> {
  const changes: FileChange[] = [];
  for await (const pair of differences(treeOf(deps, to), from, to)) {
    changes.push(...changesAt(pair));
    if (changes.length > limit) return { changes: changes.slice(0, limit), truncated: true };
  }
  return { changes, truncated: false };
}

/** The entries of the pages that differ, and so every path that does. Shallow paths first. */
export async function* differences(tree: Tree, from: SnapshotRef | null, to: SnapshotRef): AsyncGenerator<Pair> {
  const before = from ? (await tree.top(from.root)).entry : undefined;
  let level: Pair[] = [{ path: '', before, after: (await tree.top(to.root)).entry }];
  while (level.length > 0) {
    const deeper: Pair[] = [];
    for (const batch of inBatches(level, FOLDERS_A_FETCH)) {
      const folders = batch.map((folder) => {
        const [old, current] = [new Set(pagesOf(folder.before)), new Set(pagesOf(folder.after))];
        return { folder, gone: [...old.difference(current)], come: [...current.difference(old)] };
      });
      await tree.preload(folders.map(({ folder, gone, come }) => ({ path: folder.path, pages: [...gone, ...come] })));
      for (const { folder, gone, come } of folders) {
        for (const pair of pairUp(
          folder,
          await tree.entries(folder.path, gone),
          await tree.entries(folder.path, come),
        )) {
          yield pair;
          if (!sameHashes(pagesOf(pair.before), pagesOf(pair.after))) deeper.push(pair);
        }
      }
    }
    level = deeper;
  }
}

function pagesOf(entry: Entry | undefined): Hash[] {
  return entry?.kind === 'folder' ? entry.pages : [];
}

function pairUp(folder: Pair, gone: Entry[], come: Entry[]): Pair[] {
  const pairs = new Map<string, Pair>();
  for (const before of gone) pairs.set(before.name, { path: childOf(folder, before).path, before, after: undefined });
  for (const after of come) {
    pairs.set(after.name, { path: childOf(folder, after).path, before: pairs.get(after.name)?.before, after });
  }
  return [...pairs].sort(([one], [other]) => (one < other ? -1 : 1)).map(([, pair]) => pair);
}

export function changesAt({ path, before, after }: Pair): FileChange[] {
  if (before && after && (before.kind === 'folder') !== (after.kind === 'folder')) {
    return [...changesAt({ path, before, after: undefined }), ...changesAt({ path, before: undefined, after })];
  }
  const change = changeBetween(before, after);
  const entry = after ?? before;
  // A folder that came or went is told by its contents.
  if (!change || !entry || (change !== 'changed' && pagesOf(entry).length > 0)) return [];
  return [{ path, change, kind: entry.kind, ...sizes(before, after) }];
}

export function changeBetween(before: Entry | undefined, after: Entry | undefined): ChangeKind | null {
  if (!before || !after) return before ? 'removed' : after ? 'added' : null;
  if (before.kind === 'link' || after.kind === 'link') {
    return before.kind === 'link' && after.kind === 'link' && before.target === after.target ? null : 'changed';
  }
  const sameContent =
    before.kind === 'file' && after.kind === 'file'
      ? sameHashes(before.chunks, after.chunks)
      : before.kind === after.kind;
  return sameContent && before.mode === after.mode ? null : 'changed';
}

function sizes(before: Entry | undefined, after: Entry | undefined): Pick<FileChange, 'sizeBefore' | 'sizeAfter'> {
  const size = (entry: Entry | undefined): number | null =>
    entry?.kind === 'link' ? entry.target.length : (entry?.size ?? null);
  return { sizeBefore: size(before), sizeAfter: size(after) };
}

/** A link is compared by where it points. */
export async function diffFile(
  deps: SnapshotDeps,
  from: SnapshotRef | null,
  to: SnapshotRef,
  path: string,
): Promise<FileDiff> {
  const relative = splitPath(path).join('/');
  const [before, after] = await Promise.all([from && side(deps, from, relative), side(deps, to, relative)]);
  if (!before && !after) throw new Refusal('not_found', `There is no file ${absolute(relative)} in either snapshot.`);
  const diff = {
    path: relative,
    change: changeBetween(before?.entry, after?.entry),
    ...sizes(before?.entry, after?.entry),
  };
  const contents = [before, after].flatMap((one) => (one ? [one.content] : []));
  if (contents.some((content) => content && (content.includes(0) || !isUtf8(content)))) {
    return { ...diff, format: 'binary', patch: null };
  }
  const patch = contents.includes(undefined)
    ? undefined
    : patchOf(relative, before?.content?.toString(), after?.content?.toString());
  return patch === undefined ? { ...diff, format: 'too_large', patch: null } : { ...diff, format: 'text', patch };
}

/** Undefined if the texts differ too much. */
function patchOf(path: string, before: string | undefined, after: string | undefined): string | undefined {
  const oldFileName = before === undefined ? '/dev/null' : `a/${path}`;
  const newFileName = after === undefined ? '/dev/null' : `b/${path}`;
  // Against nothing, the cost is only linear.
  const options = { context: 3, maxEditLength: before && after ? MAX_DIFF_EDITS : MAX_DIFF_BYTES };
  const patch = structuredPatch(oldFileName, newFileName, before ?? '', after ?? '', undefined, undefined, options);
  return patch && formatPatch(patch, FILE_HEADERS_ONLY);
}

/** The content is left out if it is too large to compare. */
async function side(
  deps: SnapshotDeps,
  snapshot: SnapshotRef,
  path: string,
): Promise<{ entry: Entry; content: Buffer | undefined } | undefined> {
  const tree = treeOf(deps, snapshot);
  const entry = (await tree.find(snapshot.root, path, 'none'))?.entry;
  if (!entry || entry.kind === 'folder') return undefined;
  if (entry.kind === 'link') return { entry, content: Buffer.from(`${shownPath(entry.target)}\n`) };
  return { entry, content: entry.size > MAX_DIFF_BYTES ? undefined : await buffer(contentOf(tree, { path, entry })) };
}

/** The versions of a file in a sandbox's snapshots, newest first. */
export async function fileHistory(deps: SnapshotDeps, sandboxId: string, path: string): Promise<FileVersion[]> {
  const names = splitPath(path);
  const snapshots = await deps.db
    .selectFrom('snapshots')
    .select(['id', 'storeId', 'root', 'createdAt', 'runId'])
    .where('sandboxId', '=', sandboxId)
    .orderBy('number', 'desc')
    .execute();
  const files: (Placed | undefined)[] = [];
  for (const batch of inBatches(snapshots, SNAPSHOTS_A_FETCH)) files.push(...(await findInEach(deps, batch, names)));
  return snapshots.flatMap(({ id, createdAt, runId }, index) => {
    const file = files[index];
    const change = changeBetween(files[index + 1]?.entry, file?.entry);
    if (!change) return [];
    return [{ snapshotId: id, createdAt: createdAt.toISOString(), runId, change, file: file ? describe(file) : null }];
  });
}

/** The snapshots descend together, so that each level is one fetch. */
async function findInEach(
  deps: SnapshotDeps,
  snapshots: SnapshotRef[],
  names: string[],
): Promise<(Placed | undefined)[]> {
  const tree = new Tree(deps, snapshots[0]?.storeId ?? '');
  await tree.preload([{ path: '', pages: snapshots.map(({ root }) => root) }]);
  let found: (Placed | undefined)[] = await Promise.all(snapshots.map(({ root }) => tree.top(root)));
  for (const name of names) {
    const small = found.filter(isFolder).filter(({ entry }) => entry.pages.length === 1);
    await tree.preload(small.map((folder) => ({ path: folder.path, pages: folder.entry.pages })));
    const next: typeof found = [];
    for (const folder of found) next.push(isFolder(folder) ? await tree.child(folder, name) : undefined);
    found = next;
  }
  return found.map((one) => (one?.entry.kind === 'folder' ? undefined : one));
}
