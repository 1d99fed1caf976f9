import { isDeepStrictEqual } from 'node:util';
import { sql, type RawBuilder } from 'kysely';
import type { Budgets, BudgetScope, BudgetState, BudgetUnit, WorkspaceBudget } from '../../contracts/usage.ts';
import { recordAudit } from '../audit/record.ts';
import type { Database, Transaction } from '../platform/database.ts';
import { lockByName } from '../platform/locks.ts';
import { requireOrganizationAdmin, requireRole, type Actor } from '../tenancy/actor.ts';
import type { Spender } from './record.ts';

export interface BudgetStatus extends BudgetState {
  holderId: string;
  month: string;
  amount: number;
  warnedOf: number;
}

type Level = 'workspace' | 'organization';
type Field = [name: keyof WorkspaceBudget, scope: BudgetScope, unit: BudgetUnit];

const FIELDS: Record<Level, Field[]> = {
  workspace: [
    ['runTokens', 'run', 'tokens'],
    ['runDollars', 'run', 'dollars'],
    ['memberMonthlyTokens', 'member', 'tokens'],
    ['memberMonthlyDollars', 'member', 'dollars'],
    ['monthlyTokens', 'workspace', 'tokens'],
    ['monthlyDollars', 'workspace', 'dollars'],
  ],
  organization: [
    ['monthlyTokens', 'organization', 'tokens'],
    ['monthlyDollars', 'organization', 'dollars'],
  ],
};

const WARNING_SHARE = 0.8;

export function isReached({ used, allowed }: BudgetState): boolean {
  return used >= allowed;
}

export function needsWarning({ used, allowed, amount, warnedOf }: BudgetStatus): boolean {
  return used >= allowed - amount * (1 - WARNING_SHARE) && warnedOf < allowed;
}

/** An expression, so that a step can read it with a query that it makes anyway. The widest budget comes first. */
function statusesOf(workspaceId: unknown, memberId: unknown, runId: unknown): RawBuilder<BudgetStatus[]> {
  return sql`(
    select coalesce(jsonb_agg(jsonb_build_object(
      'scope', scope, 'unit', budgets.unit, 'amount', budgets.amount, 'holderId', holder.id, 'month', holder.month,
      'allowed', greatest(budgets.amount, extended_to), 'warnedOf', coalesce(warned_of, 0),
      'used', (
        select coalesce(sum(case budgets.unit when 'tokens' then tokens else dollars end), 0)
        from spending where holder_id = holder.id and month = holder.month
      )
    ) order by array_position(array['organization', 'workspace', 'member'], scope), budgets.unit), '[]')
    from budgets
      cross join lateral (
        select case scope when 'run' then ${runId} when 'member' then ${memberId} else owner_id end as id,
          case scope when 'run' then '' else to_char(now() at time zone 'utc', 'YYYY-MM') end as month
      ) holder
      left join budget_marks marks on (marks.holder_id, marks.month, marks.unit, marks.amount)
        = (holder.id, holder.month, budgets.unit, budgets.amount)
    where owner_id in (${workspaceId}, (select organization_id from workspaces where id = ${workspaceId}))
      and holder.id is not null
  )`;
}

/** For a query on `runs`. A helper spends from its lead's budget. */
export const BUDGET_STATUSES_OF_RUN = statusesOf(
  sql`runs.workspace_id`,
  sql`runs.member_id`,
  sql`coalesce(runs.root_run_id, runs.id)`,
);

export async function findBudgetStatuses(
  db: Database,
  { workspaceId, memberId, runId }: Spender,
): Promise<BudgetStatus[]> {
  const budgets = statusesOf(workspaceId, memberId, runId ?? null).as('budgets');
  return (await db.selectNoFrom(budgets).executeTakeFirstOrThrow()).budgets;
}

/** Raises a mark. Returns false if it was that high already, so that of many who race, one acts. */
export async function raiseMark(
  db: Database,
  { holderId, month, unit, amount }: BudgetStatus,
  mark: 'extendedTo' | 'warnedOf',
  value: number,
): Promise<boolean> {
  const raised = await db
    .insertInto('budgetMarks')
    .values({ holderId, month, unit, amount, [mark]: value })
    .onConflict((conflict) =>
      conflict
        .columns(['holderId', 'month', 'unit', 'amount'])
        .doUpdateSet({ [mark]: value })
        .where(`budgetMarks.${mark}`, '<', value),
    )
    .returning('holderId')
    .executeTakeFirst();
  return raised !== undefined;
}

export async function getBudgets(db: Database, actor: Actor): Promise<Budgets> {
  const budgets = await findBudgetStatuses(db, actor);
  return {
    workspace: await readBudget(db, actor, 'workspace'),
    organization: await readBudget(db, actor, 'organization'),
    thisMonth: budgets.map(({ scope, unit, used, allowed }) => ({ scope, unit, used, allowed })),
  };
}

export async function readBudget(db: Database, actor: Actor, level: Level): Promise<WorkspaceBudget> {
  const rows = await db.selectFrom('budgets').selectAll().where('ownerId', '=', actor[`${level}Id`]).execute();
  const budget: WorkspaceBudget = {};
  for (const [name, scope, unit] of FIELDS[level]) {
    const row = rows.find((one) => one.scope === scope && one.unit === unit);
    if (row) budget[name] = row.amount;
  }
  return budget;
}

/** What is left out has no limit. It applies from the next call of every run. */
export async function setBudget(tx: Transaction, actor: Actor, level: Level, budget: WorkspaceBudget): Promise<void> {
  if (level === 'workspace') requireRole(actor, 'admin', 'set its budget');
  else requireOrganizationAdmin(actor, 'set its budget');
  const ownerId = actor[`${level}Id`];
  await lockByName(tx, `budget ${ownerId}`);
  if (isDeepStrictEqual(await readBudget(tx, actor, level), budget)) return;
  await tx.deleteFrom('budgets').where('ownerId', '=', ownerId).execute();
  for (const [name, scope, unit] of FIELDS[level]) {
    const amount = budget[name];
    if (amount !== undefined) await tx.insertInto('budgets').values({ ownerId, scope, unit, amount }).execute();
  }
  const workspaceId = level === 'workspace' ? actor.workspaceId : null;
  await recordAudit(tx, { ...actor, workspaceId, action: 'budget.changed', details: budget });
}
