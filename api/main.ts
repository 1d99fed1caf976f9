import { once } from 'node:events';
import { announceProcess } from '../core/monitoring/processes.ts';
import { loadConfig } from '../core/platform/config.ts';
import { createLogger } from '../core/platform/log.ts';
import { sweepOutbox } from '../core/platform/outbox.ts';
import { openServices } from '../core/platform/services.ts';
import { serveApiMetrics } from './metrics.ts';
import { createServer } from './server.ts';

const config = loadConfig();
const log = createLogger('api');
const services = openServices(config, log, ['perdure_access', 'perdure_events']);
const server = await createServer(services);
await serveApiMetrics(server, services);
await server.listen({ host: config.PERDURE_HOST, port: config.PERDURE_PORT }).catch((error: unknown) => {
  log.fatal({ err: error }, 'The API cannot listen. Check PERDURE_HOST and PERDURE_PORT');
  // Its connections to the services would keep it alive, serving nobody.
  process.exit(1);
});

const ending = new AbortController();
const presence = announceProcess(services, 'api');
void services.chores.repeat([presence.chore, sweepOutbox(services)], ending.signal);
process.send?.('ready');

await Promise.race([once(process, 'SIGTERM'), once(process, 'SIGINT')]);
ending.abort();
await server.close();
await presence.withdraw();
await services[Symbol.asyncDispose]();
process.exit();
