import { defineEntity, p } from '@mikro-orm/core';
import type { Cloud, ProviderModel, WireFormat } from '../../contracts/models.ts';
import { Organization } from '../tenancy/entities.ts';

/** Its address never changes, so its key can never be sent anywhere else. */
export const ModelProvider = defineEntity({
  name: 'modelProviders',
  properties: {
    id: p.text().primary(),
    organizationId: () => p.manyToOne(Organization).mapToPk().fieldName('organization_id').deleteRule('cascade'),
    name: p.text(),
    format: p.text().$type<WireFormat>(),
    baseUrl: p.text(),
    cloud: p.json<Cloud>().nullable(),
    models: p.json<ProviderModel[]>(),
    maxRequests: p.integer().nullable(),
    /** For a cloud, its credentials as JSON. */
    encryptedKey: p.text().nullable(),
    createdAt: p.datetime().defaultRaw('now()'),
  },
  uniques: [{ properties: ['organizationId', 'name'] }],
});

/** Without one, an organization's default is the installation's model. */
export const DefaultModel = defineEntity({
  name: 'defaultModels',
  properties: {
    organizationId: () =>
      p.manyToOne(Organization).mapToPk().fieldName('organization_id').deleteRule('cascade').primary(),
    providerId: () => p.manyToOne(ModelProvider).mapToPk().fieldName('provider_id').deleteRule('cascade').index(),
    model: p.text(),
  },
});

/** A request to a provider with a limit, waiting or under way. One whose worker died lapses. */
export const ProviderRequest = defineEntity({
  name: 'providerRequests',
  properties: {
    id: p.text().primary(),
    providerId: p.text().index(),
    workspaceId: p.text(),
    admitted: p.boolean().default(false),
    expiresAt: p.datetime(),
  },
});
