import { posix } from 'node:path';
import { sql, type RawBuilder } from 'kysely';
import { WORKSPACE } from '../../contracts/sandbox-protocol-constants.ts';
import { withoutAlias } from '../../contracts/user-data.ts';
import type { Database, Row } from '../platform/database.ts';
import { Refusal } from '../platform/errors.ts';
import type { Pair } from '../snapshots/changes.ts';
import type { Snapshot } from '../snapshots/index.ts';
import { foldersAbove } from '../snapshots/paths.ts';
import type { Tree } from '../snapshots/tree.ts';

// Who changed a path between two snapshots. A write, an edit, an upload and a restore name their paths. The rest is the
// work of whichever commands were under way, and is only certain if they were all ours.

/** Some calls, and the calls and undos of some runs. */
export interface ChosenCalls {
  runIds: string[];
  callIds?: string[];
}

/** `ours_if_written`: someone else's program ran too, but wrote nothing. */
export type Author = 'ours' | 'ours_if_written' | 'theirs' | 'uncertain';

/** Two snapshots between which a chosen call was under way. */
export interface Step {
  /** Null: an empty folder. */
  from: Snapshot | null;
  to: Snapshot;
  authorOf: (pair: Pair) => Author;
}

type Change = Pick<Row<'sandboxChanges'>, 'kind' | 'conversationId' | 'paths' | 'beside'> & {
  since: number;
  until: number;
  ours: boolean;
};

const allOurs = (): Author => 'ours';

export function isChosen({ runIds, callIds = [] }: ChosenCalls): RawBuilder<boolean> {
  return sql<boolean>`(kind in ('call', 'restore') and (run_id = any(${runIds}) or id = any(${callIds})) is true)`;
}

/** Oldest first. Steps in which nobody else was at work are joined. */
export async function findSteps(db: Database, tree: Tree, sandboxId: string, calls: ChosenCalls): Promise<Step[]> {
  const snapshots = await findSnapshotsAround(db, sandboxId, calls);
  const changes = await findChanges(db, sandboxId, calls, snapshots);
  const ourConversations = new Set(changes.filter(({ ours }) => ours).map(({ conversationId }) => conversationId));
  const steps: Step[] = [];
  let underWay: Change[] = [];
  for (const [index, to] of snapshots.entries()) {
    const from = snapshots[index - 1] ?? null;
    if (!to) continue;
    while ((changes.at(-1)?.since ?? Infinity) < to.number) underWay.push(...changes.splice(-1));
    underWay = underWay.filter(({ until }) => until > (from?.number ?? 0));
    if (!underWay.some(({ ours }) => ours)) continue;
    const authorOf = await judge(tree, { from, to }, underWay, ourConversations);
    const last = steps.at(-1);
    if (authorOf === allOurs && last?.authorOf === allOurs && last.to === from) last.to = to;
    else steps.push({ from, to, authorOf });
  }
  return steps;
}

/** From the last that is kept before the calls, or null if there is none, to the first that is kept after them. */
async function findSnapshotsAround(db: Database, sandboxId: string, calls: ChosenCalls): Promise<(Snapshot | null)[]> {
  const { since, until } = await db
    .selectFrom('sandboxChanges')
    .select([sql<number | null>`min(since_snapshot)`.as('since'), sql<number>`max(until_snapshot)`.as('until')])
    .where('sandboxId', '=', sandboxId)
    .whereRef('untilSnapshot', '>', 'sinceSnapshot')
    .where(isChosen(calls))
    .executeTakeFirstOrThrow();
  if (since === null) return [];
  const kept = db.selectFrom('snapshots').where('sandboxId', '=', sandboxId);
  const first = kept.select(sql<number>`coalesce(max(number), 0)`.as('first')).where('number', '<=', since);
  const last = kept.select(sql<number>`min(number)`.as('last')).where('number', '>=', until);
  const found = await kept
    .selectAll()
    .where('number', '>=', first)
    .where('number', '<=', last)
    .orderBy('number')
    .execute();
  return found[0] && found[0].number <= since ? found : [null, ...found];
}

