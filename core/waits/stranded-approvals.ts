import { WAKE_SIGNAL } from '../../contracts/workflows.ts';
import { changeApproval, findApproval } from '../approvals/approvals.ts';
import { isStranded } from '../approvals/votes.ts';
import { recordAudit } from '../audit/record.ts';
import { lockConversation, writeLog, type Log } from '../events/log.ts';
import type { Services } from '../platform/services.ts';
import { listPeople } from '../policy/terms.ts';
import { signalRun } from '../runs/run-states.ts';
import { wakeTree } from './budgets.ts';

/** Withdraws each approval whose approvers have left or lost their rights, so that no run waits for nobody. */
export async function withdrawStranded({ db, outbox }: Pick<Services, 'db' | 'outbox'>): Promise<void> {
  const alike = await db
    .selectFrom('approvals')
    .select(['workspaceId', 'memberId', 'findings', 'votes'])
    .select((eb) => eb.fn.agg<string[]>('array_agg', ['id']).as('ids'))
    .where('status', '=', 'pending')
    .groupBy(['workspaceId', 'memberId', 'findings', 'votes'])
    .execute();
  for (const [workspaceId, pending] of Map.groupBy(alike, (terms) => terms.workspaceId)) {
    const people = await listPeople(db, { workspaceId });
    for (const id of pending.filter((terms) => isStranded(terms, people)).flatMap(({ ids }) => ids)) {
      await db.transaction().execute(async (tx) => {
        const approval = await findApproval(tx, id);
        if (approval)
          await writeLog(tx, await lockConversation(tx, approval.conversationId), (log) => withdraw(log, id));
      });
      outbox.flush();
    }
  }
}

/** A call or a budget is then judged anew: it is put to those whom the rules name now, or refused with the reason. */
async function withdraw(log: Log, id: string): Promise<void> {
  const { tx } = log;
  const approval = await findApproval(tx, id);
  if (approval?.status !== 'pending' || !isStranded(approval, await listPeople(tx, approval))) return;
  const { workspaceId, runId, waitingRunId, subject } = approval;
  await recordAudit(tx, { workspaceId, runId, action: 'approval.stranded', target: id, details: subject });
  await changeApproval(log, id, { status: 'withdrawn', ...(subject.kind === 'limit' && { holdsRun: false }) });
  await tx
    .updateTable('openCalls')
    .set({ approvalId: null })
    .where((eb) => eb.and({ runId: waitingRunId, approvalId: id }))
    .execute();
  if (subject.kind === 'limit') await wakeTree(tx, approval);
  else await signalRun(tx, waitingRunId, WAKE_SIGNAL, { callId: id });
}
