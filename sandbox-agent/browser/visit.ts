import type { Tab } from './tab.ts';

const MAX_EVENTS = 20;

/** One conversation's use of the browser. */
export class Visit {
  /** A page, then each window that it opened. The last is the one in use. */
  tabs: Tab[] = [];
  /** Those under way. */
  readonly downloads = new Set<string>();
  /** Whether a page's question is answered yes. */
  accept = false;
  isBusy = false;
  /** Refs are never used twice, so that one from an earlier page cannot hit something else. */
  lastRef = 0;
  #events = new Set<string>();

  /** Keeps it for the next result. */
  tell(event: string): void {
    if (this.#events.size < MAX_EVENTS) this.#events.add(event.replaceAll(/\s+/g, ' ').slice(0, 400));
  }

  takeEvents(): string[] {
    const events = [...this.#events];
    this.#events = new Set();
    return events;
  }
}
