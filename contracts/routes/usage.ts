import { z } from 'zod';
import { withSeen } from '../common.ts';
import { route } from '../route.ts';
import {
  Budgets,
  OrganizationBudget,
  Price,
  RunUsage,
  UsageFilter,
  UsageQuery,
  UsageReport,
  WorkspaceBudget,
} from '../usage.ts';

export const usage = {
  report: route('GET /usage', {
    id: 'getUsage',
    summary: 'Sum tokens and cost by day, and by model, member or workspace',
    query: UsageQuery,
    returns: UsageReport,
  }),
  /** Its body streams one line of CSV for each call. */
  export: route('GET /usage/export', {
    id: 'exportUsage',
    summary: 'Download one line of CSV for each model call',
    query: UsageFilter,
    returns: 'bytes',
  }),
  ofRun: route('GET /runs/:id/usage', {
    id: 'getRunUsage',
    summary: "Sum a run's tokens and cost, with those of its helpers",
    returns: RunUsage,
  }),
  prices: route('GET /prices', {
    id: 'listPrices',
    summary: "List the prices that the organization's admins have set",
    returns: z.array(Price),
  }),
  setPrice: route('PUT /prices', {
    id: 'setPrice',
    summary: "Set one model's price",
    body: withSeen(Price),
    returns: Price,
  }),
  removePrice: route('DELETE /prices', {
    id: 'removePrice',
    summary: "Go back to one model's published price, if it has one",
    query: z.object({ model: Price.shape.model }),
    positional: 'model',
  }),
  budgets: route('GET /budgets', {
    id: 'getBudgets',
    summary: 'Get the budgets, and how much of them is used',
    returns: Budgets,
  }),
  /** What is left out has no limit. */
  setWorkspaceBudget: route('PUT /budgets/workspace', {
    id: 'setWorkspaceBudget',
    summary: "Set the workspace's budgets",
    body: withSeen(WorkspaceBudget),
    returns: Budgets,
  }),
  setOrganizationBudget: route('PUT /budgets/organization', {
    id: 'setOrganizationBudget',
    summary: "Set the organization's monthly budget",
    body: withSeen(OrganizationBudget),
    returns: Budgets,
  }),
};
