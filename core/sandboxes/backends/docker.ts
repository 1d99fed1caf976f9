import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import type Docker from 'dockerode';
import { AGENT_FOLDER, SKILLS_FOLDER, WORKSPACE } from '../../../contracts/sandbox-protocol-constants.ts';
import { withFileLock, withFileLockUnlessFull } from '../../../launcher/lock.js';
import type { Config } from '../../platform/config.ts';
import { Refusal } from '../../platform/errors.ts';
import { agentAnswers, agentCommand, archiveOf, BY_NAME, readAgentFiles } from './agent-files.ts';
import { checkedId, type Report, type SandboxBackend, type SandboxLimits } from './backend.ts';
import { requireEngine, unlessStatus, type Engine, type EngineInfo } from './docker-engine.ts';
import { ensureImage } from './docker-image.ts';
import { AGENT_SOCKET, createUnframer, openRelay } from './docker-relay.ts';
import { addToVolume, SETS_MOUNT, volumeHas, type Helper } from './docker-sets.ts';

const OWNER_LABEL = 'perdure.owner';
const ID_LABEL = 'perdure.sandbox';
const VOLUMES = { workspace: WORKSPACE, tmp: '/tmp' };

/** A sandbox is two volumes. Its container is made anew at each start, with the image and limits of that moment. */
export function createDockerBackend(config: Config, engine: Engine): SandboxBackend {
  const { docker, patient } = engine;
  const root = join(config.PERDURE_HOME, 'sandboxes');
  let ownerId: string | undefined;
  const owner = async (): Promise<string> => (ownerId ??= await readOwner(root));
  const nameOf = async (id: string): Promise<string> => `perdure-${await owner()}-${checkedId(id)}`;
  const containerOf = async (id: string): Promise<Docker.Container> => docker.getContainer(await nameOf(id));
  const locked = (id: string, work: () => Promise<void>): Promise<void> =>
    withFileLock(join(root, `${checkedId(id)}.lock`), work);

  function removeWith(id: string, volumes: string[]): Promise<void> {
    return withFileLockUnlessFull(join(root, `${checkedId(id)}.lock`), async () => {
      await remove(await containerOf(id));
      for (const suffix of volumes)
        await unlessStatus([404], docker.getVolume(`${await nameOf(id)}-${suffix}`).remove());
    });
  }

  async function inspectEngine(): Promise<EngineInfo> {
    await requireEngine(engine);
    const info = (await docker.info()) as EngineInfo;
    const runtime = config.PERDURE_SANDBOX_RUNTIME;
    if (runtime && info.Runtimes && !(runtime in info.Runtimes)) {
      const known = Object.keys(info.Runtimes).join(', ');
      throw new Refusal(
        'invalid',
        `Docker has no runtime "${runtime}". Set PERDURE_SANDBOX_RUNTIME to one of ${known}.`,
      );
    }
    return info;
  }

  async function create(id: string, image: string, limits: SandboxLimits, info: EngineInfo): Promise<void> {
    const name = await nameOf(id);
    const Labels = { [OWNER_LABEL]: await owner(), [ID_LABEL]: id };
    const Mounts = Object.entries(VOLUMES).map(([suffix, Target]) => ({
      Type: 'volume' as const,
      Source: `${name}-${suffix}`,
      Target,
    }));
    await Promise.all(Mounts.map(({ Source }) => docker.createVolume({ Name: Source, Labels })));
    const container = await docker.createContainer({
      name,
      Labels,
      Image: image,
      Entrypoint: agentCommand(`--listen-name=${AGENT_SOCKET}`, limits),
      Cmd: [],
      User: '1000:1000',
      Hostname: 'sandbox',
      WorkingDir: '/',
      Healthcheck: { Test: ['NONE'] },
      // A read-only root takes files only into a volume. These are root's, and go with the container.
      Volumes: { [AGENT_FOLDER]: {}, [SKILLS_FOLDER]: {} },
      HostConfig: {
        ...confinement(limits, info),
        Mounts: [...Mounts, { ...SETS_MOUNT, ReadOnly: true }],
        Runtime: config.PERDURE_SANDBOX_RUNTIME,
      },
    });
    await container.putArchive(archiveOf(await readAgentFiles()), { path: AGENT_FOLDER });
    await container.start();
  }

  /** Always on the installation's image: a workspace's own must not write to what all sandboxes run. */
  async function withHelper<Result>(
    task: string,
    report: Report,
    work: (helper: Helper) => Promise<Result>,
  ): Promise<Result> {
    const image = await ensureImage(patient, config.PERDURE_SANDBOX_IMAGE, report);
    const name = await nameOf(task);
    return withFileLock(join(root, `${task}.lock`), () => work({ docker: patient, name, image }));
  }

  return {
    name: 'docker',
    hasSet: (set) =>
      withHelper(
        `find-${set.name}`,
        () => {},
        (helper) => volumeHas(helper, set),
      ),
    addSet: (set, report) => withHelper(`fetch-${set.name}`, report, (helper) => addToVolume(helper, set, report)),
    open: async (id) => openRelay(await containerOf(id)),
    stop: async (id) => removeWith(id, []),
    emptyScratch: async (id) => removeWith(id, ['tmp']),
    destroy: async (id) => removeWith(id, Object.keys(VOLUMES)),
    describeLimits: async () => describeEngine(await inspectEngine()),

    async prepare(report) {
      await inspectEngine();
      await ensureImage(patient, config.PERDURE_SANDBOX_IMAGE, report);
    },

    async start({ id, image = config.PERDURE_SANDBOX_IMAGE, limits }, report) {
      const container = await containerOf(id);
      await requireEngine(engine);
      if (await isRunning(container)) return;
      const info = await inspectEngine();
      const built = await ensureImage(patient, image, report);
      await locked(id, async () => {
        if (await isRunning(container)) return;
        await remove(container);
        await create(id, built, limits, info);
        if (await agentAnswers(openRelay(container))) return;
        const log = Buffer.concat(createUnframer()(await container.logs({ stderr: true, tail: 20 }))).toString();
        await remove(container);
        const reason = log.trim().slice(0, 2000) || 'it gave no reason';
        throw new Refusal('invalid', `The Docker sandbox did not start: ${reason}\nCheck its image and its limits.`);
      });
    },

    async putReadOnly(id, name, files) {
      const container = await containerOf(id);
      // Written last, so that a copy which broke off is made again. A whole one stays, since a command may be using it.
      const mark = `.${name}.placed`;
      if (await runAsRoot(container, ['test', '-e', `${SKILLS_FOLDER}/${mark}`])) return;
      const entries = files.map(({ path, content }) => ({ path: `${name}/${path}`, content }));
      entries.push({ path: mark, content: Buffer.of() });
      await container.putArchive(archiveOf(entries), { path: SKILLS_FOLDER });
    },

    async aliasReadOnly(id, name, alias) {
      const link = { path: `${BY_NAME}/${alias}`, content: Buffer.of(), linkTo: `../${name}` };
      await (await containerOf(id)).putArchive(archiveOf([link]), { path: SKILLS_FOLDER });
    },

    async removeReadOnly(id, name) {
      const paths = [`.${name}.placed`, name].map((entry) => `${SKILLS_FOLDER}/${entry}`);
      if (await runAsRoot(await containerOf(id), ['rm', '-rf', '--', ...paths])) return;
      throw new Refusal('unavailable', `${SKILLS_FOLDER}/${name} could not be removed from the sandbox.`);
    },

    async list() {
      await requireEngine(engine);
      const filters = { label: [`${OWNER_LABEL}=${await owner()}`] };
      const [{ Volumes }, containers] = await Promise.all([
        docker.listVolumes({ filters }),
        docker.listContainers({ filters }),
      ]);
      const running = new Set(containers.map(({ Labels }) => Labels[ID_LABEL]));
      return (Volumes ?? [])
        .filter(({ Name }) => Name.endsWith('-workspace'))
        .flatMap(({ Labels }) => Labels[ID_LABEL] ?? [])
        .map((id) => ({ id, running: running.has(id) }));
    },
  };
}

