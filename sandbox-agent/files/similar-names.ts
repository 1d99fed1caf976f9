import { lstat, readdir } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { UPLOADS, WORKSPACE } from '../../contracts/sandbox-protocol-constants.ts';

const MOST_NAMED = 3;
const LEAST_LIKENESS = 0.5;
const USUAL_FOLDERS = [WORKSPACE, UPLOADS, `${WORKSPACE}/outputs`];

const exists = (path: string): Promise<boolean> => lstat(path).then(Boolean, () => false);
const namesIn = (folder: string): Promise<string[]> => readdir(folder).catch(() => []);

/** macOS puts a narrow space in a screenshot's name and splits accents from letters. A model types neither. */
function asTyped(name: string): string {
  return name
    .normalize('NFC')
    .replaceAll(/\p{Zs}/gu, ' ')
    .replaceAll(/\p{Cf}/gu, '');
}

/** The path, with each missing part replaced by the one name in its folder that looks the same. */
export async function findLookAlike(path: string): Promise<string> {
  if (await exists(path)) return path;
  let found = '/';
  for (const name of path.split('/')) {
    const wanted = asTyped(name);
    const others = (await exists(join(found, name))) ? [] : await namesIn(found);
    const [alike = name, another] = others.filter((other) => asTyped(other) === wanted);
    found = join(found, another ? name : alike);
  }
  return found;
}

/** What may have been meant by a path that does not exist, likeliest first. */
export async function nearestPaths(path: string): Promise<string[]> {
  let missing = path;
  while (!(await exists(dirname(missing)))) missing = dirname(missing);
  const places = new Map(USUAL_FOLDERS.map((folder) => [folder, basename(path)]));
  const searches = [[dirname(missing), basename(missing)] as const, ...places];
  const scored: { path: string; score: number }[] = [];
  for (const [folder, name] of searches) {
    const wanted = pairsOf(name);
    for (const other of await namesIn(folder)) {
      const score = likeness(wanted, pairsOf(other));
      if (score >= LEAST_LIKENESS) scored.push({ path: join(folder, other), score });
    }
  }
  const ranked = new Set(scored.sort((a, b) => b.score - a.score).map((each) => each.path));
  ranked.delete(path);
  return [...ranked].slice(0, MOST_NAMED);
}

function pairsOf(name: string): Set<string> {
  const padded = `/${name.normalize('NFKC').toLowerCase()}`;
  return new Set(Array.from({ length: padded.length - 1 }, (_, index) => padded.slice(index, index + 2)));
}

/** Dice's coefficient: 1 for the same pairs of letters, 0 for none in common. */
function likeness(one: Set<string>, other: Set<string>): number {
  return (2 * [...one].filter((pair) => other.has(pair)).length) / (one.size + other.size);
}
