import type { OfferedApproval } from '../../contracts/approvals.ts';
import { APPROVAL_SIGNAL, type ApprovalSignal } from '../../contracts/workflows.ts';
import { findApproval } from '../approvals/approvals.ts';
import { getApproval } from '../approvals/inbox.ts';
import { castVote, type Decision } from '../approvals/votes.ts';
import { lockConversation, writeLog } from '../events/log.ts';
import { notFound } from '../platform/errors.ts';
import type { Services } from '../platform/services.ts';
import { signalRun } from '../runs/run-states.ts';
import type { Actor } from '../tenancy/actor.ts';

/** The committed row decides. The signal only tells the workflow to look at it. */
export async function decideApproval(
  { db, outbox }: Pick<Services, 'db' | 'outbox'>,
  actor: Actor,
  approvalId: string,
  answer: Decision,
): Promise<OfferedApproval> {
  const decided = await db.transaction().execute(async (tx) => {
    const { conversationId } = await getApproval(tx, actor, approvalId);
    await writeLog(tx, await lockConversation(tx, conversationId), async (log) => {
      const before = await findApproval(tx, approvalId);
      if (!before) throw notFound('approval', approvalId);
      const after = await castVote(log, actor, before, answer);
      if (after.status === before.status) return;
      const signal: ApprovalSignal = { approvalId, decision: answer.decision };
      await signalRun(tx, after.waitingRunId, APPROVAL_SIGNAL, signal);
    });
    return getApproval(tx, actor, approvalId);
  });
  outbox.flush();
  return decided;
}
