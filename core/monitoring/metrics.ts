import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { collectDefaultMetrics, Counter, Gauge, Histogram, register } from '@prometheus-io/client';
import { StuckCause } from '../../contracts/operations.ts';
import { messageOf, Refusal } from '../platform/errors.ts';
import { onObservation } from '../platform/observations.ts';
import type { Services } from '../platform/services.ts';
import { readOverview } from './overview.ts';
import { checkServices, listAway } from './service-checks.ts';

const SECONDS = [0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100, 300, 1000, 3600];

/** A listener of its own, without a key, that serves /metrics and the probes. It is not the address that people use. */
export async function serveMetrics(
  services: Services,
  port: number,
  beforeScrape?: () => Promise<void>,
): Promise<void> {
  collectDefaultMetrics();
  async function answer(path: string | undefined): Promise<[status: number, body: string]> {
    if (path === '/healthz') return [200, 'ok\n'];
    if (path === '/readyz') {
      const away = await listAway(services);
      return away.length > 0 ? [503, `Not answering: ${away.join(', ')}.\n`] : [200, 'ok\n'];
    }
    if (path !== '/metrics') return [404, 'This port serves /metrics, /healthz and /readyz.\n'];
    await beforeScrape?.();
    return [200, await register.metrics()];
  }
  const server = createServer((request, response) => {
    void answer(request.url?.split('?')[0])
      .catch((error: unknown) => [500, messageOf(error)] as const)
      .then(([status, body]) => response.writeHead(status, { 'content-type': register.contentType }).end(body));
  });
  await once(server.listen(port, services.config.PERDURE_METRICS_HOST).unref(), 'listening').catch((cause: unknown) => {
    throw new Refusal('conflict', `Metrics cannot be served on port ${port}: ${messageOf(cause)}.`, { cause });
  });
  services.log.info({ metricsPort: (server.address() as AddressInfo).port }, 'Serving metrics');
}

function histogram(name: string, help: string, labelNames: string[]): Histogram<string> {
  return new Histogram({ name: `perdure_${name}_seconds`, help, labelNames, buckets: SECONDS });
}

export function measureRequests(): (labels: Record<'method' | 'route' | 'status', string>, seconds: number) => void {
  const requests = histogram('http_request', 'Requests to the API.', ['method', 'route', 'status']);
  return (labels, seconds) => requests.observe(labels, seconds);
}

/** What this worker has done. */
export function measureWork(): void {
  const modelCalls = histogram('model_call', 'Calls to models.', ['provider', 'model', 'purpose', 'outcome']);
  const toolCalls = histogram('tool_call', 'Calls of tools, without their waits.', ['tool', 'outcome']);
  const runs = histogram('run', 'Runs that have ended, from their acceptance.', ['agent', 'status']);
  const labelNames = ['provider', 'model', 'type'];
  const tokens = new Counter({ name: 'perdure_model_tokens_total', help: 'Input includes cached.', labelNames });

  onObservation((work) => {
    const seconds = (Date.now() - work.startedAt.getTime()) / 1000;
    const outcome = work.errorCode ?? 'ok';
    if (work.operation === 'execute_tool') return toolCalls.observe({ tool: work.tool, outcome }, seconds);
    if (work.operation === 'invoke_agent') {
      return runs.observe({ agent: work.parentRunId ? 'helper' : 'lead', status: work.status }, seconds);
    }
    const { provider, model, purpose } = work;
    modelCalls.observe({ provider, model, purpose, outcome }, seconds);
    for (const type of ['input', 'cached', 'output'] as const) {
      tokens.inc({ provider, model, type }, work.tokens?.[`${type}Tokens`] ?? 0);
    }
  });
}

/** The state of the whole installation, which every API reports alike. Returns what brings it up to date. */
export function measureInstallation(services: Services): () => Promise<void> {
  const gauge = (name: string, help: string, ...labelNames: string[]): Gauge<string> =>
    new Gauge({ name: `perdure_${name}`, help, labelNames });
  const gauges = {
    up: gauge('service_up', 'Whether a service answers this process.', 'service'),
    processes: gauge('processes', 'Live APIs and workers.', 'kind'),
    running: gauge('runs_running', 'Runs that have started and not ended.'),
    stuck: gauge('runs_stuck', 'Runs that need a look.', 'cause'),
    backlog: gauge('backlog', 'How much is waiting.', 'queue'),
    backlogAge: gauge('backlog_age_seconds', 'How long the oldest has waited.', 'queue'),
    diskFree: gauge('disk_free_ratio', "The free share of a worker's disk.", 'hostname'),
    stored: gauge('stored_bytes', 'The size of the database, and of all snapshots.', 'store'),
  };

  return async () => {
    const overview = await readOverview(services).catch(() => undefined);
    const checks = overview?.services ?? (await checkServices(services));
    for (const stale of Object.values(gauges)) stale.reset();
    for (const { name, problem } of checks) gauges.up.set({ service: name }, problem ? 0 : 1);
    if (!overview) return;

    const alive = overview.processes.filter((process) => process.alive);
    for (const kind of ['api', 'worker'])
      gauges.processes.set({ kind }, alive.filter((one) => one.kind === kind).length);
    for (const { kind, hostname, diskFreeBytes, diskBytes } of alive) {
      if (kind === 'worker') gauges.diskFree.set({ hostname }, diskFreeBytes / diskBytes);
    }
    for (const cause of StuckCause.options) gauges.stuck.set({ cause }, overview.stuckCounts[cause] ?? 0);
    for (const [queue, backlog] of Object.entries(overview.backlogs)) {
      if (!backlog) continue;
      gauges.backlog.set({ queue }, backlog.count);
      gauges.backlogAge.set({ queue }, backlog.oldestSeconds);
    }
    gauges.stored.set({ store: 'database' }, overview.databaseBytes);
    for (const { running, snapshotBytes } of overview.workspaces) {
      gauges.running.inc(running);
      gauges.stored.inc({ store: 'snapshots' }, snapshotBytes);
    }
  };
}
