import { buildOnHost } from '../../core/sandboxes/on-need/build.ts';
import { findSet } from '../../core/sandboxes/on-need/sets.ts';

/** Long enough for a machine that has none of them: `beforeAll(() => fetchPrograms('office'), FETCH_MS)`. */
export const FETCH_MS = 30 * 60_000;

/** Puts sets of environments/on-need on this host, so that no test's own time limit has to cover that. */
export async function fetchPrograms(...names: string[]): Promise<void> {
  await Promise.all(names.map((name) => buildOnHost(findSet(name), () => {})));
}
