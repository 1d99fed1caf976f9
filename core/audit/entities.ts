import { defineEntity, p } from '@mikro-orm/core';
import { Organization, Workspace } from '../tenancy/entities.ts';

// A cascade deletes the owner first, which is how the trigger tells it from a deletion of entries alone.
const APPEND_ONLY = [
  `if tg_op = 'DELETE' and (not exists (select from organizations where id = old.organization_id)`,
  `or (old.workspace_id is not null and not exists (select from workspaces where id = old.workspace_id)))`,
  `then return old; end if; raise exception 'The audit log is append-only.'`,
].join(' ');

/** Postgres refuses to change an entry, and to delete one except with its workspace or organization. */
export const AuditEntry = defineEntity({
  name: 'auditEntries',
  properties: {
    id: p.text().primary(),
    organizationId: () => p.manyToOne(Organization).mapToPk().fieldName('organization_id').deleteRule('cascade'),
    /** Null for what concerns the whole organization. */
    workspaceId: () => p.manyToOne(Workspace).mapToPk().fieldName('workspace_id').deleteRule('cascade').nullable(),
    action: p.text(),
    /** Who acted, as they were named then. Null for Perdure itself and for operators. */
    userId: p.text().nullable(),
    userName: p.text().nullable(),
    target: p.text().nullable(),
    runId: p.text().nullable(),
    details: p.json<Record<string, unknown>>(),
    createdAt: p.datetime().defaultRaw('now()'),
  },
  indexes: [{ properties: ['workspaceId', 'id'] }, { properties: ['organizationId', 'id'] }],
  triggers: [{ name: 'append_only', timing: 'before', events: ['update', 'delete'], body: APPEND_ONLY }],
});
