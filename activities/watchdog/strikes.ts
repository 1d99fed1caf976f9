import { WORKER_HARMED } from '../../contracts/workflows.ts';
import type { Harm } from '../../core/monitoring/entities.ts';
import type { Chore } from '../../core/platform/chores.ts';
import { secondsFromNow } from '../../core/platform/database.ts';
import type { Services } from '../../core/platform/services.ts';
import { readNote, writeNote } from './note.ts';

/** A block is seen directly. A worker may be killed from outside at a busy moment, so that takes one more. */
const ALLOWED: Record<Harm, number> = { blocked: 2, killed: 3 };
const DID: Record<Harm, string> = {
  blocked: 'kept a worker from all other work',
  killed: 'crashed a worker or used up its memory',
};
const KEEP_SECONDS = 24 * 3600;

export class Harmful extends Error {
  override readonly name = 'Harmful';
  readonly code = WORKER_HARMED;
}

export interface Strikes {
  /** Throws for work that has brought workers down too often. */
  refuseHarmful(work: string): void;
  /** Learns of what other workers have met. */
  chore: Chore;
}

/** Records what brought down the last worker of this home, before this one takes any work. */
export async function openStrikes({ db, config, log }: Pick<Services, 'db' | 'config' | 'log'>): Promise<Strikes> {
  const note = readNote(config.PERDURE_HOME);
  if (note) {
    log.error({ work: note.work, harm: note.harm }, 'The last worker went down in this work');
    await db
      .with('forgotten', (query) => query.deleteFrom('strikes').where('createdAt', '<', secondsFromNow(-KEEP_SECONDS)))
      .insertInto('strikes')
      .values(note)
      .onConflict((conflict) => conflict.doNothing())
      .execute();
  }
  writeNote(config.PERDURE_HOME);

  let known = new Map<string, { harm: Harm }[]>();
  async function load(): Promise<void> {
    const recent = db.selectFrom('strikes').where('createdAt', '>=', secondsFromNow(-KEEP_SECONDS));
    known = Map.groupBy(await recent.select(['work', 'harm']).execute(), ({ work }) => work);
  }
  await load();

  return {
    chore: { name: 'learn of harmful work', seconds: 0.25, wakeOn: ['strikes'], run: load },
    refuseHarmful(work) {
      const strikes = known.get(work) ?? [];
      const last = strikes.find(({ harm }) => strikes.length >= ALLOWED[harm]);
      if (!last) return;
      const advice =
        "Ask for it in another way or in smaller parts. The worker's log names the step, for a bug report.";
      throw new Harmful(`A step ${DID[last.harm]} ${strikes.length} times, so it was given up. ${advice}`);
    },
  };
}
