import { sql, type RawBuilder } from 'kysely';
import type { NetworkPolicy, NetworkVerdict } from '../../contracts/network.ts';
import type { Database, Transaction } from '../platform/database.ts';
import { requireRole, type Actor } from '../tenancy/actor.ts';
import { readBothLevels } from '../tenancy/settings.ts';
import { parseDestination } from './destination.ts';
import { admit, NetworkRefusal, Unreachable, type GuardDeps } from './guard.ts';
import { judge } from './judge.ts';

export function getNetworkPolicy(db: Database, where: { workspaceId: string }): Promise<NetworkPolicy> {
  return readBothLevels(db, where, 'network');
}

/** For a query on `workspaces`: whether a public host that no rule names is allowed. */
export const ALLOWS_BY_DEFAULT: RawBuilder<boolean> = sql`not exists (
  select from settings
  where owner_id in (workspaces.id, workspaces.organization_id) and name = 'network' and value ->> 'default' <> 'allow'
)`;

/** No run is to be told of a refusal, or ask about it, under rules that are gone. */
export async function forgetRefusals(tx: Transaction, actor: Actor, level: keyof NetworkPolicy): Promise<void> {
  const bound = tx
    .selectFrom('workspaces')
    .select('id')
    .where(level === 'workspace' ? 'id' : 'organizationId', '=', actor[`${level}Id`]);
  await tx.deleteFrom('networkRefusals').where('workspaceId', 'in', bound).execute();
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
