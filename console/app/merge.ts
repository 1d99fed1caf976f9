import { applyPatch, structuredPatch } from 'diff';

export type Fields = Record<string, unknown>;

export function isFields(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function same(one: unknown, other: unknown): boolean {
  return spell(one) === spell(other);
}

/** As JSON, whatever the order of its fields. */
function spell(value: unknown): string {
  return JSON.stringify(value, (_name, part: unknown) =>
    isFields(part) ? Object.fromEntries(Object.entries(part).toSorted(([a], [b]) => (a < b ? -1 : 1))) : part,
  );
}

/** Both changed the same thing, so a person has to choose. */
export const CLASH = Symbol('clash');

/** What results from making both changes to `seen`. */
export function merge(seen: unknown, mine: unknown, theirs: unknown): unknown {
  if (same(mine, seen) || same(mine, theirs)) return theirs;
  if (same(theirs, seen)) return mine;
  if (Array.isArray(mine) && Array.isArray(theirs)) return mergeLists(Array.isArray(seen) ? seen : [], mine, theirs);
  if (isFields(seen) && isFields(mine) && isFields(theirs)) return mergeFields(seen, mine, theirs);
  if (typeof seen !== 'string' || typeof mine !== 'string' || typeof theirs !== 'string') return CLASH;
  const patched = applyPatch(`${theirs}\n`, structuredPatch('', '', `${seen}\n`, `${mine}\n`, '', '', { context: 2 }));
  return patched === false ? CLASH : patched.slice(0, -1);
}

function mergeFields(seen: Fields, mine: Fields, theirs: Fields): unknown {
  const names = Object.keys({ ...seen, ...mine, ...theirs });
  const merged = names.map((name) => [name, merge(seen[name], mine[name], theirs[name])] as const);
  return merged.some(([, value]) => value === CLASH) ? CLASH : Object.fromEntries(merged);
}

/** Their list, without the items that I removed, and with those that I added, each before its neighbour in mine. */
function mergeLists(seen: unknown[], mine: unknown[], theirs: unknown[]): unknown {
  const items = new Map([...seen, ...mine, ...theirs].map((item) => [spell(item), item]));
  const [before, ours, others] = [new Set(seen.map(spell)), new Set(mine.map(spell)), new Set(theirs.map(spell))];
  const added = ours.difference(before).difference(others);
  const removed = before.difference(ours);
  const repeats = ours.size < mine.length || others.size < theirs.length;
  const reordered = !same(
    [...ours].filter((key) => before.has(key)),
    [...before].filter((key) => ours.has(key)),
  );
  // An edit is a removal and an addition.
  const bothReplaced =
    !removed.isSubsetOf(others) && !same([...ours.difference(before)], [...others.difference(before)]);
  if (repeats || reordered || bothReplaced) return CLASH;
  const merged = [...others].filter((key) => !removed.has(key));
  let place = merged.length;
  for (const key of [...ours].toReversed()) {
    if (added.has(key)) merged.splice(place, 0, key);
    else if (others.has(key)) place = merged.indexOf(key);
  }
  return merged.map((key) => items.get(key));
}
