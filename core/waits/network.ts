import { sql } from 'kysely';
import type { ApprovalSubject } from '../../contracts/approvals.ts';
import type { ApprovalRow } from '../approvals/approvals.ts';
import { describeRefusal } from '../approvals/votes.ts';
import { grantDestination } from '../egress/grants.ts';
import { takeRefusals, type RefusedDestination } from '../egress/refusals.ts';
import type { Log } from '../events/log.ts';
import type { Database } from '../platform/database.ts';
import { Refusal } from '../platform/errors.ts';
import { newId } from '../platform/ids.ts';
import { changeRunAndRoot, rootOf, type ActiveRun } from '../runs/active-run.ts';
import { askApproval } from './ask.ts';

type Answered = ApprovalRow & { subject: Extract<ApprovalSubject, { kind: 'network' | 'git' }> };

const ASKED = 'Approval has been asked for, and you will be told the answer.';

/**
 * At the end of a call: asks for approval of each host, and each change at a git host, that needs it,
 * and returns what to add to the call's result.
 * A crash in between loses only the asking, which the next attempt to connect brings about again.
 */
export async function answerRefusals(db: Database, run: ActiveRun): Promise<string> {
  const notes: string[] = [];
  for (const refused of await takeRefusals(db, run.sandboxId, run.id)) {
    const { action, reason, findings } = refused.verdict;
    const ask = async (root: Log, current: ActiveRun): Promise<string> =>
      current.stopRequestedAt ? '' : askFor(root, run, refused);
    const outcome = action === 'confirm' ? await changeRunAndRoot(db, run, ask, { evenIfStopping: true }) : '';
    notes.push(`\n[${findings ? 'Git' : 'Network'}: ${reason}${outcome ? ` ${outcome}` : ''}]`);
  }
  return notes.join('');
}

async function askFor(root: Log, run: ActiveRun, { destination, verdict }: RefusedDestination): Promise<string> {
  const earlier = await root.tx
    .selectFrom('approvals')
    .select(['status', 'holdsRun', 'waitingRunId'])
    .where('runId', '=', rootOf(run).runId)
    .where(sql`coalesce(subject ->> 'destination', subject ->> 'change')`, '=', destination)
    .execute();
  if (earlier.some(({ status }) => status === 'rejected')) return 'That has been rejected in this run. Do without it.';
  if (earlier.some(({ holdsRun, waitingRunId }) => holdsRun && waitingRunId === run.id)) return ASKED;
  try {
    const scope = verdict.source === 'organization' ? 'organization' : 'workspace';
    await askApproval(root, run, {
      subject: verdict.findings ? { kind: 'git', change: destination } : { kind: 'network', destination },
      findings: verdict.findings ?? [
        { action: 'confirm', scope, basis: 'network', match: verdict.rule ?? destination, reason: verdict.reason },
      ],
    });
    return ASKED;
  } catch (error) {
    if (error instanceof Refusal && error.code === 'forbidden') return error.message;
    throw error;
  }
}

/** Opens the way if it was approved, and tells the model either way. */
export async function actOnNetworkAnswer(log: Log, run: ActiveRun, approval: Answered): Promise<void> {
  const { subject } = approval;
  const { id: runId, workspaceId, sandboxId } = run;
  const isHost = subject.kind === 'network';
  const destination = isHost ? subject.destination : subject.change;
  const named = isHost ? destination : `"${destination}"`;
  let text = `${named} ${isHost ? 'stays closed' : 'is not allowed'}: ${describeRefusal(approval)}`;
  if (approval.status === 'approved') {
    const isLasting = approval.votes.every(({ reach }) => reach === 'lasting');
    // A lasting approval of a change ends with the run, and the proxy finds it among the run's approvals.
    const scope = isLasting && isHost ? 'sandbox' : 'once';
    await grantDestination(log.tx, { workspaceId, sandboxId, runId, destination, scope });
    text = `${named} is now approved${isLasting ? '' : ' for one call'}. Try again.`;
  }
  log.addMessage(runId, { id: newId('msg'), role: 'note', subject: 'network', text });
}
