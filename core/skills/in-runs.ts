import type { AgentRole } from '../../contracts/agent.ts';
import type { LoadedSkill } from '../conversations/entities.ts';
import type { Log } from '../events/log.ts';
import { jsonb, updateRow, type Database } from '../platform/database.ts';
import { toGatedCall } from '../policy/gate.ts';
import { matchesWildcard } from '../policy/wildcard.ts';
import { changeRun, type ActiveRun } from '../runs/active-run.ts';
import type { Tool, ToolContext } from '../tools/tool.ts';
import { allowsCall } from './allowed-tools.ts';
import { describeRevoked, findRevoked } from './loading.ts';
import { describePinned, type OfferedSkill, type PinnedSkill } from './offered.ts';

// What a conversation has loaded is on its own row, which every step reads anyway.

export const pinOf = (name: string): string => `skill:${name}`;

/** A helper chooses among the versions that its parent began with, and never among those that only a person may load. */
export async function skillsOfRole(
  db: Database,
  role: AgentRole | undefined,
  ofParent: PinnedSkill[] | undefined,
  enabled: OfferedSkill[],
): Promise<OfferedSkill[]> {
  const inherited = ofParent?.filter(({ manual }) => !manual);
  const skills = inherited ? await describePinned(db, inherited) : enabled;
  return skills.filter(({ name }) => role?.skills?.some((pattern) => matchesWildcard(pattern, name)) ?? true);
}

/** For the audit log. Admins read it, so a personal skill goes without its name and its list. */
interface RefusingSkill {
  versionId: string;
  name?: string;
  allowedTools?: string[];
  revoked?: boolean;
}

function describeRefusing({ versionId, personal, name, allowedTools }: LoadedSkill): RefusingSkill {
  return personal ? { versionId } : { versionId, name, allowedTools };
}

/** The skills' part of the gate. It can only refuse: what passes here is still judged by the policy. */
export async function refusalBySkills(
  db: Database,
  { ref, run, call }: Pick<ToolContext, 'ref' | 'run' | 'call'>,
  { tool, input }: { tool: Tool; input: unknown },
): Promise<{ refusal: string; pin?: string; skill: RefusingSkill } | undefined> {
  // Every call of the reply is refused, since the model wrote them all before it knew.
  const inForce = run.skills.filter(({ revokedIn }) => !revokedIn || revokedIn === call.messageId);
  const [revoked] = await findRevoked(db, inForce);
  if (revoked) {
    await changeRun(db, ref, (log, current) => markLoaded(log, current, { ...revoked, revokedIn: call.messageId }));
    const skill = { ...describeRefusing(revoked), revoked: true };
    // Under the skill's own pin, so that its instructions no longer outlast compaction.
    return { refusal: `Not run. ${describeRevoked(revoked.name)}`, pin: pinOf(revoked.name), skill };
  }
  const gated = toGatedCall(tool.name, input);
  const narrowing = inForce.find(
    ({ runId, allowedTools }) => runId === run.id && allowedTools && !allowsCall(allowedTools, gated),
  );
  if (!narrowing || tool.exemptFromSkills?.(input)) return undefined;
  const allowed = narrowing.allowedTools?.join(', ') || 'no tools';
  const refusal = `Not run: the skill ${narrowing.name} allows only ${allowed}. Use those, or tell the person.`;
  return { refusal, skill: describeRefusing(narrowing) };
}

/** A helper has its parent's files and limits, or delegating would be a way around `allowed-tools`. */
export function skillsForHelper(parent: ActiveRun, helperRunId: string): LoadedSkill[] {
  return parent.skills.map((skill) => (skill.runId === parent.id ? { ...skill, runId: helperRunId } : skill));
}

export async function markLoaded({ tx }: Log, run: ActiveRun, skill: LoadedSkill): Promise<void> {
  const skills = [...run.skills.filter(({ versionId }) => versionId !== skill.versionId), skill];
  await updateRow(tx, 'conversations', run.conversationId, { skills: jsonb(skills) });
}
