import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test as base } from 'vitest';
import type { z } from 'zod';
import { loadConfig } from '../../core/platform/config.ts';
import { newId } from '../../core/platform/ids.ts';
import type { seenFiles } from '../../core/sandbox-tools/seen-files.ts';
import { connectAgent } from '../../core/sandboxes/agent-connection.ts';
import type { AgentConnection } from '../../core/sandboxes/agent-connection.ts';
import { DEFAULT_LIMITS } from '../../core/sandboxes/backends/backend.ts';
import type { SandboxBackend, SandboxSpec } from '../../core/sandboxes/backends/backend.ts';
import { chooseBackend } from '../../core/sandboxes/backends/index.ts';
import { bindCall } from '../../core/sandboxes/call-sandbox.ts';
import type { CallBinding, CallSandbox } from '../../core/sandboxes/call-sandbox.ts';
import { servePrograms } from '../../core/sandboxes/on-need/serve.ts';
import type { Tool, SandboxToolContext, ToolResult } from '../../core/tools/tool.ts';

export interface TestSandbox {
  id: string;
  backend: SandboxBackend;
  connection: AgentConnection;
  /** The sandbox as a new call sees it, or as the call with the given id does. */
  call(binding?: Partial<CallBinding>): CallSandbox;
  /** The output of a command that must succeed. */
  sh(command: string): Promise<string>;
  use<Input extends z.ZodType>(
    tool: Tool<Input>,
    input: z.input<Input>,
    binding?: Partial<CallBinding>,
  ): Promise<ToolResult>;
  /** As a worker does after losing the connection: starts the sandbox if it is dead, and connects. */
  reconnect(): Promise<void>;
}

/** A PERDURE_HOME of its own, and its sandboxes. */
export interface TestSandboxes {
  home: string;
  backend: SandboxBackend;
  start(spec?: Partial<SandboxSpec>): Promise<TestSandbox>;
  close(): Promise<void>;
}

export async function openSandboxes(settings: Record<string, string> = {}): Promise<TestSandboxes> {
  const home = settings.PERDURE_HOME ?? (await mkdtemp(join(tmpdir(), 'perdure-sandboxes-')));
  const backend = await chooseBackend(loadConfig({ PERDURE_HOME: home, PERDURE_SANDBOX: 'bubblewrap', ...settings }));
  const started: TestSandbox[] = [];
  return {
    home,
    backend,
    async start(spec) {
      const sandbox = await startSandbox(backend, { id: newId('sbx'), limits: DEFAULT_LIMITS, ...spec });
      started.push(sandbox);
      return sandbox;
    },
    async close() {
      for (const { connection } of started) connection.close();
      await Promise.all((await backend.list()).map(({ id }) => backend.destroy(id)));
      await rm(home, { recursive: true, force: true });
    },
  };
}

async function startSandbox(backend: SandboxBackend, spec: SandboxSpec): Promise<TestSandbox> {
  async function connect() {
    await backend.start(spec, () => {});
    const connection = await connectAgent(backend, spec.id);
    await servePrograms(backend, connection);
    return connection;
  }
  const results: Parameters<typeof seenFiles>[0] = [];
  const sandbox: TestSandbox = {
    id: spec.id,
    backend,
    connection: await connect(),
    call: (binding) =>
      bindCall(sandbox.connection, {
        callId: newId('call'),
        signal: new AbortController().signal,
        onOutput: () => {},
        environment: {},
        commandTimeoutSeconds: 100,
        ...binding,
      }),
    async sh(command) {
      const { exitCode, output } = await sandbox.call().bash(command);
      if (exitCode !== 0) throw new Error(`\`${command}\` ended with ${exitCode}: ${output}`);
      return output;
    },
    async use(tool, input, binding) {
      const context = {
        sandbox: sandbox.call(binding),
        call: { messageId: 'no reply' },
        transcript: async () => results,
      };
      const result = await tool.run(tool.input.parse(input), context as SandboxToolContext);
      results.push({ message: { id: '' }, files: result.files });
      return result;
    },
    async reconnect() {
      sandbox.connection.close();
      sandbox.connection = await connect();
    },
  };
  return sandbox;
}

/** `sandbox` is a live, empty sandbox. `sandboxes` starts more. Both are gone after the test. */
export function sandboxTest(settings: Record<string, string> = {}) {
  return base.extend<{ sandboxes: TestSandboxes; sandbox: TestSandbox }>({
    sandboxes: async ({}, use) => {
      const sandboxes = await openSandboxes(settings);
      await use(sandboxes);
      await sandboxes.close();
    },
    sandbox: async ({ sandboxes }, use) => use(await sandboxes.start()),
  });
}

export const test = sandboxTest();
