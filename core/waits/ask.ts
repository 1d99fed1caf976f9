import type { ApprovalSubject } from '../../contracts/approvals.ts';
import { requestApproval, type ApprovalRequest, type ApprovalRow } from '../approvals/approvals.ts';
import type { Log } from '../events/log.ts';
import { rootOf, type ActiveRun } from '../runs/active-run.ts';

export type LimitSubject = Extract<ApprovalSubject, { kind: 'limit' }>;
type Question = Omit<ApprovalRequest, 'workspaceId' | 'memberId' | 'runId' | 'waitingRunId'>;

/** It belongs to the run that people watch, and `run` waits for it. */
export function askApproval(root: Log, run: ActiveRun, question: Question): Promise<ApprovalRow> {
  const { id: waitingRunId, workspaceId, memberId } = run;
  return requestApproval(root, { workspaceId, memberId, runId: rootOf(run).runId, waitingRunId, ...question });
}

export function askToGoOn(
  root: Log,
  run: ActiveRun,
  subject: LimitSubject,
  terms: { reason: string; approvers: string[] },
): Promise<ApprovalRow> {
  const scope = subject.budget === 'organization' ? 'organization' : 'workspace';
  const finding = { action: 'confirm', scope, basis: 'limit', match: subject.limit, ...terms } as const;
  return askApproval(root, run, { subject, findings: [finding] });
}
