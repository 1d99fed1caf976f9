import { defineEntity, p } from '@mikro-orm/core';
import type { MultitaskStrategy, StreamMode } from '../../contracts/langgraph.ts';
import { Conversation } from '../conversations/entities.ts';

const conversation = () => p.manyToOne(Conversation).mapToPk().fieldName('conversation_id').deleteRule('cascade');

/** Every conversation is a thread. This is what LangGraph's clients have added to one. */
export const LangGraphThread = defineEntity({
  name: 'langgraphThreads',
  properties: {
    conversationId: () => conversation().primary(),
    workspaceId: p.text(),
    memberId: p.text(),
    /** An id that its creator chose. Each member has their own, so that none can learn or take another's. */
    alias: p.text().nullable(),
    metadata: p.json<Record<string, unknown>>(),
  },
  uniques: [{ properties: ['memberId', 'alias'] }],
});

/** LangGraph's run ends at an interrupt, where ours waits. So each is one segment of one of ours. */
export const LangGraphRun = defineEntity({
  name: 'langgraphRuns',
  properties: {
    /** The first segment has the run's own id. */
    id: p.text().primary(),
    conversationId: () => conversation().index(),
    workspaceId: p.text(),
    runId: p.text(),
    /** It begins after this `seq`. */
    after: p.integer(),
    /** It began with interrupts that its command had left open, and so ended at once. */
    heldUp: p.boolean(),
    metadata: p.json<Record<string, unknown>>(),
    strategy: p.text().$type<MultitaskStrategy>(),
    modes: p.json<StreamMode[]>(),
    createdAt: p.datetime().defaultRaw('now()'),
  },
});
