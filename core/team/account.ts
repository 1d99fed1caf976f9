import type { ChangePassword } from '../../contracts/sign-in.ts';
import type { Me } from '../../contracts/tenancy.ts';
import { now, updateRow, type Database } from '../platform/database.ts';
import { Refusal } from '../platform/errors.ts';
import { requireFullScope, type Actor } from '../tenancy/actor.ts';
import { UNSET_EMAIL } from '../tenancy/local-owner.ts';
import { getMember } from './members.ts';
import { auditAccount, hashPassword, isPassword, PASSWORD_PROVIDER, setPassword } from './passwords.ts';
import { getPersona } from './persona.ts';
import { getWorkspace, listWorkspaces } from './workspaces.ts';

/** The rights shown are those of this request, so a narrowed key sees what it can really do. */
export async function describeMe(db: Database, actor: Actor): Promise<Me> {
  const { userId, role, canApprove, canUseTerminal, organizationRole, operator, scope } = actor;
  const member = await getMember(db, actor, actor.memberId);
  const methods = await db.selectFrom('signInMethods').select('providerId').where('userId', '=', userId).execute();
  return {
    user: { id: userId, name: member.name, email: member.email },
    member: { ...member, role, canApprove, canUseTerminal, organizationRole },
    workspace: await getWorkspace(db, actor),
    workspaces: await listWorkspaces(db, actor),
    agentName: (await getPersona(db, actor)).name,
    operator,
    scope,
    signIn: {
      password: methods.some(({ providerId }) => providerId === PASSWORD_PROVIDER),
      oidc: methods.some(({ providerId }) => providerId !== PASSWORD_PROVIDER),
    },
  };
}

export async function renameUser(db: Database, actor: Actor, name: string): Promise<Me> {
  requireFullScope(actor, 'change your name');
  await updateRow(db, 'users', actor.userId, { name, updatedAt: now });
  return describeMe(db, actor);
}

export async function changePassword(
  db: Database,
  session: { id: string; userId: string },
  { currentPassword, newPassword }: ChangePassword,
): Promise<void> {
  if (!(await isPassword(db, session.userId, currentPassword))) {
    throw new Refusal('invalid', 'That is not your current password. An admin can give you a link to set a new one.');
  }
  const hash = await hashPassword(newPassword);
  await db.transaction().execute(async (tx) => {
    await setPassword(tx, session.userId, hash, session.id);
    await auditAccount(tx, session.userId, 'password.changed');
  });
}

export async function awaitsOwner(db: Database): Promise<boolean> {
  const owner = await db.selectFrom('users').select('email').where('operator', '=', true).executeTakeFirst();
  return !owner || owner.email === UNSET_EMAIL;
}
