import type { OpenSandbox } from '../sandboxes/open.ts';
import { findSecrets, secretVariables } from '../secrets/usable.ts';
import type { Caller } from './access.ts';
import type { ConnectorDeps, StdioHost } from './mcp/link.ts';

export async function stdioHostIn(
  { db }: ConnectorDeps,
  caller: Caller,
  { connection, placement }: OpenSandbox,
): Promise<StdioHost> {
  const secrets = secretVariables(placement, await findSecrets(db, caller));
  return { connection, environment: { ...placement.settings.environment, ...secrets } };
}
