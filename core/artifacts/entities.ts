import { defineEntity, p } from '@mikro-orm/core';
import { Conversation } from '../conversations/entities.ts';

/** A path in a snapshot, which retention keeps for as long as this row exists. */
export const Artifact = defineEntity({
  name: 'artifacts',
  properties: {
    id: p.text().primary(),
    workspaceId: p.text(),
    conversationId: () => p.manyToOne(Conversation).mapToPk().fieldName('conversation_id').deleteRule('cascade'),
    runId: p.text(),
    path: p.text(),
    version: p.integer(),
    snapshotId: p.text().index(),
    digest: p.text(),
    bytes: p.bigint('number'),
    createdAt: p.datetime().defaultRaw('now()'),
  },
  uniques: [{ properties: ['conversationId', 'path', 'version'] }],
});
