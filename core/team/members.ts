import type { WithSeen } from '../../contracts/common.ts';
import type { ChangeMember, Member, OrganizationRole } from '../../contracts/tenancy.ts';
import { recordAudit } from '../audit/record.ts';
import { now, updateRow, type Database, type Transaction } from '../platform/database.ts';
import { notFound, Refusal } from '../platform/errors.ts';
import { notify } from '../platform/notifications.ts';
import { withIsoTimes } from '../platform/rows.ts';
import { refuseStaleChange } from '../platform/stale-saves.ts';
import {
  findActor,
  findActorOfUser,
  hasRole,
  requireFullScope,
  requireOrganizationAdmin,
  requireRole,
  selectActors,
  type Actor,
} from '../tenancy/actor.ts';

export async function listMembers(
  db: Database,
  { workspaceId, organizationId }: Actor,
  { removed = false, id }: { removed?: boolean; id?: string } = {},
): Promise<Member[]> {
  let query = db
    .selectFrom('members')
    .innerJoin('users', 'users.id', 'members.userId')
    .leftJoin('organizationRoles as grants', (join) =>
      join.onRef('grants.userId', '=', 'users.id').on('grants.organizationId', '=', organizationId),
    )
    .select(['members.id', 'members.userId', 'name', 'email', 'members.role', 'canApprove', 'removedAt'])
    .select(['canUseTerminal', 'members.createdAt', 'grants.role as organizationRole'])
    .where('workspaceId', '=', workspaceId)
    .orderBy('members.createdAt');
  if (!removed) query = query.where('removedAt', 'is', null);
  if (id) query = query.where('members.id', '=', id);
  return (await query.execute()).map((row) => ({
    ...withIsoTimes(row),
    organizationRole: row.organizationRole ?? 'member',
  }));
}

export async function getMember(db: Database, actor: Actor, id: string): Promise<Member> {
  const [member] = await listMembers(db, actor, { id });
  if (!member) throw notFound('member', id);
  return member;
}

/** `changeMember` adds what concerns their runs. */
export async function changeRights(
  tx: Transaction,
  actor: Actor,
  id: string,
  { seen, ...changes }: WithSeen<ChangeMember>,
): Promise<Member> {
  const inWorkspace = [changes.role, changes.canApprove, changes.canUseTerminal].some((change) => change !== undefined);
  if (changes.organizationRole) requireOrganizationAdmin(actor, 'choose its admins');
  if (inWorkspace || !changes.organizationRole) requireRole(actor, 'admin', "change a member's rights");
  const member = await lockMember(tx, actor, id);
  refuseStaleChange(seen, member, changes);
  const { role = member.role, canApprove = member.canApprove, canUseTerminal, organizationRole } = changes;
  if (inWorkspace && [role, member.role].includes('owner')) requireRole(actor, 'owner', 'make or change an owner');
  if (role !== 'owner') await assertNotNeededAsOwner(tx, member);
  await updateRow(tx, 'members', id, { role, canApprove, canUseTerminal });
  if (organizationRole) await setOrganizationRole(tx, member, organizationRole);
  // An invitation rests on the rights of whoever made it.
  if (!hasRole({ role }, member.role)) await tx.deleteFrom('invitations').where('invitedBy', '=', id).execute();
  await recordAudit(tx, { ...actor, action: 'member.changed', target: id, details: changes });
  await notify(tx, 'perdure_access', member.userId);
  return getMember(tx, actor, id);
}

/** Ends a membership with its keys and invitations. `removeMember` adds what concerns their conversations. */
export async function endMembership(tx: Transaction, actor: Actor, id: string): Promise<void> {
  if (id === actor.memberId) requireFullScope(actor, 'leave the workspace');
  else requireRole(actor, 'admin', 'remove a member');
  const member = await lockMember(tx, actor, id);
  if (member.role === 'owner') requireRole(actor, 'owner', 'remove an owner');
  await assertNotNeededAsOwner(tx, member);

  await updateRow(tx, 'members', id, { removedAt: now });
  await tx.updateTable('apiKeys').set({ revokedAt: now }).where('memberId', '=', id).execute();
  await tx.deleteFrom('invitations').where('invitedBy', '=', id).execute();
  const elsewhere = await inOrganization(tx, member).where('members.userId', '=', member.userId).executeTakeFirst();
  if (!elsewhere) await setOrganizationRole(tx, member, 'member');
  await recordAudit(tx, { ...actor, action: id === actor.memberId ? 'member.left' : 'member.removed', target: id });
  await notify(tx, 'perdure_access', member.userId);
}

/** Changes in one organization take turns, so that two owners cannot each remove the other. */
async function lockMember(tx: Transaction, { organizationId, workspaceId }: Actor, id: string): Promise<Actor> {
  await tx.selectFrom('organizations').select('id').where('id', '=', organizationId).forNoKeyUpdate().execute();
  const member = await findActor(tx, id);
  if (member?.workspaceId !== workspaceId) throw notFound('member', id);
  return member;
}

async function assertNotNeededAsOwner(tx: Transaction, member: Actor): Promise<void> {
  if (member.role !== 'owner') return;
  const another = await selectActors(tx)
    .where((eb) => eb.and({ 'members.workspaceId': member.workspaceId, 'members.role': 'owner' }))
    .where('members.id', '!=', member.memberId)
    .executeTakeFirst();
  if (!another) throw new Refusal('conflict', 'A workspace needs an owner. Make someone else one first.');
  if (member.operator && (await findActorOfUser(tx, member.userId))?.memberId === member.memberId) {
    const reason = "The server's command line acts as this account, so it stays an owner of the first workspace.";
    throw new Refusal('conflict', reason);
  }
}

async function setOrganizationRole(tx: Transaction, member: Actor, role: OrganizationRole): Promise<void> {
  const { organizationId, userId } = member;
  if (role === member.organizationRole) return;
  await tx
    .deleteFrom('organizationRoles')
    .where((eb) => eb.and({ organizationId, userId }))
    .execute();
  if (role !== 'member') await tx.insertInto('organizationRoles').values({ organizationId, userId, role }).execute();
  const admin = await inOrganization(tx, member).where('organizationRoles.role', '=', 'admin').executeTakeFirst();
  if (!admin) throw new Refusal('conflict', 'An organization needs an admin. Make someone else one first.');
}

function inOrganization(tx: Transaction, { organizationId }: Actor) {
  return selectActors(tx).where('workspaces.organizationId', '=', organizationId).limit(1);
}
