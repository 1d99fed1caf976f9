import type { FastifyRequest } from 'fastify';
import type { Services } from '../core/platform/services.ts';
import type { Actor } from '../core/tenancy/actor.ts';
import { identify } from './authentication.ts';

export interface AccessWatch extends Disposable {
  /** Aborts when the asker may no longer have what they opened, or when that cannot be checked. */
  lost: AbortSignal;
  /** Resolves when no check is under way. Wait for it before sending anything. */
  settled(): Promise<unknown>;
}

/** An expiry sends no notification. */
const RECHECK_MS = 30_000;

/** For an answer that stays open. `check` is asked again whenever rights have changed, and refuses by throwing. */
export function watchAccess(
  services: Pick<Services, 'db' | 'notifications'>,
  request: FastifyRequest,
  check: (actor: Actor) => Promise<unknown>,
): AccessWatch {
  return watchRights(services, request.actor, async () => check(await identify(services, request)));
}

/** The same, for a member who has shown neither a key nor a session. */
export function watchRights(
  services: Pick<Services, 'notifications'>,
  { userId, workspaceId }: Actor,
  check: () => Promise<unknown>,
): AccessWatch {
  const lost = new AbortController();
  let checking: Promise<unknown> = Promise.resolve();
  function recheck(): void {
    checking = checking.then(check).catch(() => lost.abort());
  }

  const held = new DisposableStack();
  held.use(services.notifications.listen('perdure_access', userId, recheck));
  held.use(services.notifications.listen('perdure_access', workspaceId, recheck));
  held.use(setInterval(recheck, RECHECK_MS));
  // For a change between the request's own check and the listening.
  recheck();
  return { lost: lost.signal, settled: () => checking, [Symbol.dispose]: () => held.dispose() };
}
