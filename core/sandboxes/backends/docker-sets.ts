import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { PassThrough } from 'node:stream';
import { text } from 'node:stream/consumers';
import type Docker from 'dockerode';
import {
  AGENT_FOLDER,
  FETCH_SECONDS,
  SETS_FOLDER,
  TOOLS_FOLDER,
} from '../../../contracts/sandbox-protocol-constants.ts';
import { findOnPath } from '../../../launcher/programs.js';
import { builderArguments, buildOnHost, setsFolder, TOO_SLOW } from '../on-need/build.ts';
import type { ProgramSet } from '../on-need/sets.ts';
import { archiveOf, readAgentFiles } from './agent-files.ts';
import type { Report } from './backend.ts';
import { unlessStatus, type EngineInfo } from './docker-engine.ts';
import { canCopyTools } from './docker-image.ts';

/** One for the engine. Sandboxes have it read-only, and see at once what is added. */
export const SETS_MOUNT = { Type: 'volume', Source: 'perdure-programs', Target: SETS_FOLDER } as const;

/** The worker's variables that say where packages come from. */
const MIRRORS = /^(PERDURE_(CONDA_CHANNEL|APT_SOURCES)|HF_(ENDPOINT|TOKEN)|UV_DEFAULT_INDEX|NPM_CONFIG_REGISTRY)$/;

/** Where a container runs that works on the volume. One that a killed worker left has the same name, and is replaced. */
export interface Helper {
  docker: Docker;
  name: string;
  image: string;
}

export function volumeHas(helper: Helper, set: ProgramSet): Promise<boolean> {
  return withContainer(helper, { Entrypoint: ['test', '-d', `${SETS_FOLDER}/${set.version}`] }, succeeds);
}

/** As with the tools, a Linux host builds the set itself, so that the engine needs no network. */
export async function addToVolume(helper: Helper, set: ProgramSet, report: Report): Promise<void> {
  const hostCanBuild = canCopyTools((await helper.docker.info()) as EngineInfo);
  if (!hostCanBuild || (set.debian.length > 0 && !findOnPath('apt-get'))) return buildInEngine(helper, set, report);
  await buildOnHost(set, report);
  report('Copying them into Docker');
  await copyFromHost(helper, set);
}

async function copyFromHost(helper: Helper, { version }: ProgramSet): Promise<void> {
  const draft = `.${helper.name}`;
  // Another worker on this engine may have been first.
  const publish = `sync -f . && mv -T ${draft}/${version} ${version}; rm -rf ${draft}; test -d ${version}`;
  await withContainer(helper, { Entrypoint: ['sh', '-c', publish] }, async (container) => {
    await container.putArchive(archiveOf([{ path: `${draft}/.keep`, content: Buffer.of() }]), { path: SETS_FOLDER });
    const options = ['-c', '--owner=0', '--group=0', '-C', setsFolder(), version];
    const tar = spawn('tar', options, { stdio: ['ignore', 'pipe', 'ignore'] });
    const sending = container.putArchive(tar.stdout, { path: `${SETS_FOLDER}/${draft}` });
    await Promise.all([sending, once(tar, 'exit')]).finally(() => tar.kill());
    if (tar.exitCode !== 0 || !(await succeeds(container))) throw new Error('They could not be copied into Docker.');
  });
}

export async function buildInEngine(helper: Helper, set: ProgramSet, report: Report): Promise<void> {
  const mirrors = Object.entries(process.env).filter(([name]) => MIRRORS.test(name));
  const builder = [`${TOOLS_FOLDER}/bin/python3`, ...builderArguments(set, AGENT_FOLDER, SETS_FOLDER)];
  const options = {
    Entrypoint: ['timeout', String(FETCH_SECONDS), ...builder],
    Env: [...mirrors, ...Object.entries(set.settings)].map((variable) => variable.join('=')),
    HostConfig: { NetworkMode: 'default' },
  };
  await withContainer(helper, options, async (container) => {
    await container.putArchive(archiveOf(await readAgentFiles()), { path: AGENT_FOLDER });
    const [progress, complaints] = [new PassThrough(), new PassThrough()];
    const output = await container.attach({ stream: true, stdout: true, stderr: true });
    helper.docker.modem.demuxStream(output, progress, complaints);
    for (const event of ['end', 'close', 'error']) output.on(event, () => complaints.end());
    createInterface({ input: progress }).on('line', report);
    const [built, complaint] = await Promise.all([succeeds(container), text(complaints)]);
    if (!built) throw new Error(complaint.trim() || TOO_SLOW);
  });
}

async function withContainer<Result>(
  { docker, name, image }: Helper,
  { HostConfig, ...options }: Docker.ContainerCreateOptions,
  work: (container: Docker.Container) => Promise<Result>,
): Promise<Result> {
  const remove = () => unlessStatus([404], docker.getContainer(name).remove({ force: true }));
  await remove();
  const container = await docker.createContainer({
    name,
    Image: image,
    Cmd: [],
    User: '0:0',
    WorkingDir: SETS_FOLDER,
    Healthcheck: { Test: ['NONE'] },
    ...options,
    HostConfig: { NetworkMode: 'none', Mounts: [SETS_MOUNT], ...HostConfig },
  });
  return work(container).finally(remove);
}

async function succeeds(container: Docker.Container): Promise<boolean> {
  await container.start();
  return ((await container.wait()) as { StatusCode: number }).StatusCode === 0;
}
