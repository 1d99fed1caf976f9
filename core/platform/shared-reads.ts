import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Database } from './database.ts';

const gathering = new WeakMap<Database, Map<string, Promise<unknown>>>();

/**
 * One query for all who ask the same in one turn of the event loop, as the readers woken by one notification do. Nobody
 * joins a query that has begun, which could miss what woke them. They get the same object, so none may change it.
 */
export function shareRead<Result>(db: Database, question: unknown[], read: () => Promise<Result>): Promise<Result> {
  const waiting = gathering.get(db) ?? new Map<string, Promise<unknown>>();
  gathering.set(db, waiting);
  const key = JSON.stringify(question);
  const answer =
    waiting.get(key) ??
    nextTurn().then(() => {
      waiting.delete(key);
      return read();
    });
  waiting.set(key, answer);
  return answer as Promise<Result>;
}
