import { AuditEntry, AuditExportQuery, AuditQuery } from '../audit.ts';
import { pageOf } from '../common.ts';
import { AffectedRuns, Overview, RunSelection, SetPause } from '../operations.ts';
import { route } from '../route.ts';

/** For operators. It spans every workspace. */
export const operations = {
  overview: route('GET /installation', {
    id: 'getInstallation',
    summary: 'For operators: services, processes, backlogs, stuck runs and disk use',
    returns: Overview,
  }),
  stopRuns: route('POST /installation/runs/stop', {
    id: 'stopRuns',
    summary: 'For operators: stop runs of any workspace',
    body: RunSelection,
    returns: AffectedRuns,
  }),
  resumeRuns: route('POST /installation/runs/resume', {
    id: 'resumeRestoredRuns',
    summary: 'For operators: let runs from a restored backup go on',
    body: RunSelection,
    returns: AffectedRuns,
  }),
  setPause: route('PUT /installation/workspaces/:id/pause', {
    id: 'setWorkspacePause',
    summary: "For operators: hold a workspace's runs before their next call, or let them go on",
    body: SetPause,
    positional: 'paused',
  }),
};

export const audit = {
  list: route('GET /audit', {
    id: 'listAudit',
    summary: 'List entries of the audit log',
    query: AuditQuery,
    returns: pageOf(AuditEntry),
  }),
  /** Its body streams every matching entry. */
  export: route('GET /audit/export', {
    id: 'exportAudit',
    summary: 'Download every matching entry, as JSON lines or CSV',
    query: AuditExportQuery,
    returns: 'bytes',
  }),
};
