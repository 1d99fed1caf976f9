import { defineEntity, p } from '@mikro-orm/core';
import type { BrandFileKind } from '../../contracts/brand.ts';
import { Workspace } from '../tenancy/entities.ts';

/** A logo or template that passed its check. The brand, which is a setting, says which are in use. */
export const BrandFile = defineEntity({
  name: 'brandFiles',
  properties: {
    workspaceId: () => p.manyToOne(Workspace).mapToPk().fieldName('workspace_id').deleteRule('cascade').primary(),
    kind: p.text().$type<BrandFileKind>().primary(),
    digest: p.text().primary(),
    content: p.blob().$type<Buffer>(),
    uploadedAt: p.datetime(),
  },
});
