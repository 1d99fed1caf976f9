import type { Database } from '../platform/database.ts';
import { Refusal } from '../platform/errors.ts';
import type { AgentConnection } from './agent-connection.ts';
import type { SandboxHost } from './host.ts';

export function sandboxAsleep(): Refusal {
  return new Refusal('conflict', 'The sandbox has been stopped, which ended every program in it.');
}

/** The connection to a sandbox that runs on this host. Unlike a use, this neither wakes it nor waits for a turn. */
export async function reachRunning(
  { db, sandboxes }: { db: Database; sandboxes: SandboxHost },
  sandboxId: string,
): Promise<AgentConnection> {
  const { connection } = sandboxes.slot(sandboxId);
  if (connection) return connection;
  const held = await db
    .selectFrom('sandboxes')
    .select('id')
    .where((eb) => eb.and({ id: sandboxId, hostId: sandboxes.id, state: 'running' }))
    .executeTakeFirst();
  if (!held) throw sandboxAsleep();
  const slot = sandboxes.slot(sandboxId);
  // It may be on its way to being put away, and a use would bring it back.
  if (slot.busy) throw new Refusal('unavailable', 'The sandbox is starting or stopping. Try again shortly.');
  return slot.use((sandbox) => Promise.resolve(sandbox.connection));
}
