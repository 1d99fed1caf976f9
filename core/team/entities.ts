import { defineEntity, p } from '@mikro-orm/core';
import { User, Workspace } from '../tenancy/entities.ts';

// The first three are better-auth's, which dictates their columns.

export const Session = defineEntity({
  name: 'sessions',
  properties: {
    id: p.text().primary(),
    userId: () => p.manyToOne(User).mapToPk().fieldName('user_id').deleteRule('cascade').index(),
    /** Useless without the signature that its cookie carries. */
    token: p.text().unique(),
    ipAddress: p.text().nullable(),
    userAgent: p.text().nullable(),
    expiresAt: p.datetime(),
    createdAt: p.datetime().defaultRaw('now()'),
    updatedAt: p.datetime().defaultRaw('now()'),
  },
});

/** One way for a user to sign in: a password, or an identity at the OIDC provider. */
export const SignInMethod = defineEntity({
  name: 'signInMethods',
  properties: {
    id: p.text().primary(),
    userId: () => p.manyToOne(User).mapToPk().fieldName('user_id').deleteRule('cascade').index(),
    providerId: p.text(),
    accountId: p.text(),
    /** A hash. */
    password: p.text().nullable(),
    /** The provider's tokens are dropped once they have shown who signed in, so these stay null. */
    accessToken: p.text().nullable(),
    refreshToken: p.text().nullable(),
    idToken: p.text().nullable(),
    accessTokenExpiresAt: p.datetime().nullable(),
    refreshTokenExpiresAt: p.datetime().nullable(),
    scope: p.text().nullable(),
    createdAt: p.datetime().defaultRaw('now()'),
    updatedAt: p.datetime().defaultRaw('now()'),
  },
  uniques: [{ properties: ['providerId', 'accountId'] }],
});

/** A sign-in that is away at the OIDC provider. */
export const SignInState = defineEntity({
  name: 'signInStates',
  properties: {
    id: p.text().primary(),
    identifier: p.text().index(),
    value: p.text(),
    expiresAt: p.datetime(),
    createdAt: p.datetime().defaultRaw('now()'),
    updatedAt: p.datetime().defaultRaw('now()'),
  },
});

/** Counted here and not in memory, so that a limit holds across restarts and across API processes. */
export const SignInAttempts = defineEntity({
  name: 'signInAttempts',
  properties: {
    key: p.text().primary(),
    count: p.integer(),
    expiresAt: p.datetime(),
  },
});

/** What a request with an idempotency key was answered, for its repeats. */
export const RequestReceipt = defineEntity({
  name: 'requestReceipts',
  properties: {
    /** Derived from the sender and the key. */
    id: p.text().primary(),
    workspaceId: () => p.manyToOne(Workspace).mapToPk().fieldName('workspace_id').deleteRule('cascade'),
    sealedReceipt: p.text(),
    expiresAt: p.datetime(),
  },
});
