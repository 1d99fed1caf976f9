import { secondsOf } from '../../contracts/durations.ts';
import type { Signalled, Wait } from '../../contracts/workflows.ts';
import {
  expireApproval,
  findApproval,
  isAgreed,
  SECONDS_LEFT,
  statusOf,
  type ApprovalRow,
} from '../approvals/approvals.ts';
import { overrideApproval } from '../approvals/votes.ts';
import type { Log } from '../events/log.ts';
import { jsonb, now, type Database } from '../platform/database.ts';
import type { Services } from '../platform/services.ts';
import { listPeople } from '../policy/terms.ts';
import { changeRunAndRoot, updateRun, type ActiveRun } from '../runs/active-run.ts';
import { askToGoOn } from './ask.ts';
import { actOnBudgetAnswer } from './budgets.ts';
import type { CheckResult, RunAtStep } from './checks.ts';
import { actOnNetworkAnswer } from './network.ts';

// Approvals that a run waits on, and those among them that hold back its next model call.

export function waitFor({ id, secondsLeft }: ApprovalRow): Wait {
  return { on: 'approval', id, ...(secondsLeft !== null && { seconds: secondsLeft }) };
}

/** Records what has ended a pending approval outside Postgres: its time, or an operator's signal where that counts. */
export async function settleApproval(
  { db, config }: Services,
  { ref, run }: { ref: Signalled; run: ActiveRun },
  approval: ApprovalRow,
): Promise<ApprovalRow> {
  const override = config.PERDURE_OPERATOR_APPROVALS && ref.signal?.approvalId === approval.id ? ref.signal : undefined;
  if (approval.status !== 'pending' || (statusOf(approval) === 'pending' && !override)) return approval;
  return changeRunAndRoot(db, run, async (root) => {
    const current = (await findApproval(root.tx, approval.id)) ?? approval;
    if (current.status !== 'pending') return current;
    return override && statusOf(current) === 'pending'
      ? overrideApproval(root, current, override)
      : expireApproval(root, current);
  });
}

/** Acts on the approvals that hold back the model call and have been answered, and waits on the first that has not. */
export async function waitForApprovals(services: Services, step: RunAtStep): Promise<CheckResult> {
  const { run, due } = step;
  if (!due.approvals) return undefined;
  for (const blocking of await findBlocking(services.db, run)) {
    const approval = await settleApproval(services, step, blocking);
    if (approval.status === 'pending') return { kind: 'wait', wait: waitFor(approval) };
    await changeRunAndRoot(services.db, run, async (_root, current, log) => {
      if (current.step !== run.step) return;
      const released = await log.tx
        .updateTable('approvals')
        .set({ holdsRun: false })
        .where((eb) => eb.and({ id: approval.id, holdsRun: true }))
        .executeTakeFirst();
      if (released.numUpdatedRows === 0n) return;
      await updateRun(log.tx, run.id, { workingSince: now });
      await actOn(log, current, approval);
    });
    services.outbox.flush();
  }
  return 'again';
}

function findBlocking(db: Database, { id }: ActiveRun): Promise<ApprovalRow[]> {
  return db
    .selectFrom('approvals')
    .selectAll()
    .select(SECONDS_LEFT)
    .where((eb) => eb.and({ waitingRunId: id, holdsRun: true }))
    .orderBy('id')
    .execute();
}

async function actOn(log: Log, run: ActiveRun, approval: ApprovalRow): Promise<void> {
  const [{ tx }, { subject, status }] = [log, approval];
  if (subject.kind === 'network' || subject.kind === 'git') {
    const hasLapsed = status === 'approved' && !isAgreed(approval, await listPeople(tx, approval));
    return actOnNetworkAnswer(log, run, { ...approval, subject, status: hasLapsed ? 'withdrawn' : status });
  }
  if (subject.kind !== 'limit') return;
  if (subject.budget) return actOnBudgetAnswer(tx, run, { ...approval, subject });
  if (status !== 'approved') return updateRun(tx, run.id, { stopRequestedAt: now });
  await updateRun(tx, run.id, { countedFrom: jsonb({ ...run.countedFrom, [subject.limit]: subject.used }) });
}

/** Asks whether to go on, if the run has used up its steps or its time. */
export async function askAtLimit({ db }: Services, { run, setup: { limits } }: RunAtStep): Promise<CheckResult> {
  const allowances = [
    { limit: 'steps', used: run.step, allowed: Math.min(limits.steps, run.maxSteps ?? Infinity) },
    { limit: 'seconds', used: Math.floor(run.workedSeconds), allowed: secondsOf(limits.time) },
  ] as const;
  const reached = allowances.find(({ limit, used, allowed }) => used >= allowed + (run.countedFrom[limit] ?? 0));
  if (!reached) return undefined;
  const { limit, used, allowed } = reached;
  await changeRunAndRoot(db, run, async (root, current) => {
    if ((await findBlocking(root.tx, run)).length > 0 || current.countedFrom[limit] !== run.countedFrom[limit]) return;
    const terms = { reason: `A run pauses after ${allowed} ${limit} of work.`, approvers: ['requester', 'role:admin'] };
    await askToGoOn(root, run, { kind: 'limit', limit, used, extension: allowed }, terms);
  });
  return 'again';
}
