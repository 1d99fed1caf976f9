import type { Connector } from '../../contracts/connectors.ts';
import type { Database } from '../platform/database.ts';
import { notFound } from '../platform/errors.ts';
import type { Actor } from '../tenancy/actor.ts';
import { isStdio, lacksGrant, listAccess, type Access } from './access.ts';
import { seesAllConnectors } from './grants.ts';
import { serverOf } from './installation.ts';

/** Those of the workspace. Admins also see what the organization has installed and they could enable. */
export async function listConnectors(db: Database, actor: Actor): Promise<Connector[]> {
  const { organizationId, workspaceId, memberId } = actor;
  const isAdmin = seesAllConnectors(actor);
  const [installed, enabled, grants] = await Promise.all([
    db.selectFrom('connectors').selectAll().where('organizationId', '=', organizationId).orderBy('name').execute(),
    listAccess(db, actor),
    db
      .selectFrom('connectorGrants')
      .select(['connectorId', 'scope', 'kind', 'createdAt'])
      .where('ownerId', 'in', [organizationId, workspaceId, memberId])
      .orderBy('scope')
      .execute(),
  ]);
  const listings = await db
    .selectFrom('connectorListings')
    .select(['id', 'toolCount'])
    .where('id', 'in', ['', ...enabled.flatMap(({ listingId }) => listingId ?? [])])
    .execute();

  return installed.flatMap(({ id, name, settings }): Connector | [] => {
    const access = enabled.find((candidate) => candidate.id === id);
    if (!access && !isAdmin) return [];
    return {
      name,
      description: settings.description ?? '',
      kind: isStdio({ settings }) ? 'stdio' : 'remote',
      server: serverOf(settings),
      auth: settings.auth ?? null,
      headerNames: settings.headerNames ?? [],
      settings: isAdmin ? settings : null,
      credentials: access?.credentials ?? null,
      grants: grants
        .filter(({ connectorId }) => connectorId === id)
        .map(({ scope, kind, createdAt }) => ({ scope, kind, createdAt: createdAt.toISOString() })),
      status: statusOf(access),
      problem: access?.problem ?? null,
      toolCount: listings.find((listing) => listing.id === access?.listingId)?.toolCount ?? null,
    };
  });
}

export async function getConnector(db: Database, actor: Actor, name: string): Promise<Connector> {
  const connector = (await listConnectors(db, actor)).find((candidate) => candidate.name === name);
  if (!connector) throw notFound('connector', name);
  return connector;
}

function statusOf(access: Access | undefined): Connector['status'] {
  if (!access) return 'disabled';
  return lacksGrant(access) ? 'needs_grant' : (access.status ?? 'untested');
}
