import { defineEntity, p } from '@mikro-orm/core';
import type { ApprovalStatus, ApprovalSubject, Vote } from '../../contracts/approvals.ts';
import type { Finding } from '../../contracts/policy.ts';
import { Conversation } from '../conversations/entities.ts';

/** Changed only under the lock of its conversation, so the first decision to commit is the one that stands. */
export const Approval = defineEntity({
  name: 'approvals',
  properties: {
    id: p.text().primary(),
    workspaceId: p.text(),
    /** Those that people watch, also where a helper asks. */
    conversationId: () =>
      p.manyToOne(Conversation).mapToPk().fieldName('conversation_id').deleteRule('cascade').index(),
    runId: p.text().index(),
    /** The run, or the helper's, whose workflow waits. */
    waitingRunId: p.text().index(),
    callId: p.text().nullable(),
    /** The run's next model call waits for it. Cleared once the run has acted on the outcome. */
    holdsRun: p.boolean(),
    memberId: p.text(),
    memberName: p.text(),
    subject: p.json<ApprovalSubject>(),
    /** The JSON Schema that edited arguments must fit. */
    parameters: p.json<Record<string, unknown>>().nullable(),
    agentReason: p.text(),
    findings: p.json<Finding[]>(),
    revision: p.integer().default(0),
    votes: p.json<Vote[]>().defaultRaw(`'[]'`),
    status: p.text().$type<ApprovalStatus>(),
    emailsSent: p.integer().default(0),
    nextEmailAt: p.datetime().nullable().defaultRaw('now()'),
    createdAt: p.datetime().defaultRaw('now()'),
    expiresAt: p.datetime().nullable(),
  },
  indexes: [
    { properties: ['workspaceId', 'status', 'id'] },
    { name: 'approvals_to_email', properties: ['nextEmailAt'], where: `status = 'pending'` },
  ],
});
