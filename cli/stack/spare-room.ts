import { spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { existsSync, rmSync, statfsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { roomOn } from '../../contracts/disk-room.ts';
import type { Report } from '../output.ts';

// Sandboxes leave the reserve alone, but other programs on the disk do not, and Postgres stops at once where it is full.
// Two files hold some spare room against those. The services get one when the disk fills. A program that
// writes on will eat that too, so the other is kept for a command that makes room or stops Perdure.

const PART_BYTES = 64e6;

const partsOf = (home: string): [forServices: string, forCommands: string] => [
  join(home, 'run', 'ballast-for-services'),
  join(home, 'run', 'ballast-for-commands'),
];

export function releaseSpareRoom(home: string): void {
  for (const path of partsOf(home)) rmSync(path, { force: true });
}

/** The result is to be called every second or so. */
export function keepSpareRoom(home: string, report: Report): () => void {
  const [forServices] = partsOf(home);
  let wasFull = false;
  return () => {
    // The home may have been removed under us.
    if (!existsSync(join(home, 'run'))) return;
    const { freeBytes, reserveBytes, roomBytes } = roomOn(statfsSync(home));
    const bytes = Math.min(PART_BYTES, Math.round(reserveBytes / 3));
    if (roomBytes > 4 * bytes) for (const path of partsOf(home)) if (!existsSync(path)) allocate(path, bytes);
    const isFull = freeBytes < bytes / 4;
    // Not at once: most programs give up at their first failed write.
    if (isFull && wasFull && existsSync(forServices)) {
      rmSync(forServices, { force: true });
      report('The disk is full, so room that was set aside is given to the services. Make room soon.');
    }
    wasFull = isFull;
  };
}

function allocate(path: string, bytes: number): void {
  if (spawnSync('fallocate', ['-l', String(bytes), path]).status === 0) return;
  try {
    // Zeros would take no room where the file system compresses.
    writeFileSync(path, randomBytes(bytes));
  } catch {
    rmSync(path, { force: true });
  }
}
