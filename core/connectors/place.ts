import type { OpenSandbox } from '../sandboxes/open.ts';
import { findSecrets, secretVariables } from '../secrets/usable.ts';
import type { Caller } from './access.ts';
import type { ConnectorDeps, Place } from './mcp/link.ts';

export async function placeIn(
  { db }: ConnectorDeps,
  caller: Caller,
  { connection, placement }: OpenSandbox,
): Promise<Place> {
  const secrets = secretVariables(placement, await findSecrets(db, caller));
  return { connection, environment: { ...placement.settings.environment, ...secrets } };
}
