import { rmSync, statfsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Cluster } from './cluster.ts';

export interface Fault {
  kind: string;
  target: string;
  from: number;
  until: number;
  /** Those whose commands it may have ended. */
  sandboxIds: string[];
}

export type Random = () => number;
type Strike = (cluster: Cluster, random: Random) => Promise<Partial<Fault> | undefined>;

export function seeded(seed: number): Random {
  let state = (seed * 7919) % 2_147_483_647 || 1;
  return () => (state = (state * 48_271) % 2_147_483_647) / 2_147_483_647;
}

export const pick = <T>(items: readonly T[], random: Random) => items[Math.floor(random() * items.length)]!;

/** Often longer than the five seconds after which a step is tried again. */
const lasting = (random: Random) => sleep(1000 + random() * 6000);

const OURS = ['api', 'second api', 'worker', 'second worker'];

function signal(pid: number | undefined, name: NodeJS.Signals): boolean {
  try {
    return pid !== undefined && process.kill(pid, name);
  } catch {
    return false;
  }
}

const ending =
  (targets: string[], name: NodeJS.Signals): Strike =>
  async (cluster, random) => {
    const target = pick(targets, random);
    return signal(cluster.pids()[target], name) ? { target } : undefined;
  };

const idsOn = async (backend: Cluster['backends']['first']) => (await backend.list()).map(({ id }) => id);

/** With how often each is drawn. One gives nothing if its target is not there to be hit. */
const STRIKES: Record<string, [weight: number, Strike]> = {
  'kill a process': [9, ending(OURS, 'SIGKILL')],
  'stop a process': [2, ending(OURS, 'SIGTERM')],
  'kill a service': [5, ending(['postgres', 'temporal', 'minio'], 'SIGKILL')],
  freeze: [
    7,
    async (cluster, random) => {
      const target = pick([...OURS, 'temporal', 'minio'], random);
      const pid = cluster.pids()[target];
      if (!signal(pid, 'SIGSTOP')) return undefined;
      await lasting(random);
      signal(pid, 'SIGCONT');
      return { target };
    },
  ],
  'cut off': [
    7,
    async ({ links }, random) => {
      const names = Object.keys(links);
      const cut = random() < 0.3 ? names : [pick(names, random)];
      const how = pick(['reset', 'silent'] as const, random);
      for (const name of cut) links[name]!.set(how);
      await lasting(random);
      for (const name of cut) links[name]!.set('open');
      return { target: `${cut.join(', ')} (${how})` };
    },
  ],
  'kill a sandbox': [
    7,
    async ({ backends }, random) => {
      const backend = pick(Object.values(backends), random);
      const victim = pick(
        (await backend.list()).filter(({ running }) => running),
        random,
      );
      if (!victim) return undefined;
      await backend.stop(victim.id);
      return { target: victim.id, sandboxIds: [victim.id] };
    },
  ],
  'fill a disk': [
    2,
    async ({ disk, hasOwnDisk, backends }, random) => {
      if (!hasOwnDisk) return undefined;
      const { bavail, bsize } = statfsSync(disk);
      try {
        writeFileSync(join(disk, 'filler'), Buffer.alloc((bavail + 256) * bsize));
      } catch {
        // Running out of room is the point.
      }
      await lasting(random);
      rmSync(join(disk, 'filler'), { force: true });
      return { target: 'second host', sandboxIds: await idsOn(backends.second) };
    },
  ],
  'lose a host': [
    1,
    async (cluster) => {
      const pid = cluster.pids()['second worker'];
      if (!signal(pid, 'SIGSTOP')) return undefined;
      const sandboxIds = await idsOn(cluster.backends.second);
      for (const id of sandboxIds) await cluster.backends.second.destroy(id);
      rmSync(join(cluster.disk, 'host-id'), { force: true });
      signal(pid, 'SIGKILL');
      return { target: 'second host', sandboxIds };
    },
  ],
};
const DECK = Object.entries(STRIKES).flatMap(([kind, [weight]]) => Array.from({ length: weight }, () => kind));

/** Resolves when the fault is over, though what it killed may still be starting. */
export async function strike(cluster: Cluster, random: Random): Promise<Fault> {
  for (;;) {
    const [kind, from] = [pick(DECK, random), Date.now()];
    const hit = await STRIKES[kind]![1](cluster, random);
    if (hit) return { kind, target: '', sandboxIds: [], from, until: Date.now(), ...hit };
    await sleep(100);
  }
}
