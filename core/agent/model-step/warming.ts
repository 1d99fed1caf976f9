import type { Typing } from '../../../contracts/agent.ts';
import { getConversation } from '../../conversations/conversations.ts';
import type { RoutedModel } from '../../models/gateway.ts';
import { messageOf } from '../../platform/errors.ts';
import { allowsTool, allRoles, DEFAULT_ROLE } from '../../runs/roles.ts';
import { getAgentSettings } from '../../runs/settings.ts';
import type { Entry } from '../../runs/transcript.ts';
import { getPersona } from '../../team/persona.ts';
import { findActor } from '../../tenancy/actor.ts';
import type { Tool } from '../../tools/tool.ts';
import type { Agent } from '../agent.ts';
import { inView } from '../context.ts';
import { fewTools } from '../setup/few-tools.ts';
import { composeShortPrompt } from '../setup/prompt.ts';
import { findTopic, type Opening } from '../setup/setup.ts';

// A model on a CPU takes many seconds to read a prompt, so it begins before the request is whole.

/** Never fails: the step meets the same failure, and reports it. */
export async function warmModel({ log }: Agent, model: RoutedModel, opening: Opening, entries: Entry[]): Promise<void> {
  if (!model.warm) return;
  const messages = inView(entries).map(({ forModel }) => forModel);
  // Some templates refuse a conversation in which nobody has spoken.
  const request = { ...opening, messages: [...messages, { role: 'user' as const, text: ' ' }] };
  await model.warm(request).catch((error: unknown) => log.debug({ reason: messageOf(error) }, 'Could not warm'));
}

/** One at a time. Whoever types meanwhile goes without. */
export function warmWhileTyping(agent: Agent, tools: Tool[]): Disposable {
  let warming: Promise<void> | undefined;
  return agent.notifications.listenToAll('perdure_typing', (payload) => {
    warming ??= warmFor(agent, tools, payload)
      .catch((error: unknown) => agent.log.debug({ reason: messageOf(error) }, 'Could not warm'))
      .finally(() => (warming = undefined));
  });
}

async function warmFor(agent: Agent, available: Tool[], payload: string): Promise<void> {
  const { db } = agent;
  const { memberId, conversationId, ...draft } = JSON.parse(payload) as Typing & { memberId: string };
  const actor = await findActor(db, memberId);
  if (!actor) return;
  const conversation = conversationId ? await getConversation(db, actor, conversationId) : undefined;
  const roleName = conversation?.role ?? draft.role ?? DEFAULT_ROLE;
  const role = allRoles((await getAgentSettings(db, actor)).roles).find(({ name }) => name === roleName);
  if (!role) return;
  const choices = [conversation?.modelChoice ?? { model: draft.model }, { model: role.model }];
  const [model] = await agent.models.route({ workspaceId: actor.workspaceId, memberId, purpose: 'step', choices });
  // The whole prompt cannot be known without asking the connectors.
  if (!model.warm || !model.small) return;

  const tools = available.filter(({ name }) => allowsTool(role, name));
  const system = composeShortPrompt({
    persona: await getPersona(db, actor),
    topic: conversation && (await findTopic(db, conversation.id)),
    role,
    tools,
    isGroup: conversation?.kind === 'group',
    isHelper: false,
  });
  const opening = { system, tools: fewTools(tools, { unoffered: [], skills: [] }).offered };
  const entries =
    conversation && (await agent.transcripts.read({ ...conversation, conversationId: conversation.id, memberId }));
  await warmModel(agent, model, opening, entries ?? []);
}
