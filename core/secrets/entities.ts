import { defineEntity, p } from '@mikro-orm/core';
import type { SecretScope } from '../../contracts/secrets.ts';
import { Organization, Workspace } from '../tenancy/entities.ts';

const owners = {
  organizationId: () => p.manyToOne(Organization).mapToPk().fieldName('organization_id').deleteRule('cascade'),
  /** Null for what belongs to the whole organization. */
  workspaceId: () => p.manyToOne(Workspace).mapToPk().fieldName('workspace_id').deleteRule('cascade').nullable(),
};

export const Secret = defineEntity({
  name: 'secrets',
  properties: {
    id: p.text().primary(),
    ...owners,
    scope: p.text().$type<SecretScope>(),
    /** The id of the organization, workspace or member. */
    ownerId: p.text(),
    name: p.text(),
    encryptedValue: p.text(),
    hosts: p.json<string[]>(),
    headers: p.json<string[]>(),
    allowHttp: p.boolean(),
    updatedAt: p.datetime().defaultRaw('now()'),
    lastUsedAt: p.datetime().nullable(),
  },
  uniques: [{ properties: ['ownerId', 'name'] }],
});
