import { chmodSync, closeSync, lstatSync, mkdirSync, readlinkSync, type Stats } from 'node:fs';
import {
  CHUNK_BYTES,
  hashBlob,
  HOLE,
  holesIn,
  joinPath,
  RECORD,
  sameHashes,
  shownName,
  shownPath,
  ZEROS,
  type ByteString,
  type Entry,
  type FileEntry,
  type FolderEntry,
  type Hash,
  type LinkEntry,
} from '../../contracts/snapshot-format.ts';
import { FOLDER_ITSELF, type Selection } from '../../contracts/snapshot-protocol.ts';
import { identityOf, listOpenFiles, type OpenFile } from '../commands/open-files.ts';
import { listProcesses } from '../commands/processes.ts';
import { Failure } from '../failure.ts';
import { modeOf, readChunk, type Disk } from './disk.ts';
import { restoredWith } from './sqlite.ts';
import { matches, mtimeOf, settledStamp, stampOf, type Node } from './stat-cache.ts';
import { remove, setMtime, writeFile, writeLink } from './writes.ts';

/** One change to the disk. It takes the chunks that it asked for from `nextChunk`. */
export type Step = (nextChunk: () => Promise<Buffer>) => void | Promise<void>;

/** A path as it is now. */
export interface LocalEntry {
  path: ByteString;
  stats: Stats | undefined;
  cached: Node | undefined;
}

/** The steps that make the disk match a snapshot, and the chunks that they need. Each step stamps its node. */
export class Plan {
  readonly steps: Step[] = [];
  readonly wanted: Hash[] = [];
  /** What the files that are written take beyond those that they replace. */
  addedBytes = 0;
  readonly #disk: Disk;
  readonly #pages: Map<Hash, Entry[]>;
  #written: Map<string, OpenFile> | undefined;

  constructor(disk: Disk, pages: Map<Hash, Entry[]>) {
    this.#disk = disk;
    this.#pages = pages;
  }

