import { sql } from 'kysely';
import type { Transaction } from '../platform/database.ts';
import { Refusal } from '../platform/errors.ts';
import { lockByName } from '../platform/locks.ts';

const MAX_IN_WORKSPACE = { schedule: 5000, trigger: 1000, webhook: 100 };

/** Call it before adding one. A yes holds until the commit, so that two requests cannot both take the last place. */
export async function requireRoom(
  tx: Transaction,
  workspaceId: string,
  kind: keyof typeof MAX_IN_WORKSPACE,
): Promise<void> {
  await lockByName(tx, `automations ${workspaceId}`);
  const rows = kind === 'webhook' ? sql`webhooks where` : sql`automations where kind = ${kind} and`;
  const most = MAX_IN_WORKSPACE[kind];
  const last = await sql`select from ${rows} workspace_id = ${workspaceId} offset ${most - 1} limit 1`.execute(tx);
  if (last.rows.length === 0) return;
  const problem = `The workspace has ${most.toLocaleString('en')} ${kind}s, which is the limit.`;
  throw new Refusal('conflict', `${problem} Delete some that are no longer needed.`);
}
