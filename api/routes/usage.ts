import { getRun } from '../../core/runs/runs.ts';
import { changeSetting } from '../../core/settings/save.ts';
import { getBudgets } from '../../core/usage/budgets.ts';
import { exportUsage } from '../../core/usage/export.ts';
import { listPrices, removePrice, setPrice } from '../../core/usage/prices.ts';
import { reportUsage, sumRunUsage } from '../../core/usage/report.ts';
import { sendDownload } from '../download.ts';
import type { Handlers } from '../routes.ts';

export const usage: Handlers<'usage'> = ({ db }) => ({
  report: ({ actor, query }) => reportUsage(db, actor, query),
  export: ({ actor, query }, reply) => sendDownload(reply, 'usage.csv', { body: exportUsage(db, actor, query) }),
  ofRun: async ({ actor, params }) => sumRunUsage(db, await getRun(db, actor, params.id)),
  prices: ({ actor }) => listPrices(db, actor),
  setPrice: ({ actor, body }) => setPrice(db, actor, body),
  removePrice: ({ actor, query }) => removePrice(db, actor, query.model),
  budgets: ({ actor }) => getBudgets(db, actor),
  setWorkspaceBudget: ({ actor, body }) => changeSetting(db, actor, 'budget', body).then(() => getBudgets(db, actor)),
  setOrganizationBudget: ({ actor, body }) =>
    changeSetting(db, actor, 'budget', body, 'organization').then(() => getBudgets(db, actor)),
});
