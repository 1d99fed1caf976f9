import { setTimeout as sleep } from 'node:timers/promises';
import type { LoggedEvent, RunEvent } from '../../contracts/events.ts';
import type { Services } from '../platform/services.ts';
import { shareRead } from '../platform/shared-reads.ts';
import { deltaReader } from './deltas.ts';
import { readEvents } from './read.ts';

export interface Following {
  conversationId: string;
  runId?: string;
  after: number;
  /** The `seq` at which to stop, once it is known. Asked at the start, and after each event that may be the last. */
  findEnd?: () => Promise<number | null>;
}

const BATCH = 500;
const EAGER_ROUNDS = 8;
const PAUSE_MS = 30;
/** A reader looks again this often unasked, in case its notification was lost on a connection that seems alive. */
const RECHECK_MS = 15_000;

/** The log from `after` on, then whatever happens, in batches. An empty batch means that nothing has for a while. */
export async function* followEvents(
  { db, notifications }: Pick<Services, 'db' | 'notifications'>,
  { conversationId, runId, after, findEnd }: Following,
  signal: AbortSignal,
): AsyncGenerator<RunEvent[]> {
  let woken = Promise.withResolvers<void>();
  const wake = (): void => woken.resolve();
  using _listening = notifications.listen('perdure_events', conversationId, wake);
  using _rechecking = setInterval(wake, RECHECK_MS);
  signal.addEventListener('abort', wake, { once: true });

  const pieces = deltaReader(db, conversationId, runId);
  let rounds = 0;
  let end = await findEnd?.();
  while (!signal.aborted && !(end && after >= end)) {
    woken = Promise.withResolvers();
    // Read first and sent last, so that a piece never overtakes the events that came before it.
    let deltas = await pieces.read();
    for (let more = true; more;) {
      const before = end ? end + 1 : undefined;
      const range = { conversationId, runId, after, before, limit: BATCH, order: 'asc' } as const;
      const events = await shareRead(db, ['events', range], () => readEvents(db, range));
      for (const event of events) if ('message' in event) pieces.forget(event.message.id);
      after = events.at(-1)?.seq ?? after;
      more = events.length === BATCH;
      deltas = deltas.filter((delta) => !events.some((event) => supersedes(event, delta)));
      yield more ? events : [...events, ...deltas];
      if (events.some(endsRun)) end = await findEnd?.();
    }
    if (end && after >= end) break;
    // A run that writes faster than anyone reads is sent in batches. Its first events are not held back.
    const pause = ++rounds > EAGER_ROUNDS ? sleep(PAUSE_MS) : undefined;
    await Promise.all([woken.promise, pause]);
  }
}

function endsRun({ type }: LoggedEvent): boolean {
  return type === 'run.completed' || type === 'run.failed' || type === 'run.stopped';
}

function supersedes(event: LoggedEvent, delta: { runId: string; messageId: string }): boolean {
  return 'message' in event ? event.message.id === delta.messageId : endsRun(event) && event.runId === delta.runId;
}
