import { isDeepStrictEqual } from 'node:util';
import { sql, type UpdateObject } from 'kysely';
import type { Approval, ApprovalStatus, ApprovalSubject } from '../../contracts/approvals.ts';
import { BUDGET_NAMES, describeAmount } from '../../contracts/budget-words.ts';
import { secondsOf } from '../../contracts/durations.ts';
import type { Finding } from '../../contracts/policy.ts';
import { recordAudit } from '../audit/record.ts';
import type { Log } from '../events/log.ts';
import { jsonb, secondsFromNow, type Database, type Row, type Tables } from '../platform/database.ts';
import { Refusal } from '../platform/errors.ts';
import { newId } from '../platform/ids.ts';
import { truncate } from '../platform/text.ts';
import { toGatedCall } from '../policy/gate.ts';
import { areEnough, describeTerms, listPeople, type Person } from '../policy/terms.ts';

export type ApprovalRow = Row<'approvals'> & {
  /** By Postgres's clock. */
  secondsLeft: number | null;
};

export const SECONDS_LEFT = sql<number | null>`extract(epoch from expires_at - now())::float8`.as('secondsLeft');

export interface ApprovalRequest {
  workspaceId: string;
  runId: string;
  waitingRunId: string;
  memberId: string;
  callId?: string;
  subject: ApprovalSubject;
  parameters?: Record<string, unknown>;
  agentReason?: string;
  findings: Finding[];
}

/** `log` is that of the conversation which people watch. Any approval but a call's holds the run's next model call. */
export async function requestApproval(log: Log, request: ApprovalRequest): Promise<ApprovalRow> {
  const { subject, findings, parameters = null, agentReason = '', ...origin } = request;
  const people = await listPeople(log.tx, request);
  assertSatisfiable(findings, people, request.memberId);
  const lifetimes = findings.flatMap(({ expiresAfter }) => (expiresAfter ? secondsOf(expiresAfter) : []));
  const row = await log.tx
    .insertInto('approvals')
    .values({
      ...origin,
      id: newId('apr'),
      conversationId: log.conversationId,
      memberName: people.find(({ memberId }) => memberId === request.memberId)?.name ?? '',
      holdsRun: subject.kind !== 'call',
      subject: jsonb(subject),
      parameters: jsonb(parameters),
      agentReason,
      findings: jsonb(findings),
      status: 'pending',
      expiresAt: lifetimes.length > 0 ? secondsFromNow(Math.min(...lifetimes)) : null,
    })
    .returningAll()
    .returning(SECONDS_LEFT)
    .executeTakeFirstOrThrow();
  log.addEvent(row.runId, { type: 'approval.requested', approvalId: row.id, approval: toApproval(row) });
  return row;
}

export function assertSatisfiable(findings: Finding[], people: Person[], requesterId: string): void {
  const unmet = findings.find((finding) => !areEnough(finding, people, requesterId));
  if (!unmet) return;
  throw new Refusal('forbidden', `Nobody can approve this: it needs ${describeTerms(unmet)}, and there are too few.`);
}

export function findApproval(db: Database, id: string): Promise<ApprovalRow | undefined> {
  return db.selectFrom('approvals').selectAll().select(SECONDS_LEFT).where('id', '=', id).executeTakeFirst();
}

export async function changeApproval(
  log: Log,
  id: string,
  changes: UpdateObject<Tables, 'approvals'>,
): Promise<ApprovalRow> {
  const row = await log.tx
    .updateTable('approvals')
    .set(changes)
    .where('id', '=', id)
    .returningAll()
    .returning(SECONDS_LEFT)
    .executeTakeFirstOrThrow();
  const type = row.status === 'pending' ? 'approval.updated' : 'approval.resolved';
  log.addEvent(row.runId, { type, approvalId: id, approval: toApproval(row) });
  return row;
}

export async function expireApproval(log: Log, approval: ApprovalRow): Promise<ApprovalRow> {
  const { id, workspaceId, runId, subject } = approval;
  await recordAudit(log.tx, { workspaceId, runId, action: 'approval.expired', target: id, details: subject });
  return changeApproval(log, id, { status: 'expired' });
}

/** Those of a run that has ended, its helpers' included. */
export async function withdrawApprovals(log: Log, runId: string): Promise<void> {
  const pending = await log.tx
    .selectFrom('approvals')
    .select('id')
    .where((eb) => eb.or({ runId, waitingRunId: runId }))
    .where('status', '=', 'pending')
    .execute();
  for (const { id } of pending) await changeApproval(log, id, { status: 'withdrawn', holdsRun: false });
}

