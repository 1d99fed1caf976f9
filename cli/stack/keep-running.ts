import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../core/platform/errors.ts';
import type { Report } from '../output.ts';
import { startService, type Service, type Started } from './service.ts';

/** By how many times in a row the service has failed. The last applies from then on. */
const RESTART_DELAYS_MS = [0, 0, 100, 250, 500, 1000, 2000, 5000];
/** A service that stayed up this long has recovered. */
const STABLE_MS = 10_000;
/** More than one, because another program may take a port between our check and the service's use of it. */
const FIRST_START_ATTEMPTS = 3;

interface Supervising {
  home: string;
  signal: AbortSignal;
  report: Report;
  onReady(started: Started): void;
}

/** Resolves when the service is first ready, or rejects if it never gets there. From then on it is always restarted. */
export async function keepRunning(service: Service, keeper: Supervising): Promise<void> {
  for (let attempt = 1; ; attempt++) {
    try {
      const started = await start(service, keeper);
      void restartWhenEnded(service, started, keeper);
      return;
    } catch (error) {
      if (keeper.signal.aborted || attempt === FIRST_START_ATTEMPTS) throw error;
    }
  }
}

async function start(service: Service, keeper: Supervising): Promise<Started> {
  const started = await startService(keeper.home, service, keeper.signal);
  keeper.onReady(started);
  return started;
}

async function restartWhenEnded(service: Service, first: Started, keeper: Supervising): Promise<void> {
  const { signal, report } = keeper;
  let running: Started | undefined = first;
  for (let failures = 0; ; failures++) {
    if (running) {
      const since = performance.now();
      const how = await running.ended;
      if (signal.aborted) return;
      if (performance.now() - since > STABLE_MS) failures = 0;
      report(`${service.name} ${how}. Restarting it.`);
    }
    try {
      await sleep(RESTART_DELAYS_MS[Math.min(failures, RESTART_DELAYS_MS.length - 1)], undefined, { signal });
      running = await start(service, keeper);
      report(`${service.name} is ready again.`);
    } catch (error) {
      if (signal.aborted) return;
      running = undefined;
      report(messageOf(error));
    }
  }
}
