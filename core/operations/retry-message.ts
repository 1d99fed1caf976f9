import { sql } from 'kysely';
import type { RetryMessage, StartedRun } from '../../contracts/runs.ts';
import { getConversation } from '../conversations/conversations.ts';
import { getMessage, isRewound, toMessage } from '../conversations/messages.ts';
import { writeLog } from '../events/log.ts';
import { jsonb, type Row, type Transaction } from '../platform/database.ts';
import { Refusal } from '../platform/errors.ts';
import type { Services } from '../platform/services.ts';
import { assertSaved, findChangedSpan, type ChangedSpan } from '../sandboxes/moments.ts';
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
    const message = toMessage(row);
    if (message.role !== 'user' || message.memberId !== actor.memberId) {
      throw new Refusal('invalid', 'Only a message that you wrote can be retried or edited.');
    }
    if (isRewound(conversation.rewound, row.seq)) {
      throw new Refusal('conflict', 'That message was already replaced by a retry or an edit. Use the newer one.');
    }
    await assertIdle(tx, conversation.id);

    const undo = request.undoFiles ? await findChangesSince(tx, conversation, row.seq) : undefined;
    const rewound = jsonb([...conversation.rewound, { from: row.seq, to: conversation.lastSeq }]);
    await tx.updateTable('conversations').set({ rewound }).where('id', '=', conversation.id).execute();
    await tx.updateTable('uploads').set({ awaitedBy: null }).where('awaitedBy', '=', conversation.id).execute();
    return writeLog(tx, conversation, (log) => {
      log.addEvent(row.runId, { type: 'conversation.rewound', fromSeq: row.seq });
      const { trigger, maxSteps, task = message.text } = request;
      const { attachments } = message;
      return acceptMessage(log, actor, { task, trigger, maxSteps, undo, attachments, delivery: 'queue' });
    });
  });
}

async function findChangesSince(
  tx: Transaction,
  { id: conversationId, sandboxId, rewound }: Row<'conversations'>,
  fromSeq: number,
): Promise<ChangedSpan | undefined> {
  const results = await tx
    .selectFrom('messages')
    .select(['seq', sql<string>`details ->> 'callId'`.as('callId')])
    .where((eb) => eb.and({ conversationId, role: 'tool' }))
    .where('seq', '>', fromSeq)
    .execute();
  const callIds = results.filter(({ seq }) => !isRewound(rewound, seq)).map(({ callId }) => callId);
  const { rows: helpers } = await sql<{ id: string }>`
    with recursive helpers as (
      select id from runs where parent_call_id = any(${callIds})
      union select runs.id from runs join helpers on runs.parent_run_id = helpers.id
    ) select id from helpers
  `.execute(tx);
  const calls = { callIds, runIds: helpers.map(({ id }) => id) };
  await assertSaved(tx, sandboxId, calls);
  return findChangedSpan(tx, sandboxId, calls);
}
