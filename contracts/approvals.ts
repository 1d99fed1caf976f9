import { z } from 'zod';
import { Id, PageQuery, Timestamp } from './common.ts';
import { Finding } from './policy.ts';
import { BudgetScope } from './usage.ts';

export const ApprovalStatus = z
  .enum(['pending', 'approved', 'rejected', 'expired', 'withdrawn'])
  .describe('`withdrawn`: its run ended first.');
export type ApprovalStatus = z.infer<typeof ApprovalStatus>;

export const ApprovalSubject = z
  .discriminatedUnion('kind', [
    z.object({
      kind: z.literal('call'),
      tool: z.string(),
      arguments: z.record(z.string(), z.unknown()).describe('Exactly what will run.'),
    }),
    z.object({ kind: z.literal('network'), destination: z.string().describe('`host:port`.') }),
    z.object({ kind: z.literal('git'), change: z.string().describe('A push or a request, which the proxy refused.') }),
    z.object({
      kind: z.literal('limit'),
      limit: z.enum(['steps', 'seconds', 'tokens', 'dollars']),
      budget: BudgetScope.optional().describe('Whose tokens or dollars.'),
      used: z.number(),
      extension: z.number().describe('How much more the run gets.'),
    }),
  ])
  .meta({ id: 'ApprovalSubject' });
export type ApprovalSubject = z.infer<typeof ApprovalSubject>;

export const Reach = z
  .enum(['once', 'lasting'])
  .describe(
    '`lasting` also allows calls under the same rules for the rest of the run, or a host for the life of the sandbox.',
  );
export type Reach = z.infer<typeof Reach>;

export const Vote = z.object({
  memberId: Id.nullable().describe('Null for an operator who answered through Temporal.'),
  name: z.string(),
  decision: z.enum(['approve', 'reject']),
  reach: Reach,
  reason: z.string().optional(),
  at: Timestamp,
});
export type Vote = z.infer<typeof Vote>;

export const Approval = z
  .object({
    id: Id,
    runId: Id,
    conversationId: Id,
    callId: Id.nullable(),
    helperRunId: Id.nullable().describe('Set if a helper of the run is asking.'),
    memberId: Id.describe('Who asked for the run.'),
    memberName: z.string(),
    title: z.string().describe('One line for people.'),
    subject: ApprovalSubject,
    agentReason: z.string(),
    findings: z.array(Finding).describe('The terms of each must be met.'),
    revision: z.number().describe('Counts edits of the arguments.'),
    votes: z.array(Vote),
    status: ApprovalStatus,
    createdAt: Timestamp,
    expiresAt: Timestamp.nullable(),
  })
  .meta({ id: 'Approval' });
export type Approval = z.infer<typeof Approval>;

export const OfferedApproval = Approval.extend({
  canDecide: z.boolean().describe('You can answer it now.'),
  canOpen: z.boolean().describe('You can read its conversation.'),
}).meta({ id: 'OfferedApproval' });
export type OfferedApproval = z.infer<typeof OfferedApproval>;

export const ApprovalsQuery = PageQuery.extend({
  status: z.enum(['pending', 'resolved']).default('pending'),
  runId: Id.optional(),
});
export type ApprovalsQuery = z.infer<typeof ApprovalsQuery>;

export const ApprovalCount = z.object({ pending: z.number().describe('Those that you can answer now.') });
export type ApprovalCount = z.infer<typeof ApprovalCount>;

const reason = z.string().trim().max(2000).optional().describe('The model reads it.');

export const Approve = z.strictObject({
  reach: Reach.default('once'),
  arguments: z.record(z.string(), z.unknown()).optional().describe('Run these instead. They are gated again.'),
  revision: z.number().int().default(0).describe('The one that you saw. Refused if someone has edited the call since.'),
  reason,
});
export type Approve = z.infer<typeof Approve>;
export type ApproveInput = z.input<typeof Approve>;

export const Reject = z.strictObject({ reason });
export type Reject = z.infer<typeof Reject>;
