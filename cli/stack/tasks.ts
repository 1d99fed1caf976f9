import { spawn, type SpawnOptions } from 'node:child_process';
import { programFile } from '../../launcher/paths.js';
import type { Report } from '../output.ts';

export type TaskName = 'prepareServices' | 'prepareInstallation' | 'admitOwner' | 'trySandbox' | 'release';

/** What a child tells the process that started it. `done` and `failure` are last words. */
export type ChildMessage = { progress: string } | { done: true } | { failure: string };

/** Work that needs large libraries runs in a short-lived child, so that a long-lived process never loads them. */
export function runTask(name: TaskName, env: NodeJS.ProcessEnv, report: Report, signal?: AbortSignal): Promise<void> {
  return runChild(['task', name], { env, signal, stdio: ['ignore', 2, 2, 'ipc'] }, report);
}

/** Runs a program of ours until its last word, and then lets go of it. */
export function runChild(
  [program, ...args]: ['supervisor'] | ['task', TaskName],
  options: SpawnOptions,
  report: Report,
): Promise<void> {
  // Detached, a Ctrl-C reaches only the parent, which knows in what order to stop things.
  const child = spawn(process.execPath, [programFile(program), ...args], { cwd: '/', detached: true, ...options });
  return new Promise<void>((resolve, reject) => {
    child.on('message', (message: ChildMessage) => {
      if ('progress' in message) report(message.progress);
      else if ('done' in message) resolve();
      else reject(new Error(message.failure));
    });
    child.on('error', reject);
    child.on('close', (code, signal) => {
      reject(
        new Error(
          `The ${[program, ...args].join(' ')} ended early (${signal ?? `status ${code}`}). See \`perdure logs\`.`,
        ),
      );
    });
  }).finally(() => {
    child.unref();
    child.channel?.unref();
  });
}

/** For the child. A parent that has left is no reason to fail. */
export function tellParent(message: ChildMessage): Promise<void> {
  return new Promise((resolve) =>
    process.send && process.connected ? process.send(message, () => resolve()) : resolve(),
  );
}
