import { ApprovalCount, ApprovalsQuery, Approve, OfferedApproval, Reject } from '../approvals.ts';
import { pageOf, withSeen } from '../common.ts';
import { ExplainCall, Policies, Policy, Verdict } from '../policy.ts';
import { route } from '../route.ts';

export const approvals = {
  /** The pending ones, unless asked otherwise. */
  list: route('GET /approvals', {
    id: 'listApprovals',
    summary: 'List the approvals that you can answer or see',
    query: ApprovalsQuery,
    returns: pageOf(OfferedApproval),
  }),
  count: route('GET /approvals/count', {
    id: 'countApprovals',
    summary: 'Count those that wait for you',
    returns: ApprovalCount,
  }),
  get: route('GET /approvals/:id', {
    id: 'getApproval',
    summary: 'Get an approval',
    returns: OfferedApproval,
  }),
  approve: route('POST /approvals/:id/approve', {
    id: 'approve',
    summary: 'Approve, perhaps with other arguments',
    body: Approve.nullish(),
    exact: 'arguments',
    returns: OfferedApproval,
    repeatable: true,
  }),
  reject: route('POST /approvals/:id/reject', {
    id: 'reject',
    summary: 'Reject, perhaps with a reason',
    body: Reject.nullish(),
    returns: OfferedApproval,
    repeatable: true,
  }),
};

export const policy = {
  get: route('GET /policy', {
    id: 'getPolicy',
    summary: 'Get the rules for commands and tools',
    returns: Policies,
  }),
  explain: route('POST /policy/explain', {
    id: 'explainPolicy',
    summary: 'Say how a command or tool would be judged, and why',
    body: ExplainCall,
    returns: Verdict,
  }),
  setWorkspace: route('PUT /policy/workspace', {
    id: 'setWorkspacePolicy',
    summary: "Replace the workspace's rules",
    body: withSeen(Policy),
    returns: Policies,
  }),
  setOrganization: route('PUT /policy/organization', {
    id: 'setOrganizationPolicy',
    summary: "Replace the organization's rules",
    body: withSeen(Policy),
    returns: Policies,
  }),
};
