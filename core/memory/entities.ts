import { defineEntity, p } from '@mikro-orm/core';
import type { IfTaken, ImportStatus } from '../../contracts/knowledge.ts';
import type { MemoryScope, MemorySource, MemoryStatus, SearchHit } from '../../contracts/memory.ts';
import type { Part, Place } from '../../contracts/places.ts';
import { Conversation } from '../conversations/entities.ts';
import { Member, Organization, Workspace } from '../tenancy/entities.ts';

const wording = {
  text: p.text(),
  source: p.text().$type<MemorySource>(),
  /** A user, not a member, since an organization's memory is read in all of its workspaces. */
  authorId: p.text(),
  conversationId: p.text().nullable(),
  updatedAt: p.datetime().defaultRaw('now()'),
};

export const Memory = defineEntity({
  name: 'memories',
  properties: {
    id: p.text().primary(),
    organizationId: () => p.manyToOne(Organization).mapToPk().fieldName('organization_id').deleteRule('cascade'),
    /** Null for an organization's. */
    workspaceId: () => p.manyToOne(Workspace).mapToPk().fieldName('workspace_id').deleteRule('cascade').nullable(),
    scope: p.text().$type<MemoryScope>(),
    /** The id of the member, the workspace or the organization. */
    ownerId: p.text(),
    status: p.text().$type<MemoryStatus>(),
    replacesId: () => p.manyToOne(Memory).mapToPk().fieldName('replaces_id').deleteRule('cascade').nullable().index(),
    pinned: p.boolean().default(false),
    /** The same for texts that differ only in case, spacing or their last mark. */
    fingerprint: p.text(),
    version: p.integer().default(1),
    ...wording,
    createdAt: p.datetime().defaultRaw('now()'),
  },
  indexes: [
    { properties: ['ownerId', 'status', 'id'] },
    { properties: ['ownerId', 'fingerprint'] },
    { name: 'memories_pinned', properties: ['ownerId'], where: 'pinned' },
  ],
});

/** What a memory said before. */
export const MemoryVersion = defineEntity({
  name: 'memoryVersions',
  properties: {
    memoryId: () => p.manyToOne(Memory).mapToPk().fieldName('memory_id').deleteRule('cascade').primary(),
    version: p.integer().primary(),
    ...wording,
  },
});

/** A member from whose words nothing is to be learned. */
export const LearningOptOut = defineEntity({
  name: 'learningOptOuts',
  properties: {
    ownerId: p.text().primary(),
    workspaceId: () => p.manyToOne(Workspace).mapToPk().fieldName('workspace_id').deleteRule('cascade'),
  },
});

/** A file in the object store, from which a document was read or is to be. */
export const Original = defineEntity({
  name: 'originals',
  properties: {
    id: p.text().primary(),
    workspaceId: () => p.manyToOne(Workspace).mapToPk().fieldName('workspace_id').deleteRule('cascade'),
    name: p.text(),
    /** Null until it has arrived whole. */
    bytes: p.integer().nullable(),
    sha256: p.text().nullable(),
    createdAt: p.datetime().defaultRaw('now()'),
  },
});

const originalId = () => p.manyToOne(Original).mapToPk().fieldName('original_id').nullable().index();

const documentText = {
  memberId: () => p.manyToOne(Member).mapToPk().fieldName('member_id').deleteRule('cascade'),
  text: p.text(),
  characters: p.integer(),
  parts: p.json<Part[]>().defaultRaw("'[]'"),
  notes: p.json<string[]>().defaultRaw("'[]'"),
  originalId,
  createdAt: p.datetime().defaultRaw('now()'),
};

export const Document = defineEntity({
  name: 'documents',
  properties: {
    id: p.text().primary(),
    workspaceId: () => p.manyToOne(Workspace).mapToPk().fieldName('workspace_id').deleteRule('cascade'),
    name: p.text(),
    version: p.integer().default(1),
    ...documentText,
  },
  uniques: [{ properties: ['workspaceId', 'name'] }],
});

