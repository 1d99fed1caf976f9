import { pipeline } from 'node:stream/promises';
import { Option } from 'commander';
import type { AuditEntry, AuditFilter, Client } from '../../client/index.ts';
import type { Cli } from '../command.ts';
import { formatRows, print, printJson, report, type Columns } from '../output.ts';

interface AuditOptions extends Pick<AuditFilter, 'action' | 'target' | 'since' | 'until'> {
  organization?: boolean;
  user?: string;
  run?: string;
  limit: string;
  export?: 'jsonl' | 'csv';
  json?: boolean;
}

const COLUMNS: Columns<AuditEntry> = {
  TIME: ({ createdAt }) => createdAt,
  ACTION: ({ action }) => action,
  BY: ({ userName }) => userName,
  TARGET: ({ target }) => target,
};

export function addAuditCommand(program: Cli): void {
  program
    .sub('audit', 'Show or export the audit log, newest first')
    .option('--action <action>', 'an action such as secret.used, or a subject such as secret')
    .option('--target <text>', 'any part of what was acted on')
    .option('--user <id>', 'who acted')
    .option('--run <id>', 'in which run')
    .option('--since <time>', 'such as 2030-01-31 or 2030-01-31T09:00:00Z')
    .option('--until <time>', 'up to, and not including')
    .option('--organization', 'what concerns the whole organization')
    .option('--limit <count>', 'at most 200', '50')
    .addOption(
      new Option('--export <format>', 'print every matching entry').choices(['jsonl', 'csv']).conflicts('json'),
    )
    .option('--json', 'print one JSON array')
    .remote(showAudit);
}

async function showAudit({ audit }: Client, options: AuditOptions): Promise<void> {
  const { organization, user: userId, run: runId, limit, export: format, json, ...rest } = options;
  const filter: AuditFilter = { ...rest, userId, runId, scope: organization ? 'organization' : 'workspace' };
  if (format) return pipeline((await audit.export({ ...filter, format })).body ?? [], process.stdout, { end: false });

  const { items, nextCursor } = await audit.list({ ...filter, limit: Number(limit) });
  if (json) printJson(items);
  else print(formatRows(items, COLUMNS));
  if (nextCursor) report('There are older entries. --export prints them all.');
}
