import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../../core/platform/errors.ts';
import { isDiskFull, tryLock, unlock, withFileLockUnlessFull } from '../../launcher/lock.js';
import { readLiveProcess } from '../../launcher/processes.js';
import type { Report } from '../output.ts';
import { APPLICATIONS } from './applications.ts';
import { processFile } from './home.ts';
import { stopProcess, stopService } from './service.ts';
import { endLeftovers, postgresFolder } from './services/postgres.ts';
import { releaseSpareRoom } from './spare-room.ts';
import { readState, removeState } from './state.ts';
import { readStatus } from './status.ts';
import { runTask } from './tasks.ts';

// Longer than the supervisor itself waits for everything it has to stop.
const SUPERVISOR_LIMIT_MS = 130_000;
const RELEASE_LIMIT_MS = 40_000;

/** Stops the installation in whatever state it is, and tells whether anything was running. */
export async function down(home: string, report: Report): Promise<boolean> {
  if (!existsSync(join(home, 'run'))) return false;
  releaseSpareRoom(home);
  // In turn, or a second `down` would take the first for a supervisor and end it.
  return withFileLockUnlessFull(join(home, 'run', 'down.lock'), () => takeOverAndStop(home, report));
}

async function takeOverAndStop(home: string, report: Report): Promise<boolean> {
  const lock = processFile(home, 'supervisor');
  const before = readStatus(home);
  while (!takeOver(lock)) {
    const supervisor = readLiveProcess(lock);
    if (supervisor) await stopProcess(supervisor, 'SIGTERM', SUPERVISOR_LIMIT_MS);
  }
  try {
    // A supervisor that finished its own clean-up has removed the state.
    if (!before.running || readState(home)) await stopEverything(home, report);
  } finally {
    unlock(lock);
  }
  return Object.keys(before.pids).length > 0;
}

/** On a full disk no lock can be written, by us or by a supervisor that would start meanwhile. */
function takeOver(lock: string): boolean {
  try {
    return tryLock(lock);
  } catch (error) {
    if (!isDiskFull(error)) throw error;
    return !readLiveProcess(lock);
  }
}

/** Also ends what is made to outlive a worker: sandboxes and the embedded model. Call it holding the home's lock. */
export async function stopEverything(home: string, report: Report): Promise<void> {
  const state = readState(home);
  releaseSpareRoom(home);
  await stopApplications(home);
  const environment = { ...process.env, ...state?.connections, PERDURE_HOME: home };
  await runTask('release', environment, report, AbortSignal.timeout(RELEASE_LIMIT_MS)).catch((error: unknown) =>
    report(`A sandbox or the embedded model may still be running: ${messageOf(error)}`),
  );
  await stopProcesses(home);
  removeState(home);
}

export async function stopProcesses(home: string): Promise<void> {
  await stopApplications(home);
  await Promise.all((['temporal', 'postgres', 'minio'] as const).map((name) => stopService(home, name)));
  await endLeftovers(postgresFolder(home));
}

export async function stopApplications(home: string): Promise<void> {
  await Promise.all(APPLICATIONS.map((name) => stopService(home, name)));
}
