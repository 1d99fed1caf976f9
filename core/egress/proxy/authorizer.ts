import { recordAudit } from '../../audit/record.ts';
import { now, type Database } from '../../platform/database.ts';
import { Refusal } from '../../platform/errors.ts';
import { findSecrets, secretsFor, type SandboxOwner, type StoredSecret } from '../../secrets/usable.ts';
import { showDestination, type Destination } from '../destination.ts';
import { admitChange, ChangeRefusal } from '../git/changes.ts';
import { holderOf } from '../git/passes.ts';
import type { GitRequest } from '../git/requests.ts';
import { findGrants, markUsed } from '../grants.ts';
import { admit, NetworkRefusal, stillPasses, type GuardDeps, type Passage } from '../guard.ts';
import { auditRefusal, keepRefusal, keepRefused, type Asker } from '../refusals.ts';
import { getNetworkPolicy } from '../rules.ts';
import type { Traffic } from '../upstream.ts';
import { secretsAt } from './swap.ts';

export interface ProxiedSandbox extends SandboxOwner {
  /** Undefined once another host has it. */
  inspect(): Promise<SandboxLease | undefined>;
}

export interface SandboxLease {
  /** How long no other host can take it, at least. */
  leaseSeconds: number;
  /** Those with a call under way in it. */
  runs: { runId: string; memberId: string }[];
}

export interface Permit {
  passage: Passage;
  /** Those that this host may receive. */
  secrets: StoredSecret[];
  recordUse(secret: StoredSecret): Promise<void>;
  /** Before a request is given a secret. Throws if it changes something at a git host and may not. */
  admitChange(request: GitRequest, proxyAuthorization: string | undefined): Promise<void>;
}

/** Decides for one sandbox, on what Postgres says at that moment. */
export interface Authorizer extends Disposable {
  /** An `earlier` passage to the same place is kept while the rules allow, and its name not looked up again. */
  authorize(destination: Destination, traffic: Traffic, earlier?: Passage): Promise<Permit>;
  /** Calls `cut` once the passage no longer passes. Returns the function that ends the watch. */
  watch(passage: Passage, cut: () => void): () => void;
}

const REVIEW_MS = 1000;
const SHORTEST_TRUST_MS = 5000;
const AUDIT_WINDOW_MS = 60_000;
const AUDITED_REFUSALS = 100;

export function createAuthorizer(deps: GuardDeps & { db: Database }, sandbox: ProxiedSandbox): Authorizer {
  const { db } = deps;
  const { id: sandboxId, workspaceId } = sandbox;
  const owner = sandbox.ownerKind === 'member' ? sandbox.ownerId : null;
  const watched = new Map<() => void, Passage>();
  const [firstRefusal, firstUse] = [oncePerWindow(AUDITED_REFUSALS), oncePerWindow(Infinity)];
  let trustedUntil = 0;

  const readState = shared(async () => {
    const began = performance.now();
    const [lease, policy, secrets] = await Promise.all([
      sandbox.inspect(),
      getNetworkPolicy(db, sandbox),
      findSecrets(db, { workspaceId, memberId: owner }),
    ]);
    trustedUntil = lease ? began + Math.max(lease.leaseSeconds * 1000, SHORTEST_TRUST_MS) : 0;
    if (!lease) throw new Refusal('forbidden', 'This sandbox has moved to another host, so this copy has no network.');
    const { runs } = lease;
    const runIds = runs.map(({ runId }) => runId);
    const grants = await findGrants(db, sandboxId, runIds);
    const asker: Asker = { workspaceId, sandboxId, memberId: owner, ...(runs.length === 1 && runs[0]) };
    const grantFor = (destination: Destination) =>
      grants.find((grant) => grant.destination === showDestination(destination));
    return { policy, asker, runIds, grantFor, secrets: secretsFor(sandbox, secrets) };
  });

  async function recordRefusal(asker: Asker, refusal: NetworkRefusal): Promise<void> {
    if (firstRefusal(asker.runId, refusal.verdict.reason)) await auditRefusal(db, asker, refusal);
    await keepRefusal(db, asker, refusal);
  }

  async function recordChangeRefusal(asker: Asker, { change, verdict }: ChangeRefusal): Promise<void> {
    const details = { action: verdict.action, findings: verdict.findings, sandboxId };
    if (firstRefusal(asker.runId, change))
      await recordAudit(db, { ...asker, action: 'git.change-refused', target: change, details });
    await keepRefused(db, asker, { destination: change, verdict });
  }

  async function recordUse(asker: Asker, to: Destination, { id, name, scope }: StoredSecret): Promise<void> {
    const destination = showDestination(to);
    if (!firstUse(asker.runId, destination, id)) return;
    await recordAudit(db, {
      ...asker,
      action: 'secret.used',
      target: name,
      details: { scope, destination, sandboxId },
    });
    await db.updateTable('secrets').set({ lastUsedAt: now }).where('id', '=', id).execute();
  }

  async function review(): Promise<void> {
    const before = [...watched];
    // Cut off from Postgres, this host cannot know that it still holds the sandbox after its lease.
    if (performance.now() > trustedUntil) for (const [cut] of before) cut();
    const { policy, grantFor } = await readState();
    for (const [cut, passage] of before) if (!stillPasses(policy, passage, !!grantFor(passage.destination))) cut();
  }
  // A failed review leaves `trustedUntil` to run out.
  const timer = setInterval(() => watched.size > 0 && void review().catch(() => {}), REVIEW_MS).unref();

  return {
    async authorize(destination, traffic, earlier) {
      const { policy, asker, runIds, grantFor, secrets } = await readState();
      const grant = grantFor(destination);
      const passage =
        earlier && stillPasses(policy, earlier, !!grant)
          ? earlier
          : await admit(deps, { policy, destination, traffic, granted: !!grant }).catch(async (error: unknown) => {
              if (error instanceof NetworkRefusal) await recordRefusal(asker, error);
              throw error;
            });
      if (grant) await markUsed(db, grant);
      return {
        passage,
        secrets: secretsAt(destination, secrets),
        recordUse: (secret) => recordUse(asker, destination, secret),
        async admitChange(request, proxyAuthorization) {
          const sender = { workspaceId, sandboxId, runIds, holderId: holderOf(deps.config, proxyAuthorization) };
          await admitChange(db, sender, request).catch(async (error: unknown) => {
            if (error instanceof ChangeRefusal) await recordChangeRefusal(asker, error);
            throw error;
          });
        },
      };
    },
    watch(passage, cut) {
      watched.set(cut, passage);
      return () => watched.delete(cut);
    },
    [Symbol.dispose]: () => clearInterval(timer),
  };
}

/** Those who ask during one read share the next. Each gets a state newer than its question, for one read at a time. */
function shared<State>(read: () => Promise<State>): () => Promise<State> {
  let current: Promise<unknown> = Promise.resolve();
  let next: Promise<State> | undefined;
  return () => {
    next ??= current.then(() => {
      next = undefined;
      return read();
    });
    current = next.catch(() => {});
    return next;
  };
}

/** An install makes a thousand requests, which is one thing to an auditor. */
function oncePerWindow(most: number): (...key: unknown[]) => boolean {
  const seen = new Set<string>();
  let began = 0;
  return (...key) => {
    if (Date.now() - began > AUDIT_WINDOW_MS) {
      seen.clear();
      began = Date.now();
    }
    const size = seen.size;
    return size < most && seen.add(JSON.stringify(key)).size > size;
  };
}
