import { setTimeout as sleep } from 'node:timers/promises';
import type { ChoreState } from '../../contracts/operations.ts';
import { isOutage, messageOf } from './errors.ts';
import type { Logger } from './log.ts';
import type { Notifications } from './notifications.ts';
import { truncate } from './text.ts';
import type { WatchedTable } from './watched-tables.ts';

/** In how many seconds there will be more to do, even if no table changes. Null if nothing is left. */
export type DueIn = number | null;

export interface Chore {
  name: string;
  /** The rest after each round. */
  seconds: number;
  /** With these it sleeps on after that: until one of them changes, or it is due, or the sweep comes. */
  wakeOn?: WatchedTable[];
  run(): Promise<DueIn | void>;
}

export interface Chores {
  /** Does each now and then again, until the signal aborts. A round that fails is followed by another. */
  repeat(chores: Chore[], signal: AbortSignal): Promise<void>;
  /** For a failure in a workflow that this chore started. */
  noteError(name: string, error: unknown): void;
  states(): ChoreState[];
}

/** The longest that a chore sleeps, in case a notification was lost. */
export const SWEEP_SECONDS = 30;
const ERROR_LENGTH = 300;

export function againIf(isWorkLeft: boolean): DueIn {
  return isWorkLeft ? 0 : null;
}

export function createChores(notifications: Notifications, log: Logger): Chores {
  const states = new Set<ChoreState>();

  function noteError(name: string, error: unknown): void {
    const lastError = { at: new Date().toISOString(), message: truncate(messageOf(error), ERROR_LENGTH) };
    for (const state of states) if (state.name === name) state.lastError = lastError;
  }

  async function round(chore: Chore, state: ChoreState): Promise<DueIn | void> {
    try {
      const dueIn = await chore.run();
      state.failing = false;
      return dueIn;
    } catch (error) {
      if (isOutage(error)) log.warn({ chore: chore.name, reason: messageOf(error) }, 'A service is away');
      else log.error({ chore: chore.name, err: error }, 'A chore failed');
      state.failing = true;
      noteError(chore.name, error);
      return 0;
    } finally {
      state.lastRunAt = new Date().toISOString();
    }
  }

  async function repeat(chore: Chore, signal: AbortSignal): Promise<void> {
    const { name, seconds, wakeOn = [] } = chore;
    const state: ChoreState = { name, seconds, wakeOn, lastRunAt: null, failing: false, lastError: null };
    let woken = new AbortController();
    const wake = (): void => woken.abort();
    using listening = new DisposableStack();
    for (const table of wakeOn) listening.use(notifications.listen('perdure_changes', table, wake));
    signal.addEventListener('abort', wake);
    states.add(state);
    while (!signal.aborted) {
      // Before the round, so that a change during it brings another.
      woken = new AbortController();
      const dueIn = (await round(chore, state)) ?? SWEEP_SECONDS;
      await rest(seconds, signal);
      if (wakeOn.length > 0) await rest(Math.min(dueIn, SWEEP_SECONDS) - seconds, woken.signal);
    }
    states.delete(state);
  }

  return {
    async repeat(chores, signal) {
      await Promise.all(chores.map((chore) => repeat(chore, signal)));
    },
    noteError,
    states: () => [...states],
  };
}

async function rest(seconds: number, signal: AbortSignal): Promise<void> {
  if (seconds > 0) await sleep(seconds * 1000, undefined, { signal }).catch(() => {});
}
