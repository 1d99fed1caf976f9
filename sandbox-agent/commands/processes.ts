import { readdirSync, readFileSync } from 'node:fs';
import { attempt } from '../../contracts/attempt.ts';

export interface RunningProcess {
  pid: number;
  name: string;
  /** As in `ps`: `T` is stopped, and `Z` has ended without being waited for. */
  state: string;
  parent: number;
  group: number;
  session: number;
  hasTerminal: boolean;
  threads: number;
  /** With that of the children that it has waited for. */
  cpuTicks: number;
}

/** Every live process in the sandbox but Perdure's own. */
export function listProcesses(): RunningProcess[] {
  return listWithZombies().filter(({ state, threads }) => state !== 'Z' || threads > 1);
}

export function listWithZombies(): RunningProcess[] {
  return (
    readdirSync('/proc')
      .map(Number)
      .filter((pid) => pid > 1 && pid !== process.pid)
      .flatMap((pid) => describeProcess(pid) ?? [])
      // Docker starts the worker's relay from outside, so it has no parent here.
      .filter(({ parent }) => parent !== 0)
  );
}

/** A thread can be described too, by its own id. */
export function describeProcess(pid: number): RunningProcess | undefined {
  const stat = readProc(`${pid}/stat`);
  if (!stat) return undefined;
  // The fields follow the program's name, which may itself hold spaces and brackets.
  const nameEnd = stat.lastIndexOf(')');
  const fields = stat.slice(nameEnd + 2).split(' ');
  const at = (index: number): number => Number(fields[index]);
  return {
    pid,
    name: stat.slice(stat.indexOf('(') + 1, nameEnd),
    state: fields[0] ?? '',
    parent: at(1),
    group: at(2),
    session: at(3),
    hasTerminal: at(4) !== 0,
    threads: at(17),
    cpuTicks: at(11) + at(12) + at(13) + at(14),
  };
}

/** Empty if the process has ended, or the kernel has no such file. */
export function readProc(path: string): string {
  return attempt(() => readFileSync(`/proc/${path}`, 'utf8')) ?? '';
}

export function listProc(path: string): string[] {
  return attempt(() => readdirSync(`/proc/${path}`)) ?? [];
}

/** The number on a line such as `RssAnon: 12 kB`, or 0. */
export function fieldOf(text: string, name: string): number {
  return Number(new RegExp(`^${name}:?\\s+(\\d+)`, 'm').exec(text)?.[1] ?? 0);
}

/** Kills a command's session, and those of its descendants that have left it, as `timeout` and `setsid` do. */
export function killSession(leader: number): void {
  // Frozen first, so that no shell sees its child die and goes on to its next command.
  signalGroup(leader, 'SIGSTOP');
  const all = listProcesses();
  const doomed = new Set(all.filter(({ session }) => session === leader));
  for (const member of doomed) {
    for (const other of all) if (other.parent === member.pid) doomed.add(other);
  }
  const groups = new Set([leader, ...[...doomed].map(({ group }) => group)]);
  for (const group of groups) signalGroup(group, 'SIGSTOP');
  for (const group of groups) signalGroup(group, 'SIGKILL');
}

/** By group, because a signal to a group cannot be outrun by forking. */
export function signalGroup(group: number, signal: NodeJS.Signals): void {
  // 0 and 1 would mean this agent's own group, and every process.
  if (group > 1) signalProcess(-group, signal);
}

export function signalProcess(pid: number, signal: NodeJS.Signals): void {
  // It may have ended already.
  attempt(() => process.kill(pid, signal));
}
