import { promisify } from 'node:util';
import { zstdDecompress } from 'node:zlib';
import { LRUCache } from 'lru-cache';
import { hashBlob, MAX_BLOB_BYTES, RECORD, type DataRecord, type Hash } from '../../contracts/snapshot-format.ts';
import { codeOf, Refusal } from '../platform/errors.ts';
import { inBatches, mapAhead } from './batches.ts';
import { locateBlobs, type LocatedBlob } from './blob-index.ts';
import { getSnapshot, packKey, type SnapshotDeps } from './store.ts';

const HASHES_A_LOOKUP = 2000;
const WINDOW_BYTES = 4 * 1024 * 1024;
const FETCHES_AT_ONCE = 4;
const FRAMES_KEPT = 8;

const decompress = promisify(zstdDecompress);

export type ReadBlob = DataRecord & Pick<LocatedBlob, 'hash' | 'summary'>;

/** The file or folder that a blob belongs to, for the message if it is damaged. */
export type PathOf = (hash: Hash) => string;

class BadObject extends Error {}

/** Reads a store's blobs for one piece of work. No byte leaves it before its hash has been checked. */
export class BlobReader {
  readonly #deps: SnapshotDeps;
  readonly #storeId: string;
  readonly #snapshotId: string | undefined;
  readonly #frames = new LRUCache<string, Promise<Buffer>>({ max: FRAMES_KEPT });

  constructor(deps: SnapshotDeps, storeId: string, snapshotId?: string) {
    this.#deps = deps;
    this.#storeId = storeId;
    this.#snapshotId = snapshotId;
  }

  /** In the order asked for, with a few megabytes read ahead. */
  async *read(hashes: Hash[], pathOf: PathOf): AsyncGenerator<ReadBlob> {
    for await (const blobs of mapAhead(this.#windows(hashes, pathOf), 2, (blobs) => this.#window(blobs, pathOf))) {
      yield* blobs;
    }
  }

  async locate(hashes: Hash[], pathOf: PathOf): Promise<LocatedBlob[]> {
    const found = await locateBlobs(this.#deps.db, this.#storeId, hashes);
    const lost = hashes.find((hash) => !found.has(hash));
    if (lost === undefined) return hashes.flatMap((hash) => found.get(hash) ?? []);
    // If the snapshot was pruned under us, say that instead.
    if (this.#snapshotId) await getSnapshot(this.#deps.db, this.#snapshotId);
    throw damaged(pathOf(lost), `the database has no record of blob ${lost}`);
  }

  async *#windows(hashes: Hash[], pathOf: PathOf): AsyncGenerator<LocatedBlob[]> {
    let window: LocatedBlob[] = [];
    let bytes = 0;
    for (const batch of inBatches(hashes, HASHES_A_LOOKUP)) {
      for (const blob of await this.locate(batch, pathOf)) {
        window.push(blob);
        bytes += blob.size;
        if (bytes < WINDOW_BYTES && window.length < HASHES_A_LOOKUP) continue;
        yield window;
        [window, bytes] = [[], 0];
      }
    }
    if (window.length > 0) yield window;
  }

  /** Fetches each frame once, however its blobs are scattered over the window. */
  async #window(blobs: LocatedBlob[], pathOf: PathOf): Promise<ReadBlob[]> {
    const groups = Map.groupBy(blobs, frameKey).values();
    const read = new Map<Hash, ReadBlob>();
    for await (const group of mapAhead(groups, FETCHES_AT_ONCE, (group) => this.#group(group, pathOf))) {
      for (const blob of group) read.set(blob.hash, blob);
    }
    return blobs.flatMap((blob) => read.get(blob.hash) ?? []);
  }

  async #group(blobs: LocatedBlob[], pathOf: PathOf): Promise<ReadBlob[]> {
    const read: ReadBlob[] = [];
    let frame: Promise<Buffer> | undefined;
    for (const blob of blobs) {
      try {
        read.push(extract(await (frame ??= this.#frame(blob)), blob));
      } catch (error) {
        if (!(error instanceof BadObject)) throw error;
        // Garbage collection may have moved the blob since we looked it up.
        const moved = (await this.locate([blob.hash], pathOf)).filter(({ packId }) => packId !== blob.packId);
        if (moved.length === 0) {
          throw damaged(pathOf(blob.hash), `the object ${packKey(this.#storeId, blob.packId)} ${error.message}`);
        }
        read.push(...(await this.#group(moved, pathOf)));
      }
    }
    return read;
  }

  #frame(blob: LocatedBlob): Promise<Buffer> {
    const key = frameKey(blob);
    const frame = this.#frames.get(key) ?? this.#fetch(blob);
    this.#frames.set(key, frame);
    return frame;
  }

  async #fetch({ packId, frameOffset: offset, frameLength: length }: LocatedBlob): Promise<Buffer> {
    const key = packKey(this.#storeId, packId);
    const compressed = await this.#deps.objects.get(key, { offset, length }).catch((error: unknown) => {
      if (codeOf(error) === 'not_found') throw new BadObject('is missing');
      throw codeOf(error) === 'InvalidRange' ? new BadObject('is cut short') : error;
    });
    if (compressed.length !== length) throw new BadObject('is cut short');
    return decompress(compressed, { chunkSize: 256 * 1024, maxOutputLength: 2 * MAX_BLOB_BYTES }).catch(() => {
      throw new BadObject('is damaged');
    });
  }
}

function frameKey(blob: LocatedBlob): string {
  return `${blob.packId}@${blob.frameOffset}`;
}

function extract(frame: Buffer, { hash, position, size, summary }: LocatedBlob): ReadBlob {
  const part = frame.subarray(position, position + size);
  // A small blob is copied out, or it would keep its whole frame in memory.
  const data = size < frame.length / 2 ? Buffer.from(part) : part;
  const blob: ReadBlob = { type: summary ? RECORD.page : RECORD.chunk, data, hash, summary };
  if (hashBlob(blob) !== hash) throw new BadObject('is damaged');
  return blob;
}

function damaged(path: string, cause: string): Refusal {
  return new Refusal(
    'damaged',
    `The saved copy of ${path} cannot be read: ${cause}. Put it back from a backup, or use another snapshot.`,
  );
}
