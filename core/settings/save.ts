import { isDeepStrictEqual } from 'node:util';
import type { WithSeen } from '../../contracts/common.ts';
import { SETTINGS, type SettingLevel, type SettingName, type SettingValue } from '../../contracts/settings.ts';
import { recordAudit } from '../audit/record.ts';
import { jsonb, type Database, type Transaction } from '../platform/database.ts';
import { lockByName } from '../platform/locks.ts';
import { refuseStaleChange, refuseStaleSave } from '../platform/stale-saves.ts';
import { requireOrganizationAdmin, requireRole, type Actor } from '../tenancy/actor.ts';
import { withDefaults } from '../tenancy/settings.ts';
import { HOOKS, type Change } from './hooks.ts';

type Saving<Name extends SettingName> = [
  actor: Actor,
  name: Name,
  /** Null removes it. */
  body: WithSeen<Partial<SettingValue<Name>>> | null,
  level?: SettingLevel,
];

/** `saveSetting`, in a commit of its own. */
export function changeSetting<Name extends SettingName>(
  db: Database,
  ...saving: Saving<Name>
): Promise<SettingValue<Name>> {
  return db.transaction().execute((tx) => saveSetting(tx, ...saving));
}

/** The one way in which a setting is written. */
export async function saveSetting<Name extends SettingName>(
  tx: Transaction,
  ...[actor, name, body, level = 'workspace']: Saving<Name>
): Promise<SettingValue<Name>> {
  const { about, audit, partial } = SETTINGS[name];
  if (level === 'workspace') requireRole(actor, 'admin', `change ${about}`);
  else requireOrganizationAdmin(actor, `change ${about}`);

  const key = { ownerId: actor[`${level}Id`], name };
  await lockByName(tx, `setting ${name} ${key.ownerId}`);
  const stored = await tx
    .selectFrom('settings')
    .select('value')
    .where((eb) => eb.and(key))
    .executeTakeFirst();
  const { seen, ...fields } = body ?? {};
  const given = fields as Partial<SettingValue<Name>>;
  // Only what was chosen is stored, so that the rest follows the defaults.
  const chosen = partial ? { ...stored?.value, ...given } : given;
  const [before, after] = [withDefaults(name, stored?.value), withDefaults(name, chosen)];
  (partial ? refuseStaleChange : refuseStaleSave)(seen, before, given);
  // That an organization has a setting at all can matter, as with network rules.
  const comesOrGoes = level === 'organization' && Boolean(stored) !== Boolean(body);
  if (isDeepStrictEqual(before, after) && !comesOrGoes) return before;

  const hooks = HOOKS[name];
  const change: Change<Name> = { tx, actor, level, before, after, given, existed: !!stored, removed: !body };
  await hooks?.check?.(change);
  const workspaceId = level === 'workspace' ? actor.workspaceId : null;
  await tx
    .deleteFrom('settings')
    .where((eb) => eb.and(key))
    .execute();
  const row = { ...key, organizationId: actor.organizationId, workspaceId, value: jsonb(chosen) };
  if (body) await tx.insertInto('settings').values(row).execute();
  await hooks?.saved?.(change);
  await recordAudit(tx, { ...actor, workspaceId, action: audit, details: given, ...hooks?.audit?.(change) });
  return after;
}
