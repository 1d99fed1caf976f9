import type { UseMutationResult } from '@tanstack/react-query';
import { toast } from 'sonner';
import { PerdureError } from '../../client/index.ts';
import { useAction } from './action.ts';
import type { Fields } from './merge.ts';
import { keyOf, queries, type Stale } from './queries.ts';

/** Writes a body that names what it was made from. */
export type Send<Value> = (body: Value & { seen: Fields | null }) => Promise<unknown>;

export interface Edit<Value> {
  /** As it was when the person began, or null for something new. */
  seen: object | null;
  mine: Value;
}

export interface Conflict {
  seen: Fields;
  mine: Fields;
  theirs: Fields;
  settle: (outcome: Fields | 'discard' | 'back') => void;
}

/** The root of the app listens, and shows each. */
export const conflicts: { show?: (conflict: Conflict) => void } = {};

/** Saves shared state. If someone else was first, the person decides. It gives false if they drop their own change. */
export function useSave<Value extends object>(
  send: Send<Value>,
  { done, quiet, refresh }: { done?: string; quiet?: boolean; refresh?: Stale } = {},
): UseMutationResult<boolean, Error, Edit<Value>> {
  async function save({ seen, mine }: Edit<Value>): Promise<boolean> {
    try {
      await send({ ...mine, seen: seen as Fields | null });
      return true;
    } catch (error) {
      const theirs = error instanceof PerdureError && error.current;
      if (!theirs || !seen) throw error;
      const versions = { seen, mine, theirs } as Omit<Conflict, 'settle'>;
      const outcome = await new Promise<Fields | string>((settle) => conflicts.show?.({ ...versions, settle }));
      if (outcome === 'back') throw error;
      return outcome !== 'discard' && save({ seen: theirs, mine: outcome as Value });
    }
  }
  // Much follows from a setting, and saves are rare, so by default all that is shown is loaded again.
  async function onSuccess(saved: boolean): Promise<void> {
    await queries.invalidateQueries({ queryKey: refresh && keyOf(refresh) });
    if (saved && done) toast(done);
  }
  return useAction(save, { quiet, onSuccess });
}
