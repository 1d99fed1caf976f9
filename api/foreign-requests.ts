import { isIP } from 'node:net';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { publicUrl, TEMPORAL_UI_PATH } from '../core/platform/addresses.ts';
import type { Config } from '../core/platform/config.ts';
import { Refusal } from '../core/platform/errors.ts';

const READS = new Set(['GET', 'HEAD', 'OPTIONS']);
const PRIVATE = ['/api/', TEMPORAL_UI_PATH];
const PROBES = new Set(['/healthz', '/readyz']);

/** Stops the two ways in which another site can use a member's browser against this server. */
export function refuseForeignRequests(server: FastifyInstance, config: Config): void {
  const own = new URL(publicUrl(config));
  const names = new Set(['localhost', own.hostname, config.PERDURE_HOST.toLowerCase()]);

  server.addHook('onRequest', async (request) => {
    // Probes know a container by names of their own, and learn nothing here.
    if (PROBES.has(request.routeOptions.url ?? '')) return;
    // DNS rebinding points a foreign name at this server. An address cannot be rebound.
    const name = URL.parse(`http://${request.headers.host ?? ''}`)?.hostname ?? '';
    if (!names.has(name) && !isIP(name.replace(/^\[|\]$/g, ''))) {
      const wayOut = 'If people use that name, set PERDURE_PUBLIC_URL to its address.';
      throw new Refusal('forbidden', `This server does not answer to the name "${name}". ${wayOut}`);
    }
    const acts = !READS.has(request.method) || request.headers.upgrade !== undefined;
    // A preview may count as the same site, and then its page's requests carry the session's cookie.
    const isPrivate = PRIVATE.some((start) => request.routeOptions.url?.startsWith(start));
    const loads = isPrivate && request.headers['sec-fetch-dest'] !== 'document';
    if ((acts || loads) && isCrossSite(request, own.origin)) {
      const wayOut = `Perdure expects to be opened at ${own.origin}; PERDURE_PUBLIC_URL changes that.`;
      throw new Refusal('forbidden', `The request came from a page of another site. ${wayOut}`);
    }
  });
}

/** Browsers say where a request comes from, and pages cannot change that. Other clients send neither header. */
function isCrossSite({ headers }: FastifyRequest, ownOrigin: string): boolean {
  const site = headers['sec-fetch-site'];
  // Not `same-site`, which is also true of another port or subdomain.
  if (site) return site !== 'same-origin' && site !== 'none';
  const { origin, host } = headers;
  return origin !== undefined && origin !== ownOrigin && URL.parse(origin)?.host !== host;
}
