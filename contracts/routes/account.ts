import { z } from 'zod';
import { route } from '../route.ts';
import {
  ChangePassword,
  ConfirmEmail,
  EmailStatus,
  LinkInfo,
  LinkToken,
  RedeemedLink,
  RedeemLink,
  SignIn,
  SignInLinkRequest,
  SignInOptions,
  StartOidc,
} from '../sign-in.ts';
import { Me, Named, OneTimeLink } from '../tenancy.ts';

/** Signing in sets a cookie, so it is for browsers. */
export const account = {
  /** Fails as `unauthenticated` without a session, and as `forbidden` for one that is not in the workspace. */
  me: route('GET /me', {
    id: 'getMe',
    summary: 'Get who you are, where, and with what rights',
    returns: Me,
  }),
  rename: route('PATCH /me', {
    id: 'renameMe',
    summary: 'Change your name',
    body: Named,
    positional: 'name',
    returns: Me,
  }),
  email: route('GET /me/email', {
    id: 'getEmailStatus',
    summary: 'See whether your address is confirmed',
    returns: EmailStatus,
  }),
  requestConfirmation: route('POST /me/email/link', {
    id: 'requestEmailConfirmation',
    summary: 'Have the link that confirms your address sent to it',
  }),
  confirmEmail: route('POST /me/email/confirm', {
    id: 'confirmEmail',
    summary: 'Confirm your address',
    body: ConfirmEmail,
    positional: 'token',
    returns: EmailStatus,
    repeatable: true,
  }),
  signInOptions: route('GET /auth/options', {
    id: 'getSignInOptions',
    summary: 'List the ways to sign in',
    public: true,
    returns: SignInOptions,
  }),
  signIn: route('POST /auth/sign-in', {
    id: 'signIn',
    summary: 'Sign in with a password',
    public: true,
    body: SignIn,
  }),
  /** The identity provider's page, to send the browser to. */
  startOidc: route('POST /auth/oidc', {
    id: 'startOidc',
    summary: "Get the address of the identity provider's sign-in page",
    public: true,
    body: StartOidc,
    returns: z.object({ url: z.string() }),
  }),
  signOut: route('POST /auth/sign-out', {
    id: 'signOut',
    summary: "End this browser's session",
    public: true,
  }),
  changePassword: route('POST /auth/password', {
    id: 'changePassword',
    summary: 'Change your password, and end your other sessions',
    body: ChangePassword,
  }),
  inspectLink: route('POST /auth/links/inspect', {
    id: 'inspectLink',
    summary: 'See what a one-time link is for',
    public: true,
    body: LinkToken,
    positional: 'token',
    returns: LinkInfo,
    repeatable: true,
  }),
  redeemLink: route('POST /auth/links/redeem', {
    id: 'redeemLink',
    summary: 'Use a one-time link, and sign in',
    public: true,
    body: RedeemLink,
    returns: RedeemedLink,
  }),
  signInLink: route('POST /sign-in-links', {
    id: 'issueSignInLink',
    summary: "For operators: make a link that sets anyone's password",
    body: SignInLinkRequest,
    positional: 'email',
    status: 201,
    returns: OneTimeLink,
  }),
};
