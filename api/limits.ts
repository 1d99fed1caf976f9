import type { FastifyInstance, FastifyRequest } from 'fastify';
import type { Config } from '../core/platform/config.ts';
import { RateLimited, Refusal } from '../core/platform/errors.ts';
import { networkOf } from '../core/team/rate-limit.ts';
import { isPublic } from './authentication.ts';

const MAX_NESTING = 100;
/** A caller who has been quiet may send this many seconds' worth at once. */
const BURST_SECONDS = 10;

interface Allowance {
  requests: number;
  refilledAt: number;
  open: number;
}

/** Counted in this process, so that a refusal costs no query of its own. Add it after `requireMember`. */
export function limitCallers(api: FastifyInstance, config: Config): void {
  const { PERDURE_REQUESTS_PER_SECOND: rate, PERDURE_OPEN_REQUESTS: mostOpen } = config;
  const allowances = new Map<string, Allowance>();
  const full = rate * BURST_SECONDS;

  function refill(allowance: Allowance): Allowance {
    const now = performance.now();
    allowance.requests = Math.min(full, allowance.requests + ((now - allowance.refilledAt) / 1000) * rate);
    allowance.refilledAt = now;
    return allowance;
  }
  const forgetIdle = setInterval(() => {
    for (const [caller, one] of allowances)
      if (one.open === 0 && refill(one).requests === full) allowances.delete(caller);
  }, 60_000).unref();
  api.addHook('onClose', () => clearInterval(forgetIdle));

  api.addHook('onRequest', (request, reply, done) => {
    // It went away while it was being identified, so nothing would ever give its place back.
    if (reply.raw.closed) return done();
    const caller = callerOf(request);
    const allowance = refill(allowances.get(caller) ?? { requests: full, refilledAt: 0, open: 0 });
    allowances.set(caller, allowance);
    if (allowance.requests < 1) return done(new RateLimited(`You are over the limit of ${rate} requests a second.`, 1));
    if (allowance.open >= mostOpen) {
      return done(
        new RateLimited(`You have ${mostOpen} requests and streams open, which is the limit. Close some.`, 1),
      );
    }
    allowance.requests--;
    allowance.open++;
    reply.raw.once('close', () => allowance.open--);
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
