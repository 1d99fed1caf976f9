import { sql, type RawBuilder } from 'kysely';
import type { Budgets, BudgetState } from '../../contracts/usage.ts';
import type { Database } from '../platform/database.ts';
import type { Actor } from '../tenancy/actor.ts';
import { readBothLevels } from '../tenancy/settings.ts';
import type { Spender } from './record.ts';

export interface BudgetStatus extends BudgetState {
  holderId: string;
  month: string;
  amount: number;
  warnedOf: number;
}

/** One row for each amount that a workspace or an organization has set. */
export const BUDGETS = sql`(
  select owner_id, unit, (value ->> field)::float8 as amount,
    case when settings.workspace_id is null then 'organization' else scope end as scope
  from settings join (values
    ('runTokens', 'run', 'tokens'),
    ('runDollars', 'run', 'dollars'),
    ('memberMonthlyTokens', 'member', 'tokens'),
    ('memberMonthlyDollars', 'member', 'dollars'),
    ('monthlyTokens', 'workspace', 'tokens'),
    ('monthlyDollars', 'workspace', 'dollars')
  ) fields (field, scope, unit) on value -> field is not null
  where name = 'budget'
)`;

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
    from ${BUDGETS} budgets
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
  const { workspace, organization } = await readBothLevels(db, actor, 'budget');
  const budgets = await findBudgetStatuses(db, actor);
  return {
    workspace,
    organization: organization ?? {},
    thisMonth: budgets.map(({ scope, unit, used, allowed }) => ({ scope, unit, used, allowed })),
  };
}
