import { Readable } from 'node:stream';
import { sql } from 'kysely';
import type { AuditEntry, AuditExportQuery, AuditFilter, AuditQuery } from '../../contracts/audit.ts';
import type { Page } from '../../contracts/common.ts';
import { csvLine } from '../platform/csv.ts';
import type { Database } from '../platform/database.ts';
import { readPage } from '../platform/paging.ts';
import { requireOrganizationAdmin, requireRole, type Actor } from '../tenancy/actor.ts';
import { recordAudit } from './record.ts';

const COLUMNS = [
  'id',
  'createdAt',
  'action',
  'workspaceId',
  'userId',
  'userName',
  'target',
  'runId',
  'details',
] as const;
const EXPORT_BATCH = 1000;

export async function listAudit(db: Database, actor: Actor, query: AuditQuery): Promise<Page<AuditEntry>> {
  requireReader(actor, query);
  const { scope, action, userId, runId, target, since, until, cursor, limit } = query;
  let entries = db.selectFrom('auditEntries').select(COLUMNS).where('organizationId', '=', actor.organizationId);
  if (scope === 'workspace') entries = entries.where('workspaceId', '=', actor.workspaceId);
  else entries = entries.where('workspaceId', 'is', null);
  if (action) entries = entries.where(sql<boolean>`starts_with(action || '.', ${`${action}.`})`);
  if (userId) entries = entries.where('userId', '=', userId);
  if (runId) entries = entries.where('runId', '=', runId);
  if (target) entries = entries.where(sql<boolean>`strpos(lower(target), lower(${target})) > 0`);
  if (since) entries = entries.where('createdAt', '>=', new Date(since));
  if (until) entries = entries.where('createdAt', '<', new Date(until));
  if (cursor) entries = entries.where('id', '<', cursor);
  return readPage(entries.orderBy('id', 'desc'), limit, ({ id }) => id);
}

/** Every matching entry, newest first, read a batch at a time. The export is itself an entry. */
export async function exportAudit(db: Database, actor: Actor, query: AuditExportQuery): Promise<Readable> {
  requireReader(actor, query);
  const workspaceId = query.scope === 'workspace' ? actor.workspaceId : null;
  await recordAudit(db, { ...actor, workspaceId, action: 'audit.exported', details: { ...query } });
  const format = query.format === 'csv' ? toCsv : (entry: AuditEntry) => `${JSON.stringify(entry)}\n`;

  async function* lines(): AsyncIterable<string> {
    if (query.format === 'csv') yield `${COLUMNS.join()}\r\n`;
    let cursor: string | undefined;
    do {
      const page = await listAudit(db, actor, { ...query, cursor, limit: EXPORT_BATCH });
      yield page.items.map(format).join('');
      cursor = page.nextCursor ?? undefined;
    } while (cursor);
  }
  return Readable.from(lines(), { objectMode: false });
}

function requireReader(actor: Actor, { scope }: AuditFilter): void {
  if (scope === 'workspace') requireRole(actor, 'admin', 'read its audit log');
  else requireOrganizationAdmin(actor, "read the organization's audit log");
}

function toCsv(entry: AuditEntry): string {
  return csvLine(COLUMNS.map((column) => (column === 'details' ? JSON.stringify(entry.details) : entry[column])));
}
