import { Refusal } from '../platform/errors.ts';
import type { Services } from '../platform/services.ts';
import { restoreSnapshot } from '../snapshots/index.ts';
import { connectAgent, type AgentConnection } from './agent-connection.ts';
import type { Report, SandboxBackend } from './backends/backend.ts';
import { attachEgress } from './egress.ts';
import { servePrograms } from './on-need/serve.ts';
import { claim, place, updateHeld, type Placement } from './placement.ts';
import { openReadOnlyFolders, type ReadOnlyFolders } from './read-only.ts';
import { createSaver, type Saver } from './saver.ts';
import { limitsOf } from './settings.ts';

/** A sandbox that runs on this host, with its files in place. */
export interface OpenSandbox {
  placement: Placement;
  connection: AgentConnection;
  saver: Saver;
  readOnly: ReadOnlyFolders;
}

export interface OpenDeps extends Pick<Services, 'config' | 'db' | 'objects' | 'log'> {
  hostId: string;
  backend: SandboxBackend;
}

export interface Replacement {
  snapshotId: string | null;
}

/** Attaches to the sandbox if it runs, restarts it on its local files if it has them, and otherwise restores it. */
export async function openSandbox(
  deps: OpenDeps,
  found: Placement,
  { report = () => {}, replacement }: { report?: Report; replacement?: Replacement },
): Promise<OpenSandbox> {
  const { db, backend, hostId } = deps;
  let placement = found;
  if (found.state !== 'restoring' && !(await backend.list()).some(({ id }) => id === found.id)) {
    // Its local files are gone, which is no different from its host being gone.
    await claim(db, found, hostId);
    placement = await place(db, found.id, hostId);
  }
  const { id, state, snapshotId, settings } = placement;
  const seed = state === 'restoring' && !snapshotId && !replacement ? placement.seed : null;
  if (state === 'restoring') await backend.destroy(id);
  await backend.start({ id, image: settings.image ?? undefined, limits: limitsOf(settings) }, report);
  const connection = await connectAgent(backend, id);
  try {
    if (state === 'restoring' && snapshotId) {
      await restoreSnapshot(deps, { snapshotId, connection }).catch((error: unknown) => {
        if (!replacement || !(error instanceof Refusal && error.code === 'damaged')) throw error;
        return restoreSnapshot(deps, { ...replacement, connection });
      });
    }
    if (seed) await restoreSnapshot(deps, { ...seed, connection });
    await Promise.all([attachEgress(deps, placement, connection), servePrograms(backend, connection)]);
    await updateHeld(db, placement, { state: 'running' });
  } catch (error) {
    connection.close();
    throw error;
  }
  const sandbox: OpenSandbox = {
    placement,
    connection,
    readOnly: openReadOnlyFolders(backend, id),
    saver: createSaver(deps, connection, placement, () => sandbox.placement),
  };
  // The last worker may have died between a step and its snapshot. The next change must not blur that one.
  if (state !== 'restoring') await sandbox.saver.saveFinished().catch(() => {});
  if (seed) await sandbox.saver.record({ kind: 'origin', title: 'Hand-over' }).catch(() => {});
  return sandbox;
}
