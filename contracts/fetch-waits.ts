import { FETCH_SECONDS } from './sandbox-protocol-constants.ts';

const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** A sandbox's waits for programs that are being fetched. They are shown to people, and count against no deadline. */
export class FetchWaits {
  readonly #listeners = new Set<(progress: string) => void>();
  #waits = 0;
  #since = 0;
  #earlierMs = 0;

  async during(wait: Promise<unknown>): Promise<void> {
    if (this.#waits++ === 0) this.#since = performance.now();
    await Promise.allSettled([wait]);
    if (--this.#waits === 0) this.#earlierMs += performance.now() - this.#since;
  }

  report(progress: string): void {
    for (const listener of this.#listeners) listener(progress);
  }

  /** Passes on the progress of any fetch while the work goes on. */
  async watch<Result>(listener: (progress: string) => void, work: () => Promise<Result>): Promise<Result> {
    this.#listeners.add(listener);
    return work().finally(() => this.#listeners.delete(listener));
  }

  /** As setTimeout, on a clock that stands still during waits, for as long as one fetch may take. The result cancels. */
  deadline(seconds: number, expire: () => void): () => void {
    const waitedBefore = this.#waitedMs();
    let excusedMs = 0;
    function look(waitedMs: number): void {
      const owedMs = Math.min(waitedMs - waitedBefore, FETCH_SECONDS * 1000) - excusedMs;
      if (owedMs <= 0) return expire();
      excusedMs += owedMs;
      timer = wake(owedMs);
    }
    const wake = (ms: number) => setTimeout(() => look(this.#waitedMs()), Math.min(ms, LONGEST_TIMER_MS)).unref();
    let timer = wake(seconds * 1000);
    return () => clearTimeout(timer);
  }

  #waitedMs(): number {
    return this.#earlierMs + (this.#waits > 0 ? performance.now() - this.#since : 0);
  }
}
