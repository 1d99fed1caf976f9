import { ASSISTANT_ID, type CreateRun } from '../../contracts/langgraph.ts';
import { StartRun, type StartedRun } from '../../contracts/runs.ts';
import { stopRun } from '../actions/control-run.ts';
import { retryMessage } from '../actions/retry-message.ts';
import { startRun } from '../actions/start-run.ts';
import { followEvents } from '../events/follow.ts';
import { jsonb } from '../platform/database.ts';
import { notFound, Refusal } from '../platform/errors.ts';
import { newId } from '../platform/ids.ts';
import type { Services } from '../platform/services.ts';
import { requireRole, type Actor } from '../tenancy/actor.ts';
import { findInterrupts, resumeInterrupts } from './interrupts.ts';
import type { RunSegment } from './runs.ts';
import { getState } from './states.ts';
import { createThread, findThread, type ThreadRow } from './threads.ts';

type Beginning = Pick<RunSegment, 'id' | 'runId' | 'after' | 'heldUp'>;

const STOP_PATIENCE_MS = 60_000;

/** With no `threadId`, in a new thread. */
export async function createRun(
  services: Services,
  actor: Actor,
  threadId: string | undefined,
  request: CreateRun,
): Promise<{ thread: ThreadRow; segment: RunSegment }> {
  const { db } = services;
  requireRole(actor, 'member', 'send a task');
  if (request.assistant_id !== ASSISTANT_ID) throw notFound('assistant', request.assistant_id);
  if (Boolean(request.input) === Boolean(request.command))
    throw new Refusal('invalid', 'Send either input or command.');
  const start = request.input ? toStart(request) : undefined;
  const known = threadId ? await findThread(db, actor, threadId) : undefined;
  if (!known && threadId && (request.if_not_exists !== 'create' || !start)) throw notFound('thread', threadId);
  if (!known && !start) throw new Refusal('invalid', 'A command needs the thread that it resumes.');
  const thread = known ?? (await createThread(db, actor, { thread_id: threadId, if_exists: 'do_nothing' }));

  const checkpointId = request.checkpoint?.checkpoint_id ?? request.checkpoint_id;
  if (checkpointId && checkpointId !== (await getState(db, thread)).checkpoint.checkpoint_id) {
    throw new Refusal(
      'invalid',
      'checkpoint: Perdure runs only from the newest. Fork or retry through /api/v1/messages.',
    );
  }
  const strategy = request.multitask_strategy ?? 'enqueue';
  const beginning = start
    ? await send(services, actor, thread, start, strategy)
    : await resume(services, actor, thread, request.command?.resume);

  const tags = request.config?.tags;
  const given = {
    metadata: { ...request.metadata, ...(tags && { tags }) },
    modes: request.stream_mode ?? ['values' as const],
  };
  const { createdAt } = await db
    .insertInto('langgraphRuns')
    .values({
      ...beginning,
      strategy,
      conversationId: thread.id,
      workspaceId: actor.workspaceId,
      metadata: jsonb(given.metadata),
      modes: jsonb(given.modes),
    })
    .returning('createdAt')
    .executeTakeFirstOrThrow();
  const state = beginning.heldUp
    ? ({ status: 'interrupted', endSeq: beginning.after } as const)
    : ({ status: 'pending', endSeq: null } as const);
  return { thread, segment: { ...beginning, ...given, ...state, strategy, createdAt, updatedAt: createdAt } };
}

function toStart({ input, config }: CreateRun): StartRun {
  const task = input?.messages.flatMap(({ content }) => content.map(({ text }) => text)).join('\n\n');
  // LangGraph counts the model and the tools as a step each.
  const maxSteps = config?.recursion_limit && Math.ceil(config.recursion_limit / 2);
  const parsed = StartRun.safeParse({ task, maxSteps, delivery: 'queue' });
  if (parsed.success) return parsed.data;
  throw new Refusal('invalid', `input.messages: ${parsed.error.issues[0]?.message}`);
}

async function send(
  services: Services,
  actor: Actor,
  thread: ThreadRow,
  start: StartRun,
  strategy: RunSegment['strategy'],
): Promise<Beginning> {
  const begun = ({ runId, after }: StartedRun): Beginning => ({ id: runId, runId, after, heldUp: false });
  // To LangGraph an interrupted thread is not busy: new input takes the place of the answer.
  const replaces = strategy === 'interrupt' || strategy === 'rollback' || thread.status === 'interrupted';
  const isAnothers = replaces && (await hasRunOfAnother(services, actor, thread));
  if (isAnothers && strategy === 'rollback') {
    throw new Refusal('conflict', "multitask_strategy: Another member's run cannot be rolled back.");
  }
  const stops = isAnothers ? strategy === 'interrupt' : replaces;
  const stopped = stops ? await stopAll(services, actor, thread) : undefined;
  if (stopped && strategy === 'rollback') {
    const first = await services.db
      .selectFrom('messages')
      .select('id')
      .where((eb) => eb.and({ conversationId: thread.id, runId: stopped, role: 'user' }))
      .orderBy('seq')
      .executeTakeFirstOrThrow();
    const { task, trigger, maxSteps } = start;
    const retry = { messageId: first.id, task, trigger, maxSteps, undoFiles: true };
    return begun(await retryMessage(services, actor, retry));
  }
  const delivery = strategy === 'reject' ? 'reject' : 'queue';
  return begun(await startRun(services, actor, { ...start, delivery, conversationId: thread.id }));
}

async function hasRunOfAnother({ db }: Services, { memberId }: Actor, thread: ThreadRow): Promise<boolean> {
  const run = await db
    .selectFrom('runs')
    .select('id')
    .where((eb) => eb.and({ conversationId: thread.id, status: 'running' }))
    .where('memberId', '!=', memberId)
    .executeTakeFirst();
  return run !== undefined;
}

/** Returns the run that was active, once it has ended. */
async function stopAll(services: Services, actor: Actor, thread: ThreadRow): Promise<string | undefined> {
  const runs = await services.db
    .selectFrom('runs')
    .select(['id', 'status'])
    .where('conversationId', '=', thread.id)
    .where('status', 'in', ['queued', 'running'])
    .orderBy('status')
    .execute();
  for (const { id } of runs) await stopAndWait(services, actor, id);
  return runs.find(({ status }) => status === 'running')?.id;
}

export async function stopAndWait(services: Services, actor: Actor, runId: string): Promise<void> {
  const { conversationId, endSeq } = await stopRun(services, actor, runId);
  if (endSeq !== null) return;
  const patience = AbortSignal.timeout(STOP_PATIENCE_MS);
  for await (const events of followEvents(services, { conversationId, runId, after: 0 }, patience)) {
    if (events.length === 0) continue;
    const run = await services.db.selectFrom('runs').select('endSeq').where('id', '=', runId).executeTakeFirst();
    if (run?.endSeq !== null) return;
  }
  throw new Refusal('unavailable', `Run ${runId} was asked to stop, and has not yet. Is a worker running?`);
}

async function resume(services: Services, actor: Actor, thread: ThreadRow, answer: unknown): Promise<Beginning> {
  const open = await findInterrupts(services.db, thread.id);
  const runId = open[0]?.runId;
  if (!runId) throw new Refusal('conflict', 'The thread has no open interrupt. Someone else may have answered it.');
  // Read before the interrupts were, so that none which came meanwhile is skipped.
  const after = thread.lastSeq;
  return { id: newId('run'), runId, after, heldUp: await resumeInterrupts(services, actor, open, answer) };
}
