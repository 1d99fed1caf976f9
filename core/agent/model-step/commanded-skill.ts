import { Refusal } from '../../platform/errors.ts';
import { derivedId } from '../../platform/ids.ts';
import { changeRun } from '../../runs/active-run.ts';
import { markLoaded, pinOf } from '../../skills/in-runs.ts';
import { openSkill } from '../../skills/loading.ts';
import { toSkillName } from '../../skills/manifest.ts';
import type { CheckResult } from '../../waits/checks.ts';
import type { Agent } from '../agent.ts';
import { resultLimit } from '../context.ts';
import type { Step } from './step.ts';

const COMMAND = /^\s*\/([\p{L}\p{M}\p{N}_-]+)(?:\s+(?!\s)(.*))?$/su;

/** Loads the skill of a message that starts with `/name`. */
export async function loadCommandedSkill(
  { db }: Agent,
  { ref, run, entries, setup, route }: Step,
): Promise<CheckResult> {
  const unanswered = entries.slice(entries.findLastIndex(({ message }) => message.role === 'assistant') + 1);
  for (const { runId, message } of unanswered) {
    const [, name, args = ''] = (runId === run.id && message.role === 'user' && COMMAND.exec(message.text)) || [];
    const skill = name && setup.skills.find((one) => one.name === toSkillName(name));
    if (!skill) continue;
    const id = derivedId('msg', message.id, 'skill');
    if (unanswered.some((entry) => entry.message.id === id)) continue;

    const bytes = resultLimit(route.model.contextTokens, 1);
    const { text, loaded } = await openSkill(db, run, skill, { bytes, args }).catch((error: unknown) => {
      if (error instanceof Refusal) return { text: error.message, loaded: undefined };
      throw error;
    });
    await changeRun(db, ref, async (log, current) => {
      if (await log.tx.selectFrom('messages').select('id').where('id', '=', id).executeTakeFirst()) return;
      if (loaded) await markLoaded(log, current, loaded);
      log.addMessage(run.id, { id, role: 'note', subject: 'skill', text, modelOnly: { pin: pinOf(skill.name) } });
    });
    return 'again';
  }
  return undefined;
}
