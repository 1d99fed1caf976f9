import type { FastifyInstance } from 'fastify';
import type { Services } from '../core/platform/services.ts';

/** Call it before the server listens. */
export async function serveApiMetrics(server: FastifyInstance, services: Services): Promise<void> {
  const port = services.config.PERDURE_API_METRICS_PORT;
  if (port === undefined) return;
  const { measureInstallation, measureRequests, serveMetrics } = await import('../core/monitoring/metrics.ts');
  const record = measureRequests();
  server.addHook('onResponse', async ({ method, routeOptions, isPreview }, { statusCode, elapsedTime }) => {
    const route = isPreview ? 'preview' : (routeOptions.url ?? '');
    record({ method, route, status: String(statusCode) }, elapsedTime / 1000);
  });
  await serveMetrics(services, port, measureInstallation(services));
}
