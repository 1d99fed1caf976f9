import { isDeepStrictEqual } from 'node:util';
import { sql, type RawBuilder } from 'kysely';
import { NetworkRules, type NetworkPolicy, type NetworkVerdict } from '../../contracts/network.ts';
import { recordAudit } from '../audit/record.ts';
import { jsonb, type Database, type Transaction } from '../platform/database.ts';
import { requireOrganizationAdmin, requireRole, type Actor } from '../tenancy/actor.ts';
import { parseDestination } from './destination.ts';
import { admit, NetworkRefusal, Unreachable, type GuardDeps } from './guard.ts';
import { judge } from './judge.ts';

/** Read for each request and never cached, so that a change holds at once on every worker. */
export async function getNetworkPolicy(db: Database, { workspaceId }: { workspaceId: string }): Promise<NetworkPolicy> {
  const organizationId = db.selectFrom('workspaces').select('organizationId').where('id', '=', workspaceId);
  const rows = await db
    .selectFrom('networkRules')
    .select(['workspaceId', 'rules'])
    .where((eb) => eb('ownerId', 'in', [eb.val(workspaceId), organizationId]))
    .execute();
  return {
    organization: rows.find((row) => row.workspaceId === null)?.rules ?? null,
    workspace: rows.find((row) => row.workspaceId !== null)?.rules ?? NetworkRules.parse({}),
  };
}

/** For a query on `workspaces`: whether a public host that no rule names is allowed. */
export const ALLOWS_BY_DEFAULT: RawBuilder<boolean> = sql`not exists (
  select from network_rules
  where owner_id in (workspaces.id, workspaces.organization_id) and rules ->> 'default' <> 'allow'
)`;

export function setWorkspaceNetwork(tx: Transaction, actor: Actor, rules: NetworkRules): Promise<NetworkPolicy> {
  requireRole(actor, 'admin', 'change its network rules');
  return replaceRules(tx, actor, 'workspace', rules);
}

/** Null leaves everything to the workspaces. */
export function setOrganizationNetwork(
  tx: Transaction,
  actor: Actor,
  rules: NetworkRules | null,
): Promise<NetworkPolicy> {
  requireOrganizationAdmin(actor, "change the organization's network rules");
  return replaceRules(tx, actor, 'organization', rules);
}

async function replaceRules(
  tx: Transaction,
  actor: Actor,
  level: keyof NetworkPolicy,
  rules: NetworkRules | null,
): Promise<NetworkPolicy> {
  const before = (await getNetworkPolicy(tx, actor))[level];
  if (!isDeepStrictEqual(before, rules)) {
    const { organizationId, userId } = actor;
    const workspaceId = level === 'workspace' ? actor.workspaceId : null;
    const ownerId = workspaceId ?? organizationId;
    if (rules) {
      await tx
        .insertInto('networkRules')
        .values({ ownerId, organizationId, workspaceId, rules: jsonb(rules) })
        .onConflict((conflict) => conflict.column('ownerId').doUpdateSet({ rules: jsonb(rules) }))
        .execute();
    } else await tx.deleteFrom('networkRules').where('ownerId', '=', ownerId).execute();
    // No run is to be told of a refusal, or ask about it, under rules that are gone.
    const bound = tx
      .selectFrom('workspaces')
      .select('id')
      .where(workspaceId ? 'id' : 'organizationId', '=', ownerId);
    await tx.deleteFrom('networkRefusals').where('workspaceId', 'in', bound).execute();
    const details = { before, after: rules };
    await recordAudit(tx, { organizationId, workspaceId, userId, action: 'network.changed', target: ownerId, details });
  }
  return getNetworkPolicy(tx, actor);
}

/** What the guard would say. It may look the name up, and never connects. */
export async function explainDestination(
  deps: GuardDeps & { db: Database },
  actor: Actor,
  text: string,
): Promise<NetworkVerdict> {
  requireRole(actor, 'member', 'try the network rules');
  const [policy, destination] = [await getNetworkPolicy(deps.db, actor), parseDestination(text)];
  try {
    return (await admit(deps, { policy, destination, traffic: 'tunnel' })).verdict;
  } catch (error) {
    if (error instanceof NetworkRefusal) return error.verdict;
    if (!(error instanceof Unreachable)) throw error;
    const verdict = judge(policy, destination);
    return { ...verdict, reason: `${verdict.reason} ${error.message}` };
  }
}
