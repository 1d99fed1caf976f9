import { z } from 'zod';
import { Duration } from './durations.ts';

export const PolicyAction = z.enum(['allow', 'confirm', 'deny'], 'The action must be allow, confirm or deny.');
export type PolicyAction = z.infer<typeof PolicyAction>;

export const PolicyScope = z.enum(['organization', 'workspace']);
export type PolicyScope = z.infer<typeof PolicyScope>;

const Approver = z.union([z.enum(['role:owner', 'role:admin', 'requester']), z.email().toLowerCase()], {
  error: 'Name an approver by email address, or as role:owner, role:admin or requester.',
});

/** Who must agree before a confirmed call runs. */
export const ApprovalTerms = z.object({
  approvers: z.array(Approver).min(1).max(50).optional().describe('By default, everyone with the right to approve.'),
  approvals: z.number().int().min(1).max(5).optional().describe('How many different people must agree. By default, 1.'),
  barRequester: z.boolean().optional().describe('The member who asked for the run cannot approve.'),
  expiresAfter: Duration.optional().describe('Unanswered for this long, the call is not run.'),
});
export type ApprovalTerms = z.infer<typeof ApprovalTerms>;

export const PolicyRule = z
  .strictObject({
    match: z.string().trim().min(1, 'The pattern is empty.').max(500),
    action: PolicyAction,
    reason: z.string().max(500).optional().describe('Shown to the model and to approvers.'),
    ...ApprovalTerms.shape,
  })
  .superRefine((rule, context) => {
    const term = ApprovalTerms.keyof().options.find((name) => rule[name] !== undefined);
    if (!term || rule.action === 'confirm') return;
    context.addIssue({ code: 'custom', path: [term], message: 'Only a rule whose action is confirm can have this.' });
  })
  .meta({ id: 'PolicyRule' });
export type PolicyRule = z.infer<typeof PolicyRule>;

export const Policy = z.strictObject({
  default: PolicyAction.default('allow').describe('For calls that no rule matches.'),
  commands: z.array(PolicyRule).max(500).default([]),
  tools: z.array(PolicyRule).max(500).default([]),
});
export type Policy = z.infer<typeof Policy>;
export type PolicyInput = z.input<typeof Policy>;

export const Policies = z.object({ organization: Policy, workspace: Policy });
export type Policies = z.infer<typeof Policies>;

export const Finding = z
  .object({
    action: PolicyAction,
    scope: PolicyScope,
    basis: z
      .enum(['command', 'tool', 'default', 'unclear', 'network', 'limit', 'built-in'])
      .describe('`unclear`: what would run cannot be told from the text, and some rule restricts commands.'),
    match: z.string().describe("The rule's pattern, or what was matched where no rule applies."),
    reason: z.string().optional(),
    ...ApprovalTerms.shape,
  })
  .meta({ id: 'Finding', description: 'One reason for a verdict.' });
export type Finding = z.infer<typeof Finding>;

export const Verdict = z.object({
  action: PolicyAction,
  findings: z.array(Finding).describe('Those that gave the action.'),
  commands: z.array(z.string()).describe('The commands found in the text, wrapped and nested ones included.'),
});
export type Verdict = z.infer<typeof Verdict>;

export const ExplainCall = z.strictObject({
  tool: z.string().min(1).max(200).default('bash'),
  command: z.string().max(100_000).optional().describe('For `bash`.'),
});
export type ExplainCall = z.infer<typeof ExplainCall>;
