import { LRUCache } from 'lru-cache';
import { messageOf, Refusal } from '../platform/errors.ts';
import type { Services } from '../platform/services.ts';
import { matchesWildcard } from '../policy/wildcard.ts';
import { rootOf, type ActiveRun } from '../runs/active-run.ts';
import type { SandboxHost } from '../sandboxes/host.ts';
import { isStdio, lacksGrant, listAccess, type Access } from './access.ts';
import type { RunConnector } from './calls.ts';
import { connectorTools, type ConnectorTools } from './connector-tools.ts';
import { findListing, type Listing } from './listings.ts';
import type { Servers } from './mcp/servers.ts';
import { stdioHostIn } from './stdio-host.ts';

/** The connectors that a run began with, and what their servers had listed by then. */
export interface ConnectorSetup {
  connectors: (RunConnector & { listingId: string | null })[];
  /** A tool must match a pattern of each list: those of its run's role, and of the roles above. */
  roleTools: string[][];
  /** Tools that are no longer offered, since a provider refused a request that had them. */
  refused?: string[];
}

export interface Connectors {
  /** Undefined if the workspace has none. */
  freeze(run: ActiveRun): Promise<ConnectorSetup | undefined>;
  toolsOf(setup: ConnectorSetup): Promise<ConnectorTools>;
}

/** How long a run's start waits for a server that has never been asked. */
const FIRST_LISTING_MS = 15_000;
const FRESH_SECONDS = { remote: 300, stdio: 3600, failed: 60 };

export function createConnectors(
  services: Pick<Services, 'db' | 'config' | 'log' | 'notifications'>,
  sandboxes: SandboxHost,
): Connectors {
  const { db, log } = services;
  let loading: Promise<Servers> | undefined;
  const servers = (): Promise<Servers> =>
    (loading ??= import('./mcp/servers.ts').then(({ createServers }) => createServers(services)));
  const listings = new LRUCache<string, Listing>({
    max: 200,
    ignoreFetchAbort: true,
    fetchMethod: (id) => findListing(db, id),
  });

  /** Never fails: a server that does not answer must not cost the run its other tools. */
  async function renewListing(run: ActiveRun, access: Access): Promise<void> {
    const asker = { workspaceId: run.workspaceId, memberId: run.memberId };
    const link = { access, asker, conversationId: rootOf(run).conversationId };
    try {
      const mcp = await servers();
      if (!isStdio(access)) await mcp.list(link);
      else
        await sandboxes
          .slot(run.sandboxId)
          .use(async (open) => mcp.list({ ...link, place: await stdioHostIn(services, asker, open) }));
    } catch (error) {
      if (!(error instanceof Refusal))
        log.info({ connector: access.id, reason: messageOf(error) }, 'Tools were not listed');
    }
  }

  return {
    async freeze(run) {
      let all = await listAccess(db, run);
      if (all.length === 0) return undefined;
      const due = all.filter(isDue).map((access) => ({ access, renewal: renewListing(run, access) }));
      // Where there is a listing, the run begins with that, and the new one serves the next.
      const awaited = due.filter(({ access }) => !access.listingId).map(({ renewal }) => renewal);
      if (awaited.length > 0) {
        const late = Promise.withResolvers<void>();
        const neverAsked = due.some(({ access }) => access.status === null);
        using _timer = setTimeout(late.resolve, neverAsked ? FIRST_LISTING_MS : FIRST_LISTING_MS / 15);
        await Promise.race([Promise.all(awaited), late.promise]);
        all = await listAccess(db, run);
      }
      const connectors = all.map((access) => {
        const { id, name, settings, listingId } = access;
        return { id, name, description: settings.description ?? '', stdio: isStdio(access), listingId };
      });
      return { connectors, roleTools: [] };
    },

    async toolsOf({ connectors, roleTools, refused }) {
      const known = connectors.map(async ({ listingId, ...connector }) => ({
        ...connector,
        listing: listingId ? await listings.fetch(listingId) : undefined,
      }));
      const allows = (name: string): boolean =>
        roleTools.every((patterns) => patterns.some((pattern) => matchesWildcard(pattern, name)));
      return connectorTools({ ...services, servers }, await Promise.all(known), allows, refused);
    },
  };
}

export function narrowToRole(
  setup: ConnectorSetup | undefined,
  patterns: string[] | undefined,
): ConnectorSetup | undefined {
  return setup && patterns ? { ...setup, roleTools: [...setup.roleTools, patterns] } : setup;
}

function isDue(access: Access): boolean {
  const { status, checkedSecondsAgo } = access;
  const fresh = FRESH_SECONDS[status === 'ready' ? (isStdio(access) ? 'stdio' : 'remote') : 'failed'];
  return !lacksGrant(access) && (checkedSecondsAgo ?? Infinity) > fresh;
}
