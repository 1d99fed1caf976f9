import { sql } from 'kysely';
import { SkillScope, type Skill, type SkillVersion } from '../../contracts/skills.ts';
import type { Database, Row } from '../platform/database.ts';
import { notFound } from '../platform/errors.ts';
import { pick, withIsoTimes } from '../platform/rows.ts';
import { findSecrets } from '../secrets/usable.ts';
import {
  hasRole,
  requireFullScope,
  requireOperator,
  requireOrganizationAdmin,
  requireRole,
  type Actor,
} from '../tenancy/actor.ts';
import { BUILT_IN, listVersions } from './versions.ts';

export type CatalogRow = Row<'skills'> & { enabled: boolean };

/** For a query that joins the workspace's switches. */
export const IS_ENABLED = sql<boolean>`coalesce(skill_switches.enabled, skills.scope <> 'organization')`;

const ownersOf = (actor: Actor): string[] => [
  BUILT_IN.ownerId,
  actor.organizationId,
  actor.workspaceId,
  actor.memberId,
];

/** By name, and within a name the one that wins last. */
export function inOrder<Item extends { name: string; scope: SkillScope }>(items: Item[]): Item[] {
  const rank = ({ scope }: Item): number => SkillScope.options.indexOf(scope);
  return items.toSorted((a, b) => (a.name === b.name ? rank(a) - rank(b) : a.name < b.name ? -1 : 1));
}

export async function readCatalog(db: Database, actor: Actor): Promise<CatalogRow[]> {
  const rows = await db
    .selectFrom('skills')
    .leftJoin('skillSwitches', (join) =>
      join.onRef('skillSwitches.skillId', '=', 'skills.id').on('skillSwitches.workspaceId', '=', actor.workspaceId),
    )
    .selectAll('skills')
    .select(IS_ENABLED.as('enabled'))
    .where('ownerId', 'in', ownersOf(actor))
    .execute();
  return inOrder(rows);
}

/** All that the member can see: nobody else's personal skills or drafts, not even for an owner. */
export async function listSkills(db: Database, actor: Actor): Promise<Skill[]> {
  const rows = await readCatalog(db, actor);
  const versions = Map.groupBy(
    await listVersions(
      db,
      rows.map(({ id }) => id),
    ),
    ({ skillId }) => skillId,
  );
  const secrets = hasRole(actor, 'member') ? (await findSecrets(db, actor)).map(({ name }) => name) : undefined;
  const inUse = rows.filter(({ enabled, installedVersion }) => enabled && installedVersion);
  const namesakes = Map.groupBy(inUse, ({ name }) => name);
  return rows.map((row) => {
    const { id, name, scope, installedVersion, enabled } = row;
    const own = (versions.get(id) ?? []).map(describeVersion);
    const current = own.find(({ number }) => number === installedVersion) ?? own[0];
    const rivals = namesakes.get(name) ?? [];
    const place = rivals.indexOf(row);
    return {
      id,
      name,
      scope,
      description: current?.description ?? '',
      installedVersion,
      enabled: enabled && installedVersion !== null,
      shadowed: place >= 0 && place < rivals.length - 1,
      replaces: rivals[place - 1]?.scope ?? null,
      missingSecrets: current?.requiredSecrets.filter((secret) => secrets && !secrets.includes(secret)) ?? [],
      canManage: mayManage(actor, scope),
      versions: own,
    };
  });
}

export async function getSkill(db: Database, actor: Actor, id: string): Promise<Skill> {
  const skill = (await listSkills(db, actor)).find((one) => one.id === id);
  if (!skill) throw notFound('skill', id);
  return skill;
}

export async function getSkillRow(
  db: Database,
  actor: Actor,
  id: string,
  { lock = false } = {},
): Promise<Row<'skills'>> {
  const query = db.selectFrom('skills').selectAll().where('id', '=', id).where('ownerId', 'in', ownersOf(actor));
  return (lock ? query.forUpdate() : query).executeTakeFirstOrThrow(() => notFound('skill', id));
}

export function isPersonal(scope: SkillScope): boolean {
  return scope === 'member' || scope === 'draft';
}

export function requireManager(actor: Actor, scope: SkillScope): void {
  if (scope === 'built-in') requireOperator(actor, 'change the versions of built-in skills');
  else if (scope === 'organization') requireOrganizationAdmin(actor, "change the organization's skills");
  else if (scope === 'workspace')
    requireRole(actor, 'admin', 'change its skills. Anyone can add one with the scope `member`');
  else requireRole(actor, 'member', 'keep skills of their own');
  requireFullScope(actor, 'change skills');
}

function mayManage(actor: Actor, scope: SkillScope): boolean {
  try {
    requireManager(actor, scope);
    return true;
  } catch {
    return false;
  }
}

function describeVersion(row: Row<'skillVersions'>): SkillVersion {
  return { ...withIsoTimes(pick(row, ['number', 'digest', 'source', 'createdAt', 'revokedAt'])), ...row.manifest };
}
