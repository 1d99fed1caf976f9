import { defineEntity, p } from '@mikro-orm/core';
import type { KeyScope, OrganizationRole, Role } from '../../contracts/tenancy.ts';

export const Organization = defineEntity({
  name: 'organizations',
  properties: {
    id: p.text().primary(),
    name: p.text(),
    createdAt: p.datetime().defaultRaw('now()'),
  },
});

export const Workspace = defineEntity({
  name: 'workspaces',
  properties: {
    id: p.text().primary(),
    organizationId: () =>
      p.manyToOne(Organization).mapToPk().fieldName('organization_id').deleteRule('cascade').index(),
    name: p.text(),
    createdAt: p.datetime().defaultRaw('now()'),
    pausedAt: p.datetime().nullable(),
    /** From then on it has no members. Its data goes once its runs have stopped. */
    deletedAt: p.datetime().nullable(),
  },
});

export const User = defineEntity({
  name: 'users',
  properties: {
    id: p.text().primary(),
    name: p.text(),
    email: p.text().unique(),
    emailVerified: p.boolean().default(false),
    image: p.text().nullable(),
    /** Runs the installation. */
    operator: p.boolean().default(false),
    createdAt: p.datetime().defaultRaw('now()'),
    updatedAt: p.datetime().defaultRaw('now()'),
  },
});

/** Whoever is in one of its workspaces and has no row here is a plain member of the organization. */
export const OrganizationRoleGrant = defineEntity({
  name: 'organizationRoles',
  properties: {
    organizationId: () =>
      p.manyToOne(Organization).mapToPk().fieldName('organization_id').deleteRule('cascade').primary(),
    userId: () => p.manyToOne(User).mapToPk().fieldName('user_id').deleteRule('cascade').primary(),
    role: p.text().$type<OrganizationRole>(),
  },
});

/** One user in one workspace. The row stays when they leave, so that their work keeps its author. */
export const Member = defineEntity({
  name: 'members',
  properties: {
    id: p.text().primary(),
    workspaceId: () => p.manyToOne(Workspace).mapToPk().fieldName('workspace_id').deleteRule('cascade'),
    userId: () => p.manyToOne(User).mapToPk().fieldName('user_id').index(),
    role: p.text().$type<Role>(),
    canApprove: p.boolean().default(false),
    canUseTerminal: p.boolean().default(false),
    createdAt: p.datetime().defaultRaw('now()'),
    removedAt: p.datetime().nullable(),
  },
  uniques: [{ properties: ['workspaceId', 'userId'] }],
});

export const ApiKey = defineEntity({
  name: 'apiKeys',
  properties: {
    id: p.text().primary(),
    workspaceId: () => p.manyToOne(Workspace).mapToPk().fieldName('workspace_id').deleteRule('cascade'),
    memberId: () => p.manyToOne(Member).mapToPk().fieldName('member_id').deleteRule('cascade').index(),
    name: p.text(),
    hash: p.text().unique(),
    hint: p.text(),
    scope: p.text().$type<KeyScope>(),
    createdAt: p.datetime().defaultRaw('now()'),
    expiresAt: p.datetime().nullable(),
    lastUsedAt: p.datetime().nullable(),
    revokedAt: p.datetime().nullable(),
  },
});

/** Deleted when it is accepted or revoked. */
export const Invitation = defineEntity({
  name: 'invitations',
  properties: {
    id: p.text().primary(),
    workspaceId: () => p.manyToOne(Workspace).mapToPk().fieldName('workspace_id').deleteRule('cascade').index(),
    invitedBy: () => p.manyToOne(Member).mapToPk().fieldName('invited_by').deleteRule('cascade'),
    hash: p.text().unique(),
    email: p.text().nullable(),
    role: p.text().$type<Role>(),
    canApprove: p.boolean(),
    createdAt: p.datetime().defaultRaw('now()'),
    expiresAt: p.datetime(),
  },
});

/** Sets a user's password, once. */
export const SignInLink = defineEntity({
  name: 'signInLinks',
  properties: {
    hash: p.text().primary(),
    userId: () => p.manyToOne(User).mapToPk().fieldName('user_id').deleteRule('cascade').index(),
    /** The admin whose rights it rests on. Null for an operator's. */
    issuedBy: () => p.manyToOne(Member).mapToPk().fieldName('issued_by').deleteRule('cascade').nullable(),
    expiresAt: p.datetime(),
  },
});

/** Append-only. The highest version is in force. */
export const Persona = defineEntity({
  name: 'personas',
  properties: {
    workspaceId: () => p.manyToOne(Workspace).mapToPk().fieldName('workspace_id').deleteRule('cascade').primary(),
    version: p.integer().primary().autoincrement(false),
    name: p.text(),
    persona: p.text(),
    memberId: p.text(),
    createdAt: p.datetime().defaultRaw('now()'),
  },
});

/** What a workspace or an organization has chosen, for one of the settings that contracts/settings.ts declares. */
export const Setting = defineEntity({
  name: 'settings',
  properties: {
    /** The workspace's id, or the organization's. */
    ownerId: p.text().primary(),
    name: p.text().primary(),
    organizationId: () => p.manyToOne(Organization).mapToPk().fieldName('organization_id').deleteRule('cascade'),
    workspaceId: () => p.manyToOne(Workspace).mapToPk().fieldName('workspace_id').deleteRule('cascade').nullable(),
    value: p.json<object>(),
  },
});
