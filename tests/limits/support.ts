import { StartRun } from '../../contracts/runs.ts';
import { startRunIn } from '../../core/actions/start-run.ts';
import type { Database } from '../../core/platform/database.ts';
import type { Actor } from '../../core/tenancy/actor.ts';

/** A run from the CLI, in a database that no worker looks at. */
export async function startStored(db: Database, actor: Actor) {
  const request = StartRun.parse({ task: 'Go', trigger: 'cli' });
  return (await db.transaction().execute((tx) => startRunIn(tx, actor, request))).runId;
}
