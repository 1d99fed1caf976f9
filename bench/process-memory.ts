import { readdirSync, readFileSync } from 'node:fs';

/** Megabytes of a process and its descendants, but for sandboxes. Pages that several share, as in Postgres, count once. */
export function memoryOfTree(pid: number, apart: number[] = []): number {
  try {
    if (readFileSync(`/proc/${pid}/comm`, 'utf8').trim() === 'bwrap') return 0;
    const own = Number(/^Pss:\s+(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, 'utf8'))?.[1]) / 1024;
    return childrenOf(pid)
      .filter((child) => !apart.includes(child))
      .reduce((sum, child) => sum + memoryOfTree(child, apart), own);
  } catch {
    // It ended while it was being read.
    return 0;
  }
}

function childrenOf(pid: number): number[] {
  return readdirSync(`/proc/${pid}/task`).flatMap((thread) =>
    readFileSync(`/proc/${pid}/task/${thread}/children`, 'utf8').split(' ').filter(Boolean).map(Number),
  );
}
