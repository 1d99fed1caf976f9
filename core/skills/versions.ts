import type { SkillScope } from '../../contracts/skills.ts';
import { jsonb, updateRow, type Database, type Row, type Transaction } from '../platform/database.ts';
import { Refusal } from '../platform/errors.ts';
import { derivedId, newId } from '../platform/ids.ts';
import type { Actor } from '../tenancy/actor.ts';
import type { SkillFile } from './bundle.ts';
import type { FoundSkill } from './discover.ts';

export type Owner = Pick<Row<'skills'>, 'scope' | 'ownerId' | 'organizationId' | 'workspaceId'>;

export const BUILT_IN: Owner = { scope: 'built-in', ownerId: 'built-in', organizationId: null, workspaceId: null };

export function ownerFor(
  { organizationId, workspaceId, memberId }: Actor,
  scope: Exclude<SkillScope, 'built-in'>,
): Owner {
  if (scope === 'organization') return { scope, ownerId: organizationId, organizationId, workspaceId: null };
  return { scope, ownerId: scope === 'workspace' ? workspaceId : memberId, organizationId, workspaceId };
}

export interface Stored {
  /** As it was before. Its row stays locked until the commit. */
  skill: Row<'skills'>;
  number: number;
  isNew: boolean;
}

/** Adds a version, unless the newest has the same content. It installs nothing. */
export async function storeVersion(
  tx: Transaction,
  owner: Owner,
  { name, digest, manifest, files }: Omit<FoundSkill, 'warnings'>,
  source: string,
): Promise<Stored> {
  const skillId = derivedId('skl', owner.scope, owner.ownerId, name);
  const skill = await tx
    .insertInto('skills')
    .values({ id: skillId, name, ...owner })
    .onConflict((conflict) => conflict.column('id').doUpdateSet({ name }))
    .returningAll()
    .executeTakeFirstOrThrow();
  const earlier = await listVersions(tx, [skillId]);
  const revoked = earlier.find((version) => version.digest === digest && version.revokedAt);
  if (revoked)
    throw new Refusal('conflict', `It is the same as version ${revoked.number} of ${name}, which was revoked.`);
  const [newest] = earlier;
  if (newest?.digest === digest) return { skill, number: newest.number, isNew: false };

  const [id, number] = [newId('skv'), (newest?.number ?? 0) + 1];
  await tx
    .insertInto('skillVersions')
    .values({ id, skillId, number, digest, manifest: jsonb(manifest), source })
    .execute();
  await tx
    .insertInto('skillFiles')
    .values(files.map((file) => ({ ...file, versionId: id })))
    .execute();
  return { skill, number, isNew: true };
}

export async function setInstalled(tx: Transaction, skillId: string, installedVersion: number | null): Promise<void> {
  await updateRow(tx, 'skills', skillId, { installedVersion });
}

export async function setEnabled(
  tx: Transaction,
  workspaceId: string,
  skillId: string,
  enabled: boolean,
): Promise<void> {
  await tx
    .insertInto('skillSwitches')
    .values({ workspaceId, skillId, enabled })
    .onConflict((conflict) => conflict.columns(['workspaceId', 'skillId']).doUpdateSet({ enabled }))
    .execute();
}

/** Newest first. */
export async function listVersions(db: Database, skillIds: string[]): Promise<Row<'skillVersions'>[]> {
  if (skillIds.length === 0) return [];
  return db
    .selectFrom('skillVersions')
    .selectAll()
    .where('skillId', 'in', skillIds)
    .orderBy('number', 'desc')
    .execute();
}

export async function getVersion(db: Database, skill: Row<'skills'>, number: number): Promise<Row<'skillVersions'>> {
  return db
    .selectFrom('skillVersions')
    .selectAll()
    .where((eb) => eb.and({ skillId: skill.id, number }))
    .executeTakeFirstOrThrow(() => new Refusal('not_found', `${skill.name} has no version ${number}.`));
}

export function readFiles(db: Database, versionId: string): Promise<SkillFile[]> {
  return db
    .selectFrom('skillFiles')
    .select(['path', 'content'])
    .where('versionId', '=', versionId)
    .orderBy('path')
    .execute();
}
