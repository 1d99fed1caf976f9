import { LRUCache } from 'lru-cache';
import pLimit, { type LimitFunction } from 'p-limit';

export type InTurn = <T>(asker: { memberId?: string | null }, job: () => Promise<T>) => Promise<T>;

/** A member has only as many jobs in the common line as it runs at once, so a flood holds up nobody else for long. */
export function takeTurns(atOnce: number): InTurn {
  const common = pLimit(atOnce);
  const lines = new LRUCache<string, LimitFunction>({ max: 1000, memoMethod: () => pLimit(atOnce) });
  return ({ memberId }, job) => lines.memo(memberId ?? '')(() => common(job));
}
