import { closeSync, openSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Config } from '../../core/platform/config.ts';
import { Refusal } from '../../core/platform/errors.ts';
import type { Report } from '../output.ts';
import { nameSettingsAndModel, offerFirstSignIn } from './greeting.ts';
import { createHome, ensureSecrets, logFile } from './home.ts';
import { describeDrift } from './state.ts';
import { readStatus, summarizeStatus, type Status } from './status.ts';
import { runChild, runTask } from './tasks.ts';

// For an installation that has been healthy before. A first start may download for as long as it needs.
const RECOVERY_LIMIT_MS = 90_000;
const QUIET_MS = 2000;

/** Starts the installation in the background if it is down or has crashed, and resolves once all is healthy. */
export async function ensureRunning(config: Config, report: Report): Promise<{ url: string; token: string }> {
  const wasDown = !readStatus(config.PERDURE_HOME).running;
  const { url } = await untilHealthy(config, report);
  if (wasDown) {
    await nameSettingsAndModel(config.PERDURE_HOME, report);
    await offerFirstSignIn(config.PERDURE_HOME, report);
  }
  // A terminal that names no settings is content with those in force.
  const drift = describeDrift(config, (name) => Boolean(process.env[name]));
  if (drift) report(drift);
  return { url, token: ensureSecrets(config.PERDURE_HOME).ownerKey };
}

/** `up` enters the key in the database. With an external one there may never be an `up`, so it is entered here. */
export async function ownerKey(config: Config, report: Report): Promise<string> {
  if (config.DATABASE_URL && !readStatus(config.PERDURE_HOME).ready) await runTask('admitOwner', process.env, report);
  return ensureSecrets(config.PERDURE_HOME).ownerKey;
}

export async function untilHealthy(config: Config, report: Report): Promise<Status & { url: string }> {
  let since = performance.now();
  let said = false;
  for (;;) {
    const status = readStatus(config.PERDURE_HOME);
    if (status.ready && status.url) return { ...status, url: status.url };
    if (!status.running) await startSupervisor(config.PERDURE_HOME, report);
    const starting = !status.running || !status.url || status.notReady.includes('supervisor');
    const waited = performance.now() - since;
    if (!starting && waited > RECOVERY_LIMIT_MS) throw new Refusal('unavailable', summarizeStatus(status));
    if (status.running && !said && waited > QUIET_MS) {
      report(summarizeStatus(status));
      said = true;
    }
    if (starting && (said || !status.running)) since = performance.now();
    await sleep(50);
  }
}

/** Resolves when it is healthy, or when it finds that another one was faster. */
function startSupervisor(home: string, report: Report): Promise<void> {
  createHome(home);
  const log = openSync(logFile(home, 'supervisor'), 'a', 0o600);
  try {
    const env = { ...process.env, PERDURE_HOME: home };
    return runChild(['supervisor'], { env, stdio: ['ignore', log, log, 'ipc'] }, report);
  } finally {
    closeSync(log);
  }
}
