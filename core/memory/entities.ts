import { defineEntity, p } from '@mikro-orm/core';
import type { MemoryScope, MemorySource, MemoryStatus, SearchHit } from '../../contracts/memory.ts';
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

const documentText = {
  memberId: () => p.manyToOne(Member).mapToPk().fieldName('member_id').deleteRule('cascade'),
  text: p.text(),
  characters: p.integer(),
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
  indexes: [{ properties: ['embeddedWith', 'kind'] }],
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
