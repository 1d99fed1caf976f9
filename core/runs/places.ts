import type { RunTrigger } from '../../contracts/runs.ts';

// How a workspace's places for runs are shared out.

/** Somebody is waiting at a screen. Runs from anywhere else fill only a share of the places that these leave. */
export const ATTENDED: RunTrigger[] = ['console', 'cli', 'channel'];
const UNATTENDED_SHARE = 0.8;
/** A member holds at most this many places for each that stays free: of 100, one gets 80 and the next 16. */
const HELD_PER_FREE = 4;

export interface Asker {
  memberId: string;
  trigger: RunTrigger;
}

export interface Places {
  limit: number;
  /** Whether more than one member can start runs. */
  isShared: boolean;
  /** One for each run at work. */
  taken: Asker[];
}

/**
 * Whoever holds many stops while places are still free. So a newcomer starts at once, and as runs end, members who
 * all want more come to hold equal shares.
 */
export function hasPlaceFor(places: Places, asker: Asker): boolean {
  const free = countFree(places, isAttended(asker));
  const held = heldBy(places, asker);
  if (held.length === 0) return free > 0;
  // The last place is for a member who has none.
  const spare = places.isShared ? free - 1 : free;
  // A member can still chat beside their own flood from the CLI, and their schedules run beside their script.
  if (!held.some(({ trigger }) => trigger === asker.trigger)) return spare > 0;
  return held.filter((run) => isAttended(run) === isAttended(asker)).length < HELD_PER_FREE * spare;
}

/** Of those that wait, oldest first, the ones to start: attended runs first, and then those of whoever holds the fewest. */
export function chooseNext<Run extends Asker>(places: Places, waiting: Run[], most: number): Run[] {
  const chosen: Run[] = [];
  while (chosen.length < most) {
    const now = { ...places, taken: [...places.taken, ...chosen] };
    const [next] = waiting
      .filter((run) => !chosen.includes(run) && hasPlaceFor(now, run))
      .map((run) => ({ run, rank: Number(!isAttended(run)), held: heldBy(now, run).length }))
      .sort((a, b) => a.rank - b.rank || a.held - b.held);
    if (!next) break;
    chosen.push(next.run);
  }
  return chosen;
}

export function heldBy({ taken }: Places, { memberId }: Asker): Asker[] {
  return taken.filter((run) => run.memberId === memberId);
}

export function isAttended({ trigger }: Asker): boolean {
  return ATTENDED.includes(trigger);
}

function countFree({ limit, taken }: Places, forAttended: boolean): number {
  const attended = taken.filter(isAttended).length;
  const unattended = taken.length - attended;
  const left = limit - attended;
  const share = Math.min(left, Math.max(1, Math.floor(left * UNATTENDED_SHARE)));
  if (!forAttended) return share - unattended;
  // Helpers can take unattended work past its share, which must not use up the places left to people.
  return left - Math.min(unattended, Math.max(1, Math.floor(limit * UNATTENDED_SHARE)));
}
