import type { z } from 'zod';
import { ConnectorList } from '../../contracts/connectors.ts';
import { SecretList } from '../../contracts/secrets.ts';
import { SETTINGS, type Setting, type SettingName } from '../../contracts/settings.ts';
import { SkillSwitches } from '../../contracts/skills.ts';
import { AgentName, PersonaText } from '../../contracts/tenancy.ts';
import { SetWebSearch } from '../../contracts/web.ts';
import { listWorkspaceConnectors, replaceWorkspaceConnectors } from '../connectors/workspace-list.ts';
import { listWorkspaceSecrets, replaceWorkspaceSecrets } from '../secrets/secrets.ts';
import { applySwitches, readSwitches } from '../skills/manage.ts';
import { changePersona, getPersona } from '../team/persona.ts';
import { readSetting } from '../tenancy/settings.ts';
import { getWebSearch, setWebSearch } from '../web/settings.ts';
import { saveSetting } from './save.ts';
import { defineSection, type Section } from './section.ts';

function sectionsOf(name: SettingName): Section[] {
  const { schema, partial, sections }: Setting = SETTINGS[name];
  const whole = defineSection({
    name,
    schema: partial ? schema.partial() : schema,
    read: ({ db, actor }) => readSetting(db, actor, name),
    apply: ({ tx, actor }, value) => saveSetting(tx, actor, name, value),
  });
  if (!sections) return [whole];
  return Object.entries(sections).map(([section, field]) => ({
    name: section,
    schema: schema.shape[field] as z.ZodType,
    read: async ({ db, actor }): Promise<unknown> => Reflect.get(await readSetting(db, actor, name), field),
    apply: (context, value) => whole.apply(context, { [field]: value }),
  }));
}

const FIRST: Section[] = [
  defineSection({
    name: 'name',
    schema: AgentName,
    read: async ({ db, actor }) => (await getPersona(db, actor)).name,
    apply: ({ tx, actor }, name) => changePersona(tx, actor, { name }),
  }),
  defineSection({
    name: 'persona',
    schema: PersonaText,
    read: async ({ db, actor }) => (await getPersona(db, actor)).persona,
    apply: ({ tx, actor }, persona) => changePersona(tx, actor, { persona }),
  }),
  ...sectionsOf('sandbox'),
  ...sectionsOf('network'),
  defineSection({
    name: 'webSearch',
    schema: SetWebSearch,
    async read({ db, actor }) {
      const { provider, url } = await getWebSearch(db, actor);
      return { provider, ...(url && { url }) };
    },
    apply: ({ tx, actor, config }, settings) => setWebSearch(tx, config, actor, settings),
  }),
  defineSection({
    name: 'secrets',
    schema: SecretList,
    irreplaceable: listWorkspaceSecrets,
    read: ({ db, actor }) => listWorkspaceSecrets(db, actor),
    apply: ({ tx, actor, config }, secrets) => replaceWorkspaceSecrets(tx, config, actor, secrets),
  }),
  defineSection({
    name: 'connectors',
    schema: ConnectorList,
    read: ({ db, actor }) => listWorkspaceConnectors(db, actor),
    apply: ({ tx, actor, config }, connectors) => replaceWorkspaceConnectors(tx, config, actor, connectors),
  }),
  ...sectionsOf('redaction'),
  ...sectionsOf('policy'),
  defineSection({
    name: 'skills',
    schema: SkillSwitches,
    read: ({ db, actor }) => readSwitches(db, actor),
    apply: ({ tx, actor }, switches) => applySwitches(tx, actor, switches),
  }),
];

/** In the order that they are applied and exported. A setting that is not placed above follows, as it is declared. */
export const SECTIONS: Section[] = [
  ...FIRST,
  ...(Object.keys(SETTINGS) as SettingName[])
    .flatMap(sectionsOf)
    .filter(({ name }) => !FIRST.some((placed) => placed.name === name)),
];
