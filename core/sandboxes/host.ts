import { join } from 'node:path';
import { tryLock } from '../../launcher/lock.js';
import type { Chore } from '../platform/chores.ts';
import { now, secondsFromNow } from '../platform/database.ts';
import { messageOf, Refusal } from '../platform/errors.ts';
import type { Services } from '../platform/services.ts';
import type { AgentConnection } from './agent-connection.ts';
import type { SandboxBackend } from './backends/backend.ts';
import { mayPassCap } from './fair-share.ts';
import { takeHostId } from './host-ids.ts';
import { hostQueue, renewLease } from './placement.ts';
import { SANDBOX_ID_PREFIX } from './sandboxes.ts';
import { Slot, type IdleState } from './slot.ts';
import { isThrowaway, openThrowaways, type UseThrowaway } from './throwaway.ts';
import { watchLimits } from './watch-limits.ts';

/** The sandboxes of this worker's data folder. They outlive the worker: a new one finds them again. */
export interface SandboxHost extends Disposable {
  id: string;
  /** Where activities go that need a sandbox of this host. */
  queue: string;
  slot(sandboxId: string): Slot;
  throwaway: UseThrowaway;
  chores: Chore[];
  /** For a worker that is leaving, perhaps for good. */
  saveAll(): Promise<void>;
}

const KEEP_STOPPED_SECONDS = 24 * 3600;

