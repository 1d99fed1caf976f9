import { defineEntity, p } from '@mikro-orm/core';
import type { SkillManifest, SkillScope } from '../../contracts/skills.ts';
import { Organization, Workspace } from '../tenancy/entities.ts';

export const Skill = defineEntity({
  name: 'skills',
  properties: {
    id: p.text().primary(),
    /** Null for a built-in one. */
    organizationId: () =>
      p.manyToOne(Organization).mapToPk().fieldName('organization_id').deleteRule('cascade').nullable(),
    workspaceId: () => p.manyToOne(Workspace).mapToPk().fieldName('workspace_id').deleteRule('cascade').nullable(),
    scope: p.text().$type<SkillScope>(),
    /** The id of the organization, workspace or member, or `built-in`. */
    ownerId: p.text().index(),
    name: p.text(),
    installedVersion: p.integer().nullable(),
  },
});

/** Never changes, but for being revoked. It outlasts an uninstall, since a run may have begun with it. */
export const SkillVersion = defineEntity({
  name: 'skillVersions',
  properties: {
    id: p.text().primary(),
    skillId: () => p.manyToOne(Skill).mapToPk().fieldName('skill_id').deleteRule('cascade'),
    number: p.integer(),
    digest: p.text(),
    manifest: p.json<SkillManifest>(),
    source: p.text(),
    createdAt: p.datetime().defaultRaw('now()'),
    revokedAt: p.datetime().nullable(),
  },
  uniques: [{ properties: ['skillId', 'number'] }],
});

/** In Postgres, so that a version and its files are one commit. */
export const SkillFile = defineEntity({
  name: 'skillFiles',
  properties: {
    versionId: () => p.manyToOne(SkillVersion).mapToPk().fieldName('version_id').deleteRule('cascade').primary(),
    path: p.text().primary(),
    content: p.blob().$type<Buffer>(),
  },
});

/** Without a row, an organization's skill is off and any other is on. */
export const SkillSwitch = defineEntity({
  name: 'skillSwitches',
  properties: {
    workspaceId: () => p.manyToOne(Workspace).mapToPk().fieldName('workspace_id').deleteRule('cascade').primary(),
    skillId: () => p.manyToOne(Skill).mapToPk().fieldName('skill_id').deleteRule('cascade').primary(),
    enabled: p.boolean(),
  },
});
