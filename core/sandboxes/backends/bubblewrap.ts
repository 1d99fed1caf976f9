import { execFile, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createReadStream, existsSync } from 'node:fs';
import { chmod, chown, mkdir, open, readdir, readFile, rename, rm, symlink, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { withFileLock, withFileLockUnlessFull } from '../../../launcher/lock.js';
import { ensurePrograms } from '../../../launcher/programs.js';
import { codeOf, Refusal } from '../../platform/errors.ts';
import { buildOnHost, isBuilt, makeSetsFolder } from '../on-need/build.ts';
import { agentAnswers, agentCommand, BY_NAME, readAgentFiles } from './agent-files.ts';
import { checkedId, type AgentFile, type Report, type SandboxBackend, type SandboxLimits } from './backend.ts';
import { bubblewrapArguments, dropPrivileges, mountPointInTmp, ownSettings } from './bubblewrap-arguments.ts';
import type { Layout } from './bubblewrap-arguments.ts';
import {
  controlGroupCommand,
  describeHost,
  inspectHost,
  launchEnvironment,
  resourceLimitCommand,
  sandboxUser,
  type Host,
} from './bubblewrap-host.ts';
import { explainFailure } from './bubblewrap-refusal.ts';
import { ensureTools } from './tools.ts';
import { connectIn, handOverListener } from './unix-socket.ts';

const STOP_POLLS = 1000;
const LOG_BYTES_SHOWN = 2000;
const TRASH = '.trash-';

/**
 * A sandbox is the folder PERDURE_HOME/sandboxes/<id>. It can change workspace/ and tmp/, and nothing in those two is
 * ever opened from here. The socket, the process id and the log lie beside them, out of its sight.
 */
export function createBubblewrapBackend(home: string): SandboxBackend {
  const root = join(home, 'sandboxes');
  const folderOf = (id: string): string => join(root, checkedId(id));
  const locked = (id: string, work: () => Promise<void>): Promise<void> => withFileLock(`${folderOf(id)}.lock`, work);
  const ending = (id: string, work: () => Promise<void>): Promise<void> =>
    withFileLockUnlessFull(`${folderOf(id)}.lock`, () => kill(folderOf(id)).then(work));
  let inspected: Promise<Host> | undefined;

  return {
    name: 'bubblewrap',
    async prepare(report) {
      await installPrograms(report);
    },
    describeLimits: async () => describeHost(await (inspected ??= inspectHost())),
    hasSet: async (set) => isBuilt(set),
    addSet: buildOnHost,
    open: async (id) => connectIn(folderOf(id)),
    stop: async (id) => ending(id, async () => {}),
    emptyScratch: async (id) => ending(id, () => removeTree(join(folderOf(id), 'tmp'))),

    async start({ id, image, limits }, report) {
      const folder = folderOf(id);
      if (await isRunning(folder)) return;
      if (image) report(`The image ${image} is not used: only Docker sandboxes have images`);
      const { bwrap, tools } = await installPrograms(report);
      const host = await (inspected ??= inspectHost());
      await locked(id, async () => {
        if (await isRunning(folder)) return;
        const layout = { home, folder, tools, user: sandboxUser(host, folder) };
        await layOut(host, layout);
        await launch(bwrap, host, layout, limits);
      });
    },

    putReadOnly: async (id, name, files) => locked(id, () => addSkillFolder(folderOf(id), name, files)),
    aliasReadOnly: async (id, name, alias) => locked(id, () => linkSkillFolder(folderOf(id), name, alias)),
    removeReadOnly: async (id, name) =>
      locked(id, () => rm(join(folderOf(id), 'skills', name), { recursive: true, force: true })),

    async destroy(id) {
      await ending(id, async () => {
        // Moved first, so that a crash cannot leave half the files to be taken for the sandbox.
        if (existsSync(folderOf(id))) await rename(folderOf(id), join(root, TRASH + randomUUID()));
      });
      await withFileLockUnlessFull(join(root, '.removing.lock'), async () => {
        for (const name of await readdir(root)) if (name.startsWith(TRASH)) await removeTree(join(root, name));
      });
    },

    async list() {
      const names = existsSync(root) ? await readdir(root) : [];
      const ids = names.filter((name) => !name.startsWith('.') && existsSync(join(root, name, 'workspace')));
      return Promise.all(ids.map(async (id) => ({ id, running: await isRunning(join(root, id)) })));
    },
  };
}

async function installPrograms(report: Report): Promise<{ bwrap: string; tools: string }> {
  if (process.platform !== 'linux') {
    throw new Refusal('invalid', 'Sandboxes need Docker on this system: bubblewrap is for Linux. Start Docker.');
  }
  const bwrap = join(await ensurePrograms('bubblewrap', report), 'bin', 'bwrap');
  return { bwrap, tools: await ensureTools(report) };
}

/** The sandbox's first process holds the listening socket, so this cannot mistake a reused process id. */
async function isRunning(folder: string): Promise<boolean> {
  try {
    (await connectIn(folder)).destroy();
    return true;
  } catch (error) {
    if (['ENOENT', 'ECONNREFUSED', 'ECONNRESET'].includes(codeOf(error) ?? '')) return false;
    // A full backlog: it is there, and not accepting.
    if (codeOf(error) === 'EAGAIN') return true;
    throw error;
  }
}

async function layOut(host: Host, { folder, tools, user }: Layout): Promise<void> {
  await mkdir(folder, { recursive: true, mode: 0o700 });
  for (const path of [join(folder, 'workspace'), join(folder, 'tmp')]) {
    await mkdir(path, { recursive: true });
    await chmod(path, 0o755);
    if (host.ownUsers) await chown(path, user, user);
  }
  const mountPoint = mountPointInTmp(tools);
  // The sandbox could have left a link there, which bwrap would follow.
  if (mountPoint) await rm(join(folder, mountPoint), { recursive: true, force: true });
  const settings = Object.entries(ownSettings(user)).map(([path, body]) => ({ path, content: Buffer.from(body) }));
  await writeForAll(join(folder, 'etc'), settings);
  await writeForAll(join(folder, 'agent'), await readAgentFiles());
  await writeForAll(join(folder, 'skills'), []);
  await makeSetsFolder();
}

/** It appears whole or not at all. One that is there stays, since a command may be using it. */
async function addSkillFolder(folder: string, name: string, files: AgentFile[]): Promise<void> {
  const [arriving, target] = [join(folder, 'arriving'), join(folder, 'skills', name)];
  if (existsSync(target)) return;
  await writeForAll(arriving, files);
  await rename(arriving, target);
}

async function linkSkillFolder(folder: string, name: string, alias: string): Promise<void> {
  const [arriving, links] = [join(folder, 'arriving'), join(folder, 'skills', BY_NAME)];
  if (!existsSync(links)) await writeForAll(links, []);
  await rm(arriving, { recursive: true, force: true });
  await symlink(`../${name}`, arriving);
  await rename(arriving, join(links, alias));
}

/** Readable by the sandbox's user whatever our umask. */
async function writeForAll(folder: string, files: AgentFile[]): Promise<void> {
  await rm(folder, { recursive: true, force: true });
  await mkdir(folder);
  const folders = new Set(files.map(({ path }) => dirname(join(folder, path))));
  for (const path of folders) await mkdir(path, { recursive: true });
  for (const { path, content, linkTo } of files) if (!linkTo) await writeFile(join(folder, path), content);
  const written = await readdir(folder, { recursive: true });
  await Promise.all(['', ...written].map((name) => chmod(join(folder, name), 0o755)));
  // Last, since chmod would follow them.
  for (const { path, linkTo } of files) if (linkTo) await symlink(linkTo, join(folder, path));
}

async function launch(bwrap: string, host: Host, layout: Layout, limits: SandboxLimits): Promise<void> {
  const { folder, user } = layout;
  const [program = bwrap, ...options] = [
    ...(host.controlGroups ? controlGroupCommand(limits) : []),
    bwrap,
    ...bubblewrapArguments(host, layout, limits),
    '--info-fd',
    '4',
    ...dropPrivileges(host, user),
    ...resourceLimitCommand(host, limits),
    ...agentCommand('--listen-fd=3', limits),
  ];
  const log = await open(join(folder, 'log'), 'w');
  const info = await open(join(folder, 'info.json'), 'w');
  try {
    await handOverListener(folder, (listener) => {
      const child = spawn(program, options, {
        cwd: '/',
        env: launchEnvironment(),
        // In a session of its own, it outlives this worker.
        detached: true,
        stdio: ['ignore', 'ignore', log.fd, listener, info.fd],
      });
      child.unref();
      return once(child, 'spawn');
    });
  } finally {
    await Promise.all([log.close(), info.close()]);
  }
  if (await agentAnswers(connectIn(folder))) return;
  await kill(folder);
  throw await explainFailure(bwrap, await text(createReadStream(join(folder, 'log'), { end: LOG_BYTES_SHOWN - 1 })));
}

/** The kernel ends every process of the sandbox with its first. */
async function kill(folder: string): Promise<void> {
  if (!(await isRunning(folder))) return;
  const pid = Number(/"child-pid": (\d+)/.exec(await readFile(join(folder, 'info.json'), 'utf8'))?.[1]);
  if (!pid) return;
  try {
    process.kill(pid, 'SIGKILL');
  } catch (error) {
    if (codeOf(error) !== 'ESRCH') throw error;
  }
  for (let poll = 0; poll < STOP_POLLS && existsSync(`/proc/${pid}/task`); poll++) await sleep(5);
}

/** By rm, which copes with any depth and never follows a link. Folders that the sandbox locked are opened first. */
async function removeTree(path: string): Promise<void> {
  const run = promisify(execFile);
  await run('rm', ['-rf', '--', path]).catch(async () => {
    await run('chmod', ['-R', 'u+rwX', '--', path]);
    await run('rm', ['-rf', '--', path]);
  });
}