  /** Plans the selected contents of a folder. `place.stats` is absent if the folder has yet to be made. */
  async contents(place: LocalEntry, pages: Hash[], selection: Selection): Promise<Map<ByteString, Node>> {
    const { path, stats, cached } = place;
    if (stats) this.#disk.unlock(path, stats, 'write');
    const entries = new Map(pages.flatMap((hash) => this.#page(hash)).map((entry) => [entry.name, entry]));
    const present = new Set(stats ? this.#disk.names(path) : []);
    const nodes = new Map<ByteString, Node>();
    // What the snapshot lacks goes first, to make room.
    for (const name of [...present.difference(entries), ...entries.keys()]) {
      const selected = selection === true || selection.get(shownName(restoredWith(this.#disk, path, name)));
      if (!selected) continue;
      if (this.#disk.overdue) await this.#disk.pause();
      const childPath = joinPath(path, name);
      const entry = entries.get(name);
      if (!entry && selected === true) {
        this.#remove(childPath);
        continue;
      }
      const child: LocalEntry = {
        path: childPath,
        stats: present.has(name) ? this.#disk.stat(childPath) : undefined,
        cached: cached?.children?.get(name),
      };
      if (entry?.kind === 'folder') nodes.set(name, await this.#folder(child, entry, selected));
      else if (entry && selected === true) nodes.set(name, await this.#leaf(child, entry));
      else if (child.stats?.isDirectory()) await this.contents(child, [], selected);
    }
    return nodes;
  }

  async #folder(place: LocalEntry, entry: FolderEntry, selection: Selection): Promise<Node> {
    const stats = place.stats?.isDirectory() ? place.stats : undefined;
    const start = this.steps.length;
    if (!stats) {
      if (place.stats) this.#remove(place.path);
      this.steps.push(() => mkdirSync(this.#disk.at(place.path), 0o700));
    }
    const children = await this.contents({ ...place, stats }, entry.pages, selection);
    const onlyOnTheWay = selection !== true;
    if (onlyOnTheWay && !stats && children.size === 0) this.steps.length = start;
    else if (!stats || ((selection === true || selection.has(FOLDER_ITSELF)) && modeOf(stats) !== entry.mode)) {
      this.steps.push(() => this.#disk.setModeOnRelock(place.path, entry.mode));
    }
    return { entry, stamp: undefined, children };
  }

  async #leaf(place: LocalEntry, entry: FileEntry | LinkEntry): Promise<Node> {
    const node: Node = { entry, stamp: place.stats && settledStamp(place.stats) };
    const step = entry.kind === 'file' ? await this.#file(place, entry) : this.#link(place, entry);
    if (step) {
      this.steps.push(async (nextChunk) => {
        await step(nextChunk);
        // However new the file, a write from now on shows: it moves the old modification time that was just set.
        node.stamp = stampOf(lstatSync(this.#disk.at(place.path)));
      });
    }
    return node;
  }

  #link({ path, stats }: LocalEntry, entry: LinkEntry): Step | undefined {
    const same = stats?.isSymbolicLink() && readlinkSync(this.#disk.at(path), 'latin1') === entry.target;
    if (same && this.#mtime(path) === entry.mtime) return undefined;
    if (stats) this.#remove(path);
    return () => writeLink(this.#disk, path, entry);
  }

  async #file({ path, stats, cached }: LocalEntry, entry: FileEntry): Promise<Step | undefined> {
    const old = stats?.isFile() ? stats : undefined;
    if (stats && !old) this.#remove(path);
    const held = old ? await this.#chunksOnDisk(path, old, cached, entry) : [];
    if (old?.size === entry.size && sameHashes(held, entry.chunks)) {
      if (modeOf(old) === entry.mode && this.#mtime(path) === entry.mtime) return undefined;
      // A file with other hard links is written anew, or they would change with it.
      if (old.nlink === 1) {
        return () => {
          chmodSync(this.#disk.at(path), entry.mode);
          setMtime(this.#disk, path, entry.mtime);
        };
      }
    }
    if (old) this.#assertClosed(path, old);
    for (const [index, hash] of entry.chunks.entries())
      if (held[index] !== hash && hash !== HOLE) this.wanted.push(hash);
    this.addedBytes += entry.size - holesIn(entry) - (old?.blocks ?? 0) * 512;
    return (nextChunk) =>
      writeFile(this.#disk, path, entry, {
        replacing: old !== undefined,
        chunkAt: async (index) => {
          if (entry.chunks[index] === HOLE) return ZEROS;
          if (!old || held[index] !== entry.chunks[index]) return nextChunk();
          const { data, hash } = await this.#chunkOnDisk(path, index, old.size);
          if (hash !== held[index])
            throw new Failure('conflict', `${shownPath(path)} was written to while it was being restored. Try again.`);
          return data;
        },
      });
  }

  /** A server would go on with the database that was replaced, and all that it stored from then on would be lost. */
  #assertClosed(path: ByteString, stats: Stats): void {
    this.#written ??= new Map(
      listOpenFiles(listProcesses())
        .filter(({ use }) => use === 'writes')
        .map((file) => [identityOf(file.stats), file]),
    );
    const holder = this.#written.get(identityOf(stats))?.holder;
    if (!holder) return;
    const problem = `${shownPath(path)} was not replaced, since ${holder.name} (process ${holder.pid}) has it open for writing.`;
    throw new Failure('conflict', `${problem} Stop the program that writes to it, and try again.`);
  }

  async #chunksOnDisk(path: ByteString, stats: Stats, cached: Node | undefined, goal: FileEntry): Promise<Hash[]> {
    if (cached?.entry.kind === 'file' && matches(cached.stamp, stats)) return cached.entry.chunks;
    const hashes: Hash[] = [];
    while (hashes.length * CHUNK_BYTES < Math.min(stats.size, goal.size)) {
      hashes.push((await this.#chunkOnDisk(path, hashes.length, stats.size)).hash);
    }
    return hashes;
  }

  async #chunkOnDisk(path: ByteString, index: number, size: number): Promise<{ data: Buffer; hash: Hash }> {
    if (this.#disk.overdue) await this.#disk.pause();
    const file = this.#disk.open(path);
    try {
      const data = readChunk(file, index, size);
      return { data, hash: hashBlob({ type: RECORD.chunk, data }) };
    } finally {
      closeSync(file);
    }
  }

  #mtime(path: ByteString): number {
    return mtimeOf(lstatSync(this.#disk.at(path), { bigint: true }));
  }

  #remove(path: ByteString): void {
    this.steps.push(() => remove(this.#disk, path));
  }

  #page(hash: Hash): Entry[] {
    const entries = this.#pages.get(hash);
    if (!entries) throw new Error(`The worker did not send page ${hash}.`);
    return entries;
  }
}
