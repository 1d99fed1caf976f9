import type { LinkInfo, RedeemLink } from '../../contracts/sign-in.ts';
import { now, updateRow, type Database, type Transaction } from '../platform/database.ts';
import { isDuplicate, Refusal } from '../platform/errors.ts';
import { newId } from '../platform/ids.ts';
import { UNSET_EMAIL } from '../tenancy/local-owner.ts';
import { hashToken } from '../tenancy/tokens.ts';
import { acceptInvitation, findInvitation } from './invitations.ts';
import { spentLink } from './one-time-link.ts';
import { findLinkUser } from './password-links.ts';
import { auditAccount, hashPassword, setPassword } from './passwords.ts';

export interface Redeemed {
  workspaceId: string | null;
  /** What to sign in with, where a password was set. */
  credentials?: { email: string; password: string };
}

export async function inspectLink(db: Database, token: string): Promise<Omit<LinkInfo, 'signedInAs'>> {
  const invitation = await findInvitation(db, hashToken(token));
  if (invitation) {
    const names = await db
      .selectFrom('members')
      .innerJoin('users', 'users.id', 'members.userId')
      .innerJoin('workspaces', 'workspaces.id', 'members.workspaceId')
      .select(['users.name as invitedBy', 'workspaces.name as workspaceName'])
      .where('members.id', '=', invitation.invitedBy)
      .executeTakeFirstOrThrow();
    return { kind: 'invitation', email: invitation.email, role: invitation.role, ...names };
  }
  const user = await findLinkUser(db, hashToken(token));
  if (!user) throw spentLink();
  const unknown = { workspaceName: null, invitedBy: null, role: null };
  if (user.email === UNSET_EMAIL) return { kind: 'setup', email: null, ...unknown };
  return { kind: 'reset', email: user.email, ...unknown };
}

export async function redeemLink(db: Database, request: RedeemLink, signedInUserId?: string): Promise<Redeemed> {
  const link = await inspectLink(db, request.token);
  const hash = hashToken(request.token);
  const { password, name } = request;
  if (link.kind === 'invitation' && signedInUserId && !password) {
    const { workspaceId } = await db.transaction().execute((tx) => acceptInvitation(tx, hash, signedInUserId));
    return { workspaceId };
  }

  const email = link.kind === 'reset' ? link.email : (request.email ?? link.email);
  if (!password) throw new Refusal('invalid', 'Choose a password.');
  if (!email || email === UNSET_EMAIL)
    throw new Refusal('invalid', 'Give the email address that you will sign in with.');
  const passwordHash = await hashPassword(password);

  function profile(address: string): { name: string; email: string } {
    if (!name) throw new Refusal('invalid', 'Give your name, which your teammates will see.');
    return { name, email: address };
  }

  async function join(tx: Transaction, address: string): Promise<string> {
    const id = newId('usr');
    await tx
      .insertInto('users')
      .values({ id, ...profile(address) })
      .execute();
    await setPassword(tx, id, passwordHash);
    return (await acceptInvitation(tx, hash, id)).workspaceId;
  }

  async function takeAccount(tx: Transaction, address: string): Promise<null> {
    const user = await findLinkUser(tx, hash);
    if (!user) throw spentLink();
    if (link.kind === 'setup') {
      await updateRow(tx, 'users', user.id, { ...profile(address), updatedAt: now });
    }
    await setPassword(tx, user.id, passwordHash);
    await auditAccount(tx, user.id, 'password.set');
    return null;
  }

  const workspaceId = await db
    .transaction()
    .execute<string | null>((tx) => (link.kind === 'invitation' ? join(tx, email) : takeAccount(tx, email)))
    .catch((error: unknown) => {
      if (!isDuplicate(error)) throw error;
      const wayOut = link.kind === 'invitation' ? 'Sign in to it, then open this link again.' : 'Use another address.';
      throw new Refusal('conflict', `${email} already has an account. ${wayOut}`);
    });
  return { workspaceId, credentials: { email, password } };
}
