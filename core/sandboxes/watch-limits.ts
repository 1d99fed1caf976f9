import { statfs } from 'node:fs/promises';
import { GRACE_BYTES, roomOn } from '../../contracts/disk-room.ts';
import { LimitsReport, type LimitsRequest } from '../../contracts/sandbox-protocol.ts';
import type { Services } from '../platform/services.ts';
import { storable } from '../platform/text.ts';
import { chosenSetting, withDefaults } from '../tenancy/settings.ts';
import { SandboxLost, type AgentConnection } from './agent-connection.ts';
import type { SandboxBackend } from './backends/backend.ts';
import { limitsOf } from './settings.ts';

const ANSWER_SECONDS = 5;
const UNGUARDED =
  "The sandbox's programs were stopped, since the host's disk was filling up and the sandbox did not say what it holds. Its files are kept.";

/**
 * Gives each sandbox's guard its limit, and keeps what it reports for people to see. A sandbox whose guard is
 * frozen, or older than guards, is stopped if the disk's reserve is being eaten.
 */
export function watchLimits(
  { config, db, log }: Pick<Services, 'config' | 'db' | 'log'>,
  backend: SandboxBackend,
): (connections: Map<string, AgentConnection>) => Promise<void> {
  const readRoom = async (): Promise<number> => roomOn(await statfs(config.PERDURE_HOME)).roomBytes;
  let roomBefore = -Infinity;

  async function ask(id: string, connection: AgentConnection, json: LimitsRequest): Promise<string | null | undefined> {
    try {
      const request = { method: 'POST', path: '/limits', json, seconds: ANSWER_SECONDS } as const;
      const { warning } = await connection.json(request, LimitsReport);
      return warning && storable(warning);
    } catch (error) {
      const room = await readRoom();
      if (error instanceof SandboxLost || room >= 0 || room > roomBefore - GRACE_BYTES) return undefined;
      log.warn({ sandboxId: id }, 'A sandbox is stopped, since the disk is filling up and its guard does not answer');
      await backend.stop(id);
      return UNGUARDED;
    }
  }

  return async (connections) => {
    if (connections.size === 0) return;
    const room = await readRoom();
    const rows = await db
      .selectFrom('sandboxes')
      .select(['id', 'warning', chosenSetting('sandbox', 'sandboxes.workspaceId').as('settings')])
      .where('id', 'in', [...connections.keys()])
      .execute();
    const asked = rows.map(async ({ id, warning: known, settings }) => {
      const connection = connections.get(id);
      const warning =
        connection && (await ask(id, connection, { diskMb: limitsOf(withDefaults('sandbox', settings)).diskMb }));
      if (warning === undefined || warning === known) return;
      await db.updateTable('sandboxes').set({ warning }).where('id', '=', id).execute();
    });
    await Promise.all(asked).finally(() => (roomBefore = room));
  };
}
