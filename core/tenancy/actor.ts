import type { KeyScope, OrganizationRole, Role } from '../../contracts/tenancy.ts';
import type { Database } from '../platform/database.ts';
import { Refusal } from '../platform/errors.ts';

/** The member on whose behalf something is done. Functions that a request reaches take one, and check it. */
export interface Actor {
  organizationId: string;
  workspaceId: string;
  memberId: string;
  userId: string;
  /** This and the rights below are already narrowed to the scope. */
  role: Role;
  canApprove: boolean;
  canUseTerminal: boolean;
  organizationRole: OrganizationRole;
  /** Runs the installation. */
  operator: boolean;
  /** That of the API key. A session has `full`. */
  scope: KeyScope;
  /** The API key that they came with, if they did. */
  keyId?: string;
}

const RANK: Record<Role, number> = { viewer: 0, member: 1, admin: 2, owner: 3 };
const WHO: Record<Role, string> = {
  viewer: 'members',
  member: 'members, admins and owners',
  admin: 'owners and admins',
  owner: 'owners',
};

export function hasRole({ role }: { role: Role }, least: Role): boolean {
  return RANK[role] >= RANK[least];
}

/** `action` completes "Only … can", as in `requireRole(actor, 'admin', 'change the policy')`. */
export function requireRole(actor: Actor, least: Role, action: string): void {
  if (!hasRole(actor, least)) throw forbidden(actor, `the workspace's ${WHO[least]}`, action);
}

export function requireOrganizationAdmin(actor: Actor, action: string): void {
  if (actor.organizationRole !== 'admin') throw forbidden(actor, "the organization's admins", action);
}

export function requireOperator(actor: Actor, action: string): void {
  if (!actor.operator) throw forbidden(actor, 'those who run this installation', action);
}

/** For what any member may do to their own account, but a narrowed key must not. */
export function requireFullScope(actor: Actor, action: string): void {
  if (actor.scope !== 'full') throw forbidden(actor, 'a signed-in person or a key with the scope `full`', action);
}

/** For what even a viewer may change, such as their own pins. */
export function refuseReadKey(actor: Actor, action: string): void {
  if (actor.scope === 'read') throw forbidden(actor, 'a signed-in person or a key that may write', action);
}

function forbidden({ scope }: Actor, who: string, action: string): Refusal {
  const key = scope === 'full' ? '' : ` This API key has the scope \`${scope}\`.`;
  return new Refusal('forbidden', `Only ${who} can ${action}.${key}`);
}

/** Every current member as an actor with all their rights, to be filtered by the caller. */
// oxlint-disable-next-line typescript/explicit-module-boundary-types -- only Kysely can spell this type
export function selectActors(db: Database) {
  return db
    .selectFrom('members')
    .innerJoin('workspaces', 'workspaces.id', 'members.workspaceId')
    .innerJoin('users', 'users.id', 'members.userId')
    .leftJoin('organizationRoles', (join) =>
      join
        .onRef('organizationRoles.organizationId', '=', 'workspaces.organizationId')
        .onRef('organizationRoles.userId', '=', 'members.userId'),
    )
    .select(['workspaces.organizationId', 'members.workspaceId', 'members.id as memberId', 'members.userId'])
    .select(['members.role', 'members.canApprove', 'members.canUseTerminal', 'users.operator'])
    .select((eb) => [
      eb.fn.coalesce('organizationRoles.role', eb.val<OrganizationRole>('member')).as('organizationRole'),
      eb.cast<KeyScope>(eb.val('full'), 'text').as('scope'),
    ])
    .where('members.removedAt', 'is', null);
}

/** Undefined once they have left. */
export function findActor(db: Database, memberId: string): Promise<Actor | undefined> {
  return selectActors(db).where('members.id', '=', memberId).executeTakeFirst();
}

/** A user in one of their workspaces: by default, the first that they joined. */
export function findActorOfUser(db: Database, userId: string, workspaceId?: string): Promise<Actor | undefined> {
  const memberships = selectActors(db).where('members.userId', '=', userId).orderBy('members.createdAt').limit(1);
  return (workspaceId ? memberships.where('members.workspaceId', '=', workspaceId) : memberships).executeTakeFirst();
}

export function narrow(actor: Actor, scope: KeyScope): Actor {
  if (scope === 'full') return actor;
  const role = scope === 'run' && hasRole(actor, 'member') ? 'member' : 'viewer';
  return {
    ...actor,
    scope,
    role,
    canApprove: false,
    canUseTerminal: false,
    organizationRole: 'member',
    operator: false,
  };
}
