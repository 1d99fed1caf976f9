import { sql } from 'kysely';
import type { Answer } from '../../contracts/runs.ts';
import { WAKE_SIGNAL } from '../../contracts/workflows.ts';
import { lockConversation } from '../events/log.ts';
import { Refusal } from '../platform/errors.ts';
import type { Services } from '../platform/services.ts';
import { signalRun } from '../runs/run-states.ts';
import { getRun } from '../runs/runs.ts';
import { requireRole, type Actor } from '../tenancy/actor.ts';

export async function answerQuestion(
  { db, outbox }: Pick<Services, 'db' | 'outbox'>,
  actor: Actor,
  runId: string,
  { callId, text }: Answer,
): Promise<void> {
  requireRole(actor, 'member', 'answer a question');
  await db.transaction().execute(async (tx) => {
    const run = await getRun(tx, actor, runId);
    // The run acts as that member, so nobody else directs it.
    if (run.memberId !== actor.memberId) throw new Refusal('forbidden', `The question is for ${run.memberName}.`);
    await lockConversation(tx, run.conversationId);
    const answered = await tx
      .updateTable('openCalls')
      .set({ answer: text })
      .where((eb) => eb.and({ id: callId, runId, waitingOn: 'answer' }))
      .where('answer', 'is', null)
      // A run that has ended keeps its question only for when it is resumed.
      .where(sql<boolean>`exists (select from runs where id = ${runId} and status = 'running')`)
      .executeTakeFirst();
    if (answered.numUpdatedRows === 0n) {
      throw new Refusal('conflict', `Run ${runId} has no open question ${callId}. Send a message instead.`);
    }
    await signalRun(tx, runId, WAKE_SIGNAL, { callId });
  });
  outbox.flush();
}
