import { defineEntity, p } from '@mikro-orm/core';
import type { Attachment } from '../../contracts/messages.ts';
import type { RunStatus, RunTrigger, WaitingOn } from '../../contracts/runs.ts';
import type { WaitKind } from '../../contracts/waits.ts';
import { Conversation } from '../conversations/entities.ts';
import type { SeqRange } from '../conversations/messages.ts';
import { Member } from '../tenancy/entities.ts';

export interface PassedOver {
  model: string;
  retryable: boolean;
  at: number;
}

export const Run = defineEntity({
  name: 'runs',
  properties: {
    id: p.text().primary(),
    workspaceId: p.text(),
    conversationId: () =>
      p.manyToOne(Conversation).mapToPk().fieldName('conversation_id').deleteRule('cascade').index(),
    memberId: () => p.manyToOne(Member).mapToPk().fieldName('member_id').deleteRule('cascade'),
    trigger: p.text().$type<RunTrigger>(),
    status: p.text().$type<RunStatus>(),
    /** For a helper: who delegated to it, and the run and conversation that people watch. */
    parentRunId: p.text().nullable().index(),
    parentConversationId: p.text().nullable(),
    parentCallId: p.text().nullable().unique(),
    rootRunId: p.text().nullable().index(),
    rootConversationId: p.text().nullable(),
    depth: p.integer().default(0),
    /** Counts resumes. Each has a workflow of its own. */
    execution: p.integer().default(0),
    /** The last step whose reply is stored. */
    step: p.integer().default(0),
    /** Failed model calls since then. Temporal's own count also rises with every crash and outage. */
    modelFailures: p.integer().default(0),
    /** The models that failed it lately, which a fallback stands in for. */
    passedOver: p.json<PassedOver[]>().defaultRaw(`'[]'`),
    /** How many of those were too large for the model. */
    overflows: p.integer().default(0),
    waitingOn: p.text().$type<WaitingOn>().nullable(),
    /** The time spent on steps, without waits, up to `workingSince`. */
    workedSeconds: p.double().$type<number>().default(0),
    workingSince: p.datetime().nullable(),
    /** How much it had used when it was last allowed to go on. Its limits count from there. */
    countedFrom: p.json<Partial<Record<'steps' | 'seconds', number>>>().defaultRaw(`'{}'`),
    /** Calls whose whole result, and messages whose whole text, has yet to be put in a file. */
    unfiled: p.json<string[]>().defaultRaw(`'[]'`),
    maxSteps: p.integer().nullable(),
    resultSchema: p.json<Record<string, unknown>>().nullable(),
    /** Answers that did not fit it. */
    resultFailures: p.integer().default(0),
    /** The messages whose file changes are to be undone before the first step. */
    undo: p.json<SeqRange>().nullable(),
    error: p.text().nullable(),
    errorCode: p.text().nullable(),
    /** That of the event which ended it. */
    endSeq: p.integer().nullable(),
    /** It was open in a backup that has been restored, and stands still until someone resumes it. */
    unconfirmed: p.boolean().default(false),
    stopRequestedAt: p.datetime().nullable(),
    createdAt: p.datetime().defaultRaw('now()'),
    endedAt: p.datetime().nullable(),
  },
  indexes: [
    { properties: ['workspaceId', 'id'] },
    { name: 'runs_working', properties: ['workspaceId'], where: `status = 'running'` },
    { name: 'runs_queued', properties: ['conversationId'], where: `status = 'queued'` },
  ],
  uniques: [{ name: 'runs_one_active_per_conversation', properties: ['conversationId'], where: `status = 'running'` }],
});

/** A message that was accepted, until its run's model is ready to read it. It keeps its id. */
export const InboxMessage = defineEntity({
  name: 'inbox',
  properties: {
    id: p.text().primary(),
    workspaceId: p.text(),
    runId: () => p.manyToOne(Run).mapToPk().fieldName('run_id').deleteRule('cascade').index(),
    memberId: p.text(),
    /** The conversation's last `seq` when it was accepted, which orders the inbox. */
    after: p.integer(),
    text: p.text(),
    attachments: p.json<Attachment[]>(),
  },
});

/** What a start with an idempotency key answered, for its repeats. */
export const StartReceipt = defineEntity({
  name: 'startReceipts',
  properties: {
    /** Derived from the member and the key. */
    id: p.text().primary(),
    workspaceId: p.text(),
    runId: () => p.manyToOne(Run).mapToPk().fieldName('run_id').deleteRule('cascade').index(),
    conversationId: p.text(),
    messageId: p.text(),
    after: p.integer(),
    requestHash: p.text(),
  },
});

/** A call that has no result yet. Deleting the row is what commits the result, so only one attempt can. */
export const OpenCall = defineEntity({
  name: 'openCalls',
  properties: {
    id: p.text().primary(),
    workspaceId: p.text(),
    runId: () => p.manyToOne(Run).mapToPk().fieldName('run_id').deleteRule('cascade').index(),
    /** The reply that made it, and its place among that reply's calls. */
    messageId: p.text(),
    position: p.integer(),
    name: p.text(),
    arguments: p.text(),
    /** Its work is a helper's, so it takes no place itself. */
    delegates: p.boolean().default(false),
    /** How much of its result the model has room for. */
    resultLimit: p.integer(),
    approvalId: p.text().nullable(),
    waitingOn: p.text().$type<WaitKind>().nullable(),
    answer: p.text().nullable(),
    startedAt: p.datetime().nullable(),
  },
});