export async function openSandboxHost(
  services: Pick<Services, 'config' | 'db' | 'objects' | 'log'>,
  backend: SandboxBackend,
): Promise<SandboxHost> {
  const { config, db, log } = services;
  claimHome(config.PERDURE_HOME);
  const hostId = await takeHostId(config.PERDURE_HOME, backend.name);
  const slots = new Map<string, Slot>();
  const starting = new Set<string>();
  const throwaways = openThrowaways(backend);
  const held = db.selectFrom('sandboxes').select('id').where('hostId', '=', hostId);

  function slot(sandboxId: string): Slot {
    const found = slots.get(sandboxId) ?? new Slot({ ...services, hostId, backend, makeRoom }, sandboxId);
    slots.set(sandboxId, found);
    return found;
  }

  /** Least recently used first. One with a command under way is in use, even while no worker is attached to it. */
  async function findUnused(state: 'running' | 'stopped', seconds: number): Promise<string[]> {
    const rows = await held
      .where('state', 'in', state === 'running' ? ['running', 'restoring'] : ['stopped'])
      .where('lastUsedAt', '<=', secondsFromNow(-seconds))
      .where('id', 'not in', db.selectFrom('sandboxChanges').select('sandboxId').where('state', '=', 'running'))
      .orderBy('lastUsedAt')
      .execute();
    const unused = rows.map(({ id }) => id).filter((id) => !slots.get(id)?.busy);
    const watched = unused.filter((id) => state === 'running' && slots.get(id)?.watchedWithin(seconds));
    // An open preview or terminal keeps a sandbox from idling. At the cap it goes last: a forgotten tab must not stall runs.
    return [...unused.filter((id) => !watched.includes(id)), ...(seconds === 0 ? watched : [])];
  }

  async function makeRoom(sandboxId: string): Promise<void> {
    const running = (await backend.list()).filter((sandbox) => sandbox.running).map(({ id }) => id);
    if (running.includes(sandboxId)) return;
    for (const id of starting) if (!slot(id).busy) starting.delete(id);
    const others = new Set([...running, ...starting].filter((id) => id !== sandboxId && !isThrowaway(id)));
    starting.add(sandboxId);
    if (others.size < config.PERDURE_SANDBOXES_PER_HOST) return;
    const unused = (await findUnused('running', 0)).find((id) => others.has(id));
    if (unused) return putAway(unused, 'stopped');
    if (await mayPassCap(db, sandboxId, others, config.PERDURE_SANDBOXES_PER_HOST)) return;
    starting.delete(sandboxId);
    throw new Refusal('unavailable', `All ${config.PERDURE_SANDBOXES_PER_HOST} sandboxes of this host are in use.`);
  }

  async function putAway(sandboxId: string, rest: IdleState): Promise<void> {
    if (slot(sandboxId).busy) return;
    await slot(sandboxId)
      .putAway(rest)
      .catch(async (error: unknown) => {
        log.warn({ sandboxId, reason: messageOf(error) }, 'A sandbox keeps its local files, since they are not saved');
        // Counted as a use, so that the next try comes after another idle period and not at once.
        await db.updateTable('sandboxes').set({ lastUsedAt: now }).where('id', '=', sandboxId).execute();
      });
  }

  async function putAwayIdle(): Promise<void> {
    for (const id of await findUnused('running', config.PERDURE_SANDBOX_IDLE_SECONDS)) await putAway(id, 'stopped');
    for (const id of await findUnused('stopped', KEEP_STOPPED_SECONDS)) await putAway(id, 'away');
  }

  /** After a crash or an outage, where no run is left to ask for it. */
  async function saveOverdue(seconds = 5): Promise<void> {
    const overdue = db
      .selectFrom('sandboxChanges')
      .select('sandboxId')
      .where('state', '=', 'finished')
      .where('finishedAt', '<', secondsFromNow(-seconds));
    for (const { id } of await held.where('saveError', 'is', null).where('id', 'in', overdue).execute()) {
      await slot(id).use(({ saver }) => saver.saveFinished());
    }
  }

  async function reapOrphans(): Promise<void> {
    const all = (await backend.list()).map(({ id }) => id);
    await throwaways.reap(all);
    const local = all.filter((id) => id.startsWith(`${SANDBOX_ID_PREFIX}_`));
    const ours = new Set((await held.execute()).map(({ id }) => id));
    for (const id of local) if (!ours.has(id)) await slot(id).reapIfOrphaned();
    for (const [id, unused] of slots) if (!unused.busy && !unused.connection) slots.delete(id);
  }

  /** A server left running in a sandbox has no network until a worker is attached, and no run may ask for that. */
  let reattached = false;
  async function reattach(): Promise<void> {
    if (reattached) return;
    const ours = new Set((await held.where('state', '=', 'running').execute()).map(({ id }) => id));
    const alive = (await backend.list()).filter(({ id, running }) => running && ours.has(id));
    reattached = true;
    await Promise.allSettled(alive.map(({ id }) => slot(id).use(() => Promise.resolve())));
  }

  const watch = watchLimits(services, backend);
  const connected = (): Map<string, AgentConnection> =>
    new Map([...slots].flatMap(([id, { connection }]) => (connection ? [[id, connection]] : [])));

  const renew = (): Promise<void> => renewLease(db, hostId, config.PERDURE_LEASE_SECONDS);
  await renew();
  return {
    id: hostId,
    queue: hostQueue(hostId),
    slot,
    throwaway: throwaways.use,
    saveAll: () => saveOverdue(0),
    chores: [
      { name: 'renew the lease', seconds: config.PERDURE_LEASE_SECONDS / 6, run: renew },
      { name: 'put idle sandboxes away', seconds: Math.min(config.PERDURE_SANDBOX_IDLE_SECONDS, 30), run: putAwayIdle },
      { name: 'attach to running sandboxes', seconds: 5, run: reattach },
      { name: "watch sandboxes' limits", seconds: 2, run: () => watch(connected()) },
      { name: 'save overdue changes', seconds: 5, run: saveOverdue },
      { name: 'reap orphaned sandboxes', seconds: Math.min(config.PERDURE_LEASE_SECONDS, 10), run: reapOrphans },
    ],
    [Symbol.dispose]() {
      for (const open of slots.values()) open.disconnect();
    },
  };
}

/** Until this process ends. Two workers on one folder would each stop and restore the other's sandboxes. */
function claimHome(home: string): void {
  if (tryLock(join(home, 'worker.lock'))) return;
  const advice = 'Give each worker its own PERDURE_HOME. For a command to reach a running server, set PERDURE_URL.';
  throw new Refusal('conflict', `Another worker is using ${home}. ${advice}`);
}
