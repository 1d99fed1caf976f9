import type { FastifyInstance, FastifyRequest } from 'fastify';
import { LRUCache } from 'lru-cache';
import type { Config } from '../core/platform/config.ts';
import { RateLimited, Refusal } from '../core/platform/errors.ts';
import { networkOf } from '../core/team/rate-limit.ts';
import { isPublic } from './authentication.ts';
import { limitOpenRequests } from './open-requests.ts';

const MAX_NESTING = 100;
/** A caller who has been quiet may send this many seconds' worth at once. */
const BURST_SECONDS = 10;

/** Counted in this process, so that a refusal costs no query of its own. Add it after `requireMember`. */
export function limitCallers(api: FastifyInstance, config: Config): void {
  const { PERDURE_REQUESTS_PER_SECOND: rate, PERDURE_OPEN_REQUESTS: mostOpen } = config;
  const full = rate * BURST_SECONDS;
  // The caller who is dropped is the longest quiet, whose bucket has filled again.
  const buckets = new LRUCache<string, { requests: number; at: number }>({ max: 10_000 });
  const tooMany = `You have ${mostOpen} requests and streams open, which is the limit. Close some.`;
  const countOpen = limitOpenRequests(mostOpen, () => new RateLimited(tooMany, 1));

  api.addHook('onRequest', (request, reply, done) => {
    // It went away while it was being identified, so nothing would ever give its place back.
    if (reply.raw.closed) return done();
    const [caller, now] = [callerOf(request), performance.now()];
    const last = buckets.get(caller) ?? { requests: full, at: now };
    const requests = Math.min(full, last.requests + ((now - last.at) / 1000) * rate);
    if (requests < 1) throw new RateLimited(`You are over the limit of ${rate} requests a second.`, 1);
    const open = countOpen(caller);
    reply.raw.once('close', () => open[Symbol.dispose]());
    buckets.set(caller, { requests: requests - 1, at: now });
    done();
  });
}

function callerOf(request: FastifyRequest): string {
  return isPublic(request) ? networkOf(request.ip) : request.actor.memberId;
}

/** Validating and storing a value both recurse, and would run out of stack. */
export function limitNesting(api: FastifyInstance): void {
  api.addHook('preValidation', ({ body }, _reply, done) => {
    const message = `The request's JSON is nested more than ${MAX_NESTING} levels deep.`;
    done(nestsDeeperThan(body, MAX_NESTING) ? new Refusal('invalid', message) : undefined);
  });
}

function nestsDeeperThan(value: unknown, levels: number): boolean {
  if (typeof value !== 'object' || value === null || ArrayBuffer.isView(value)) return false;
  return levels === 0 || Object.values(value).some((inner) => nestsDeeperThan(inner, levels - 1));
}
