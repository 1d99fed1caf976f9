import { killSession, listWithZombies, type RunningProcess } from '../commands/processes.ts';
import type { Notify } from './notices.ts';

const CROWDED = 0.8;
const AGENT_THREADS = 24;

/** The kernel's limit protects the host from a fork bomb. This protects the sandbox, in which nothing could start again. */
export function guardProcessCount(limit: number, tell: Notify): void {
  // The kernel counts those that nobody has waited for, too.
  const all = listWithZombies();
  const threadsOf = (members: RunningProcess[]): number => members.reduce((sum, { threads }) => sum + threads, 0);
  let total = threadsOf(all);
  const largestFirst = [...Map.groupBy(all, ({ session }) => session)].sort(
    ([, one], [, other]) => threadsOf(other) - threadsOf(one),
  );
  for (const [leader, members] of largestFirst) {
    if (total < (limit - AGENT_THREADS) * CROWDED) return;
    tell(`The sandbox neared its limit of ${limit} processes and threads, so the command with the most was killed.`);
    killSession(leader);
    total -= threadsOf(members);
  }
}
