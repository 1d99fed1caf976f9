import { setTimeout as sleep } from 'node:timers/promises';
import { againIf, type Chore, type DueIn } from '../platform/chores.ts';
import { now, secondsFromNow } from '../platform/database.ts';
import { newId } from '../platform/ids.ts';
import type { Services } from '../platform/services.ts';
import type { ChannelRow } from './channels.ts';
import type { Lease } from './session.ts';

interface Held {
  revision: number;
  ending: AbortController;
  served: Promise<void>;
  /** By `performance.now()`, and never later than by Postgres's clock. */
  until: number;
}

/** Nobody answers for this long after a worker dies, so it is shorter than a sandbox's. */
const LONGEST_LEASE_SECONDS = 10;
const PARTING_MS = 1000;

/** Takes each enabled channel that no worker has, and serves it for as long as the lease can be renewed. */
export function holdChannels(services: Services): AsyncDisposable & { chore: Chore } {
  const { db, config, log } = services;
  const seconds = Math.min(config.PERDURE_LEASE_SECONDS, LONGEST_LEASE_SECONDS);
  const holder = newId('wrk');
  const held = new Map<string, Held>();
  let closed = false;

  function serve(channel: ChannelRow, until: number): void {
    const ending = new AbortController();
    const lease: Lease = {
      signal: ending.signal,
      assertHeld() {
        if (performance.now() > mine.until) ending.abort();
        ending.signal.throwIfAborted();
      },
    };
    const served = import('./serve.ts')
      .then(({ serveChannel }) => serveChannel(services, channel, lease))
      .catch((error: unknown) => log.error({ channelId: channel.id, err: error }, 'A channel failed'))
      .finally(() => held.delete(channel.id));
    const mine: Held = { revision: channel.revision, ending, served, until };
    held.set(channel.id, mine);
  }

  async function renew(): Promise<DueIn> {
    if (closed) return null;
    const until = performance.now() + seconds * 1000;
    const leased = await db
      .updateTable('channels')
      .set((eb) => ({
        holder,
        leasedUntil: secondsFromNow(seconds),
        connected: eb
          .and([eb('connected', '=', true), eb('holder', 'is not distinct from', holder)])
          .$castTo<boolean>(),
      }))
      .where('enabled', '=', true)
      .where((eb) => eb.or([eb('holder', '=', holder), eb('holder', 'is', null), eb('leasedUntil', '<', now)]))
      .returningAll()
      .execute();
    for (const [id, mine] of held) {
      if (leased.some((channel) => channel.id === id && channel.revision === mine.revision)) mine.until = until;
      else mine.ending.abort();
    }
    for (const channel of leased) if (!held.has(channel.id) && !closed) serve(channel, until);
    // Another worker's lease may run out.
    const enabled = db.selectFrom('channels').select('id').where('enabled', '=', true).limit(1);
    return againIf(leased.length > 0 || (await enabled.execute()).length > 0);
  }

  return {
    chore: { name: 'hold channels', seconds: Math.min(1, seconds / 4), wakeOn: ['channels'], run: renew },
    async [Symbol.asyncDispose]() {
      closed = true;
      if (held.size === 0) return;
      for (const { ending } of held.values()) ending.abort();
      await Promise.race([Promise.all([...held.values()].map(({ served }) => served)), sleep(PARTING_MS)]);
      const release = db.updateTable('channels').set({ holder: null, connected: false }).where('holder', '=', holder);
      await Promise.race([release.execute().catch(() => {}), sleep(PARTING_MS)]);
    },
  };
}
