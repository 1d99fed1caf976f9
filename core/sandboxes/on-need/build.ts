import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { chmod, mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { attempt } from '../../../contracts/attempt.ts';
import { FETCH_SECONDS } from '../../../contracts/sandbox-protocol-constants.ts';
import { cacheFolder } from '../../../launcher/paths.js';
import type { Report } from '../backends/backend.ts';
import { ensureTools, RUNTIME_FOLDER } from '../backends/tools.ts';
import type { ProgramSet } from './sets.ts';

export const TOO_SLOW = `It took over ${FETCH_SECONDS / 60} minutes.`;

/** Holds every version of every set that was built on this host. */
export function setsFolder(): string {
  return join(cacheFolder(), 'programs', 'on-need');
}

export async function makeSetsFolder(): Promise<void> {
  await mkdir(setsFolder(), { recursive: true });
  await chmod(setsFolder(), 0o755);
}

export function isBuilt(set: ProgramSet): boolean {
  return existsSync(join(setsFolder(), set.version));
}

/** What the sandbox's Python is given to build the set in that folder. */
export function builderArguments(set: ProgramSet, runtime: string, folder: string): string[] {
  const hub = (process.env.HF_ENDPOINT || 'https://huggingface.co').replace(/\/$/, '');
  const files = set.files.map((file) => ({
    ...file,
    from: file.from.replace(/^hub:([^/]+\/[^/]+)/, (_, repository: string) => `${hub}/${repository}/resolve/main`),
  }));
  return ['-EsB', `${runtime}/install/program_set.py`, `${folder}/${set.version}`, JSON.stringify({ ...set, files })];
}

/** With this host's network, so no sandbox's rules apply. */
export async function buildOnHost(set: ProgramSet, report: Report): Promise<void> {
  if (isBuilt(set)) return;
  const python = join(await ensureTools(report), 'bin', 'python3');
  await makeSetsFolder();
  // In a group of its own, which it ends when nobody reads its output any more.
  const builder = spawn(python, builderArguments(set, RUNTIME_FOLDER, setsFolder()), {
    env: { ...process.env, ...set.settings },
    stdio: ['ignore', 'pipe', 'pipe'],
    detached: true,
  });
  await once(builder, 'spawn');
  const deadline = AbortSignal.timeout(FETCH_SECONDS * 1000);
  const kill = (): void => void attempt(() => process.kill(-Number(builder.pid), 'SIGKILL'));
  deadline.addEventListener('abort', kill);
  // Its installers would outlive it if it were killed.
  builder.on('exit', kill);
  createInterface({ input: builder.stdout }).on('line', report);
  const [complaint] = await Promise.all([text(builder.stderr), once(builder, 'close')]);
  deadline.removeEventListener('abort', kill);
  if (isBuilt(set)) return;
  throw new Error(deadline.aborted ? TOO_SLOW : complaint.trim() || 'The installer was killed.');
}
