import type { ChangeKind, KeptReason, UndoPlan } from '../client/index.ts';
import { askYesOrNo } from './ask.ts';
import { formatTable, report } from './output.ts';

const EFFECTS: Record<ChangeKind, string> = { added: 'delete', changed: 'revert', removed: 'bring back' };
const REASONS: Record<KeptReason, string> = {
  changed_since: 'someone else has changed it since',
  uncertain: 'other work went on at the same time',
  moved: 'it was moved here, and its old name is in use',
};

export function describeUndo({ undone, undoneCount, kept, keptCount }: UndoPlan): string {
  if (undoneCount + keptCount === 0) return 'No file changes to undo.';
  const table = formatTable([
    ...undone.map(({ change, path }) => [EFFECTS[change], path]),
    ...kept.map(({ path, reason, fromSnapshotId }) => {
      const earlier = fromSnapshotId ? `; ${fromSnapshotId} has it as it was` : '';
      return ['keep', path, `(${REASONS[reason]}${earlier})`];
    }),
  ]);
  const unlisted = undoneCount - undone.length + keptCount - kept.length;
  return unlisted > 0
    ? `${table}\nand ${unlisted} more: ${undoneCount} to undo and ${keptCount} to keep in all.`
    : table;
}

/** A script has asked for the undo by its flag, so only a person at a terminal is asked again. */
export async function confirmUndo(plan: UndoPlan, yes = false): Promise<boolean> {
  report(describeUndo(plan));
  return yes || plan.undoneCount === 0 || (await askYesOrNo('Undo these changes and retry?')) !== false;
}
