import type { ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import type { FastifyInstance } from 'fastify';
import type { Config } from '../core/platform/config.ts';

/**
 * Lets the requests under way finish before the server closes. Meanwhile Fastify answers new ones with 503, which a
 * load balancer and our client both take as "try again". Event streams are not waited for: their readers reconnect.
 */
export function drainOnClose(server: FastifyInstance, config: Config): void {
  const underWay = new Set<ServerResponse>();
  server.addHook('onRequest', (request, { raw }, done) => {
    if (request.headers.upgrade === undefined) {
      underWay.add(raw);
      raw.once('close', () => underWay.delete(raw));
    }
    done();
  });
  server.addHook('preClose', async () => {
    const deadline = performance.now() + config.PERDURE_DRAIN_SECONDS * 1000;
    while (!underWay.values().every(isEventStream) && performance.now() < deadline) await sleep(20);
  });
}

function isEventStream(response: ServerResponse): boolean {
  return String(response.getHeader('content-type')).startsWith('text/event-stream');
}
