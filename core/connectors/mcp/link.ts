import type { GuardDeps } from '../../egress/guard.ts';
import type { Asker } from '../../egress/refusals.ts';
import type { Database } from '../../platform/database.ts';
import type { AgentConnection } from '../../sandboxes/agent-connection.ts';
import type { Access } from '../access.ts';

export type ConnectorDeps = GuardDeps & { db: Database };

/** Where a stdio server runs. */
export interface StdioHost {
  connection: AgentConnection;
  /** What a command there would get, placeholders for secrets included. */
  environment: Record<string, string>;
}

/** Who reaches which server. A session outlasts a call, and is given each call's. */
export interface Link {
  access: Access;
  asker: Asker;
  place?: StdioHost;
}
