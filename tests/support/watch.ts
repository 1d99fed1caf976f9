import { vi } from 'vitest';
import { isEndEvent, type Client, type EndEvent, type EventOf, type RunEvent } from '../../client/index.ts';
import type { StartedRun } from '../../contracts/runs.ts';

export type WatchedRun = ReturnType<typeof watch>;

const PATIENCE = { timeout: 90_000, interval: 20 };

/** Collects a run's events as a client sees them, until the run ends. */
export function watch(client: Client, started: StartedRun, signal: AbortSignal) {
  const events: RunEvent[] = [];
  let over = false;
  const following = (async () => {
    for await (const event of client.runs.events(started.runId, { after: started.after, signal })) events.push(event);
  })().finally(() => (over = true));
  following.catch(() => {});

  const all = <Type extends RunEvent['type']>(type: Type) =>
    events.filter((event): event is EventOf<Type> => event.type === type);

  return {
    ...started,
    events,
    all,
    /** The first such event. Fails at once if the run ends without one. */
    async until<Type extends RunEvent['type']>(type: Type, matches: (event: EventOf<Type>) => boolean = () => true) {
      await vi.waitUntil(() => over || all(type).some(matches), PATIENCE).catch(() => {});
      const found = all(type).find(matches);
      if (over) await following;
      if (!found)
        throw new Error(`No ${type} came. The last events were:\n${JSON.stringify(events.slice(-4), null, 2)}`);
      return found;
    },
    async ended(): Promise<EndEvent> {
      await following;
      return events.findLast(isEndEvent)!;
    },
    /** The text of each tool result so far. */
    results: () => all('tool.completed').map(({ message }) => message.text),
  };
}
