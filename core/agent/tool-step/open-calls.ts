import type { CallRef } from '../../../contracts/workflows.ts';
import { jsonb, now, type Database } from '../../platform/database.ts';
import { changeRun, resultIdOf, RunOver, updateRun, type OpenCall } from '../../runs/active-run.ts';
import { beginChange, finishChange, markTold, type Loss } from '../../sandboxes/changes.ts';
import { fencedOut, type Placement } from '../../sandboxes/placement.ts';
import type { ToolResult } from '../../tools/tool.ts';
import { resultFile, shorten } from '../context.ts';

export function findOpenCall(db: Database, callId: string): Promise<OpenCall | undefined> {
  return db.selectFrom('openCalls').selectAll().where('id', '=', callId).executeTakeFirst();
}

/** A call that is under way keeps its result, also when its run is being stopped. */
const changeEvenIfStopping: typeof changeRun = (db, ref, change) =>
  changeRun(db, ref, change, { evenIfStopping: true });

interface Start {
  name: string;
  title: string;
  /** For a call that may change a sandbox: where it is about to be sent. */
  change?: { placement: Placement; bootId: string };
}

/** Records a call before it is sent. Returns the boot that it was first sent to, which may be an earlier attempt's. */
export function startCall(
  db: Database,
  ref: CallRef,
  { name, title, change }: Start,
): Promise<{ isFirst: boolean; bootId?: string | null }> {
  const { runId, callId } = ref;
  return changeEvenIfStopping(db, ref, async (log, run) => {
    const first = await log.tx
      .updateTable('openCalls')
      .set({ startedAt: now, waitingOn: null })
      .where('id', '=', callId)
      .where('startedAt', 'is', null)
      .executeTakeFirst();
    const isFirst = first.numUpdatedRows > 0n;
    if (isFirst) {
      if (run.stopRequestedAt) throw new RunOver();
      log.addEvent(runId, { type: 'tool.started', callId, name, title });
    }
    if (!change) return { isFirst };
    const { placement, bootId } = change;
    const origin = { conversationId: run.conversationId, runId, bootId };
    const begun = await beginChange(log.tx, placement, { id: callId, kind: 'call', title, ...origin });
    return { ...begun, isFirst };
  });
}

interface Effects {
  /** The sandbox that the call may have changed. If that has been taken over since, the result is refused. */
  changedIn?: Placement;
  told?: { losses: Loss[]; replyId: string };
}

/** The first attempt to get here gives the call its result. A later one changes nothing. */
export function storeResult(
  db: Database,
  ref: CallRef,
  result: ToolResult,
  { changedIn, told }: Effects = {},
): Promise<void> {
  const { runId, callId } = ref;
  const { text, view, images, pin, files, failed = false } = result;
  return changeEvenIfStopping(db, ref, async (log, run) => {
    const closed = await log.tx.deleteFrom('openCalls').where('id', '=', callId).returningAll().executeTakeFirst();
    if (!closed) return;
    const paths = files?.changed && view && 'path' in view ? [view.path] : undefined;
    if (changedIn && !(await finishChange(log.tx, callId, paths))) throw fencedOut(changedIn.id);
    if (told) await markTold(log.tx, told.losses, told.replyId);
    const shown = pin ? text : shorten(text, closed.resultLimit, resultFile(callId));
    const changes = {
      ...(run.waitingOn && { waitingOn: null }),
      // Waiting does not count towards the run's time.
      ...((closed.waitingOn ?? closed.approvalId) && { workingSince: now }),
      ...(shown !== text && { unfiled: jsonb([...run.unfiled, callId]) }),
    };
    if (Object.keys(changes).length > 0) await updateRun(log.tx, runId, changes);
    const personal = result.personal
      ? { memberId: run.memberId, text: shorten(result.personal, closed.resultLimit) }
      : undefined;
    // Of a file whose middle is left out here, the model has not seen all.
    const known = shown === text ? files : files?.changed && { changed: files.changed };
    const modelOnly = { images, pin, files: known, personal, text: shown === text ? undefined : shown };
    log.addMessage(runId, {
      id: resultIdOf(callId),
      role: 'tool',
      callId,
      text,
      failed,
      view,
      modelOnly: Object.values(modelOnly).some(Boolean) ? modelOnly : undefined,
    });
  });
}
