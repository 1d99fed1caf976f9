import type { Duplex, Readable } from 'node:stream';
import { sql } from 'kysely';
import type { SandboxLease } from '../egress/proxy/authorizer.ts';
import { openProxy, type ProxyDeps, type SandboxProxy } from '../egress/proxy/proxy.ts';
import type { Database } from '../platform/database.ts';
import type { AgentConnection } from './agent-connection.ts';
import { heldAs, type Placement } from './placement.ts';

/** Bounds the sockets and buffers that one sandbox can take from its worker. Further connections wait their turn. */
const MAX_CONNECTIONS = 128;

/** Gives the sandbox its network, for as long as this connection lasts and this host holds the sandbox. */
export async function attachEgress(deps: ProxyDeps, placement: Placement, connection: AgentConnection): Promise<void> {
  const proxy = await openProxy(deps, { ...placement, inspect: () => inspect(deps.db, placement) });
  await serveConnections(connection, proxy);
}

/** Resolves once commands can use the proxy. */
export async function serveConnections(connection: AgentConnection, proxy: SandboxProxy): Promise<void> {
  const knocks = await connection
    .request({ method: 'POST', path: '/egress', json: proxy.trust })
    .catch((error: unknown) => {
      proxy[Symbol.dispose]();
      throw error;
    });
  // Whatever ends this has broken the connection. Closing it makes the sandbox's next use open both anew.
  void answerKnocks(connection, knocks, proxy)
    .catch(() => {})
    .finally(() => {
      proxy[Symbol.dispose]();
      connection.close();
    });
}

/** The agent cannot open a stream, so it sends a byte for each connection that waits for one. */
async function answerKnocks(connection: AgentConnection, knocks: Readable, proxy: SandboxProxy): Promise<void> {
  const open = new Set<Duplex>();
  let vacancy = Promise.withResolvers<void>();
  for await (const chunk of knocks as AsyncIterable<Buffer>) {
    for (let waiting = chunk.length; waiting > 0; waiting--) {
      while (open.size >= MAX_CONNECTIONS) await (vacancy = Promise.withResolvers()).promise;
      const stream = await connection.join('/egress/next');
      if (!stream || stream.destroyed) continue;
      open.add(stream);
      stream.on('close', () => {
        open.delete(stream);
        vacancy.resolve();
      });
      proxy.serve(stream);
    }
  }
}

async function inspect(db: Database, placement: Placement): Promise<SandboxLease | undefined> {
  return db
    .selectFrom('sandboxes')
    .innerJoin('hosts', 'hosts.id', 'sandboxes.hostId')
    .select([
      sql<number>`extract(epoch from lease_expires_at - now())::float8`.as('leaseSeconds'),
      sql<SandboxLease['runs']>`(
        select coalesce(jsonb_agg(distinct jsonb_build_object('runId', runs.id, 'memberId', runs.member_id)), '[]')
        from sandbox_changes as changes join runs on runs.id = changes.run_id
        where changes.sandbox_id = sandboxes.id and changes.state = 'running'
      )`.as('runs'),
    ])
    .where(heldAs(placement))
    .executeTakeFirst();
}
