import type { RunRef } from '../../contracts/workflows.ts';
import type { Services } from '../platform/services.ts';
import { loadActiveRun, RunOver } from './active-run.ts';

/** Aborts with RunOver as soon as the run is stopped. Temporal's cancellation would wait for the next heartbeat. */
export function watchForStop(
  { db, notifications }: Pick<Services, 'db' | 'notifications'>,
  ref: RunRef,
): { signal: AbortSignal } & Disposable {
  const stop = new AbortController();
  const listening = notifications.listen('perdure_stops', ref.runId, () => {
    loadActiveRun(db, ref).catch((error: unknown) => error instanceof RunOver && stop.abort(error));
  });
  return { signal: stop.signal, [Symbol.dispose]: () => listening[Symbol.dispose]() };
}
