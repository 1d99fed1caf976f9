import type { Attachment } from '../../contracts/messages.ts';
import type { RunTrigger, StartedRun, StartRun } from '../../contracts/runs.ts';
import { getConversation, nameAfterTask } from '../conversations/conversations.ts';
import type { SeqRange } from '../conversations/messages.ts';
import { assignUploads } from '../conversations/uploads.ts';
import { writeLog, type Log } from '../events/log.ts';
import { jsonb, type Transaction } from '../platform/database.ts';
import { Refusal } from '../platform/errors.ts';
import { derivedId, newId } from '../platform/ids.ts';
import { lockByName } from '../platform/locks.ts';
import type { Services } from '../platform/services.ts';
import { refuseFullBacklog } from '../runs/admission.ts';
import { compileResultSchema } from '../runs/results.ts';
import { startNextRun } from '../runs/run-states.ts';
import { requireRole, type Actor } from '../tenancy/actor.ts';
import { wakeForMessage } from '../waits/call-waits.ts';
import { chooseModel } from './choose-model.ts';
import { beginConversation } from './open-conversation.ts';

type Deps = Pick<Services, 'db' | 'outbox'>;

/** Only Perdure itself can name the triggers that are no client's. */
export type RunRequest = Omit<StartRun, 'trigger'> & { trigger: RunTrigger };

/** The one way that work enters. Once this returns, the message takes effect whatever dies next. */
export async function startRun(deps: Deps, actor: Actor, request: RunRequest): Promise<StartedRun> {
  requireRole(actor, 'member', 'send a task');
  if (request.conversationId && request.role) {
    throw new Refusal('invalid', 'A conversation keeps the role that it began with. Start a new one for another role.');
  }
  if (request.conversationId && request.topicId) {
    throw new Refusal('invalid', 'Name a conversation to continue or a topic to start one in, not both.');
  }
  if (request.resultSchema) await compileResultSchema(request.resultSchema);
  return onceForKey(deps, actor, request, (tx) => startRunIn(tx, actor, request));
}

/** The same as part of the caller's commit, which then keeps it from happening twice. Flush the outbox afterwards. */
export async function startRunIn(tx: Transaction, actor: Actor, request: RunRequest): Promise<StartedRun> {
  requireRole(actor, 'member', 'send a task');
  const conversation = request.conversationId
    ? await getConversation(tx, actor, request.conversationId, { lock: true })
    : await beginConversation(tx, actor, { topicId: request.topicId, role: request.role }, request.task);
  if (request.conversationId) await nameAfterTask(tx, conversation, request.task);
  const { model = conversation.modelChoice.model, effort = conversation.modelChoice.effort } = request;
  if (request.model || request.effort) await chooseModel(tx, actor, conversation.id, { model, effort });
  const attachments = await assignUploads(tx, actor, request.uploadIds, conversation.sandboxId);
  return writeLog(tx, conversation, (log) => acceptMessage(log, actor, { ...request, attachments }));
}

interface Acceptance extends Pick<StartRun, 'resultSchema' | 'maxSteps'> {
  task: string;
  attachments: Attachment[];
  trigger: RunTrigger;
  delivery: StartRun['delivery'];
  undo?: SeqRange;
}

/** Joins the active run, or makes a new one that starts now or waits its turn. */
export async function acceptMessage(
  log: Log,
  { workspaceId, memberId }: Actor,
  message: Acceptance,
): Promise<StartedRun> {
  const { tx, conversationId, lastSeq: after } = log;
  const { task: text, attachments, trigger, undo = null, resultSchema = null, maxSteps } = message;
  const active = await tx
    .selectFrom('runs')
    .select(['id', 'memberId', 'stopRequestedAt', 'error'])
    .where((eb) => eb.and({ conversationId, status: 'running' }))
    .executeTakeFirst();
  if (active && message.delivery === 'reject') {
    throw new Refusal('conflict', `Run ${active.id} is active in this conversation. Wait for it, or stop it.`);
  }
  // A run acts as the member who asked, so nobody else steers it. One that is ending would not answer.
  const joins =
    message.delivery === 'steer' &&
    !resultSchema &&
    !maxSteps &&
    active?.memberId === memberId &&
    !active.stopRequestedAt &&
    !active.error;
  const [runId, messageId] = [joins ? active.id : newId('run'), newId('msg')];

  if (!joins) {
    if (trigger === 'api') await refuseFullBacklog(tx, memberId);
    await tx
      .insertInto('runs')
      .values({
        id: runId,
        workspaceId,
        conversationId,
        memberId,
        trigger,
        status: 'queued',
        undo: jsonb(undo),
        resultSchema: jsonb(resultSchema),
        maxSteps,
      })
      .execute();
  }
  await tx
    .insertInto('inbox')
    .values({ id: messageId, workspaceId, runId, memberId, after, text, attachments: jsonb(attachments) })
    .execute();
  if (joins) await wakeForMessage(log, runId);
  const started = !active && (await startNextRun(log)) === runId;
  if (!started) log.addEvent(runId, { type: 'message.accepted', messageId, memberId, text, attachments });
  return { runId, conversationId, messageId, after };
}

/** Commits a start. With an idempotency key, a repeat gets the first answer and starts nothing. */
export async function onceForKey(
  { db, outbox }: Deps,
  { workspaceId, memberId }: Actor,
  request: { idempotencyKey?: string },
  start: (tx: Transaction) => Promise<StartedRun>,
): Promise<StartedRun> {
  const started = await db.transaction().execute(async (tx) => {
    if (!request.idempotencyKey) return start(tx);
    const id = derivedId('key', memberId, request.idempotencyKey);
    const requestHash = derivedId('req', JSON.stringify(request));
    await lockByName(tx, id);
    const receipt = await tx.selectFrom('startReceipts').selectAll().where('id', '=', id).executeTakeFirst();
    if (receipt && receipt.requestHash !== requestHash) {
      throw new Refusal('conflict', 'That idempotency key was already used for a different request. Use a new key.');
    }
    if (receipt) return receipt;
    const fresh = await start(tx);
    await tx
      .insertInto('startReceipts')
      .values({ ...fresh, id, workspaceId, requestHash })
      .execute();
    return fresh;
  });
  outbox.flush();
  const { runId, conversationId, messageId, after } = started;
  return { runId, conversationId, messageId, after };
}
