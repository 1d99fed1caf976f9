import type { CreatedInvitation, Invitation, Invite } from '../../contracts/tenancy.ts';
import { recordAudit } from '../audit/record.ts';
import { now, secondsFromNow, type Database, type Row, type Transaction } from '../platform/database.ts';
import { notFound, Refusal } from '../platform/errors.ts';
import { newId } from '../platform/ids.ts';
import { pick, withIsoTimes } from '../platform/rows.ts';
import type { Services } from '../platform/services.ts';
import { findActor, findActorOfUser, hasRole, requireRole, type Actor } from '../tenancy/actor.ts';
import { admit } from '../tenancy/create.ts';
import { generateToken, hashToken } from '../tenancy/tokens.ts';
import { listMembers } from './members.ts';
import { oneTimeLink, spentLink } from './one-time-link.ts';

export async function invite(
  { db, config }: Pick<Services, 'db' | 'config'>,
  actor: Actor,
  { expiresInDays, ...terms }: Invite,
): Promise<CreatedInvitation> {
  requireRole(actor, 'admin', 'invite someone');
  if (terms.role === 'owner') requireRole(actor, 'owner', 'invite an owner');
  if ((await listMembers(db, actor)).some(({ email }) => email === terms.email)) {
    throw new Refusal('conflict', `${terms.email} is a member already.`);
  }
  const token = generateToken('pdi');
  return db.transaction().execute(async (tx) => {
    const row = await tx
      .insertInto('invitations')
      .values({
        ...terms,
        id: newId('inv'),
        workspaceId: actor.workspaceId,
        invitedBy: actor.memberId,
        hash: hashToken(token),
        expiresAt: secondsFromNow(expiresInDays * 86_400),
      })
      .returningAll()
      .executeTakeFirstOrThrow();
    await recordAudit(tx, { ...actor, action: 'invitation.created', target: row.id, details: terms });
    return { ...toInvitation(row), ...oneTimeLink(config, token, row.expiresAt) };
  });
}

export async function listInvitations(db: Database, actor: Actor): Promise<Invitation[]> {
  requireRole(actor, 'admin', 'see its invitations');
  const rows = await selectOpen(db).where('workspaceId', '=', actor.workspaceId).orderBy('id', 'desc').execute();
  return rows.map(toInvitation);
}

export function revokeInvitation(db: Database, actor: Actor, id: string): Promise<void> {
  requireRole(actor, 'admin', 'withdraw an invitation');
  return db.transaction().execute(async (tx) => {
    await tx
      .deleteFrom('invitations')
      .where((eb) => eb.and({ id, workspaceId: actor.workspaceId }))
      .returning('id')
      .executeTakeFirstOrThrow(() => notFound('invitation', id));
    await recordAudit(tx, { ...actor, action: 'invitation.revoked', target: id });
  });
}

export function findInvitation(db: Database, hash: string): Promise<Row<'invitations'> | undefined> {
  return selectOpen(db).where('hash', '=', hash).executeTakeFirst();
}

export function assertInvited({ email }: Row<'invitations'>, accepting: string): void {
  if (email && email !== accepting.toLowerCase()) {
    throw new Refusal('forbidden', `This invitation is for ${email}, not for ${accepting}.`);
  }
}

/** Deleting the row is what claims it, so of two who accept at once only one joins. A refusal puts it back. */
export async function acceptInvitation(tx: Transaction, hash: string, userId: string): Promise<Actor> {
  const invitation = await tx
    .deleteFrom('invitations')
    .where('hash', '=', hash)
    .where('expiresAt', '>', now)
    .returningAll()
    .executeTakeFirstOrThrow(spentLink);
  const { workspaceId, role, canApprove, invitedBy } = invitation;
  // One that was made in the very moment of its maker's removal or demotion outlives that.
  const inviter = await findActor(tx, invitedBy);
  if (!inviter || !hasRole(inviter, 'admin') || !hasRole(inviter, role)) throw spentLink();
  const { email } = await tx.selectFrom('users').select('email').where('id', '=', userId).executeTakeFirstOrThrow();
  assertInvited(invitation, email);
  if (await findActorOfUser(tx, userId, workspaceId)) {
    throw new Refusal('conflict', `${email} is a member already. The link still works for the person it is meant for.`);
  }
  const member = await admit(tx, { workspaceId, userId, role, canApprove });
  const details = { role, canApprove, invitedBy };
  await recordAudit(tx, { ...member, action: 'member.joined', target: member.memberId, details });
  return member;
}

function selectOpen(db: Database) {
  return db.selectFrom('invitations').selectAll().where('expiresAt', '>', now);
}

function toInvitation(row: Row<'invitations'>): Invitation {
  return withIsoTimes(pick(row, ['id', 'email', 'role', 'canApprove', 'invitedBy', 'createdAt', 'expiresAt']));
}
