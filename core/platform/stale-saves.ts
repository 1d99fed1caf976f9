import { isDeepStrictEqual } from 'node:util';
import type { Seen } from '../../contracts/common.ts';
import { Refusal } from './errors.ts';

type Fields = Record<string, unknown>;

export class StaleSave extends Refusal {
  /** What is stored now, in the shape of the request's body. Null if it is gone. */
  readonly current: Fields | null;

  constructor(message: string, current: Fields | null) {
    super('conflict', message);
    this.current = current;
  }
}

/**
 * Refuses to replace `current` if that would undo a change which the writer has not seen. Call it under the write's lock.
 * A field that already is as wanted is no conflict, so a request may be sent again. Without `seen`, the last write wins.
 */
export function refuseStaleSave(seen: Seen, current: object | undefined, wanted: object): void {
  if (seen === undefined) return;
  const [before, now, after] = [asSent(seen), asSent(current), asSent(wanted)];
  const undone = Object.keys({ ...before, ...now }).filter(
    (field) => !isDeepStrictEqual(now[field], before[field]) && !isDeepStrictEqual(now[field], after[field]),
  );
  if (undone.length === 0) return;
  const happened = !current ? 'deleted this' : seen ? `changed ${undone.join(', ')}` : 'made this';
  throw new StaleSave(
    `Someone else has ${happened} meanwhile, so nothing was saved. Look at that, and save again.`,
    current ? now : null,
  );
}

/** The same, for a write that keeps the fields which it leaves out. */
export function refuseStaleChange(seen: Seen, current: object, changes: object): void {
  const written = asSent(changes);
  const narrow = (all: object): Fields =>
    Object.fromEntries(Object.entries(all).filter(([field]) => Object.hasOwn(written, field)));
  refuseStaleSave(seen && narrow(seen), narrow(current), changes);
}

/** Without the fields that are undefined, as a reader got it. */
function asSent(value: object | null | undefined): Fields {
  return JSON.parse(JSON.stringify(value ?? {})) as Fields;
}