/** Asks again what a resumed run's end withdrew, with its edits, votes and deadline. A limit is looked at anew. */
export async function renewApprovals(log: Log, runId: string): Promise<void> {
  const { tx } = log;
  const kind = sql<ApprovalSubject['kind']>`subject ->> 'kind'`;
  const ofRun = tx.updateTable('approvals').where('waitingRunId', '=', runId);
  await ofRun.set({ holdsRun: false }).where(kind, '=', 'limit').execute();
  const awaited = tx.selectFrom('openCalls').select('approvalId').where('runId', '=', runId);
  const renewed = await ofRun
    .set({ status: 'pending', holdsRun: sql<boolean>`${kind} <> 'call'` })
    .where('status', '=', 'withdrawn')
    .where((eb) => eb('id', 'in', awaited).or(kind, 'not in', ['call', 'limit']))
    .returningAll()
    .returning(SECONDS_LEFT)
    .execute();
  for (const row of renewed.sort((a, b) => a.id.localeCompare(b.id))) {
    log.addEvent(row.runId, { type: 'approval.requested', approvalId: row.id, approval: toApproval(row) });
  }
}

/**
 * What is left of some findings after a call's own approval, and those that were given for the rest of the run.
 * An approval counts only while those who gave it could give it again.
 */
export async function findUnapproved(
  db: Database,
  runId: string,
  findings: Finding[],
  own: ApprovalRow | undefined,
): Promise<Finding[]> {
  const lasting = await db
    .selectFrom('approvals')
    .selectAll()
    .where((eb) => eb.and({ runId, status: 'approved' }))
    .where(sql<boolean>`not votes @> '[{"reach": "once"}]'`)
    .execute();
  const given = [...lasting, ...(own ? [own] : [])];
  const people = given[0] ? await listPeople(db, given[0]) : [];
  const approved = given.filter((approval) => isAgreed(approval, people)).flatMap((approval) => approval.findings);
  return findings.filter((finding) => !approved.some((other) => isDeepStrictEqual(other, finding)));
}

/** Whether its votes meet its terms, by the rights that these people have now. An operator's stands alone. */
export function isAgreed(
  { votes, findings, memberId: requesterId }: Pick<ApprovalRow, 'votes' | 'findings' | 'memberId'>,
  people: Person[],
): boolean {
  if (votes.some(({ memberId }) => memberId === null)) return true;
  const voters = people.filter(({ memberId }) => votes.some((vote) => vote.memberId === memberId));
  return findings.every((finding) => areEnough(finding, voters, requesterId));
}

/** Past its time it has expired, even if no worker has said so yet. */
export function statusOf({ status, secondsLeft }: ApprovalRow): ApprovalStatus {
  return status === 'pending' && secondsLeft !== null && secondsLeft <= 0 ? 'expired' : status;
}

export function toApproval(row: ApprovalRow): Approval {
  const { id, runId, conversationId, callId, memberId, memberName, subject, agentReason, findings, revision, votes } =
    row;
  return {
    id,
    runId,
    conversationId,
    callId,
    helperRunId: row.waitingRunId === runId ? null : row.waitingRunId,
    memberId,
    memberName,
    title: truncate(titleOf(subject).trim().replaceAll(/\s+/g, ' '), 160),
    subject,
    agentReason,
    findings,
    revision,
    votes,
    status: statusOf(row),
    createdAt: row.createdAt.toISOString(),
    expiresAt: row.expiresAt?.toISOString() ?? null,
  };
}

function titleOf(subject: ApprovalSubject): string {
  switch (subject.kind) {
    case 'call':
      return (
        toGatedCall(subject.tool, subject.arguments).command ?? `${subject.tool} ${JSON.stringify(subject.arguments)}`
      );
    case 'network':
      return `Connect to ${subject.destination}`;
    case 'git':
      return subject.change;
    case 'limit':
      if (subject.budget && (subject.limit === 'tokens' || subject.limit === 'dollars')) {
        return `Extend ${BUDGET_NAMES[subject.budget]} by ${describeAmount(subject.extension, subject.limit)}`;
      }
      return `Go on after ${subject.used} ${subject.limit}`;
  }
}
