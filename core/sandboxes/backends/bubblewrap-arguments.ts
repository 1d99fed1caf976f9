import { existsSync, lstatSync, readlinkSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import {
  AGENT_FOLDER,
  PROGRAMS_FOLDER,
  SETS_FOLDER,
  SKILLS_FOLDER,
  TOOLS_FOLDER,
  WORKSPACE,
} from '../../../contracts/sandbox-protocol-constants.ts';
import { cacheFolder, packageRoot } from '../../../launcher/paths.js';
import { setsFolder } from '../on-need/build.ts';
import type { SandboxLimits } from './backend.ts';
import type { Host } from './bubblewrap-host.ts';

export interface Layout {
  home: string;
  /** This sandbox's own folder on the host. */
  folder: string;
  tools: string;
  user: number;
}

const SYSTEM_FOLDERS = ['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64'];
// Named one by one, since the rest of /etc holds keys, passwords and registries' tokens.
const SYSTEM_SETTINGS = [
  'alternatives',
  'ld.so.cache',
  'mime.types',
  'os-release',
  'protocols',
  'services',
  'terminfo',
];
// Where administrators, not packages, put things.
const LOCAL_FOLDERS = ['/usr/local', '/usr/src', '/usr/home', '/usr/etc'];

/** The files of the sandbox's /etc that are not the host's. */
export function ownSettings(user: number): Record<string, string> {
  return {
    passwd: `root:x:0:0::/:/bin/false\nsandbox:x:${user}:${user}::${WORKSPACE}:/bin/bash\n`,
    group: `root:x:0:\nsandbox:x:${user}:\n`,
    hosts: '127.0.0.1 localhost sandbox\n::1 localhost\n',
    'nsswitch.conf': 'passwd: files\ngroup: files\nhosts: files\n',
  };
}

export function bubblewrapArguments(host: Host, layout: Layout, limits: SandboxLimits): string[] {
  const { folder, tools, user } = layout;
  const hidden = hiddenFolders(layout.home);
  return [
    ['--unshare-pid', '--unshare-net', '--unshare-ipc', '--unshare-uts', '--unshare-cgroup-try'],
    ['--as-pid-1', '--new-session', '--hostname', 'sandbox', '--cap-drop', 'ALL'],
    host.ownUsers
      ? ['CAP_SETUID', 'CAP_SETGID', 'CAP_SETPCAP'].flatMap((capability) => ['--cap-add', capability])
      : ['--unshare-user', '--uid', String(user), '--gid', String(user)],
    // The host's own LibreOffice, and its like, would crash without the host's /etc.
    ['--clearenv', '--setenv', 'PATH', `${TOOLS_FOLDER}/bin:${AGENT_FOLDER}/on-need/bin:/usr/bin:/bin:/usr/sbin:/sbin`],

    ...SYSTEM_FOLDERS.filter((path) => existsSync(path)).map(mirror),
    ...hidden.map((path) => ['--tmpfs', path]),
    ['--dir', '/etc'],
    ...SYSTEM_SETTINGS.map((name) => ['--ro-bind-try', `/etc/${name}`, `/etc/${name}`]),
    ...Object.keys(ownSettings(user)).map((name) => ['--ro-bind', join(folder, 'etc', name), `/etc/${name}`]),
    ['--proc', '/proc', '--dev', '/dev'],
    ['--perms', '1777', '--size', String(limits.memoryMb * 2 ** 18), '--tmpfs', '/dev/shm'],

    ['--bind', join(folder, 'workspace'), WORKSPACE],
    ['--bind', join(folder, 'tmp'), '/tmp'],
    readOnly(join(folder, 'agent'), AGENT_FOLDER),
    readOnly(join(folder, 'skills'), SKILLS_FOLDER),
    readOnly(tools, TOOLS_FOLDER),
    toolsAtTheirOwnPath(tools),
    readOnly(setsFolder(), SETS_FOLDER),
    ['--symlink', `${AGENT_FOLDER}/programs`, PROGRAMS_FOLDER],
    ['--symlink', `${AGENT_FOLDER}/mnt`, '/mnt'],
    ...[...hidden, '/dev', '/'].map((path) => ['--remount-ro', path]),
    ['--chdir', '/'],
  ].flat();
}

/** Goes first inside the sandbox. Root's own id, even without capabilities, would own the host's devices and files. */
export function dropPrivileges(host: Host, user: number): string[] {
  if (!host.ownUsers) return [];
  return ['setpriv', `--reuid=${user}`, `--regid=${user}`, '--clear-groups', '--inh-caps=-all', '--bounding-set=-all'];
}

function mirror(path: string): string[] {
  return lstatSync(path).isSymbolicLink() ? ['--symlink', readlinkSync(path), path] : ['--ro-bind', path, path];
}

/** bwrap would make the folders above a mount point for its own user only. */
function readOnly(source: string, target: string): string[] {
  return ['--dir', dirname(target), '--ro-bind', source, target];
}

/** conda writes an environment's path into its programs, so they must be found there as well. */
function toolsAtTheirOwnPath(tools: string): string[] {
  const mountPoint = mountPointInTmp(tools);
  return [...(mountPoint ? ['--tmpfs', mountPoint] : []), ...readOnly(tools, tools)];
}

/** With the cache folder under /tmp, the way to the tools passes through a folder that the sandbox can change. */
export function mountPointInTmp(tools: string): string | undefined {
  return /^\/tmp\/[^/]+/.exec(tools)?.[0];
}

/** Private folders that would show through a system folder, outermost only. */
function hiddenFolders(home: string): string[] {
  const shown = [...LOCAL_FOLDERS, home, homedir(), cacheFolder(), packageRoot, process.cwd()]
    .filter((path) => existsSync(path))
    .map((path) => realpathSync(path))
    .filter((path) => SYSTEM_FOLDERS.some((system) => path.startsWith(`${system}/`)))
    // A service account's home can be /usr/sbin, and a shell's folder /usr/bin.
    .filter((path) => !/^\/usr\/(s?bin|lib\w*|share)$/.test(path));
  return [...new Set(shown)].filter((path) => !shown.some((other) => path.startsWith(`${other}/`)));
}
