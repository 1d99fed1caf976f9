import { defineEntity, p } from '@mikro-orm/core';
import type { BudgetUnit, UsageOutcome, UsagePurpose } from '../../contracts/usage.ts';
import { Organization } from '../tenancy/entities.ts';

// Owners are plain ids: what was spent stays on record when a conversation, member or workspace is deleted.

const whole = () => p.bigint('number');
/** Exact in sums. Read it with a cast to float8. */
const exact = () => p.decimal('number').precision(28).scale(12);

/** One call to a model. */
export const UsageRecord = defineEntity({
  name: 'usageRecords',
  properties: {
    id: p.text().primary(),
    organizationId: p.text(),
    workspaceId: p.text(),
    memberId: p.text(),
    /** Those that people watch, also where a helper made the call. */
    conversationId: p.text().nullable(),
    runId: p.text().nullable().index(),
    helperRunId: p.text().nullable(),
    purpose: p.text().$type<UsagePurpose>(),
    outcome: p.text().$type<UsageOutcome>(),
    model: p.text(),
    inputTokens: whole(),
    cachedTokens: whole(),
    cacheWriteTokens: whole(),
    outputTokens: whole(),
    estimated: p.boolean(),
    /** Null while the model has no price. */
    dollars: exact().nullable(),
    createdAt: p.datetime().defaultRaw('now()'),
  },
  indexes: [{ properties: ['organizationId', 'createdAt', 'id'] }],
});

/** The records of a day, summed as they are written, so that reports never read them. */
export const UsageDay = defineEntity({
  name: 'usageDays',
  properties: {
    organizationId: p.text().primary(),
    day: p.text().primary(),
    workspaceId: p.text().primary(),
    memberId: p.text().primary(),
    model: p.text().primary(),
    /** Spreads a sum over several rows, so that parallel runs seldom wait for each other's commit. */
    shard: p.smallint().primary(),
    calls: whole(),
    inputTokens: whole(),
    cachedTokens: whole(),
    outputTokens: whole(),
    dollars: exact(),
    unpricedCalls: whole(),
  },
});

/** What budgets are checked against: the sum for a run, or for a member, workspace or organization in a month. */
export const Spending = defineEntity({
  name: 'spending',
  properties: {
    holderId: p.text().primary(),
    /** Empty for a run. */
    month: p.text().primary(),
    shard: p.smallint().primary(),
    tokens: whole(),
    dollars: exact(),
  },
});

export const ModelPrice = defineEntity({
  name: 'modelPrices',
  properties: {
    organizationId: () =>
      p.manyToOne(Organization).mapToPk().fieldName('organization_id').deleteRule('cascade').primary(),
    model: p.text().primary(),
    input: p.double().$type<number>(),
    cached: p.double().$type<number>().nullable(),
    cacheWrite: p.double().$type<number>().nullable(),
    output: p.double().$type<number>(),
  },
});

/** What has happened to one holder's budget. It lapses when the budget is set to another amount. */
export const BudgetMark = defineEntity({
  name: 'budgetMarks',
  properties: {
    holderId: p.text().primary(),
    month: p.text().primary(),
    unit: p.text().$type<BudgetUnit>().primary(),
    amount: p.double().$type<number>().primary(),
    extendedTo: p.double().$type<number>().default(0),
    /** The allowance whose end was last warned of. */
    warnedOf: p.double().$type<number>().default(0),
  },
});

/** An email to admins. Its id is derived from what it is about, so that each thing is told once. */
export const AdminAlert = defineEntity({
  name: 'adminAlerts',
  properties: {
    id: p.text().primary(),
    workspaceId: p.text(),
    audience: p.text().$type<'workspace' | 'organization'>(),
    subject: p.text(),
    text: p.text(),
    consolePath: p.text(),
    sendAt: p.datetime().nullable().defaultRaw('now()').index(),
  },
});