/** Those that began last come first. A checkpoint that names no paths changed none. */
function findChanges(
  db: Database,
  sandboxId: string,
  calls: ChosenCalls,
  around: (Snapshot | null)[],
): Promise<Change[]> {
  return db
    .selectFrom('sandboxChanges')
    .select(['kind', 'conversationId', 'paths', 'beside', 'sinceSnapshot as since', 'untilSnapshot as until'])
    .select(isChosen(calls).as('ours'))
    .where('sandboxId', '=', sandboxId)
    .whereRef('untilSnapshot', '>', 'sinceSnapshot')
    .where('untilSnapshot', '>', around[0]?.number ?? 0)
    .where('sinceSnapshot', '<', around.at(-1)?.number ?? 0)
    .where((eb) => eb.or([eb('kind', '!=', 'checkpoint'), eb('paths', 'is not', null)]))
    .orderBy('sinceSnapshot', 'desc')
    .$castTo<Change>()
    .execute();
}

async function judge(
  tree: Tree,
  { from, to }: Omit<Step, 'authorOf'>,
  changes: Change[],
  ourConversations: Set<string | null>,
): Promise<Step['authorOf']> {
  const since = from?.number ?? 0;
  const [ours, theirs] = [changes.filter((change) => change.ours), changes.filter((change) => !change.ours)];
  const programs = changes
    .flatMap(({ beside }) => beside)
    .filter(({ snapshot }) => snapshot > since && snapshot <= to.number)
    .filter(({ conversationId }) => !ourConversations.has(conversationId));
  const weRanCommands = ours.some(({ paths }) => !paths);
  const theyRanCommands =
    theirs.some(({ paths }) => !paths) ||
    programs.some(({ wroteNothing }) => !wroteNothing) ||
    hasGap(changes, since, to.number);
  if (weRanCommands && !theyRanCommands && theirs.length + programs.length === 0) return allOurs;

  // Where retention has dropped the snapshots in between, a path may have had several authors in turn.
  const thinned = to.number - since > 1;
  const [weNamed, theyNamed] = [await namedBy(tree, to, ours), await namedBy(tree, to, theirs)];
  return (pair) => {
    if (weNamed(pair)) return theyNamed(pair) || (thinned && theyRanCommands) ? 'uncertain' : 'ours';
    if (!weRanCommands) return 'theirs';
    if (theyNamed(pair)) return thinned ? 'uncertain' : 'theirs';
    if (theyRanCommands) return 'uncertain';
    return programs.length > 0 ? 'ours_if_written' : 'ours';
  };
}

/** Whether some snapshot was taken with no change under way, which leaves a background program as its author. */
function hasGap(byBeginning: Change[], since: number, until: number): boolean {
  let covered = since;
  for (const change of byBeginning) if (change.since <= covered) covered = Math.max(covered, change.until);
  return covered < until;
}

/** A named path stands for all below it, and for the folders that were made on the way to it. */
async function namedBy(tree: Tree, snapshot: Snapshot, changes: Change[]): Promise<(pair: Pair) => boolean> {
  const named = new Set<string>();
  for (const { kind, paths } of changes) {
    for (const given of paths ?? []) {
      const path = posix.relative(WORKSPACE, withoutAlias(posix.resolve(WORKSPACE, given)));
      named.add(kind === 'restore' ? path : await throughLinks(tree, snapshot, path));
    }
  }
  const onTheWay = new Set([...named].flatMap(foldersAbove));
  return ({ path, before }) =>
    [path, ...foldersAbove(path)].some((one) => named.has(one)) || (onTheWay.has(path) && before?.kind !== 'folder');
}

async function throughLinks(tree: Tree, { root }: Snapshot, path: string): Promise<string> {
  try {
    return (await tree.find(root, path, 'all'))?.path ?? path;
  } catch (error) {
    // Outside the workspace.
    if (error instanceof Refusal && error.code === 'invalid') return path;
    throw error;
  }
}
