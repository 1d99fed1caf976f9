import { lstatSync, readdirSync, statSync, type Stats } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { attempt } from '../../contracts/attempt.ts';
import { WORKSPACE } from '../../contracts/sandbox-protocol-constants.ts';
import { identityOf, listOpenFiles, type OpenFile } from '../commands/open-files.ts';
import { listProcesses, type RunningProcess } from '../commands/processes.ts';

/** All that a sandbox can write to. */
export const WRITABLE = [WORKSPACE, '/tmp'];

export interface FolderSize {
  path: string;
  bytes: number;
}

export interface DiskUsage {
  bytes: number;
  largest: FolderSize[];
}

interface Subtree {
  bytes: number;
  /** The deepest place that makes up most of it. */
  mostly: FolderSize;
}

const TURN_MS = 5;
const NAMED = 3;
const DOMINANT_SHARE = 0.8;
// An empty file takes an inode, and a disk can run out of those.
const SMALLEST_BYTES = 4096;

export const bytesOnDisk = ({ blocks }: Stats): number => Math.max(blocks * 512, SMALLEST_BYTES);

export function openOnDisk(processes: RunningProcess[]): OpenFile[] {
  const devices = WRITABLE.map((folder) => statSync(folder).dev);
  return listOpenFiles(processes).filter(({ stats }) => devices.includes(stats.dev));
}

/** What the sandbox's files really take: a hole is nothing, hard links count once, and so does what is deleted but open. */
export async function measureDisk(): Promise<DiskUsage> {
  const linked = new Set<string>();
  let turnEnds = 0;

  async function childrenOf(folder: string): Promise<Subtree[]> {
    const children: Subtree[] = [];
    for (const name of attempt(() => readdirSync(Buffer.from(folder, 'latin1'), 'latin1')) ?? []) {
      if (performance.now() > turnEnds) turnEnds = await setImmediate().then(() => performance.now() + TURN_MS);
      const path = `${folder}/${name}`;
      const stats = attempt(() => lstatSync(Buffer.from(path, 'latin1')));
      if (!stats || linked.has(identityOf(stats))) continue;
      if (stats.nlink > 1) linked.add(identityOf(stats));
      const below = stats.isDirectory() ? await childrenOf(path) : [];
      const bytes = bytesOnDisk(stats) + sumOf(below);
      const mostly = below.find((child) => child.bytes >= bytes * DOMINANT_SHARE)?.mostly ?? { path, bytes };
      children.push({ bytes, mostly });
    }
    return children;
  }

  const parts: Subtree[] = [];
  for (const folder of WRITABLE) {
    for (const { bytes, mostly } of await childrenOf(folder)) {
      parts.push({ bytes, mostly: { ...mostly, path: Buffer.from(mostly.path, 'latin1').toString() } });
    }
  }
  const deleted = openOnDisk(listProcesses()).filter(({ stats }) => stats.nlink === 0);
  for (const { path, stats, holder } of new Map(deleted.map((file) => [identityOf(file.stats), file])).values()) {
    const bytes = bytesOnDisk(stats);
    parts.push({ bytes, mostly: { path: `${path}, held open by process ${holder.pid}`, bytes } });
  }
  const largest = parts.sort((one, other) => other.bytes - one.bytes).slice(0, NAMED);
  return { bytes: sumOf(parts), largest: largest.map(({ mostly }) => mostly).filter(({ bytes }) => bytes >= 1e6) };
}

function sumOf(parts: Subtree[]): number {
  return parts.reduce((total, { bytes }) => total + bytes, 0);
}
