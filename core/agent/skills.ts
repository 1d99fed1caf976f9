import { posix } from 'node:path';
import type { AgentRole } from '../../contracts/agent.ts';
import { SKILLS_FOLDER } from '../../contracts/sandbox-protocol-constants.ts';
import type { RunRef } from '../../contracts/workflows.ts';
import type { LoadedSkill } from '../conversations/entities.ts';
import type { Log } from '../events/log.ts';
import { jsonb, type Database } from '../platform/database.ts';
import { Refusal } from '../platform/errors.ts';
import { derivedId } from '../platform/ids.ts';
import { truncate } from '../platform/text.ts';
import { toGatedCall } from '../policy/gate.ts';
import { matchesWildcard } from '../policy/wildcard.ts';
import { changeRun, type ActiveRun, type OpenCall } from '../runs/active-run.ts';
import type { Entry } from '../runs/transcript.ts';
import { allowsCall } from '../skills/allowed-tools.ts';
import { describeRevoked, findRevoked, openSkill } from '../skills/loading.ts';
import { toSkillName } from '../skills/manifest.ts';
import { closestTo, describePinned, type OfferedSkill, type PinnedSkill } from '../skills/offered.ts';
import type { ToolResult } from '../tools/tool.ts';
import { resultLimit } from './context.ts';

// What a conversation has loaded is on its own row, which every step reads anyway.

/** Several loads in one reply share little room, and half a skill is of little use. */
const LEAST_BYTES = 6000;
const COMMAND = /^\s*\/([\p{L}\p{M}\p{N}_-]+)(?:\s+(?!\s)(.*))?$/su;

const pinOf = (name: string): string => `skill:${name}`;

/** A helper chooses among the versions that its parent began with, and never among those that only a person may load. */
export async function skillsOfRole(
  db: Database,
  role: AgentRole | undefined,
  ofParent: PinnedSkill[] | undefined,
  enabled: OfferedSkill[],
): Promise<OfferedSkill[]> {
  const skills = ofParent
    ? await describePinned(
        db,
        ofParent.filter(({ manual }) => !manual),
      )
    : enabled;
  return skills.filter(({ name }) => role?.skills?.some((pattern) => matchesWildcard(pattern, name)) ?? true);
}

export async function loadSkill(
  db: Database,
  { ref, run, call }: { ref: RunRef; run: ActiveRun; call: OpenCall },
  pinned: PinnedSkill[],
  name: string,
): Promise<ToolResult> {
  const offered = pinned.filter(({ manual }) => !manual);
  const skill = offered.find((one) => one.name === toSkillName(name));
  if (!skill) {
    const closest = closestTo(name, await describePinned(db, offered));
    throw new Refusal(
      'not_found',
      [`There is no skill "${truncate(name, 100)}". The closest:`, ...closest].join('\n- '),
    );
  }
  const { text, loaded } = await openSkill(db, run, skill, { bytes: Math.max(call.resultLimit, LEAST_BYTES) });
  await changeRun(db, ref, (log, current) => remember(log, current, loaded));
  return { text, pin: pinOf(skill.name) };
}

/** Loads the skill of a message that starts with `/name`. Returns whether there was one to load. */
export async function loadCommandedSkill(
  db: Database,
  { ref, run, entries }: { ref: RunRef; run: ActiveRun; entries: Entry[] },
  pinned: PinnedSkill[],
  contextTokens: number,
): Promise<boolean> {
  const unanswered = entries.slice(entries.findLastIndex(({ message }) => message.role === 'assistant') + 1);
  for (const { runId, message } of unanswered) {
    const [, name, args = ''] = (runId === run.id && message.role === 'user' && COMMAND.exec(message.text)) || [];
    const skill = name && pinned.find((one) => one.name === toSkillName(name));
    if (!skill) continue;
    const id = derivedId('msg', message.id, 'skill');
    if (unanswered.some((entry) => entry.message.id === id)) continue;

    const { text, loaded } = await openSkill(db, run, skill, { bytes: resultLimit(contextTokens, 1), args }).catch(
      (error: unknown) => {
        if (error instanceof Refusal) return { text: error.message, loaded: undefined };
        throw error;
      },
    );
    await changeRun(db, ref, async (log, current) => {
      if (await log.tx.selectFrom('messages').select('id').where('id', '=', id).executeTakeFirst()) return;
      if (loaded) await remember(log, current, loaded);
      log.addMessage(run.id, { id, role: 'note', subject: 'skill', text, modelOnly: { pin: pinOf(skill.name) } });
    });
    return true;
  }
  return false;
}

/** For the audit log. Admins read it, so a personal skill goes without its name and its list. */
export interface RefusingSkill {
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
  { ref, run, call }: { ref: RunRef; run: ActiveRun; call: OpenCall },
  input: unknown,
): Promise<{ refusal: string; pin?: string; skill: RefusingSkill } | undefined> {
  // Every call of the reply is refused, since the model wrote them all before it knew.
  const inForce = run.skills.filter(({ revokedIn }) => !revokedIn || revokedIn === call.messageId);
  const [revoked] = await findRevoked(db, inForce);
  if (revoked) {
    await changeRun(db, ref, (log, current) => remember(log, current, { ...revoked, revokedIn: call.messageId }));
    const skill = { ...describeRefusing(revoked), revoked: true };
    // Under the skill's own pin, so that its instructions no longer outlast compaction.
    return { refusal: `Not run. ${describeRevoked(revoked.name)}`, pin: pinOf(revoked.name), skill };
  }
  const gated = toGatedCall(call.name, input);
  const narrowing = inForce.find(
    ({ runId, allowedTools }) => runId === run.id && allowedTools && !allowsCall(allowedTools, gated),
  );
  if (!narrowing || readsSkillFile(call, input)) return undefined;
  const allowed = narrowing.allowedTools?.join(', ') || 'no tools';
  const refusal = `Not run: the skill ${narrowing.name} allows only ${allowed}. Use those, or tell the person.`;
  return { refusal, skill: describeRefusing(narrowing) };
}

/** A helper has its parent's files and limits, or delegating would be a way around `allowed-tools`. */
export function skillsForHelper(parent: ActiveRun, helperRunId: string): LoadedSkill[] {
  return parent.skills.map((skill) => (skill.runId === parent.id ? { ...skill, runId: helperRunId } : skill));
}

function readsSkillFile({ name }: OpenCall, input: unknown): boolean {
  return name === 'read_file' && posix.normalize((input as { path: string }).path).startsWith(`${SKILLS_FOLDER}/`);
}

async function remember({ tx }: Log, run: ActiveRun, skill: LoadedSkill): Promise<void> {
  const skills = [...run.skills.filter(({ versionId }) => versionId !== skill.versionId), skill];
  await tx
    .updateTable('conversations')
    .set({ skills: jsonb(skills) })
    .where('id', '=', run.conversationId)
    .execute();
}
