import { z } from 'zod';
import { IdParams } from '../../contracts/common.ts';
import {
  Budgets,
  OrganizationBudget,
  Price,
  RunUsage,
  UsageFilter,
  UsageQuery,
  UsageReport,
  WorkspaceBudget,
} from '../../contracts/usage.ts';
import { getRun } from '../../core/runs/runs.ts';
import { getBudgets, setBudget } from '../../core/usage/budgets.ts';
import { exportUsage } from '../../core/usage/export.ts';
import { listPrices, removePrice, setPrice } from '../../core/usage/prices.ts';
import { reportUsage, sumRunUsage } from '../../core/usage/report.ts';
import { DOWNLOAD_RESPONSE, sendDownload } from '../download.ts';
import { NO_CONTENT, type Routes } from '../routes.ts';

export const usageRoutes: Routes = (api, { db }) => {
  api.get(
    '/usage',
    {
      schema: {
        operationId: 'getUsage',
        summary: 'Sum tokens and cost by day, and by model, member or workspace',
        querystring: UsageQuery,
        response: { 200: UsageReport },
      },
    },
    ({ actor, query }) => reportUsage(db, actor, query),
  );

  api.get(
    '/usage/export',
    {
      schema: {
        operationId: 'exportUsage',
        summary: 'Download one line of CSV for each model call',
        querystring: UsageFilter,
        response: DOWNLOAD_RESPONSE,
      },
    },
    async ({ actor, query }, reply) => sendDownload(reply, 'usage.csv', { body: exportUsage(db, actor, query) }),
  );

  api.get(
    '/runs/:id/usage',
    {
      schema: {
        operationId: 'getRunUsage',
        summary: "Sum a run's tokens and cost, with those of its helpers",
        params: IdParams,
        response: { 200: RunUsage },
      },
    },
    async ({ actor, params }) => sumRunUsage(db, await getRun(db, actor, params.id)),
  );

  api.get(
    '/prices',
    {
      schema: {
        operationId: 'listPrices',
        summary: "List the prices that the organization's admins have set",
        response: { 200: z.array(Price) },
      },
    },
    ({ actor }) => listPrices(db, actor),
  );

  api.put(
    '/prices',
    {
      schema: {
        operationId: 'setPrice',
        summary: "Set one model's price",
        body: Price,
        response: { 200: Price },
      },
    },
    ({ actor, body }) => setPrice(db, actor, body),
  );

  api.delete(
    '/prices',
    {
      schema: {
        operationId: 'removePrice',
        summary: "Go back to one model's published price, if it has one",
        querystring: z.object({ model: Price.shape.model }),
        response: NO_CONTENT,
      },
    },
    async ({ actor, query }, reply) => {
      await removePrice(db, actor, query.model);
      return reply.status(204).send();
    },
  );

  api.get(
    '/budgets',
    {
      schema: {
        operationId: 'getBudgets',
        summary: 'Get the budgets, and how much of them is used',
        response: { 200: Budgets },
      },
    },
    ({ actor }) => getBudgets(db, actor),
  );

  api.put(
    '/budgets/workspace',
    {
      schema: {
        operationId: 'setWorkspaceBudget',
        summary: "Set the workspace's budgets",
        body: WorkspaceBudget,
        response: { 200: Budgets },
      },
    },
    async ({ actor, body }) => {
      await db.transaction().execute((tx) => setBudget(tx, actor, 'workspace', body));
      return getBudgets(db, actor);
    },
  );

  api.put(
    '/budgets/organization',
    {
      schema: {
        operationId: 'setOrganizationBudget',
        summary: "Set the organization's monthly budget",
        body: OrganizationBudget,
        response: { 200: Budgets },
      },
    },
    async ({ actor, body }) => {
      await db.transaction().execute((tx) => setBudget(tx, actor, 'organization', body));
      return getBudgets(db, actor);
    },
  );
};
