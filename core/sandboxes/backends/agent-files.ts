import { readdir, readFile } from 'node:fs/promises';
import { join, relative } from 'node:path';
import type { Duplex } from 'node:stream';
import { AGENT_FOLDER } from '../../../contracts/sandbox-protocol-constants.ts';
import { packageRoot } from '../../../launcher/paths.js';
import type { ReadOnlyFile, SandboxLimits } from './backend.ts';

const START_TIMEOUT_MS = 60_000;

/** Handed to a sandbox at each start, so that it runs this version's agent whatever its image. */
export async function readAgentFiles(): Promise<ReadOnlyFile[]> {
  const runtime = join(packageRoot, 'sandbox-agent', 'runtime');
  const entries = await readdir(runtime, { recursive: true, withFileTypes: true });
  const paths = entries.filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name));
  const files = paths.map(async (path) => ({ path: relative(runtime, path), content: await readFile(path) }));
  return [{ path: 'agent.mjs', content: await agentBundle() }, ...(await Promise.all(files))];
}

/** Run from source, as in tests, the bundle in dist/ could be missing or stale. */
async function agentBundle(): Promise<Buffer> {
  if (!import.meta.url.endsWith('.ts')) return readFile(join(packageRoot, 'dist', 'sandbox-agent.mjs'));
  const { build } = await import('esbuild');
  const { outputFiles } = await build({
    entryPoints: [join(packageRoot, 'sandbox-agent', 'main.ts')],
    bundle: true,
    platform: 'node',
    format: 'esm',
    write: false,
  });
  return Buffer.concat(outputFiles.map((file) => file.contents));
}

export function agentCommand(listen: string, { processes, cpus, memoryMb, diskMb }: SandboxLimits): string[] {
  const limits = [`--processes=${processes}`, `--cpus=${cpus}`, `--memory-mb=${memoryMb}`, `--disk-mb=${diskMb}`];
  return ['/bin/sh', `${AGENT_FOLDER}/init`, listen, ...limits];
}

/** Whether the agent has come up. An HTTP/2 server speaks first. */
export async function agentAnswers(opening: Promise<Duplex>): Promise<boolean> {
  const stream = await opening.catch(() => undefined);
  if (!stream) return false;
  const timer = setTimeout(() => stream.destroy(), START_TIMEOUT_MS);
  const answered = await new Promise<boolean>((resolve) => {
    stream.once('data', () => resolve(true));
    for (const event of ['error', 'close']) stream.on(event, () => resolve(false));
  });
  clearTimeout(timer);
  stream.destroy();
  return answered;
}
