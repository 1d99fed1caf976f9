import { RunLimits, type AgentSettings } from '../../contracts/agent.ts';
import type { Database } from '../platform/database.ts';
import { Refusal } from '../platform/errors.ts';
import type { Actor } from '../tenancy/actor.ts';
import { readSetting } from '../tenancy/settings.ts';
import { allRoles, BUILT_IN_ROLES } from './roles.ts';

/** Runs that are under way keep what they began with. */
export async function getAgentSettings(db: Database, where: { workspaceId: string }): Promise<AgentSettings> {
  const { limits, roles } = await readSetting(db, where, 'agent');
  // Parsed, so that a limit which is newer than the stored ones has its default.
  return { limits: RunLimits.parse(limits), roles, builtInRoles: BUILT_IN_ROLES };
}

export async function assertRoleExists(db: Database, actor: Actor, role: string): Promise<void> {
  const names = allRoles((await getAgentSettings(db, actor)).roles).map(({ name }) => name);
  if (!names.includes(role))
    throw new Refusal('invalid', `There is no role "${role}". The roles are ${names.join(', ')}.`);
}
