import { readdirSync, readFileSync } from 'node:fs';
import type { Status } from '../cli/stack/status.ts';

/** By `Pss`, pages that several processes share, as in Postgres, count once. */
type Measure = 'Pss' | 'Rss';

/** Megabytes of each of an installation's processes with its descendants, but for sandboxes. */
export function memoryByProcess(pids: Status['pids'], measure: Measure = 'Pss'): Record<string, number> {
  const own = Object.values(pids);
  function ofTree(pid: number): number {
    try {
      if (readFileSync(`/proc/${pid}/comm`, 'utf8').trim() === 'bwrap') return 0;
      const size = new RegExp(`^${measure}:\\s+(\\d+)`, 'm').exec(readFileSync(`/proc/${pid}/smaps_rollup`, 'utf8'));
      const children = childrenOf(pid).filter((child) => !own.includes(child));
      return children.reduce((sum, child) => sum + ofTree(child), (Number(size?.[1] ?? 0) * 1024) / 1e6);
    } catch {
      // It ended while it was being read.
      return 0;
    }
  }
  return Object.fromEntries(Object.entries(pids).map(([name, pid]) => [name, ofTree(pid)]));
}

export function totalMemory(pids: Status['pids'], measure?: Measure): number {
  return Object.values(memoryByProcess(pids, measure)).reduce((sum, size) => sum + size, 0);
}

export function childrenOf(pid: number): number[] {
  return readdirSync(`/proc/${pid}/task`).flatMap((thread) => {
    try {
      return readFileSync(`/proc/${pid}/task/${thread}/children`, 'utf8').split(' ').filter(Boolean).map(Number);
    } catch {
      return [];
    }
  });
}
