import type { WithSeen } from '../../contracts/common.ts';
import type { ChangePersona, Persona } from '../../contracts/tenancy.ts';
import { recordAudit } from '../audit/record.ts';
import type { Database, Transaction } from '../platform/database.ts';
import { refuseStaleChange } from '../platform/stale-saves.ts';
import { requireRole, type Actor } from '../tenancy/actor.ts';

const DEFAULT_AGENT_NAME = 'Perdure';

const UNCHANGED: Persona = { version: 0, name: DEFAULT_AGENT_NAME, persona: '', memberId: null, createdAt: null };
const HISTORY_LENGTH = 200;

export async function getPersona(db: Database, workspace: { workspaceId: string }): Promise<Persona> {
  return (await listPersonas(db, workspace, 1))[0] ?? UNCHANGED;
}

export async function listPersonas(
  db: Database,
  { workspaceId }: { workspaceId: string },
  limit = HISTORY_LENGTH,
): Promise<Persona[]> {
  const rows = await db
    .selectFrom('personas')
    .select(['version', 'name', 'persona', 'memberId', 'createdAt'])
    .where('workspaceId', '=', workspaceId)
    .orderBy('version', 'desc')
    .limit(limit)
    .execute();
  return rows.map((row) => ({ ...row, createdAt: row.createdAt.toISOString() }));
}

/** Adds a version, unless nothing differs. */
export async function changePersona(
  tx: Transaction,
  actor: Actor,
  { seen, ...changes }: WithSeen<ChangePersona>,
): Promise<Persona> {
  requireRole(actor, 'admin', "change the agent's name and persona");
  const { workspaceId, memberId } = actor;
  await tx.selectFrom('workspaces').select('id').where('id', '=', workspaceId).forNoKeyUpdate().execute();
  const current = await getPersona(tx, actor);
  refuseStaleChange(seen, current, changes);
  const { name = current.name, persona = current.persona } = changes;
  if (name === current.name && persona === current.persona) return current;
  const version = current.version + 1;
  await tx.insertInto('personas').values({ workspaceId, version, name, persona, memberId }).execute();
  await recordAudit(tx, { ...actor, action: 'persona.changed', details: { version, name } });
  return getPersona(tx, actor);
}
