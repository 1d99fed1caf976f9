import type { RunEvent } from '../../contracts/events.ts';
import type { Interrupt, StreamMode } from '../../contracts/langgraph.ts';
import { followEvents } from '../events/follow.ts';
import { readEvents } from '../events/read.ts';
import type { Services } from '../platform/services.ts';
import type { Actor } from '../tenancy/actor.ts';
import { findInterrupts, interruptIn } from './interrupts.ts';
import { createConverter, readMessages } from './messages.ts';
import { formatPosition, startAt, type Position } from './position.ts';
import { getSegment, RUN_ENDS, type RunSegment } from './runs.ts';
import { getThread, type ThreadRow } from './threads.ts';
import { createTranslator, type Frame, type Translator } from './translate.ts';

export interface Followed {
  actor: Actor;
  thread: ThreadRow;
  segment: RunSegment;
}

/** In batches, to the segment's end. An empty one means that nothing has happened for a while. */
export async function* streamSegment(
  services: Services,
  followed: Followed,
  { modes, from }: { modes: StreamMode[]; from?: Position },
  signal: AbortSignal,
): AsyncGenerator<Frame[]> {
  const { db } = services;
  const { actor, thread, segment } = followed;
  const start = from ?? startAt(segment.after);
  if (!from) yield [{ id: formatPosition(start), event: 'metadata', data: { run_id: segment.id, attempt: 1 } }];

  /** Made at the run's first event, since a queued run begins after those of others, and a rollback takes some away. */
  async function translatorAt(through: number): Promise<Translator> {
    const convert = createConverter();
    const current = segment.strategy === 'rollback' ? await getThread(db, actor, thread.id) : thread;
    const earlier = through > 0 ? await readMessages(db, current, { through, convert }) : [];
    const origin = { run_id: segment.id, thread_id: thread.threadId };
    return createTranslator({ modes, from: start, convert, origin, messages: earlier.map(({ message }) => message) });
  }

  if (segment.heldUp) {
    yield (await translatorAt(segment.after)).interrupt(await findOpen(services, thread));
    return;
  }
  if (segment.endSeq !== null && start.seq >= segment.endSeq) return;

  let translator: Translator | undefined;
  const following = { conversationId: thread.id, runId: segment.runId, after: start.seq };
  for await (const events of followEvents(services, following, signal)) {
    const frames: Frame[] = [];
    for (const [index, event] of events.entries()) {
      if (event.type === 'message.accepted') continue;
      translator ??= await translatorAt('seq' in event ? event.seq - 1 : start.seq);
      const interrupts = interruptsFrom(events.slice(index));
      frames.push(...translator.translate(event, interrupts.length > 0 ? interrupts : undefined));
      if (interrupts.length > 0 || RUN_ENDS.includes(event.type)) return yield frames;
    }
    yield frames;
  }
}

/** Those that were asked together end a segment together. */
function interruptsFrom(events: RunEvent[]): Interrupt[] {
  const interrupts: Interrupt[] = [];
  for (const event of events) {
    const interrupt = event.type === 'message.delta' ? undefined : interruptIn(event);
    if (!interrupt) break;
    interrupts.push(interrupt);
  }
  return interrupts;
}

async function findOpen({ db }: Services, thread: ThreadRow): Promise<Interrupt[]> {
  return (await findInterrupts(db, thread.id)).map(({ id, value }) => ({ id, value }));
}

/** What `wait` and `join` answer, once the segment has ended: the thread's values then, or the run's error. */
export async function resultOf(
  services: Services,
  { actor, thread, segment }: Followed,
): Promise<Record<string, unknown>> {
  const { db } = services;
  const current = await getThread(db, actor, thread.id);
  const { status, endSeq, runId, heldUp } = await getSegment(db, thread, segment.id);
  if (endSeq === null)
    return { __error__: { error: 'unavailable', message: 'The wait broke off. Join the run again.' } };
  const after = endSeq - 1;
  const ending = await readEvents(db, { conversationId: thread.id, runId, after, limit: 100, order: 'asc' });
  const [last] = ending;
  if (status === 'error' && last?.type === 'run.failed')
    return { __error__: { error: last.code, message: last.error } };
  const messages = await readMessages(db, current, { through: endSeq });
  const interrupts = heldUp ? await findOpen(services, thread) : interruptsFrom(ending);
  return {
    messages: messages.map(({ message }) => message),
    ...(interrupts.length > 0 && { __interrupt__: interrupts }),
  };
}
