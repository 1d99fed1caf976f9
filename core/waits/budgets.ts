import { sql } from 'kysely';
import { BUDGET_NAMES, describeBudget } from '../../contracts/budget-words.ts';
import type { BudgetScope } from '../../contracts/usage.ts';
import { STOP_SIGNAL, WAKE_SIGNAL } from '../../contracts/workflows.ts';
import { changeApproval, findApproval, type ApprovalRow } from '../approvals/approvals.ts';
import { lockConversation, writeLog, type Log } from '../events/log.ts';
import { againIf, type DueIn } from '../platform/chores.ts';
import { now, type Transaction } from '../platform/database.ts';
import { Refusal } from '../platform/errors.ts';
import type { Services } from '../platform/services.ts';
import { areEnough, listPeople } from '../policy/terms.ts';
import { changeRunAndRoot, rootOf, spenderOf, updateRun, type ActiveRun } from '../runs/active-run.ts';
import { signalRun, stopHelpers } from '../runs/run-states.ts';
import { raiseAlert } from '../usage/alerts.ts';
import {
  findBudgetStatuses,
  isReached,
  needsWarning,
  raiseMark,
  BUDGET_STATUSES_OF_RUN,
  type BudgetStatus,
} from '../usage/budgets.ts';
import { askToGoOn, type LimitSubject } from './ask.ts';
import type { CheckResult, RunAtStep } from './checks.ts';

// A lead and its helpers share one approval: the first to reach a budget asks, and the others wait on that.

/** In case the run that asked ends without an answer. */
const LOOK_AGAIN_SECONDS = 600;
const IS_BUDGET = sql<boolean>`subject ->> 'budget' is not null`;

type Answered = ApprovalRow & { subject: LimitSubject };

/** Warns of budgets that are nearly used up, and asks for more of one that is. */
export async function askAtBudget({ db }: Services, { run, due }: RunAtStep): Promise<CheckResult> {
  if (!due.budgets.some((status) => isReached(status) || needsWarning(status))) return undefined;
  return changeRunAndRoot(db, run, async (root) => {
    const budgets = await findBudgetStatuses(root.tx, spenderOf(run));
    for (const status of budgets.filter(needsWarning)) await warn(root, run, status);
    const reached = budgets.find(isReached);
    if (!reached) return undefined;
    const asked = await root.tx
      .selectFrom('approvals')
      .select(['id', 'waitingRunId'])
      .where((eb) => eb.and({ runId: rootOf(run).runId, holdsRun: true }))
      .where(IS_BUDGET)
      .executeTakeFirst();
    if (asked && asked.waitingRunId !== run.id)
      return { kind: 'wait', wait: { on: 'approval', id: asked.id, seconds: LOOK_AGAIN_SECONDS } };
    if (!asked) await askForMore(root, run, reached);
    return 'again';
  });
}

async function warn(root: Log, run: ActiveRun, status: BudgetStatus): Promise<void> {
  const { scope, unit, used, allowed, holderId, month } = status;
  if (!(await raiseMark(root.tx, status, 'warnedOf', allowed))) return;
  root.addEvent(rootOf(run).runId, { type: 'budget.warning', budget: { scope, unit, used, allowed } });
  if (scope === 'run') return;
  const member = (await listPeople(root.tx, run)).find(({ memberId }) => memberId === holderId);
  await raiseAlert(root.tx, [holderId, month, unit, allowed], {
    workspaceId: run.workspaceId,
    audience: scope === 'organization' ? scope : 'workspace',
    subject: `Nearly used up: ${BUDGET_NAMES[scope]}${member ? ` (${member.name})` : ''}`,
    text: `${describeBudget(status)} At the limit, runs pause until an admin extends it.`,
    consolePath: '/settings/usage',
  });
}

async function askForMore(root: Log, run: ActiveRun, status: BudgetStatus): Promise<void> {
  const { scope, unit, used, amount } = status;
  const people = await listPeople(root.tx, run);
  const entitled: Record<BudgetScope, string[]> = {
    run: ['requester', 'role:admin'],
    member: ['role:admin'],
    workspace: ['role:admin'],
    organization: people.filter((one) => one.organizationRole === 'admin').map(({ email }) => email.toLowerCase()),
  };
  const [approvers, reason] = [entitled[scope], describeBudget(status)];
  if (!areEnough({ approvers }, people, run.memberId)) {
    throw new Refusal('forbidden', `${reason} Nobody here may extend it. Once an admin has raised it, resume the run.`);
  }
  const subject = { kind: 'limit', limit: unit, budget: scope, used, extension: amount } as const;
  await askToGoOn(root, run, subject, { reason, approvers });
}

/** Needs the lock of the conversation that people watch. A refusal stops the lead, and with it every helper. */
export async function actOnBudgetAnswer(tx: Transaction, run: ActiveRun, approval: Answered): Promise<void> {
  const { budget: scope, limit, used, extension } = approval.subject;
  if (approval.status !== 'approved') {
    await updateRun(tx, approval.runId, { stopRequestedAt: now });
    await stopHelpers(tx, { ...run, id: approval.runId, rootRunId: null });
    return signalRun(tx, approval.runId, STOP_SIGNAL, {});
  }
  const budgets = await findBudgetStatuses(tx, spenderOf(run));
  const status = budgets.find((one) => one.scope === scope && one.unit === limit);
  // An answer that comes in a later month extends nothing.
  if (status && status.used >= used) await raiseMark(tx, status, 'extendedTo', used + extension);
  await wakeTree(tx, approval);
}

export async function wakeTree(tx: Transaction, { id, runId }: Pick<ApprovalRow, 'id' | 'runId'>): Promise<void> {
  const tree = await tx
    .selectFrom('runs')
    .select('id')
    .where((eb) => eb.or({ id: runId, rootRunId: runId }))
    .where('status', '=', 'running')
    .execute();
  for (const run of tree) await signalRun(tx, run.id, WAKE_SIGNAL, { callId: id });
}

/** Lets go of runs whose budget has room again: it was raised, extended for another run, or a new month has begun. */
export async function resumeWithinBudget({ db, outbox }: Pick<Services, 'db' | 'outbox'>): Promise<DueIn> {
  const held = await db
    .selectFrom('approvals')
    .innerJoin('runs', 'runs.id', 'approvals.waitingRunId')
    .select(['approvals.id', 'approvals.conversationId', BUDGET_STATUSES_OF_RUN.as('budgets')])
    .where('approvals.status', '=', 'pending')
    .where(IS_BUDGET)
    .execute();
  for (const { id, conversationId } of held.filter(({ budgets }) => !budgets.some(isReached))) {
    await db.transaction().execute(async (tx) =>
      writeLog(tx, await lockConversation(tx, conversationId), async (log) => {
        if ((await findApproval(tx, id))?.status !== 'pending') return;
        await wakeTree(tx, await changeApproval(log, id, { status: 'withdrawn', holdsRun: false }));
      }),
    );
    outbox.flush();
  }
  return againIf(held.length > 0);
}
