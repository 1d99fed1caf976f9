import { createHmac } from 'node:crypto';
import type { EmailStatus } from '../../contracts/sign-in.ts';
import { publicUrl } from '../platform/addresses.ts';
import type { Config } from '../platform/config.ts';
import { now, updateRow, type Database, type Row } from '../platform/database.ts';
import { RateLimited, Refusal } from '../platform/errors.ts';
import { openMail, type Mail, type SendMail } from '../platform/mail.ts';
import type { Services } from '../platform/services.ts';
import { deriveSecret } from '../secrets/encryption.ts';
import { requireFullScope, type Actor } from '../tenancy/actor.ts';
import { UNSET_EMAIL } from '../tenancy/local-owner.ts';
import { hashToken } from '../tenancy/tokens.ts';
import { auditAccount } from './passwords.ts';
import { atMostOnce } from './rate-limit.ts';

// An address is whatever somebody typed, so it gets nothing of the team's work until its account has confirmed it.

type Deps = Pick<Services, 'db' | 'config'>;
type User = Pick<Row<'users'>, 'id' | 'email' | 'emailVerified'>;

const UNASKED_SECONDS = 7 * 86_400;
const ASKED_SECONDS = 60;

/** Undefined where no mail server is set. An address that is not confirmed is sent the link that does so instead. */
export async function openMemberMail({ db, config }: Deps): Promise<SendMail | undefined> {
  const send = await openMail(config);
  if (!send) return undefined;
  return async (mail) => {
    if (mail.to.length === 0) return;
    const users = await selectUsers(db).where('email', 'in', mail.to).where('email', '<>', UNSET_EMAIL).execute();
    for (const user of users.filter(({ emailVerified }) => !emailVerified)) {
      await atMostOnce(db, ['confirmation', user.id], UNASKED_SECONDS, () => send(confirmation(config, user)));
    }
    const to = mail.to.filter((address) =>
      users.some(({ email, emailVerified }) => emailVerified && email === address),
    );
    if (to.length > 0) await send({ ...mail, to });
  };
}

export async function getEmailStatus({ db, config }: Deps, actor: Actor): Promise<EmailStatus> {
  const { email, emailVerified } = await getUser(db, actor);
  return { confirmed: emailVerified, canSend: Boolean(config.SMTP_URL) && email !== UNSET_EMAIL };
}

export async function requestConfirmation({ db, config }: Deps, actor: Actor): Promise<void> {
  requireFullScope(actor, 'confirm your address');
  const [user, send] = [await getUser(db, actor), await openMail(config)];
  if (!send) throw new Refusal('conflict', 'This server sends no email. Whoever runs it can set SMTP_URL.');
  if (user.email === UNSET_EMAIL) throw new Refusal('conflict', 'This account has no address yet. Sign in first.');
  const sent = await atMostOnce(db, ['confirmation asked', user.id], ASKED_SECONDS, () =>
    send(confirmation(config, user)),
  );
  if (!sent) throw new RateLimited('A link has just been sent. Ask again in a minute.', ASKED_SECONDS);
}

/** It takes both the link and the account, so a stranger at a mistyped address confirms nothing. */
export async function confirmEmail(deps: Deps, actor: Actor, token: string): Promise<EmailStatus> {
  requireFullScope(actor, 'confirm your address');
  const user = await getUser(deps.db, actor);
  if (hashToken(token) !== hashToken(tokenOf(deps.config, user))) {
    throw new Refusal('invalid', `This link is not for ${user.email}. Send a new one under Settings > Account.`);
  }
  if (!user.emailVerified) {
    await deps.db.transaction().execute(async (tx) => {
      await updateRow(tx, 'users', user.id, { emailVerified: true, updatedAt: now });
      await auditAccount(tx, user.id, 'email.confirmed');
    });
  }
  return getEmailStatus(deps, actor);
}

function confirmation(config: Config, user: User): Mail {
  const paragraphs = [
    `An account at ${publicUrl(config)} has this address. Perdure sends it approvals and notices once it is confirmed.`,
    `If the account is yours, open this link and sign in: ${publicUrl(config)}/confirm-email/${tokenOf(config, user)}`,
    'If it is not, there is nothing to do.',
  ];
  return { to: [user.email], subject: 'Confirm your address for Perdure', text: paragraphs.join('\n\n') };
}

function tokenOf(config: Config, { id, email }: User): string {
  return createHmac('sha256', deriveSecret(config, 'addresses')).update(`${id} ${email}`).digest('base64url');
}

function getUser(db: Database, { userId }: Actor): Promise<User> {
  return selectUsers(db).where('id', '=', userId).executeTakeFirstOrThrow();
}

function selectUsers(db: Database) {
  return db.selectFrom('users').select(['id', 'email', 'emailVerified']);
}
