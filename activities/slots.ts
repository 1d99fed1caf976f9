import { LRUCache } from 'lru-cache';
import { RetryLater } from '../core/agent/model-step/model-failures.ts';
import type { Database } from '../core/platform/database.ts';

/** How many activities a worker takes at once from one queue. */
export const SLOTS = 500;
/** The last fifth of them is kept for members who hold few. */
const CROWDED = 0.8;
const FEW = 0.02;
const LONGEST_WAIT_MS = 30_000;

export interface Slots {
  /** Does the work, or gives the slot back and has Temporal try again later. */
  hold<T>(runId: string, attempt: number, work: () => Promise<T>): Promise<T>;
}

/**
 * Places and the bounds on calls keep a member well below a worker's slots. This is for what passes both: runs that
 * come back from a wait all together, or a member of several full workspaces.
 */
export function shareSlots(db: Database, slots = SLOTS): Slots {
  const holders = new Set<{ runId: string }>();
  const users = new LRUCache<string, string>({ max: 20 * slots });

  async function learnUsers(runIds: string[]): Promise<void> {
    const unknown = runIds.filter((id) => !users.has(id));
    if (unknown.length === 0) return;
    const rows = await db
      .selectFrom('runs')
      .innerJoin('members', 'members.id', 'runs.memberId')
      .select(['runs.id', 'userId'])
      .where('runs.id', 'in', unknown)
      .execute();
    for (const { id, userId } of rows) users.set(id, userId);
  }

  const heldFor = (): string[] => Array.from(holders, ({ runId }) => runId);

  return {
    async hold(runId, attempt, work) {
      if (holders.size >= slots * CROWDED) {
        await learnUsers([runId, ...heldFor()]);
        const user = users.get(runId);
        if (heldFor().filter((id) => users.get(id) === user).length >= slots * FEW) {
          const delayMs = Math.min(attempt * 3000, LONGEST_WAIT_MS) * (0.5 + Math.random() / 2);
          throw new RetryLater('worker_crowded', Math.round(delayMs));
        }
      }
      const holder = { runId };
      holders.add(holder);
      try {
        return await work();
      } finally {
        holders.delete(holder);
      }
    },
  };
}
