import { LRUCache } from 'lru-cache';
import { narrowToRole, type Connectors } from '../../connectors/in-runs.ts';
import { describeGit, findGitSetup } from '../../git/setup.ts';
import type { ModelRequest } from '../../models/model.ts';
import { jsonb, type Database } from '../../platform/database.ts';
import { Refusal } from '../../platform/errors.ts';
import { rootOf, type ActiveRun } from '../../runs/active-run.ts';
import { allowsTool, allRoles, DEFAULT_ROLE } from '../../runs/roles.ts';
import { getAgentSettings } from '../../runs/settings.ts';
import { skillsOfRole } from '../../skills/in-runs.ts';
import { findOffered, listForPrompt, pin } from '../../skills/offered.ts';
import { getPersona } from '../../team/persona.ts';
import type { Tool } from '../../tools/tool.ts';
import type { StoredSetup } from '../entities.ts';
import { fewTools } from './few-tools.ts';
import { composePrompt, composeShortPrompt } from './prompt.ts';
import { createToolbox, type Toolbox } from './toolbox.ts';

/** What stands ahead of the messages in a request. */
export type Opening = Pick<ModelRequest, 'system' | 'tools'>;

export type Setup = Omit<StoredSetup, 'tools'> & { tools: Toolbox; openingFor(model: { small: boolean }): Opening };

export interface Setups {
  /** Fixed at a run's first step, from the workspace as it is then. */
  load(run: ActiveRun): Promise<Setup>;
}

export function createSetups(db: Database, available: Tool[], connectors: Connectors): Setups {
  const cache = new LRUCache<string, Setup, ActiveRun>({
    max: 2000,
    ignoreFetchAbort: true,
    async fetchMethod(_runId, _stale, { context: run }) {
      const stored =
        (await findSetup(db, run.id)) ?? (await storeSetup(db, run, await compose(db, run, available, connectors)));
      const own = available.filter(({ name }) => stored.tools.includes(name));
      const connected = stored.connectors && (await connectors.toolsOf(stored.connectors));
      const all = [...own, ...(connected?.offered ?? [])];
      const few = fewTools(all, { unoffered: connected?.unoffered ?? [], skills: stored.short?.skills ?? [] });
      const tools = createToolbox(all, (name) => few.find(name) ?? connected?.find(name));
      const { system, short } = stored;
      const openingFor = ({ small }: { small: boolean }): Opening =>
        small && short ? { system: short.system, tools: few.offered } : { system, tools: tools.offered };
      return { ...stored, tools, openingFor };
    },
  });
  // A failed model call may have taken tools out of those that are offered.
  return { load: (run) => cache.forceFetch(run.id, { context: run, forceRefresh: run.modelFailures > 0 }) };
}

export async function findSetup(db: Database, runId: string): Promise<StoredSetup | undefined> {
  return (await db.selectFrom('runSetups').select('setup').where('runId', '=', runId).executeTakeFirst())?.setup;
}

/** If two workers compose one at once, both get the first. */
async function storeSetup(
  db: Database,
  { id: runId, workspaceId }: ActiveRun,
  setup: StoredSetup,
): Promise<StoredSetup> {
  const row = await db
    .insertInto('runSetups')
    .values({ runId, workspaceId, setup: jsonb(setup) })
    .onConflict((conflict) => conflict.column('runId').doUpdateSet({ runId }))
    .returning('setup')
    .executeTakeFirstOrThrow();
  return row.setup;
}

async function compose(db: Database, run: ActiveRun, available: Tool[], connectors: Connectors): Promise<StoredSetup> {
  const [enabledConnectors, settings, persona, topic, parent, enabled, git] = await Promise.all([
    run.parentRunId ? undefined : connectors.freeze(run),
    getAgentSettings(db, run),
    getPersona(db, run),
    findTopic(db, rootOf(run).conversationId),
    run.parentRunId ? findSetup(db, run.parentRunId) : undefined,
    run.parentRunId ? [] : findOffered(db, run),
    findGitSetup(db, run),
  ]);
  const { limits } = parent ?? settings;
  const roles = allRoles(settings.roles);
  const role = roles.find(({ name }) => name === (run.role ?? DEFAULT_ROLE));
  // Going on without it would lift its limits on tools.
  if (!role)
    throw new Refusal('conflict', `The role "${run.role}" was removed. Add it again, or start a new conversation.`);
  const skills = await skillsOfRole(db, role, parent?.skills, enabled);
  const tools = available
    .filter(({ name }) => allowsTool(role, name))
    .filter(({ name, leadOnly }) => !parent || (!leadOnly && parent.tools.includes(name)))
    .filter(({ isOffered }) => isOffered?.(run, { git, limits, skills }) ?? true);
  const connected = narrowToRole(parent?.connectors ?? enabledConnectors, role.tools);
  const connectorGuide = connected && (await connectors.toolsOf(connected)).guide;
  const isGroup = run.kind === 'group';
  const situation = {
    persona,
    topic,
    role,
    roles,
    tools,
    skills: listForPrompt(skills),
    connectorGuide,
    git: describeGit(git),
    isGroup,
    isHelper: parent !== undefined,
  };
  return {
    system: composePrompt(situation),
    short: { system: composeShortPrompt(situation), skills: situation.skills },
    roleModel: { model: role.model, effort: role.effort },
    leadModel: parent?.leadModel ?? parent?.roleModel,
    tools: tools.map(({ name }) => name),
    connectors: connected,
    git,
    limits,
    skills: skills.map(pin),
    roles: roles.map(({ name }) => name),
  };
}

/** Others can edit a shared topic, so it must not direct a private conversation, with its member's files and secrets. */
export function findTopic(
  db: Database,
  conversationId: string,
): Promise<{ name: string; instructions: string } | undefined> {
  return db
    .selectFrom('conversations')
    .innerJoin('topics', 'topics.id', 'conversations.topicId')
    .select(['topics.name', 'topics.instructions'])
    .where('conversations.id', '=', conversationId)
    .where((eb) => eb.or([eb('conversations.kind', '=', 'group'), eb('topics.shared', '=', false)]))
    .executeTakeFirst();
}
