import { newId } from '../../platform/ids.ts';
import { changeRun } from '../../runs/active-run.ts';
import { takeUntoldChanges, type ManualTool, type UntoldChange } from '../../sandboxes/manual-changes.ts';
import type { CheckResult } from '../../waits/checks.ts';
import { disarm } from '../../web/untrusted.ts';
import type { Agent } from '../agent.ts';
import type { Step } from './step.ts';

const MOST_LISTED = 30;
const DEEDS: Record<ManualTool, string> = {
  editor: 'saved these files in the editor',
  terminal: 'used a terminal, and these files changed',
  restore: 'restored or reset the files, and these changed',
};

/** Tells the model which files people have changed themselves since its last step. */
export async function tellManualChanges({ db }: Agent, { ref, due }: Step): Promise<CheckResult> {
  if (!due.manualChanges) return undefined;
  await changeRun(db, ref, async (log, run) => {
    // From a late attempt, the note would part a call from its result.
    if (run.step >= ref.step) return;
    const changes = await takeUntoldChanges(log.tx, run.conversationId);
    if (changes.length === 0) return;
    const byHand = Map.groupBy(changes, ({ memberName, tool }) => `${memberName} ${DEEDS[tool]}:`);
    const lines = [...byHand].flatMap(([heading, group]) => [heading, ...listPaths(group)]);
    const text = [...lines, 'Read a file again before you rely on it or change it, and keep their work.'].join('\n');
    // A stranger's repository can name the files, and the model takes a notice for Perdure's own words.
    log.addMessage(run.id, { id: newId('msg'), role: 'note', subject: 'manual-changes', text: disarm(text) });
  });
  return 'again';
}

function listPaths(changes: UntoldChange[]): string[] {
  const latest = new Map(changes.flatMap(({ paths }) => paths.map(({ path, change }) => [path, change] as const)));
  // Quoted, since a name can hold a line break.
  const lines = [...latest].slice(0, MOST_LISTED).map(([path, change]) => `- ${JSON.stringify(path)} (${change})`);
  if (latest.size > MOST_LISTED || changes.some(({ truncated }) => truncated)) lines.push('- and more');
  if (changes.some(({ shared }) => shared)) lines.push('Other work went on meanwhile, and may account for some.');
  return lines;
}
