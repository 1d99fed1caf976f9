import { setTimeout as sleep } from 'node:timers/promises';
import type { ConnectorTest } from '../../contracts/connectors.ts';
import { notFound, Refusal } from '../platform/errors.ts';
import type { Services } from '../platform/services.ts';
import { enqueueJob, getJob } from '../sandboxes/jobs.ts';
import type { OpenSandbox } from '../sandboxes/open.ts';
import { ensureSandbox } from '../sandboxes/sandboxes.ts';
import { requireRole, type Actor } from '../tenancy/actor.ts';
import { getAccess, isStdio, listAccess, type Access, type Caller } from './access.ts';
import { findListing, recordCheck } from './listings.ts';
import type { ConnectorDeps, Link } from './mcp/link.ts';
import { stdioHostIn } from './stdio-host.ts';

const PATIENCE_MS = 180_000;
const POLL_MS = 200;

/** Connects as this member's runs would, and renews the list of tools that their next run begins with. */
export async function testConnector(
  services: Pick<Services, 'db' | 'config' | 'outbox'>,
  actor: Actor,
  name: string,
): Promise<ConnectorTest> {
  const { db } = services;
  requireRole(actor, 'member', 'test a connector');
  const access = (await listAccess(db, actor)).find((candidate) => candidate.name === name);
  if (!access) throw notFound('enabled connector', name);
  const failure = isStdio(access)
    ? await askWorker(services, actor, access)
    : await check(services, { access, asker: actor }).then(() => null);
  const { status, problem, listingId } = await getAccess(db, actor, access);
  const nothing = { server: null, tools: [], setAside: [] };
  if (failure || !status) {
    return { status: 'failing', problem: failure ?? `${name} was changed during the test. Test it again.`, ...nothing };
  }
  const listing = status === 'ready' && listingId ? await findListing(db, listingId) : undefined;
  return { status, problem, ...nothing, ...listing };
}

/** Only a worker reaches a sandbox. Returns why it could not try, if it could not. */
async function askWorker(
  { db, outbox }: Pick<Services, 'db' | 'outbox'>,
  actor: Actor,
  access: Access,
): Promise<string | null> {
  const { id } = await db.transaction().execute(async (tx) => {
    const sandboxId = await ensureSandbox(tx, {
      workspaceId: actor.workspaceId,
      ownerKind: 'member',
      ownerId: actor.memberId,
    });
    return enqueueJob(tx, actor, sandboxId, { kind: 'test-connector', connectorId: access.id });
  });
  outbox.flush();
  for (const end = Date.now() + PATIENCE_MS; Date.now() < end; await sleep(POLL_MS)) {
    const { status, error } = await getJob(db, actor, id);
    if (status !== 'pending') return error;
  }
  return 'Your sandbox has not answered in three minutes. `perdure doctor` checks the worker.';
}

/** The worker's part of the test of a stdio server. */
export async function testInSandbox(
  deps: ConnectorDeps,
  caller: Caller,
  id: string,
  sandbox: OpenSandbox,
): Promise<void> {
  const [access] = await listAccess(deps.db, caller, { id });
  if (!access) throw new Refusal('not_found', 'That connector is not enabled in this workspace.');
  await check(deps, { access, asker: caller, place: await stdioHostIn(deps, caller, sandbox) });
}

async function check(deps: ConnectorDeps, link: Link): Promise<void> {
  const { inspectOnce } = await import('./mcp/inspect.ts');
  await recordCheck(deps.db, link.access, await inspectOnce(deps, link));
}
