import { defineEntity, p } from '@mikro-orm/core';
import type { ConnectorSettings, ConnectorTest, AccountScope } from '../../contracts/connectors.ts';
import { Conversation } from '../conversations/entities.ts';
import { Member, Organization, Workspace } from '../tenancy/entities.ts';
import type { Challenge } from './access.ts';
import type { Listing } from './listings.ts';

export const Connector = defineEntity({
  name: 'connectors',
  properties: {
    id: p.text().primary(),
    organizationId: () => p.manyToOne(Organization).mapToPk().fieldName('organization_id').deleteRule('cascade'),
    name: p.text(),
    settings: p.json<ConnectorSettings>(),
    encryptedClientSecret: p.text().nullable(),
    /** Rises with each change, which ends the sessions of the one before. */
    revision: p.integer().default(0),
  },
  uniques: [{ properties: ['organizationId', 'name'] }],
});

const connectorId = () => p.manyToOne(Connector).mapToPk().fieldName('connector_id').deleteRule('cascade');
const workspaceId = () => p.manyToOne(Workspace).mapToPk().fieldName('workspace_id').deleteRule('cascade');

export const EnabledConnector = defineEntity({
  name: 'enabledConnectors',
  properties: { id: p.text().primary(), workspaceId, connectorId, credentials: p.text().$type<AccountScope>() },
  uniques: [{ properties: ['workspaceId', 'connectorId'] }],
});

/** Connecting again makes a new row, so no session outlives the account that it was opened with. */
export const ConnectorGrant = defineEntity({
  name: 'connectorGrants',
  properties: {
    id: p.text().primary(),
    connectorId,
    /** Null for the organization's. */
    workspaceId: () => workspaceId().nullable(),
    scope: p.text().$type<AccountScope>(),
    /** The id of the organization, workspace or member. */
    ownerId: p.text(),
    kind: p.text().$type<'oauth' | 'headers'>(),
    encryptedCredentials: p.text(),
    createdAt: p.datetime().defaultRaw('now()'),
  },
  uniques: [{ properties: ['connectorId', 'ownerId'] }],
});

/** What a server offered. Named by its content and never changed, so a run keeps the one that it began with. */
export const ConnectorListing = defineEntity({
  name: 'connectorListings',
  properties: { id: p.text().primary(), connectorId, toolCount: p.integer(), listing: p.json<Listing>() },
});

/** How the server last answered one account, from one workspace. */
export const ConnectorCheck = defineEntity({
  name: 'connectorChecks',
  properties: {
    id: p.text().primary(),
    workspaceId,
    connectorId,
    ownerId: p.text(),
    status: p.text().$type<ConnectorTest['status']>(),
    problem: p.text().nullable(),
    /** The last that succeeded. */
    listingId: p.text().nullable(),
    challenge: p.json<Challenge>().nullable(),
    checkedAt: p.datetime().defaultRaw('now()'),
  },
  uniques: [{ properties: ['connectorId', 'workspaceId', 'ownerId'] }],
});

/** A server's own session, so that any worker can go on with it. */
export const ConnectorSession = defineEntity({
  name: 'connectorSessions',
  properties: {
    id: p.text().primary(),
    connectorId,
    conversationId: () =>
      p.manyToOne(Conversation).mapToPk().fieldName('conversation_id').deleteRule('cascade').index(),
    encryptedSession: p.text(),
  },
});

/** An OAuth sign-in that has begun. Its id is derived from its `state`. */
export const ConnectorAuthorization = defineEntity({
  name: 'connectorAuthorizations',
  properties: {
    id: p.text().primary(),
    connectorId,
    memberId: () => p.manyToOne(Member).mapToPk().fieldName('member_id').deleteRule('cascade'),
    scope: p.text().$type<AccountScope>(),
    revision: p.integer(),
    encryptedFlow: p.text(),
    expiresAt: p.datetime(),
  },
});

/** A call that waits for someone to connect. */
export const ConnectorWait = defineEntity({
  name: 'connectorWaits',
  properties: { callId: p.text().primary(), workspaceId, connectorId, ownerId: p.text(), workflowId: p.text() },
});
