import { recordAudit } from '../audit/record.ts';
import { secondsFromNow } from '../platform/database.ts';
import { isOutage, messageOf } from '../platform/errors.ts';
import { failedWith, PlatformError } from './adapter.ts';
import type { Session } from './session.ts';

const LONGEST_PAUSE_SECONDS = 60;
/** What passes by itself is tried for a week, at the longest pause. Anything else is a fault of ours. */
const ATTEMPTS = { passing: 7 * 24 * 60, unknown: 8 };

export function pauseAfter(failures: number, error: unknown): number {
  const asked = error instanceof PlatformError ? error.retryAfterSeconds : undefined;
  return asked ?? Math.min(2 ** (failures - 1), LONGEST_PAUSE_SECONDS);
}

/** Sets the time of the next attempt. False, with an entry in the audit log, if there is to be none. */
export async function retryLater(
  session: Session,
  table: 'channelEvents' | 'channelReplies' | 'channelResults',
  work: { id: string; failures: number; runId?: string | null },
  error: unknown,
): Promise<boolean> {
  const failures = work.failures + 1;
  const passing = failedWith(error, 'busy', 'account') || isOutage(error);
  const attempts = passing ? ATTEMPTS.passing : error instanceof PlatformError ? 0 : ATTEMPTS.unknown;
  if (failures >= attempts) {
    await recordFailure(session, error, work.runId ?? undefined);
    return false;
  }
  const cause = passing ? { reason: messageOf(error) } : { err: error };
  session.log.warn({ channelId: session.channel.id, ...cause }, 'A chat will be answered later');
  const dueAt = secondsFromNow(pauseAfter(failures, error));
  await session.db.updateTable(table).set({ failures, dueAt }).where('id', '=', work.id).execute();
  return true;
}

export function recordFailure({ db, channel }: Session, error: unknown, runId?: string): Promise<void> {
  const { workspaceId, name: target } = channel;
  const details = { reason: messageOf(error) };
  return recordAudit(db, { workspaceId, runId, action: 'channel.delivery-failed', target, details });
}

/** Starts each piece of work unless one with its key is under way. A slow chat then holds up no other. */
export function oneAtATime({ log, channel, lease }: Session): (key: string, work: () => Promise<void>) => void {
  const busy = new Set<string>();
  return (key, work) => {
    if (busy.has(key)) return;
    busy.add(key);
    void work()
      .catch((error: unknown) => {
        if (!lease.signal.aborted) log.warn({ channelId: channel.id, reason: messageOf(error) }, 'A chat has to wait');
      })
      .finally(() => busy.delete(key));
  };
}
