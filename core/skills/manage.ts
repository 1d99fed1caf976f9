import type { ChangeSkill, Skill, SkillSwitches } from '../../contracts/skills.ts';
import { now, updateRow, type Database, type Row, type Transaction } from '../platform/database.ts';
import { Refusal } from '../platform/errors.ts';
import { requireRole, type Actor } from '../tenancy/actor.ts';
import { auditSkill } from './audit.ts';
import { getSkill, getSkillRow, isPersonal, readCatalog, requireManager, type CatalogRow } from './catalog.ts';
import { getVersion, listVersions, setEnabled, setInstalled } from './versions.ts';

/** Runs that are under way keep what they began with. */
export async function changeSkill(tx: Transaction, actor: Actor, id: string, changes: ChangeSkill): Promise<Skill> {
  const skill = await getSkillRow(tx, actor, id, { lock: true });
  const { enabled, installedVersion: version } = changes;
  if (skill.scope === 'draft') throw new Refusal('conflict', `${skill.name} is a draft. Publish it first.`);
  if (version !== undefined) {
    requireManager(actor, skill.scope);
    if ((await getVersion(tx, skill, version)).revokedAt) {
      throw new Refusal('conflict', `Version ${version} of ${skill.name} was revoked. Install another.`);
    }
    await setInstalled(tx, id, version);
    await auditSkill(tx, actor, skill, 'installed', { version, before: skill.installedVersion });
  }
  if (enabled && !(version ?? skill.installedVersion)) {
    throw new Refusal('conflict', `${skill.name} is not installed. Install a version of it first.`);
  }
  if (enabled !== undefined) await switchSkill(tx, actor, skill, enabled);
  return getSkill(tx, actor, id);
}

/** Its versions stay in the catalog. A draft is deleted. */
export async function uninstallSkill(tx: Transaction, actor: Actor, id: string): Promise<void> {
  const skill = await getSkillRow(tx, actor, id, { lock: true });
  if (skill.scope === 'built-in') throw new Refusal('invalid', `${skill.name} is built in. Disable it instead.`);
  requireManager(actor, skill.scope);
  if (skill.scope === 'draft') await tx.deleteFrom('skills').where('id', '=', id).execute();
  else if (skill.installedVersion !== null) {
    await setInstalled(tx, id, null);
    await auditSkill(tx, actor, skill, 'uninstalled', { version: skill.installedVersion });
  }
}

/** For good, and also for runs that are under way. Nothing takes its place: an older version may be no better. */
export async function revokeVersion(tx: Transaction, actor: Actor, id: string, number: number): Promise<Skill> {
  const skill = await getSkillRow(tx, actor, id, { lock: true });
  requireManager(actor, skill.scope);
  if (skill.scope === 'draft') throw new Refusal('conflict', `${skill.name} is a draft. Delete it instead.`);
  const { digest } = await getVersion(tx, skill, number);
  // The same content may have been added again under a later number.
  for (const same of (await listVersions(tx, [id])).filter((one) => one.digest === digest && !one.revokedAt)) {
    await updateRow(tx, 'skillVersions', same.id, { revokedAt: now });
    if (skill.installedVersion === same.number) await setInstalled(tx, id, null);
    await auditSkill(tx, actor, skill, 'revoked', { version: same.number });
  }
  return getSkill(tx, actor, id);
}

export async function readSwitches(db: Database, actor: Actor): Promise<SkillSwitches> {
  const named = await sharedByName(db, actor);
  return Object.fromEntries([...named].map(([name, skills]) => [name, skills.some(({ enabled }) => enabled)]));
}

/** Skills that are not named stay as they are. */
export async function applySwitches(tx: Transaction, actor: Actor, switches: SkillSwitches): Promise<void> {
  const named = await sharedByName(tx, actor);
  for (const [name, wanted] of Object.entries(switches)) {
    const skills = named.get(name) ?? [];
    if (wanted && skills.length === 0) {
      throw new Refusal('invalid', `skills.${name}: No such skill is installed. Add it with \`perdure skills add\`.`);
    }
    const on = skills.filter(({ enabled }) => enabled);
    const toChange = wanted ? (on.length > 0 ? [] : skills.slice(-1)) : on;
    for (const skill of toChange) await switchSkill(tx, actor, skill, wanted);
  }
}

async function sharedByName(db: Database, actor: Actor): Promise<Map<string, CatalogRow[]>> {
  const shared = (await readCatalog(db, actor)).filter((row) => !isPersonal(row.scope) && row.installedVersion);
  return Map.groupBy(shared, ({ name }) => name);
}

async function switchSkill(tx: Transaction, actor: Actor, skill: Row<'skills'>, enabled: boolean): Promise<void> {
  if (isPersonal(skill.scope)) requireManager(actor, skill.scope);
  else requireRole(actor, 'admin', 'enable and disable its skills');
  await setEnabled(tx, actor.workspaceId, skill.id, enabled);
  await auditSkill(tx, actor, skill, enabled ? 'enabled' : 'disabled');
}
