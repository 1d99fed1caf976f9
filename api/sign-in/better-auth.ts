import { APIError, betterAuth, type BetterAuthOptions } from 'better-auth';
import { getOAuthState } from 'better-auth/api';
import { genericOAuth } from 'better-auth/plugins/generic-oauth';
import { publicUrl } from '../../core/platform/addresses.ts';
import { required, type Config } from '../../core/platform/config.ts';
import { messageOf, Refusal } from '../../core/platform/errors.ts';
import { newId } from '../../core/platform/ids.ts';
import type { Services } from '../../core/platform/services.ts';
import { truncate } from '../../core/platform/text.ts';
import { deriveSecret } from '../../core/secrets/encryption.ts';
import { acceptInvitation, assertInvited, findInvitation } from '../../core/team/invitations.ts';
import { spentLink } from '../../core/team/one-time-link.ts';
import { OIDC_PROVIDER } from './oidc.ts';

export type Auth = ReturnType<typeof betterAuth<BetterAuthOptions>>;

const SESSION_SECONDS = 30 * 86_400;
const ID_PREFIXES: Record<string, string> = { user: 'usr', session: 'ses', account: 'sim' };
const NO_TOKENS = { accessToken: null, refreshToken: null, idToken: null };

/**
 * better-auth only says who someone is. Its own routes are not served: ours call it, so that each is described,
 * validated and limited like any other.
 */
export function createAuth({ config, db, log }: Services, { oidc }: { oidc: boolean }): Auth {
  const url = new URL(publicUrl(config));
  const secure = url.protocol === 'https:';
  return betterAuth<BetterAuthOptions>({
    baseURL: url.origin,
    basePath: '/api/v1/auth',
    secret: deriveSecret(config, 'sessions'),
    database: { db, type: 'postgres', transaction: true },
    emailAndPassword: { enabled: true, disableSignUp: true },
    plugins: oidc ? oidcPlugins(config) : [],
    user: { modelName: 'users', validateUserInfo: admitFromProvider },
    session: { modelName: 'sessions', expiresIn: SESSION_SECONDS },
    verification: { modelName: 'signInStates' },
    account: {
      modelName: 'signInMethods',
      updateAccountOnSignIn: false,
      // Nobody checks the address of a password account, so an equal address proves nothing: its holder connects.
      accountLinking: { disableImplicitLinking: true, allowDifferentEmails: true, trustedProviders: [OIDC_PROVIDER] },
    },
    databaseHooks: {
      user: { create: { before: async (user) => ({ data: { name: nameFor(user), image: null } }) } },
      account: {
        create: { before: async () => ({ data: NO_TOKENS }) },
        update: { before: async () => ({ data: NO_TOKENS }) },
      },
      session: { create: { after: ({ userId }) => acceptPendingInvitation(userId) } },
    },
    advanced: {
      // Cookies ignore ports, and two installations may share a machine.
      cookiePrefix: `${secure ? '__Host-' : ''}perdure${url.port && `-${url.port}`}`,
      // That would prefix `__Secure-`, under which a preview on a sibling host name could plant a session of its own.
      useSecureCookies: false,
      defaultCookieAttributes: { secure },
      ipAddress: { disableIpTracking: true },
      database: { generateId: ({ model }) => newId(ID_PREFIXES[model] ?? 'sis'), validateSchema: false },
    },
    onAPIError: { errorURL: '/sign-in' },
    rateLimit: { enabled: false },
    telemetry: { enabled: false },
    logger: { level: 'error', log: (_level, message) => log.warn({ reason: message }, 'A sign-in failed') },
  });

  /** An identity at the provider opens no door by itself: a new account needs an invitation. */
  async function admitFromProvider({
    user,
    source,
  }: {
    user: { email?: string };
    source: { action?: string };
  }): Promise<{ error: string; errorDescription: string } | undefined> {
    const hash = await pendingInvitation();
    if (!hash) return source.action === 'create-user' ? { error: 'not_invited', errorDescription: '' } : undefined;
    try {
      const invitation = await findInvitation(db, hash);
      if (!invitation) throw spentLink();
      assertInvited(invitation, user.email ?? '');
      return undefined;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return { error: 'invitation_refused', errorDescription: '' };
    }
  }

  async function acceptPendingInvitation(userId: string): Promise<void> {
    const hash = await pendingInvitation();
    if (!hash) return;
    try {
      await db.transaction().execute((tx) => acceptInvitation(tx, hash, userId));
    } catch (error) {
      // A member who follows an invitation to their own workspace is simply signed in.
      if (error instanceof Refusal && error.code === 'conflict') return;
      throw new APIError('FORBIDDEN', { code: 'invitation_refused', message: messageOf(error) });
    }
  }
}

async function pendingInvitation(): Promise<string | undefined> {
  const hash: unknown = (await getOAuthState())?.invitationHash;
  return typeof hash === 'string' ? hash : undefined;
}

function nameFor({ name, email }: { name: string; email: string }): string {
  return truncate(name.replaceAll(/[\p{Cc}\s]+/gu, ' ').trim() || email, 100);
}

function oidcPlugins(config: Config): BetterAuthOptions['plugins'] {
  const issuer = config.PERDURE_OIDC_ISSUER?.replace(/\/(\.well-known\/openid-configuration)?$/, '');
  if (!issuer) return [];
  const clientSecret = config.PERDURE_OIDC_CLIENT_SECRET;
  const provider = {
    providerId: OIDC_PROVIDER,
    discoveryUrl: `${issuer}/.well-known/openid-configuration`,
    requireIdTokenVerification: true,
    clientId: required(config, 'PERDURE_OIDC_CLIENT_ID'),
    clientSecret,
    // The one method that every provider must support.
    authentication: clientSecret ? ('basic' as const) : undefined,
    scopes: ['openid', 'email', 'profile'],
    // A subject is unique only at its issuer, and the setting may one day name another.
    accountSubject: ({ profile }: { profile: { sub?: string | number | null } }) =>
      profile.sub ? `${issuer}#${profile.sub}` : '',
  };
  return [genericOAuth({ config: [provider] })];
}
