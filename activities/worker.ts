import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { DefaultLogger, NativeConnection, Runtime, Worker, type WorkerOptions } from '@temporalio/worker';
import { BACKGROUND_QUEUE, TASK_QUEUE } from '../contracts/workflows.ts';
import { warmWhileTyping } from '../core/agent/model-step/warming.ts';
import { createSetups } from '../core/agent/setup/setup.ts';
import { holdChannels } from '../core/channels/leases.ts';
import { createConnectors } from '../core/connectors/in-runs.ts';
import { createEmbedder } from '../core/models/embeddings/embedder.ts';
import { createGateway } from '../core/models/gateway.ts';
import { createModel } from '../core/models/index.ts';
import { announceProcess } from '../core/monitoring/processes.ts';
import { watchWork } from '../core/monitoring/watch-work.ts';
import type { Config } from '../core/platform/config.ts';
import { createLogger, type Logger } from '../core/platform/log.ts';
import { openServices } from '../core/platform/services.ts';
import { registerSearchAttributes, temporalConnection } from '../core/platform/temporal.ts';
import { createTranscripts } from '../core/runs/transcript.ts';
import { chooseBackend } from '../core/sandboxes/backends/index.ts';
import { openSandboxHost } from '../core/sandboxes/host.ts';
import { serveLinks } from '../core/sandboxes/link/server.ts';
import { syncBuiltInSkills } from '../core/skills/folders.ts';
import type { Tool } from '../core/tools/tool.ts';
import { packageRoot } from '../launcher/paths.js';
import { createActivities } from './activities.ts';
import { openBackground } from './background.ts';
import { listChores } from './chores.ts';
import { linkRoutes } from './link-routes.ts';
import { shareSlots, SLOTS } from './slots.ts';
import { createTools } from './tools.ts';
import { openStrikes } from './watchdog/strikes.ts';
import { startWatchdog } from './watchdog/watchdog.ts';

/** Works until SIGTERM or SIGINT, and then drains. Commands that outlast that go on, for the next worker to attach to. */
export async function runWorker(config: Config, moreTools: Tool[], onReady: () => void): Promise<void> {
  const log = createLogger('worker');
  // Unless forwarded, the native core prints coloured text among our JSON lines.
  Runtime.install({ logger: temporalLogger(log), telemetryOptions: { logging: { forward: {} } } });
  await using services = openServices(config, log, ['perdure_stops', 'perdure_typing']);
  using sandboxes = await openSandboxHost(services, await chooseBackend(config));
  await using _watching = await watchWork(services);
  const host = { ...services, sandboxes };
  using links = await serveLinks(host, linkRoutes(host));
  const embedder = createEmbedder(config, log);
  const tools = [...createTools({ ...host, embedder }), ...moreTools];
  const agent = {
    ...services,
    embedder,
    sandboxes,
    setups: createSetups(services.db, tools, createConnectors(services, sandboxes)),
    models: createGateway(services, createModel(config, log)),
    transcripts: createTranscripts(services.db),
  };
  // After the sandbox host, which makes sure that no other worker uses this home.
  const strikes = await openStrikes(services);
  await startWatchdog(config.PERDURE_HOME);
  const activities = createActivities(agent, { strikes, slots: shareSlots(services.db) });
  const background = await openBackground(host, strikes);
  using _warming = warmWhileTyping(agent, tools);

  await Promise.all([registerSearchAttributes(services.temporal), syncBuiltInSkills(services.db)]);
  const drainMs = config.PERDURE_DRAIN_SECONDS * 1000;
  const shared = {
    connection: await NativeConnection.connect(temporalConnection(config)),
    namespace: config.TEMPORAL_NAMESPACE,
    activities,
    maxConcurrentActivityTaskExecutions: SLOTS,
    // The default holds a heartbeat back for up to four of the five seconds that we have.
    maxHeartbeatThrottleInterval: '1s',
    // Each open poll of a stalled worker swallows a task until that times out, so there are few.
    maxConcurrentActivityTaskPolls: 2,
    shutdownGraceTime: drainMs,
    shutdownForceTime: drainMs + 4000,
  } satisfies Partial<WorkerOptions>;
  const workers = await Promise.all([
    Worker.create({
      ...shared,
      taskQueue: TASK_QUEUE,
      workflowBundle: { codePath: join(packageRoot, 'dist/workflows.bundle.js') },
      maxCachedWorkflows: 500,
      // A task that finds no poll open is written to Temporal's disk. Two of these are on the shared queue.
      maxConcurrentWorkflowTaskPolls: 12,
      nonStickyToStickyPollRatio: 0.2,
      // A run waits this long for the dead worker that last had it.
      stickyQueueScheduleToStartTimeout: '1s',
    }),
    Worker.create({ ...shared, taskQueue: sandboxes.queue }),
    Worker.create({ ...shared, taskQueue: BACKGROUND_QUEUE, activities: background.activities }),
  ]);

  await using channels = holdChannels(services);
  const ending = new AbortController();
  const presence = announceProcess(services, 'worker');
  const own = [...sandboxes.chores, channels.chore, links.chore, strikes.chore, presence.chore];
  void services.chores.repeat([...background.chores, ...listChores(agent, ending.signal), ...own], ending.signal);
  const running = Promise.all(workers.map((worker) => worker.run()));
  for (const signal of ['SIGTERM', 'SIGINT']) process.once(signal, () => log.info('Draining'));
  log.info({ queue: sandboxes.queue }, 'The worker is ready');
  onReady();
  await running.finally(() => ending.abort());
  await Promise.race([Promise.allSettled([sandboxes.saveAll(), presence.withdraw()]), sleep(drainMs)]);
}

// The cause of a failure is logged or stored where it happens, and two of the queues have no workflows by design.
const EXPECTED_WARNINGS = /^(Activity failed|Workflow failed|No workflows registered)/;

function temporalLogger(log: Logger): DefaultLogger {
  return new DefaultLogger('WARN', ({ level, message, meta }) => {
    if (!EXPECTED_WARNINGS.test(message)) log[level === 'ERROR' ? 'error' : 'warn']({ ...meta }, message);
  });
}
