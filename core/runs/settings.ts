import { isDeepStrictEqual } from 'node:util';
import { sql } from 'kysely';
import { RunLimits, type AgentSettings, type ChangeAgentSettings } from '../../contracts/agent.ts';
import { recordAudit } from '../audit/record.ts';
import { assertUsable } from '../models/routing.ts';
import { jsonb, type Database, type Transaction } from '../platform/database.ts';
import { Refusal } from '../platform/errors.ts';
import { requireRole, type Actor } from '../tenancy/actor.ts';
import { allRoles, BUILT_IN_ROLES } from './roles.ts';

export async function getAgentSettings(db: Database, { workspaceId }: { workspaceId: string }): Promise<AgentSettings> {
  const row = await db
    .selectFrom('agentSettings')
    .select('settings')
    .where('workspaceId', '=', workspaceId)
    .executeTakeFirst();
  const { limits = {}, roles = [] } = row?.settings ?? {};
  return { limits: RunLimits.parse(limits), roles, builtInRoles: BUILT_IN_ROLES };
}

/** Runs that are under way keep what they began with. */
export async function changeAgentSettings(
  tx: Transaction,
  actor: Actor,
  changes: ChangeAgentSettings,
): Promise<AgentSettings> {
  requireRole(actor, 'admin', "change the agent's roles and limits");
  const before = await getAgentSettings(tx, actor);
  if (isDeepStrictEqual(before, { ...before, ...changes })) return before;
  await assertUsable(tx, actor, changes.roles?.map(({ model }) => model) ?? []);
  await tx
    .insertInto('agentSettings')
    .values({ workspaceId: actor.workspaceId, settings: jsonb(changes) })
    .onConflict((conflict) =>
      conflict.column('workspaceId').doUpdateSet({ settings: sql`agent_settings.settings || excluded.settings` }),
    )
    .execute();
  await recordAudit(tx, { ...actor, action: 'agent.changed', details: changes });
  return getAgentSettings(tx, actor);
}

export async function assertRoleExists(db: Database, actor: Actor, role: string): Promise<void> {
  const names = allRoles((await getAgentSettings(db, actor)).roles).map(({ name }) => name);
  if (!names.includes(role))
    throw new Refusal('invalid', `There is no role "${role}". The roles are ${names.join(', ')}.`);
}
