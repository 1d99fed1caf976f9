import { BigIntType, defineEntity, p } from '@mikro-orm/core';
import type { ByteString } from '../../contracts/snapshot-format.ts';
import { Workspace } from '../tenancy/entities.ts';

const wholeNumber = () => p.type(new BigIntType('number'));

/** What a sandbox and its forks share. Its row is the lock that commits and garbage collection take. */
export const SnapshotStore = defineEntity({
  name: 'snapshotStores',
  properties: {
    id: p.text().primary(),
    workspaceId: () => p.manyToOne(Workspace).mapToPk().fieldName('workspace_id').deleteRule('cascade').index(),
    /** Rises whenever blobs are deleted. */
    generation: p.integer().default(0),
    /** Packs begun before this, in milliseconds since 1970, may have been deleted as orphans. */
    sweptUntil: wholeNumber(),
    createdAt: p.datetime().defaultRaw('now()'),
  },
});

/** One object in the object store. */
export const SnapshotPack = defineEntity({
  name: 'snapshotPacks',
  properties: {
    id: p.text().primary(),
    workspaceId: p.text(),
    storeId: () => p.manyToOne(SnapshotStore).mapToPk().fieldName('store_id').deleteRule('cascade').index(),
    bytes: p.integer(),
    /** The sizes of all the blobs that were put in it. */
    blobBytes: wholeNumber(),
    /** Since when no blob is read from it. */
    emptiedAt: p.datetime().nullable(),
    createdAt: p.datetime().defaultRaw('now()'),
  },
});

/** Everything in and below a page, so that its parent can be checked without reading it again. */
export interface PageSummary {
  first: ByteString;
  last: ByteString;
  entries: number;
  files: number;
  bytes: number;
  /** How many of those bytes are in holes. Absent from pages that were stored before holes were counted. */
  holes?: number;
  longestPath: number;
}

/** Where a blob lies. If a page has a row, so has everything that it refers to. */
export const SnapshotBlob = defineEntity({
  name: 'snapshotBlobs',
  properties: {
    // The pack ties a blob to its store and workspace. Two more foreign keys would slow every large commit.
    storeId: p.text().primary(),
    hash: p.blob().primary(),
    workspaceId: p.text(),
    packId: () => p.manyToOne(SnapshotPack).mapToPk().fieldName('pack_id').deleteRule('cascade').index(),
    frameOffset: p.integer(),
    frameLength: p.integer(),
    /** Within the decompressed frame. */
    position: p.integer(),
    size: p.integer(),
    /** Null for a chunk. */
    summary: p.json<PageSummary>().nullable(),
  },
});
