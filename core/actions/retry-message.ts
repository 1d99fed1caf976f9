import type { UserMessage } from '../../contracts/messages.ts';
import type { RetryMessage, StartedRun } from '../../contracts/runs.ts';
import type { UndoPlan } from '../../contracts/sandboxes.ts';
import { findCallsIn } from '../agent/model-step/undo.ts';
import { getConversation } from '../conversations/conversations.ts';
import { getMessage, isRewound, toMessage } from '../conversations/messages.ts';
import { writeLog } from '../events/log.ts';
import { jsonb, updateRow, type Row } from '../platform/database.ts';
import { Refusal } from '../platform/errors.ts';
import type { Services } from '../platform/services.ts';
import { assertUndoable } from '../sandboxes/files-at.ts';
import { planUndo } from '../sandboxes/undo-plan.ts';
import { CHANGES_LISTED } from '../snapshots/changes.ts';
import { latestSnapshot } from '../snapshots/index.ts';
import { requireRole, type Actor } from '../tenancy/actor.ts';
import { assertIdle } from './control-run.ts';
import { acceptMessage, onceForKey } from './start-run.ts';

/** Sends a message again, perhaps edited, in place of it and all that followed. Those stay in the log. */
export async function retryMessage(
  deps: Pick<Services, 'db' | 'outbox'>,
  actor: Actor,
  request: RetryMessage & { messageId: string; maxSteps?: number },
): Promise<StartedRun> {
  requireRole(actor, 'member', 'send a task');
  return onceForKey(deps, actor, request, async (tx) => {
    const row = await getMessage(tx, actor, request.messageId);
    const conversation = await getConversation(tx, actor, row.conversationId, { lock: true });
    const message = requireRetriable(actor, conversation, row);
    await assertIdle(tx, conversation.id);

    const replaced = { from: row.seq, to: conversation.lastSeq };
    const calls = request.undoFiles && (await findCallsIn(tx, conversation.id, replaced));
    const undo = calls && (await assertUndoable(tx, conversation.sandboxId, calls)) ? replaced : undefined;
    const rewound = jsonb([...conversation.rewound, replaced]);
    await updateRow(tx, 'conversations', conversation.id, { rewound });
    await tx.updateTable('uploads').set({ awaitedBy: null }).where('awaitedBy', '=', conversation.id).execute();
    return writeLog(tx, conversation, (log) => {
      log.addEvent(row.runId, { type: 'conversation.rewound', fromSeq: row.seq });
      const { trigger, maxSteps, task = message.text } = request;
      const { attachments } = message;
      return acceptMessage(log, actor, { task, trigger, maxSteps, undo, attachments, delivery: 'queue' });
    });
  });
}

/** What a retry of the message would undo, by the newest snapshot. It changes nothing, and wakes no sandbox. */
export async function previewUndo(
  deps: Pick<Services, 'db' | 'objects'>,
  actor: Actor,
  messageId: string,
): Promise<UndoPlan> {
  const { db } = deps;
  const row = await getMessage(db, actor, messageId);
  const conversation = await getConversation(db, actor, row.conversationId);
  requireRetriable(actor, conversation, row);
  const { id, sandboxId, lastSeq } = conversation;
  const calls = await findCallsIn(db, id, { from: row.seq, to: lastSeq });
  const current = (await assertUndoable(db, sandboxId, calls)) && (await latestSnapshot(db, sandboxId));
  const { undone, kept } = current ? await planUndo(deps, current, calls) : { undone: [], kept: [] };
  return {
    sandboxId,
    undone: undone.slice(0, CHANGES_LISTED),
    undoneCount: undone.length,
    kept: kept.slice(0, CHANGES_LISTED),
    keptCount: kept.length,
  };
}

function requireRetriable({ memberId }: Actor, { rewound }: Row<'conversations'>, row: Row<'messages'>): UserMessage {
  const message = toMessage(row);
  if (message.role !== 'user' || message.memberId !== memberId) {
    throw new Refusal('invalid', 'Only a message that you wrote can be retried or edited.');
  }
  if (isRewound(rewound, row.seq)) {
    throw new Refusal('conflict', 'That message was already replaced by a retry or an edit. Use the newer one.');
  }
  return message;
}
