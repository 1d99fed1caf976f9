import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { loadConfig } from '../core/platform/config.ts';
import { newId } from '../core/platform/ids.ts';
import { connectAgent } from '../core/sandboxes/agent-connection.ts';
import { DEFAULT_LIMITS } from '../core/sandboxes/backends/backend.ts';
import { chooseBackend } from '../core/sandboxes/backends/index.ts';
import { bindCall, type CallSandbox } from '../core/sandboxes/call-sandbox.ts';
import { servePrograms } from '../core/sandboxes/on-need/serve.ts';
import type { Report } from './figures.ts';

const COMMAND_SECONDS = 600;

export interface BareSandbox {
  id: string;
  /** The sandbox as a new tool call sees it. */
  call: () => CallSandbox;
  /** The output of a command that must succeed. */
  shell: (command: string) => Promise<string>;
  /** From its start to its first result. */
  coldMs: number;
}

/** A sandbox with no installation around it. */
export async function startBareSandbox(
  settings: NodeJS.ProcessEnv,
  cleanUp: AsyncDisposableStack,
  report: Report,
): Promise<BareSandbox> {
  const home = await mkdtemp(join(tmpdir(), 'perdure-bench-'));
  cleanUp.defer(() => rm(home, { recursive: true, force: true }));
  const backend = await chooseBackend(loadConfig({ ...settings, PERDURE_HOME: home }));
  await backend.prepare(report);
  const id = newId('bench');
  cleanUp.defer(() => backend.destroy(id));

  const began = performance.now();
  await backend.start({ id, limits: DEFAULT_LIMITS }, report);
  const connection = cleanUp.adopt(await connectAgent(backend, id), (open) => open.close());
  await servePrograms(backend, connection);
  const call = (): CallSandbox =>
    bindCall(connection, {
      callId: newId('call'),
      signal: new AbortController().signal,
      onOutput() {},
      environment: {},
      commandTimeoutSeconds: COMMAND_SECONDS,
    });
  async function shell(command: string): Promise<string> {
    const { exitCode, output } = await call().bash(command);
    if (exitCode !== 0) throw new Error(`The command failed: ${output}`);
    return output;
  }
  await shell('true');
  return { id, call, shell, coldMs: performance.now() - began };
}
