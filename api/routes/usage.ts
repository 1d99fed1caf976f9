import { getRun } from '../../core/runs/runs.ts';
import { getBudgets, setBudget } from '../../core/usage/budgets.ts';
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
  setWorkspaceBudget: async ({ actor, body }) => {
    await db.transaction().execute((tx) => setBudget(tx, actor, 'workspace', body));
    return getBudgets(db, actor);
  },
  setOrganizationBudget: async ({ actor, body }) => {
    await db.transaction().execute((tx) => setBudget(tx, actor, 'organization', body));
    return getBudgets(db, actor);
  },
});
