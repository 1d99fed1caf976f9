import { AgentRoles, RunLimits } from '../../../contracts/agent.ts';
import { ConnectorList } from '../../../contracts/connectors.ts';
import { MemorySettings } from '../../../contracts/memory.ts';
import { ModelRouting } from '../../../contracts/models.ts';
import { NetworkRules } from '../../../contracts/network.ts';
import { Policy } from '../../../contracts/policy.ts';
import { SandboxSettings } from '../../../contracts/sandboxes.ts';
import { SecretList } from '../../../contracts/secrets.ts';
import { SkillSwitches } from '../../../contracts/skills.ts';
import { AgentName, PersonaText, Retention } from '../../../contracts/tenancy.ts';
import { WorkspaceBudget } from '../../../contracts/usage.ts';
import { SetWebSearch } from '../../../contracts/web.ts';
import { listWorkspaceConnectors, replaceWorkspaceConnectors } from '../../connectors/workspace-list.ts';
import { getNetworkPolicy, setWorkspaceNetwork } from '../../egress/rules.ts';
import { changeMemorySettings, getMemorySettings } from '../../memory/settings.ts';
import { getRouting, setRouting } from '../../models/routing.ts';
import { getPolicies, setPolicy } from '../../policy/policies.ts';
import { changeAgentSettings, getAgentSettings } from '../../runs/settings.ts';
import { changeSandboxSettings, getSandboxSettings } from '../../sandboxes/settings.ts';
import { CheckedPatterns, getRedaction, setRedaction } from '../../secrets/patterns.ts';
import { listWorkspaceSecrets, replaceWorkspaceSecrets } from '../../secrets/secrets.ts';
import { applySwitches, readSwitches } from '../../skills/manage.ts';
import { changePersona, getPersona } from '../../team/persona.ts';
import { readBudget, setBudget } from '../../usage/budgets.ts';
import { getWebSearch, setWebSearch } from '../../web/settings.ts';
import { getRetention, setRetention } from '../retention.ts';
import { defineSection, type Section } from './section.ts';

/** In the order that they are applied and exported. */
export const SECTIONS: Section[] = [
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
  defineSection({
    name: 'sandbox',
    schema: SandboxSettings.partial(),
    read: ({ db, actor }) => getSandboxSettings(db, actor),
    apply: ({ tx, actor }, settings) => changeSandboxSettings(tx, actor, settings),
  }),
  defineSection({
    name: 'network',
    schema: NetworkRules,
    read: async ({ db, actor }) => (await getNetworkPolicy(db, actor)).workspace,
    apply: ({ tx, actor }, rules) => setWorkspaceNetwork(tx, actor, rules),
  }),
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
  defineSection({
    name: 'redact',
    schema: CheckedPatterns,
    read: async ({ db, actor }) => (await getRedaction(db, actor)).workspace,
    apply: ({ tx, actor }, patterns) => setRedaction(tx, actor, 'workspace', patterns),
  }),
  defineSection({
    name: 'policy',
    schema: Policy,
    read: async ({ db, actor }) => (await getPolicies(db, actor)).workspace,
    apply: ({ tx, actor }, policy) => setPolicy(tx, actor, 'workspace', policy),
  }),
  defineSection({
    name: 'skills',
    schema: SkillSwitches,
    read: ({ db, actor }) => readSwitches(db, actor),
    apply: ({ tx, actor }, switches) => applySwitches(tx, actor, switches),
  }),
  defineSection({
    name: 'memory',
    schema: MemorySettings.pick({ learn: true }).strict(),
    read: async ({ db, actor }) => ({ learn: (await getMemorySettings(db, actor)).learn }),
    apply: ({ tx, actor }, settings) => changeMemorySettings(tx, actor, settings),
  }),
  defineSection({
    name: 'models',
    schema: ModelRouting,
    read: ({ db, actor }) => getRouting(db, actor),
    apply: ({ tx, actor }, routing) => setRouting(tx, actor, routing),
  }),
  defineSection({
    name: 'budget',
    schema: WorkspaceBudget,
    read: ({ db, actor }) => readBudget(db, actor, 'workspace'),
    apply: ({ tx, actor }, budget) => setBudget(tx, actor, 'workspace', budget),
  }),
  defineSection({
    name: 'retention',
    schema: Retention,
    read: ({ db, actor }) => getRetention(db, actor),
    apply: ({ tx, actor }, retention) => setRetention(tx, actor, retention),
  }),
  defineSection({
    name: 'limits',
    schema: RunLimits,
    read: async ({ db, actor }) => (await getAgentSettings(db, actor)).limits,
    apply: ({ tx, actor }, limits) => changeAgentSettings(tx, actor, { limits }),
  }),
  defineSection({
    name: 'roles',
    schema: AgentRoles,
    read: async ({ db, actor }) => (await getAgentSettings(db, actor)).roles,
    apply: ({ tx, actor }, roles) => changeAgentSettings(tx, actor, { roles }),
  }),
];
