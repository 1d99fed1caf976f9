import { Refusal } from '../../core/platform/errors.ts';
import { awaitsOwner, changePassword, describeMe, renameUser } from '../../core/team/account.ts';
import { confirmEmail, getEmailStatus, requestConfirmation } from '../../core/team/addresses.ts';
import { issueSignInLink } from '../../core/team/password-links.ts';
import { limitGuesses, limitOidcStarts } from '../../core/team/rate-limit.ts';
import { inspectLink, redeemLink } from '../../core/team/redeem-link.ts';
import type { Handlers } from '../routes.ts';

export const account: Handlers<'account'> = (services, api) => {
  const { db, config } = services;
  const { sessions } = api;

  return {
    me: ({ actor }) => describeMe(db, actor),
    rename: ({ actor, body }) => renameUser(db, actor, body.name),
    email: ({ actor }) => getEmailStatus(services, actor),
    requestConfirmation: ({ actor }) => requestConfirmation(services, actor),
    confirmEmail: ({ actor, body }) => confirmEmail(services, actor, body.token),
    signInOptions: async () => ({
      oidc: config.PERDURE_OIDC_ISSUER ? (config.PERDURE_OIDC_NAME ?? new URL(config.PERDURE_OIDC_ISSUER).host) : null,
      awaitsOwner: await awaitsOwner(db),
    }),
    signIn: ({ ip, body }, reply) => limitGuesses(db, { ip, account: body.email }, () => sessions.signIn(reply, body)),
    startOidc: async ({ ip, body }, reply) => {
      await limitOidcStarts(db, ip);
      return sessions.startOidc(reply, body);
    },
    signOut: (_request, reply) => sessions.signOut(reply),
    changePassword: async (request) => {
      const session = await sessions.find(request);
      if (!session) throw new Refusal('forbidden', 'An API key cannot change a password. Sign in to the console.');
      const guesser = { ip: request.ip, account: session.email };
      await limitGuesses(db, guesser, () => changePassword(db, session, request.body));
    },
    inspectLink: async (request) => ({
      ...(await inspectLink(db, request.body.token)),
      signedInAs: (await sessions.find(request))?.email ?? null,
    }),
    redeemLink: async (request, reply) => {
      const { workspaceId, credentials } = await redeemLink(db, request.body, (await sessions.find(request))?.userId);
      if (credentials) await sessions.signIn(reply, credentials);
      return { workspaceId };
    },
    signInLink: ({ actor, body }) => issueSignInLink(services, actor, body.email),
  };
};
