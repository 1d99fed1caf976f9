import { URGENCIES, type Urgency } from '../protocol.ts';

export interface Job {
  urgency: Urgency;
  signal: AbortSignal;
  onWait(): void;
  /** If its signal aborts for a more urgent job, it is run again afterwards. */
  run(signal: AbortSignal): Promise<void>;
}

interface Waiter {
  rank: number;
  begin: () => void;
}

/** One job at a time, since a CPU gains nothing from two: the most urgent first, and then the oldest. */
export function createQueue(): (job: Job) => Promise<void> {
  const waiting: Waiter[] = [];
  let current: { rank: number; giveWay: AbortController } | undefined;

  function admitNext(): void {
    const next = waiting.sort((one, other) => one.rank - other.rank)[0];
    if (!next) return;
    if (!current) waiting.shift()?.begin();
    else if (next.rank < current.rank) current.giveWay.abort();
  }

  return async (job) => {
    const rank = URGENCIES.indexOf(job.urgency);
    for (;;) {
      const giveWay = new AbortController();
      if (current && current.rank <= rank) job.onWait();
      await new Promise<void>((resolve) => {
        const begin = (): void => {
          current = { rank, giveWay };
          resolve();
        };
        waiting.push({ rank, begin });
        admitNext();
      });
      try {
        job.signal.throwIfAborted();
        return await job.run(AbortSignal.any([job.signal, giveWay.signal]));
      } catch (error) {
        if (job.signal.aborted || !giveWay.signal.aborted) throw error;
      } finally {
        current = undefined;
        admitNext();
      }
    }
  };
}
