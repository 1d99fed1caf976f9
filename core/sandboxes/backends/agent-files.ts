import { readdir, readFile } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { Readable, type Duplex } from 'node:stream';
import { pack } from 'tar-stream';
import { AGENT_FOLDER, SKILLS_FOLDER } from '../../../contracts/sandbox-protocol-constants.ts';
import { USER_DATA } from '../../../contracts/user-data.ts';
import { packageRoot } from '../../../launcher/paths.js';
import { standInsFor } from '../on-need/files.ts';
import { listSets } from '../on-need/sets.ts';
import type { AgentFile, SandboxLimits } from './backend.ts';
import { RUNTIME_FOLDER } from './tools.ts';

const START_TIMEOUT_MS = 60_000;

/** Within the skills' folder: a link for each skill, by its name alone. */
export const BY_NAME = '.by-name';

/** The sandbox's /mnt, as skills that were written for other agents expect it. */
const MNT: AgentFile[] = [
  ...Object.entries(USER_DATA),
  ...['public', 'custom', 'user'].map((kind) => [`/mnt/skills/${kind}`, `${SKILLS_FOLDER}/${BY_NAME}`] as const),
].map(([path, linkTo]) => ({ path: path.slice(1), content: Buffer.of(), linkTo }));

/** Handed to a sandbox at each start, so that it runs this version's agent whatever its image. */
export async function readAgentFiles(): Promise<AgentFile[]> {
  const entries = await readdir(RUNTIME_FOLDER, { recursive: true, withFileTypes: true });
  const paths = entries.filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name));
  const files = paths.map(async (path) => ({ path: relative(RUNTIME_FOLDER, path), content: await readFile(path) }));
  return [
    { path: 'agent.mjs', content: await agentBundle() },
    ...(await Promise.all(files)),
    ...standInsFor(listSets()),
    ...MNT,
  ];
}

export function archiveOf(files: AgentFile[]): NodeJS.ReadableStream {
  const archive = pack();
  for (const { path: name, content, linkTo } of files) {
    if (linkTo) archive.entry({ name, type: 'symlink', linkname: linkTo });
    else archive.entry({ name, mode: 0o755 }, content);
  }
  archive.finalize();
  return Readable.from(archive, { objectMode: false });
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
