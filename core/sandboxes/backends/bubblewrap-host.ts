import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { release } from 'node:os';
import { promisify } from 'node:util';
import { DEFAULT_LIMITS, type SandboxLimits } from './backend.ts';

/** What this host lets us do for a sandbox. */
export interface Host {
  /** We are root, so each sandbox can run as a user of its own who owns nothing else on the host. */
  ownUsers: boolean;
  /** The kernel counts a sandbox's processes apart from all others, so a resource limit can cap them. */
  countsProcesses: boolean;
  /** systemd gives us control groups, which limit a sandbox as a whole. */
  controlGroups: boolean;
}

const CAP_SYS_ADMIN = 1n << 21n;
// Above the ranges that distributions give to people, services and containers.
const FIRST_SANDBOX_USER = 1_900_000_000;
const SANDBOX_USERS = 200_000_000;
// A resource limit counts memory that is only reserved. Node cannot start without this much, for code and stacks.
const RESERVED_BY_NODE_MB = 640;

export async function inspectHost(): Promise<Host> {
  const status = await readFile('/proc/self/status', 'utf8');
  const capabilities = BigInt(`0x${/^CapEff:\s*(\w+)/m.exec(status)?.[1] ?? 0}`);
  const userMap = await readFile('/proc/self/uid_map', 'utf8').catch(() => '0 0 4294967295');
  const hostRoot = process.getuid?.() === 0 && /^\s*0\s+0\s+4294967295/.test(userMap);
  const ownUsers = hostRoot && (capabilities & CAP_SYS_ADMIN) !== 0n;
  // Before Linux 5.14 the count spans user namespaces, and root is exempt from it in any version.
  const perNamespace = release().localeCompare('5.14', 'en', { numeric: true }) >= 0;
  return {
    ownUsers,
    countsProcesses: ownUsers || (perNamespace && !hostRoot),
    controlGroups: await hasControlGroups(),
  };
}

export function sandboxUser(host: Host, folder: string): number {
  if (!host.ownUsers) return 1000;
  return FIRST_SANDBOX_USER + (createHash('sha256').update(folder).digest().readUInt32BE() % SANDBOX_USERS);
}

/** Goes before bwrap. */
export function controlGroupCommand({ memoryMb, cpus, processes }: SandboxLimits): string[] {
  const properties = [
    `MemoryMax=${memoryMb}M`,
    'MemorySwapMax=0',
    `CPUQuota=${Math.ceil(cpus * 100)}%`,
    // Of 100, so that on a busy host the services come first.
    'CPUWeight=33',
    `TasksMax=${processes}`,
    // By default systemd would end the whole sandbox when one command runs out of memory.
    'OOMPolicy=continue',
  ];
  const manager = process.getuid?.() === 0 ? '--system' : '--user';
  return ['systemd-run', manager, '--scope', '--quiet', '--collect', ...properties.map((each) => `--property=${each}`)];
}

/** All that the programs which launch a sandbox see of our environment. bwrap clears even this. */
export function launchEnvironment(): NodeJS.ProcessEnv {
  return { PATH: '/usr/bin:/bin', XDG_RUNTIME_DIR: process.env.XDG_RUNTIME_DIR };
}

async function hasControlGroups(): Promise<boolean> {
  if (!existsSync('/run/systemd/system') || !existsSync('/sys/fs/cgroup/cgroup.controllers')) return false;
  // systemd accepts a limit that it cannot enforce, so read one back.
  const readLimit = ['sh', '-c', 'cat "/sys/fs/cgroup$(cut -d: -f3 /proc/self/cgroup)/memory.max"'];
  const [program = '', ...options] = [...controlGroupCommand(DEFAULT_LIMITS), ...readLimit];
  try {
    const { stdout } = await promisify(execFile)(program, options, { env: launchEnvironment(), timeout: 5000 });
    return Number(stdout) === DEFAULT_LIMITS.memoryMb * 2 ** 20;
  } catch {
    return false;
  }
}

/** Goes before the agent, inside the sandbox. */
export function resourceLimitCommand(host: Host, { memoryMb, processes }: SandboxLimits): string[] {
  const limits = ['--core=0'];
  if (host.countsProcesses) limits.push(`--nproc=${processes}`);
  if (!host.controlGroups) limits.push(`--data=${(memoryMb + RESERVED_BY_NODE_MB) * 2 ** 20}`);
  return ['prlimit', ...limits, 'nice', '-n', '5'];
}

export function describeHost(host: Host): string[] {
  if (host.controlGroups) {
    return ['Memory and processes are limited for each sandbox, and CPU where systemd delegates it (control groups).'];
  }
  return [
    host.countsProcesses
      ? 'Processes are limited for each sandbox.'
      : 'Processes are limited for each sandbox by its guard alone. A hard limit takes Linux 5.14 and a user other than root, or Docker.',
    'Memory is limited for each sandbox by its guard, which looks ten times a second. A hard limit takes systemd with cgroup v2, or Docker.',
    'CPU is not limited, though sandboxes run at a lower priority. A limit takes systemd with cgroup v2, or Docker.',
  ];
}