/** What a document said before. It is not searched. */
export const DocumentVersion = defineEntity({
  name: 'documentVersions',
  properties: {
    documentId: () => p.manyToOne(Document).mapToPk().fieldName('document_id').deleteRule('cascade').primary(),
    version: p.integer().primary(),
    ...documentText,
  },
});

export const ImportedFile = defineEntity({
  name: 'importedFiles',
  properties: {
    id: p.text().primary(),
    importId: p.text().index(),
    workspaceId: () => p.manyToOne(Workspace).mapToPk().fieldName('workspace_id').deleteRule('cascade'),
    memberId: () => p.manyToOne(Member).mapToPk().fieldName('member_id').deleteRule('cascade').index(),
    /** For its document. */
    name: p.text(),
    /** Its sender chose that name. */
    renamed: p.boolean().default(false),
    originalId,
    bytes: p.integer().default(0),
    /** How many zips it was in. */
    depth: p.integer().default(0),
    ifTaken: p.text().$type<IfTaken>().nullable(),
    status: p.text().$type<ImportStatus>().default('waiting'),
    progress: p.float().nullable(),
    detail: p.text().nullable(),
    faults: p.integer().default(0),
    documentId: p.text().nullable(),
    version: p.integer().nullable(),
    queuedAt: p.datetime().defaultRaw('now()'),
  },
  indexes: [
    {
      name: 'imported_files_open',
      expression: `create index "imported_files_open" on "imported_files" ("member_id", "import_id" desc, "queued_at") where status in ('waiting', 'reading')`,
    },
  ],
});

/** What search finds. It is deleted with what it was cut from, and takes its postings and its embedding along. */
export const Passage = defineEntity({
  name: 'passages',
  properties: {
    /** Random, so that the first postings of a term are a fair sample of them all. */
    id: p.bigint('number').primary().autoincrement(false),
    /** One owner's part of the index. A search reads only the shelves that it names. */
    shelf: p.text(),
    kind: p.text().$type<SearchHit['kind']>(),
    memoryId: () => p.manyToOne(Memory).mapToPk().fieldName('memory_id').deleteRule('cascade').nullable().index(),
    documentId: () => p.manyToOne(Document).mapToPk().fieldName('document_id').deleteRule('cascade').nullable().index(),
    conversationId: () =>
      p.manyToOne(Conversation).mapToPk().fieldName('conversation_id').deleteRule('cascade').nullable().index(),
    messageId: p.text().nullable(),
    place: p.json<Place>().nullable(),
    /** The one before it in its document, its run or its import. */
    previousId: p.bigint('number').nullable(),
    text: p.text(),
    /** How often each term occurs, and the sum of that. */
    terms: p.json<Record<string, number>>(),
    length: p.integer(),
    /** The model that its embedding is from. Empty until it has one. */
    embeddedWith: p.text().default(''),
    createdAt: p.datetime().defaultRaw('now()'),
  },
  indexes: [{ properties: ['embeddedWith', 'shelf'] }],
});

export const Posting = defineEntity({
  name: 'postings',
  properties: {
    shelf: p.text().primary(),
    term: p.text().primary(),
    passageId: () => p.manyToOne(Passage).mapToPk().fieldName('passage_id').deleteRule('cascade').primary().index(),
  },
});

export const Embedding = defineEntity({
  name: 'embeddings',
  properties: {
    passageId: () => p.manyToOne(Passage).mapToPk().fieldName('passage_id').deleteRule('cascade').primary(),
    shelf: p.text(),
    model: p.text(),
    vector: p.text().columnType('halfvec'),
    /** The vector at the one size that the index takes, whatever the model's. */
    folded: p.text().columnType('halfvec(384)'),
  },
  indexes: [
    { properties: ['shelf', 'model'] },
    {
      name: 'embeddings_nearest',
      expression: 'create index "embeddings_nearest" on "embeddings" using hnsw ("folded" halfvec_ip_ops)',
    },
  ],
});
