import { sql } from 'kysely';
import type { KeptReason, UndoPlan } from '../../../contracts/sandboxes.ts';
import type { RunRef } from '../../../contracts/workflows.ts';
import type { Database } from '../../platform/database.ts';
import { newId } from '../../platform/ids.ts';
import { changeRun, updateRun, type ActiveRun } from '../../runs/active-run.ts';
import type { ChosenCalls } from '../../sandboxes/authorship.ts';
import type { Report } from '../../sandboxes/backends/backend.ts';
import { undoCalls } from '../../sandboxes/restore.ts';
import { disarm } from '../../web/untrusted.ts';
import type { Agent } from '../agent.ts';

const MOST_LISTED = 30;
const KEPT: Record<KeptReason, string> = {
  changed_since: 'These files were not undone, because someone else has changed them since:',
  uncertain: 'These files were not undone, because other work went on at the same time and may have changed them:',
  moved: 'These files were not moved back, because their old names are in use:',
};

/** What a conversation and its helpers did between two of its messages, with the undos of the runs that began there. */
export async function findCallsIn(
  db: Database,
  conversationId: string,
  { from, to }: { from: number; to: number },
): Promise<ChosenCalls> {
  const messages = await db
    .selectFrom('messages')
    .select(['runId', sql<string | null>`details ->> 'callId'`.as('callId')])
    .where('conversationId', '=', conversationId)
    .where((eb) => eb.between('seq', from, to))
    .orderBy('seq')
    .execute();
  const callIds = messages.flatMap(({ callId }) => callId ?? []);
  const laterRuns = new Set(messages.map(({ runId }) => runId).filter((runId) => runId !== messages[0]?.runId));
  const { rows: helpers } = await sql<{ id: string }>`
    with recursive helpers as (
      select id from runs where parent_call_id = any(${callIds})
      union select runs.id from runs join helpers on runs.parent_run_id = helpers.id
    ) select id from helpers
  `.execute(db);
  return { callIds, runIds: [...laterRuns, ...helpers.map(({ id }) => id)] };
}

/** Undoes the file changes of the messages that a run replaces, and says what came of it. */
export async function undoChanges(agent: Agent, ref: RunRef, run: ActiveRun, report: Report): Promise<void> {
  const { undo, conversationId } = run;
  if (!undo) return;
  const calls = await findCallsIn(agent.db, conversationId, undo);
  const cause = { title: 'Undo', conversationId, runId: run.id };
  const slot = agent.sandboxes.slot(run.sandboxId);
  const text = describeUndo(await slot.use((sandbox) => undoCalls(agent, sandbox, calls, cause), report));
  await changeRun(agent.db, ref, async (log, current) => {
    if (!current.undo) return;
    await updateRun(log.tx, run.id, { undo: null });
    if (text) log.addMessage(run.id, { id: newId('msg'), role: 'note', subject: 'undo', text });
  });
}

function describeUndo({ undone, kept }: Pick<UndoPlan, 'undone' | 'kept'>): string {
  const lines = [
    ...listUnder('The changes that an earlier attempt made to these files were undone:', undone),
    ...[...Map.groupBy(kept, ({ reason }) => reason)].flatMap(([reason, files]) => listUnder(KEPT[reason], files)),
  ];
  // A stranger's repository can name the files, and the model takes a notice for Perdure's own words.
  return disarm(lines.join('\n'));
}

function listUnder(heading: string, files: { path: string }[]): string[] {
  if (files.length === 0) return [];
  const more = files.length > MOST_LISTED ? [`- and ${files.length - MOST_LISTED} more`] : [];
  // Quoted, since a name can hold a line break.
  return [heading, ...files.slice(0, MOST_LISTED).map(({ path }) => `- ${JSON.stringify(path)}`), ...more];
}
