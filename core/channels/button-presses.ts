import { answerQuestion } from '../actions/answer-question.ts';
import { stopRun } from '../actions/control-run.ts';
import { decideApproval } from '../actions/decide-approval.ts';
import { recordAudit } from '../audit/record.ts';
import { isOutage, Refusal } from '../platform/errors.ts';
import type { Actor } from '../tenancy/actor.ts';
import { failedWith, type Press } from './adapter.ts';
import { readAction, type Action } from './buttons.ts';
import { findLinked } from './links.ts';
import { consoleLink, type Session } from './session.ts';

/** A double tap, and the difference that the platform's delivery can add. */
const DOUBLE_TAP_MS = 1000;

/** The first half of a double tap takes a card's buttons away, and the next card slides under the finger. */
export function markSecondTaps(): (press: Press) => Press {
  const latest = new Map<string, { press: Press; at: number }>();
  return (press) => {
    const [last, at] = [latest.get(press.account), performance.now()];
    const isClose = last !== undefined && at - last.at < DOUBLE_TAP_MS;
    const marked = { ...press, secondTap: isClose && (last.press.secondTap || last.press.value !== press.value) };
    latest.set(press.account, { press: marked, at });
    return marked;
  };
}

/** A card changes when the log says so. Only a refusal is answered here, to the one who pressed. */
export async function handlePress(session: Session, { value, account, place, secondTap }: Press): Promise<void> {
  const { db, channel, adapter, words } = session;
  const action = readAction(value);
  if (!action) return;
  const linked = await findLinked(db, channel.id, account);
  try {
    if (!linked) throw new Refusal('forbidden', words.stranger(consoleLink(session, '/settings/channels')));
    // Stopping is never put off, and a stopped run can be resumed.
    if (secondTap && action.do !== 'stop') throw new Refusal('conflict', words.secondTap);
    await perform(session, linked.actor, action);
  } catch (error) {
    if (!(error instanceof Refusal) || isOutage(error)) throw error;
    const reason = error.code === 'not_found' ? words.notYours : error.message;
    await adapter.whisper(place, account, reason).catch((failure: unknown) => {
      // The bot may not write to everyone who can press, and their press is audited all the same.
      if (!failedWith(failure, 'refused')) throw failure;
    });
    if (error.code === 'conflict') return;
    await recordAudit(db, {
      workspaceId: channel.workspaceId,
      memberId: linked?.actor.memberId,
      action: 'channel.press-refused',
      target: 'approvalId' in action ? action.approvalId : action.runId,
      details: { channel: channel.name, account, button: action.do },
    });
  }
}

function perform(session: Session, actor: Actor, action: Action): Promise<unknown> {
  switch (action.do) {
    case 'approve': {
      const { approvalId, revision, reach } = action;
      return decideApproval(session, actor, approvalId, { decision: 'approve', revision, reach });
    }
    case 'reject':
      return decideApproval(session, actor, action.approvalId, { decision: 'reject' });
    case 'answer':
      return answerQuestion(session, actor, action.runId, action);
    case 'stop':
      return stopRun(session, actor, action.runId);
  }
}
