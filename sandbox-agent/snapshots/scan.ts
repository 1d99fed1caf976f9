import type { Stats } from 'node:fs';
import { joinPath, MAX_ENTRIES, MAX_PATH_BYTES, shownPath, type ByteString } from '../../contracts/snapshot-format.ts';
import { MAX_SKIPPED_NAMED, type SkippedPath } from '../../contracts/snapshot-protocol.ts';
import type { Activity } from './activity.ts';
import { errnoOf, modeOf, type Disk } from './disk.ts';
import { holeBytesOf } from './holes.ts';
import { findCompanions, isCurrent } from './sqlite.ts';
import { matches, settledStamp, type Node, type Stamp } from './stat-cache.ts';

/** What may differ from the base, and has yet to be read. */
export type Suspect = { name: ByteString; before: Node | undefined; size: number } & (
  | { kind: 'file' | 'link'; holes: number }
  | { kind: 'folder'; mode: number; stamp: Stamp | undefined; found: Found[] }
);

/** The base's own node if nothing in or below it has changed. */
export type Found = Node | Suspect;

// The path vanished or became something else while we looked. The next capture sees what came of it.
const OVERTAKEN = new Set(['ENOENT', 'ENOTDIR', 'ELOOP', 'EINVAL', 'ENXIO']);
const UNREADABLE = new Set(['EACCES', 'EPERM', 'ENAMETOOLONG']);

/** Finds what changed by `lstat` alone, so that a workspace over its quota is refused before any file is read. */
export class Scan {
  readonly skipped: SkippedPath[] = [];
  skippedCount = 0;
  entries = 0;
  /** The files and links that may have changed. */
  toRead = 0;
  readonly #disk: Disk;
  readonly #activity: Activity;
  readonly #accepts: ((node: Node) => boolean) | undefined;

  /** What `accepts` passes counts as unchanged, whatever its stamp. */
  constructor(disk: Disk, activity: Activity, accepts?: (node: Node) => boolean) {
    this.#disk = disk;
    this.#activity = activity;
    this.#accepts = accepts;
  }

  async folder(path: ByteString, name: ByteString, stats: Stats, before: Node | undefined): Promise<Found> {
    this.#disk.unlock(path, stats, 'read');
    const known = matches(before?.stamp, stats) ? before?.children : undefined;
    let stamp = settledStamp(stats);
    const found: Found[] = [];
    const names = known ? [...known.keys()] : this.#disk.names(path);
    const companions = findCompanions(this.#disk, path, names);
    const databases = new Set(companions.values());
    for (const childName of names) {
      if (this.entries > MAX_ENTRIES) break;
      if (this.#disk.overdue) await this.#disk.pause();
      const childPath = joinPath(path, childName);
      let child: Found | undefined;
      try {
        const was = before?.children?.get(childName);
        const visit = companions.has(childName)
          ? undefined
          : this.#visit(childPath, childName, was, databases.has(childName));
        child = visit instanceof Promise ? await visit : visit;
      } catch (error) {
        this.passOver(childPath, error);
      }
      // A stamp vouches for the list of names, so a folder with something left out gets none.
      if (child) found.push(child);
      else stamp = undefined;
    }
    if (before && found.length === known?.size && found.every((child) => 'entry' in child)) return before;
    const size = found.reduce((total, child) => total + bytesOf(child), 0);
    return { kind: 'folder', name, before, size, mode: modeOf(stats), stamp, found };
  }

  /** Any other error, such as a failing disk, fails the capture: a snapshot without the file would pass for whole. */
  passOver(path: ByteString, error: unknown): void {
    const errno = errnoOf(error) ?? '';
    if (UNREADABLE.has(errno)) this.#skip(path, `it cannot be read (${errno})`);
    else if (!this.isOvertaken(error)) throw error;
  }

  isOvertaken(error: unknown): boolean {
    return OVERTAKEN.has(errnoOf(error) ?? '');
  }

  /** Only a folder costs a promise: this runs once for every path in the workspace. */
  #visit(
    path: ByteString,
    name: ByteString,
    before: Node | undefined,
    hasCompanions: boolean,
  ): Found | Promise<Found> | undefined {
    if (path.length > MAX_PATH_BYTES) return this.#skip(path, `its path is longer than ${MAX_PATH_BYTES} bytes`);
    const stats = this.#disk.stat(path);
    if (!stats) return undefined;
    const kind = stats.isFile() ? 'file' : stats.isSymbolicLink() ? 'link' : stats.isDirectory() ? 'folder' : undefined;
    if (!kind) return this.#skip(path, `it is a ${stats.isFIFO() ? 'FIFO' : stats.isSocket() ? 'socket' : 'device'}`);
    this.entries++;
    if (kind === 'folder') return this.folder(path, name, stats, before);
    const same = hasCompanions ? isCurrent(this.#disk, path, stats, before) : matches(before?.stamp, stats);
    if (before && ((same && !this.#activity.isMapped(stats)) || this.#accepts?.(before))) return before;
    this.toRead++;
    const size = kind === 'file' ? stats.size : 0;
    return { kind, name, before, size, holes: kind === 'file' ? holeBytesOf(stats) : 0 };
  }

  #skip(path: ByteString, reason: string): undefined {
    if (this.skippedCount++ < MAX_SKIPPED_NAMED) this.skipped.push({ path: shownPath(path), reason });
  }
}

export function bytesOf(found: Found): number {
  if (!('entry' in found)) return found.size;
  return found.entry.kind === 'link' ? 0 : found.entry.size;
}
