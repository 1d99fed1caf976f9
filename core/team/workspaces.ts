import { sql } from 'kysely';
import type { WithSeen } from '../../contracts/common.ts';
import type { Workspace } from '../../contracts/tenancy.ts';
import { recordAudit } from '../audit/record.ts';
import type { Database, Transaction } from '../platform/database.ts';
import { refuseStaleSave } from '../platform/stale-saves.ts';
import { requireOperator, requireOrganizationAdmin, requireRole, type Actor } from '../tenancy/actor.ts';
import { insertOrganization, insertWorkspace } from '../tenancy/create.ts';

function selectWorkspaces(db: Database, userId: string) {
  return db
    .selectFrom('members')
    .innerJoin('workspaces', 'workspaces.id', 'members.workspaceId')
    .innerJoin('organizations', 'organizations.id', 'workspaces.organizationId')
    .select(['workspaces.id', 'workspaces.name', 'organizationId', 'organizations.name as organizationName', 'role'])
    .select(sql<boolean>`paused_at is not null`.as('paused'))
    .where('userId', '=', userId)
    .where('removedAt', 'is', null)
    .orderBy('members.createdAt');
}

export function getWorkspace(db: Database, { userId, workspaceId }: Actor): Promise<Workspace> {
  return selectWorkspaces(db, userId).where('workspaces.id', '=', workspaceId).executeTakeFirstOrThrow();
}

/** A key belongs to one workspace and learns of no other, unless it is an operator's. */
export async function listWorkspaces(db: Database, actor: Actor): Promise<Workspace[]> {
  if (actor.keyId && !actor.operator) return [await getWorkspace(db, actor)];
  return selectWorkspaces(db, actor.userId).execute();
}

export function createWorkspace(db: Database, actor: Actor, name: string): Promise<Workspace> {
  requireOrganizationAdmin(actor, 'add a workspace');
  return db.transaction().execute(async (tx) => {
    const founder = await insertWorkspace(tx, actor, name);
    await recordAudit(tx, { ...founder, action: 'workspace.created', target: founder.workspaceId, details: { name } });
    return getWorkspace(tx, founder);
  });
}

export function createOrganization(db: Database, actor: Actor, name: string): Promise<Workspace> {
  requireOperator(actor, 'add an organization');
  return db.transaction().execute(async (tx) => {
    const founder = await insertOrganization(tx, actor.userId, name);
    await recordAudit(tx, { ...founder, workspaceId: null, action: 'organization.created', details: { name } });
    return getWorkspace(tx, founder);
  });
}

type Renaming = WithSeen<{ name: string }>;

async function rename(tx: Transaction, table: 'workspaces' | 'organizations', id: string, to: Renaming): Promise<void> {
  const current = await tx.selectFrom(table).select('name').where('id', '=', id).forNoKeyUpdate().executeTakeFirst();
  refuseStaleSave(to.seen, current, to);
  await tx.updateTable(table).set({ name: to.name }).where('id', '=', id).execute();
}

export function renameWorkspace(db: Database, actor: Actor, { name, seen }: Renaming): Promise<Workspace> {
  requireRole(actor, 'admin', 'rename it');
  return db.transaction().execute(async (tx) => {
    await rename(tx, 'workspaces', actor.workspaceId, { name, seen });
    await recordAudit(tx, { ...actor, action: 'workspace.renamed', target: actor.workspaceId, details: { name } });
    return getWorkspace(tx, actor);
  });
}

export function renameOrganization(db: Database, actor: Actor, { name, seen }: Renaming): Promise<Workspace> {
  requireOrganizationAdmin(actor, 'rename it');
  return db.transaction().execute(async (tx) => {
    await rename(tx, 'organizations', actor.organizationId, { name, seen });
    await recordAudit(tx, { ...actor, workspaceId: null, action: 'organization.renamed', details: { name } });
    return getWorkspace(tx, actor);
  });
}