/** Tells this home's sandboxes from others on the engine. Not its path: workers in containers all have the same. */
async function readOwner(root: string): Promise<string> {
  const path = join(root, '.docker-owner');
  return withFileLockUnlessFull(`${path}.lock`, async () => {
    if (!existsSync(path)) await writeFile(path, randomBytes(5).toString('hex'), { flush: true });
    return readFile(path, 'utf8');
  });
}

function confinement({ memoryMb, cpus, processes }: SandboxLimits, info: EngineInfo): Docker.HostConfig {
  const memory = memoryMb * 2 ** 20;
  return {
    NetworkMode: 'none',
    CapDrop: ['ALL'],
    SecurityOpt: ['no-new-privileges'],
    ReadonlyRootfs: true,
    Memory: memory,
    MemorySwap: memory,
    ShmSize: memory / 4,
    // The engine refuses a limit that it cannot enforce, or one above its number of cores.
    NanoCpus: info.CpuCfsQuota ? Math.round(Math.min(cpus, info.NCPU) * 1e9) : undefined,
    // Of 1,024, so that on a busy host the services come first.
    CpuShares: info.CpuCfsQuota ? 335 : undefined,
    PidsLimit: processes,
    Ulimits: [{ Name: 'core', Soft: 0, Hard: 0 }],
    LogConfig: { Type: 'json-file', Config: { 'max-size': '1m' } },
  };
}

function describeEngine(info: EngineInfo): string[] {
  const by = (kernel: boolean): string => (kernel ? '' : ' by its guard alone: this Docker engine cannot');
  return [
    `Memory is limited for each sandbox${by(info.MemoryLimit)}.`,
    info.CpuCfsQuota ? 'CPU is limited for each sandbox.' : 'CPU is not limited: this Docker engine cannot.',
    `Processes are limited for each sandbox${by(info.PidsLimit)}.`,
  ];
}

/** Whether it succeeded. Root has no capabilities there, but owns the read-only volumes. */
async function runAsRoot(container: Docker.Container, Cmd: string[]): Promise<boolean> {
  const exec = await container.exec({ Cmd, User: '0:0', Env: ['PATH=/usr/bin:/bin'], AttachStdout: true });
  await buffer(await exec.start({}));
  return (await exec.inspect()).ExitCode === 0;
}

async function isRunning(container: Docker.Container): Promise<boolean> {
  return (await unlessStatus([404], container.inspect()))?.State.Running ?? false;
}

async function remove(container: Docker.Container): Promise<void> {
  await unlessStatus([404], container.remove({ force: true, v: true }));
}
