import type { Loss } from '../../sandboxes/changes.ts';

const MOST_LISTED = 30;

export const OUTCOME_UNKNOWN =
  'Outcome unknown: the sandbox was restarted while this call was under way. It may have run in full, in part or ' +
  'not at all, and it was not run again. Background processes have ended. Check what it left before you repeat it.';

export const ANSWER_LOST =
  'Outcome unknown: this call was interrupted after it had begun, and its answer is lost. It may have run in full, ' +
  'in part or not at all, and it was not sent again. Check before you repeat it.';

/** Tells the model which of its steps came after the snapshot that the sandbox was restored from. */
export function describeLosses(losses: Loss[]): string {
  const lines = losses
    .slice(0, MOST_LISTED)
    .map(({ title, finishedAt }) => `- ${title}${finishedAt ? '' : ' (it had not finished)'}`);
  if (losses.length > MOST_LISTED) lines.push(`- and ${losses.length - MOST_LISTED} more`);
  return [
    'The sandbox was lost, and has been restored from its last snapshot. Whatever these steps did to files is gone:',
    ...lines,
    'Earlier files are intact. Look at what is there, and redo what is still needed.',
  ].join('\n');
}
