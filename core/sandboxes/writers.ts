import { Writers, type Writer } from '../../contracts/writers.ts';
import { Refusal } from '../platform/errors.ts';
import type { AgentConnection } from './agent-connection.ts';

const REPLY_BYTES = 8 * 2 ** 20;

/** Undefined if the sandbox still runs an agent that cannot tell. */
export async function listWriters(connection: AgentConnection): Promise<Writer[] | undefined> {
  try {
    return (await connection.json({ method: 'GET', path: '/writers' }, Writers, REPLY_BYTES)).writers;
  } catch (error) {
    if (error instanceof Refusal && error.code === 'not_found') return undefined;
    throw error;
  }
}

/** The calls whose programs may have changed files. Null stands for a person, or for no known call. */
export type Active = Record<'wrote' | 'ran', (string | null)[]>;

/** Between two looks. A program that came or went counts as both. */
export function activeBetween(earlier: Writer[], later: Writer[]): Active {
  function movedIn(measure: 'activity' | 'ran'): (string | null)[] {
    const stateOf = (writer: Writer): string => `${writer.session}:${writer[measure]}`;
    const unmoved = new Set(earlier.map(stateOf)).intersection(new Set(later.map(stateOf)));
    const moved = [...earlier, ...later].filter((writer) => !unmoved.has(stateOf(writer)));
    return [...new Set(moved.map(({ callId }) => callId))];
  }
  return { wrote: movedIn('activity'), ran: movedIn('ran') };
}
