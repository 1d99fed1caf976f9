import { sql, type RawBuilder } from 'kysely';
import type { RunUsage, UsageFilter, UsageQuery, UsageReport, UsageTotals } from '../../contracts/usage.ts';
import type { Database } from '../platform/database.ts';
import { Refusal } from '../platform/errors.ts';
import { requireOrganizationAdmin, requireRole, type Actor } from '../tenancy/actor.ts';

const GROUPINGS = {
  model: { column: sql`model`, name: sql`key` },
  member: {
    column: sql`member_id`,
    name: sql`(select name from members join users on users.id = user_id where members.id = key)`,
  },
  workspace: { column: sql`workspace_id`, name: sql`(select name from workspaces where id = key)` },
};

const NOTHING = { calls: 0, inputTokens: 0, cachedTokens: 0, outputTokens: 0, dollars: 0, unpricedCalls: 0 };
const MEASURES = Object.keys(NOTHING) as (keyof UsageTotals)[];

/** Checks who asks. `owned` is a condition on the table named `used`. */
export function selectUsage(
  actor: Actor,
  filter: UsageFilter,
): { from: string; to: string; owned: RawBuilder<boolean> } {
  const { scope, to = new Date().toISOString().slice(0, 10) } = filter;
  const { from = `${to.slice(0, 7)}-01` } = filter;
  if (scope === 'workspace') requireRole(actor, 'admin', "see all of its members' usage");
  if (scope === 'organization') requireOrganizationAdmin(actor, 'see all of its usage');
  if (from > to) throw new Refusal('invalid', `The period starts on ${from}, which is after its end on ${to}.`);
  const owned = sql<boolean>`used.organization_id = ${actor.organizationId}
    and ${sql.ref(`used.${scope}Id`)} = ${actor[`${scope}Id`]}`;
  return { from, to, owned };
}

export async function reportUsage(db: Database, actor: Actor, query: UsageQuery): Promise<UsageReport> {
  const { from, to, owned } = selectUsage(actor, query);
  const { column, name } = GROUPINGS[query.by];
  const { rows } = await sql<UsageTotals & { day: string; key: string; name: string }>`
    select *, coalesce(${name}, key) as name from (
      select day, ${column} as key, sum(calls)::bigint as calls, sum(input_tokens)::bigint as input_tokens,
        sum(cached_tokens)::bigint as cached_tokens, sum(output_tokens)::bigint as output_tokens,
        sum(dollars)::float8 as dollars, sum(unpriced_calls)::bigint as unpriced_calls
      from usage_days used where ${owned} and day between ${from} and ${to} group by 1, 2
    ) sums order by day, key
  `.execute(db);
  const groups = [...Map.groupBy(rows, ({ key }) => key)]
    .map(([key, days]) => ({ key, name: days[0]?.name ?? key, ...addUp(days) }))
    .sort((a, b) => b.dollars - a.dollars || b.inputTokens - a.inputTokens);
  const days = rows.map(({ day, key, dollars, inputTokens, outputTokens }) => ({
    day,
    key,
    dollars,
    tokens: inputTokens + outputTokens,
  }));
  return { from, to, total: addUp(groups), groups, days };
}

function addUp(parts: UsageTotals[]): UsageTotals {
  const total = { ...NOTHING };
  for (const part of parts) for (const measure of MEASURES) total[measure] += part[measure];
  return total;
}

/** For callers that have already checked who is asking. A lead's includes its helpers' and its side calls. */
export async function sumRunUsage(db: Database, run: { id: string; rootRunId: string | null }): Promise<RunUsage> {
  const { rows } = await sql<UsageTotals & { model: string }>`
    select model, count(*) as calls, sum(input_tokens)::bigint as input_tokens,
      sum(cached_tokens)::bigint as cached_tokens, sum(output_tokens)::bigint as output_tokens,
      coalesce(sum(dollars), 0)::float8 as dollars, count(*) - count(dollars) as unpriced_calls
    from usage_records
    where run_id = ${run.rootRunId ?? run.id} ${run.rootRunId ? sql`and helper_run_id = ${run.id}` : sql``}
    group by model order by min(id)
  `.execute(db);
  return { runId: run.id, models: rows.map(({ model }) => model), ...addUp(rows) };
}
