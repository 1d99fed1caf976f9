import { defineEntity, p } from '@mikro-orm/core';
import type { SearchProvider } from '../../contracts/web.ts';
import { Workspace } from '../tenancy/entities.ts';

/** A workspace without a row searches with Tavily, and no key. */
export const WebSearchSetting = defineEntity({
  name: 'webSearchSettings',
  properties: {
    workspaceId: () => p.manyToOne(Workspace).mapToPk().fieldName('workspace_id').deleteRule('cascade').primary(),
    provider: p.text().$type<SearchProvider>(),
    url: p.text().nullable(),
    encryptedKey: p.text().nullable(),
  },
});
