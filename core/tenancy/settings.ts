// Settings are read for each use and never cached, so that a change binds at once on every worker.
import { sql, type RawBuilder } from 'kysely';
import { SETTINGS, type SettingName, type SettingValue } from '../../contracts/settings.ts';
import type { Database } from '../platform/database.ts';

type InWorkspace = { workspaceId: string };

/** For use within a query: what the owner with the id in that column has chosen, or null. */
export function chosenSetting<Name extends SettingName>(
  name: Name,
  ownerColumn: string,
): RawBuilder<Partial<SettingValue<Name>> | null> {
  return sql`(select value from settings where owner_id = ${sql.ref(ownerColumn)} and settings.name = ${sql.lit(name)})`;
}

export function withDefaults<Name extends SettingName>(name: Name, chosen?: object | null): SettingValue<Name> {
  return { ...SETTINGS[name].defaults, ...chosen };
}

export async function readSetting<Name extends SettingName>(
  db: Database,
  where: InWorkspace,
  name: Name,
): Promise<SettingValue<Name>> {
  return (await readBothLevels(db, where, name)).workspace;
}

/** The organization's is null until it has chosen one. */
export async function readBothLevels<Name extends SettingName>(
  db: Database,
  { workspaceId }: InWorkspace,
  name: Name,
): Promise<{ organization: SettingValue<Name> | null; workspace: SettingValue<Name> }> {
  const chosen = await db
    .selectFrom('workspaces')
    .select(chosenSetting<SettingName>(name, 'workspaces.organizationId').as('organization'))
    .select(chosenSetting<SettingName>(name, 'workspaces.id').as('workspace'))
    .where('id', '=', workspaceId)
    .executeTakeFirstOrThrow();
  return {
    organization: chosen.organization && withDefaults(name, chosen.organization),
    workspace: withDefaults(name, chosen.workspace),
  };
}
