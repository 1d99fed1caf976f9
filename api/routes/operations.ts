import { exportAudit, listAudit } from '../../core/audit/read.ts';
import { confirmRuns, setPause, stopRuns } from '../../core/monitoring/interventions.ts';
import { getOverview } from '../../core/monitoring/overview.ts';
import { sendDownload } from '../download.ts';
import type { Handlers } from '../routes.ts';

export const operations: Handlers<'operations'> = (services) => ({
  overview: ({ actor }) => getOverview(services, actor),
  stopRuns: ({ actor, body }) => stopRuns(services, actor, body),
  resumeRuns: ({ actor, body }) => confirmRuns(services, actor, body),
  setPause: ({ actor, params, body }) => setPause(services, actor, params.id, body.paused),
});

export const audit: Handlers<'audit'> = ({ db }) => ({
  list: ({ actor, query }) => listAudit(db, actor, query),
  export: async ({ actor, query }, reply) =>
    sendDownload(reply, `audit.${query.format}`, { body: await exportAudit(db, actor, query) }),
});
