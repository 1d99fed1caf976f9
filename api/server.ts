import Fastify, { LogController, type FastifyBaseLogger, type FastifyInstance } from 'fastify';
import { serializerCompiler, validatorCompiler } from 'fastify-type-provider-zod';
import type { Services } from '../core/platform/services.ts';
import { requireMember } from './authentication.ts';
import { serveCallbacks } from './callbacks.ts';
import { serveConsole } from './console.ts';
import { drainOnClose } from './drain.ts';
import { BODY_LIMIT, handleErrors, replyWithError } from './errors.ts';
import { refuseForeignRequests } from './foreign-requests.ts';
import { serveHealth } from './health.ts';
import { LANGGRAPH_PREFIX, langGraphApi } from './langgraph/index.ts';
import { limitCallers, limitNesting } from './limits.ts';
import { describeApi } from './openapi.ts';
import { servePreviews } from './previews/gateway.ts';
import { serveRoutes } from './routes.ts';
import * as handlers from './routes/index.ts';
import { serveTemporalUi } from './temporal-ui.ts';
import { isWebSocket, routeUpgrades } from './upgrades.ts';
import { linkToWorkers } from './workers.ts';

export async function createServer(services: Services): Promise<FastifyInstance> {
  const server = Fastify({
    loggerInstance: services.log as FastifyBaseLogger,
    logController: new LogController({ disableRequestLogging: true }),
    bodyLimit: BODY_LIMIT,
    trustProxy: services.config.PERDURE_TRUSTED_PROXIES,
    // Event streams never end by themselves, and their readers reconnect.
    forceCloseConnections: true,
    frameworkErrors: replyWithError,
    http: { shouldUpgradeCallback: isWebSocket },
  });
  server.setValidatorCompiler(validatorCompiler);
  server.setSerializerCompiler(serializerCompiler);
  handleErrors(server);
  drainOnClose(server, services.config);
  routeUpgrades(server);
  linkToWorkers(server, services);
  servePreviews(server, services);
  refuseForeignRequests(server, services.config);
  await describeApi(server);

  serveHealth(server.withTypeProvider(), services);
  await server.register(async (api) => {
    requireMember(api, services);
    limitCallers(api, services.config);
    limitNesting(api);
    await api.register(async (scope) => serveRoutes(scope, services, handlers), { prefix: '/api/v1' });
    await api.register(async (scope) => serveCallbacks(scope.withTypeProvider(), services), { prefix: '/api/v1' });
    await api.register(async (scope) => langGraphApi(scope, services), { prefix: LANGGRAPH_PREFIX });
    await api.register(async (scope) => serveTemporalUi(scope, services.config));
  });
  await serveConsole(server, services.config);
  return server;
}
