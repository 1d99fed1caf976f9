import { once } from 'node:events';
import { providerIn } from '../../core/models/environment.ts';
import type { Config } from '../../core/platform/config.ts';
import { messageOf } from '../../core/platform/errors.ts';
import { tryLock, unlock } from '../../launcher/lock.js';
import { readLiveProcess } from '../../launcher/processes.js';
import { ensurePrograms } from '../../launcher/programs.js';
import type { Report } from '../output.ts';
import { chooseAddress } from './address.ts';
import { application, APPLICATIONS } from './applications.ts';
import { stopEverything, stopProcesses } from './down.ts';
import { createHome, ensureSecrets, logFile, PROCESS_NAMES, processFile } from './home.ts';
import { keepRunning } from './keep-running.ts';
import { appendLine, rotateIfLarge } from './logs.ts';
import { stopService, type Service, type Settings, type Started } from './service.ts';
import { minio } from './services/minio.ts';
import { postgres } from './services/postgres.ts';
import { temporal } from './services/temporal.ts';
import { releaseSpareRoom, keepSpareRoom } from './spare-room.ts';
import { currentBuild, digestSettings, readState, removeState, writeState, type State } from './state.ts';
import { runTask } from './tasks.ts';

const TICK_MS = 5000;
const SPARE_ROOM_TICK_MS = 1000;
const CONNECTION_SETTINGS = /^(DATABASE_URL$|TEMPORAL_|S3_|PERDURE_SANDBOX$|PERDURE_TEMPORAL_UI_UPSTREAM$)/;

export interface Supervision {
  config: Config;
  /** Aborts when everything should stop. */
  signal: AbortSignal;
  report: Report;
  onHealthy: () => void;
}

/** Runs the installation until `signal` aborts. Returns false at once if another supervisor has this home. */
export async function supervise(supervision: Supervision): Promise<boolean> {
  const { config, signal } = supervision;
  const home = config.PERDURE_HOME;
  createHome(home);
  // One that a crash left may be all the room there is to start in.
  if (!readLiveProcess(processFile(home, 'supervisor'))) releaseSpareRoom(home);
  if (!tryLock(processFile(home, 'supervisor'))) return false;

  const log = (text: string): void => appendLine(logFile(home, 'supervisor'), text);
  const report: Report = (text) => {
    log(text);
    supervision.report(text);
  };
  const failed = new AbortController();
  const ticker = setInterval(() => PROCESS_NAMES.forEach((name) => rotateIfLarge(logFile(home, name))), TICK_MS);
  let spareRoomTimer: NodeJS.Timeout | undefined;
  try {
    await startEverything(config, AbortSignal.any([signal, failed.signal]), report);
    log('Everything is ready.');
    spareRoomTimer = setInterval(keepSpareRoom(home, report), SPARE_ROOM_TICK_MS);
    supervision.onHealthy();
    if (!signal.aborted) await once(signal, 'abort');
  } catch (error) {
    if (!signal.aborted) {
      failed.abort();
      log(messageOf(error));
      throw error;
    }
  } finally {
    clearInterval(spareRoomTimer);
    // A failed start leaves sandboxes alone: their commands may have outlived a crash, and the next start attaches.
    if (failed.signal.aborted) await stopProcesses(home);
    else await stopEverything(home, report);
    clearInterval(ticker);
    unlock(processFile(home, 'supervisor'));
  }
  return true;
}

async function startEverything(config: Config, signal: AbortSignal, report: Report): Promise<void> {
  const home = config.PERDURE_HOME;
  // A provider without its key is refused here, and not by a worker that is restarted for it.
  providerIn(config);
  if (readState(home)) report('Recovering from an unclean stop');
  // What outlived the last supervisor is not our child, so we would never learn of its death.
  await stopProcesses(home);
  removeState(home);
  ensureSecrets(home);

  const { port, url } = await chooseAddress(config);
  const services = await embeddedServices(config, report);
  const state: State = {
    url,
    connections: { ...givenConnections(config), PERDURE_PORT: String(port) },
    ready: Object.fromEntries(
      ['supervisor', ...APPLICATIONS, ...services.map(({ name }) => name)].map((name) => [name, null]),
    ),
    settings: digestSettings(config),
    build: currentBuild(),
  };
  const environment = (): NodeJS.ProcessEnv => ({
    ...process.env,
    PERDURE_HOME: home,
    PERDURE_ENCRYPTION_KEYS: config.PERDURE_ENCRYPTION_KEYS ?? ensureSecrets(home).encryptionKeys.join(),
    ...state.connections,
  });

  function noteReady({ name }: Service, { pid, provides }: Started): void {
    const moved =
      state.ready[name] && Object.entries(provides).some(([key, value]) => state.connections[key] !== value);
    Object.assign(state.connections, provides);
    state.ready[name] = pid;
    if (moved) {
      report(`The port of ${name} was taken, so it has a new one.`);
      for (const dependent of APPLICATIONS) {
        state.ready[dependent] = null;
        stopService(home, dependent).catch((error: unknown) => report(messageOf(error)));
      }
    }
    writeState(home, state);
  }
  const keep = (service: Service): Promise<void> =>
    keepRunning(service, { home, signal, report, onReady: (started) => noteReady(service, started) });

  async function startProcesses(): Promise<void> {
    if (services.length > 0) report(`Starting ${services.map(({ name }) => name).join(', ')}`);
    await Promise.all(services.map(keep));
    await runTask('prepareInstallation', environment(), report, signal);
    report('Starting the API and a worker');
    await Promise.all(APPLICATIONS.map((name) => keep(application(name, environment))));
  }

  writeState(home, state);
  await Promise.all([startProcesses(), runTask('trySandbox', environment(), report, signal)]);
  state.ready.supervisor = process.pid;
  writeState(home, state);
}

/** Those that no setting replaces. */
export async function embeddedServices(config: Config, report: Report): Promise<Service[]> {
  const { PERDURE_HOME: home, DATABASE_URL, TEMPORAL_ADDRESS, S3_ENDPOINT } = config;
  if (DATABASE_URL && TEMPORAL_ADDRESS && S3_ENDPOINT) return [];
  const programs = await ensurePrograms('services', report);
  return [
    ...(DATABASE_URL ? [] : [postgres(home, programs)]),
    ...(TEMPORAL_ADDRESS ? [] : [temporal(home, programs, config.TEMPORAL_NAMESPACE)]),
    ...(S3_ENDPOINT ? [] : [minio(home, programs)]),
  ];
}

function givenConnections(config: Config): Settings {
  const given = Object.entries(config).filter(([name, value]) => CONNECTION_SETTINGS.test(name) && value !== undefined);
  return Object.fromEntries(given.map(([name, value]) => [name, String(value)]));
}
