import { readFileSync, statfsSync } from 'node:fs';
import { attempt } from '../../contracts/attempt.ts';
import { fieldOf, readProc, signalProcess, type RunningProcess } from '../commands/processes.ts';
import type { Notify } from './notices.ts';

interface Held {
  holder: RunningProcess;
  own: number;
  shared: number;
}

// The first is quick to read, but counts pages that a fork shares once for each process. The second divides them.
const ROUGH = { file: 'status', own: ['RssAnon', 'VmSwap'], shared: 'RssShmem' };
const EXACT = { file: 'smaps_rollup', own: ['Pss_Anon', 'SwapPss'], shared: 'Pss_Shmem' };
const KERNEL_COUNTS = ['/sys/fs/cgroup/memory.events', '/sys/fs/cgroup/memory/memory.oom_control'];
/** A killed process takes a moment to give its memory back. */
const RELEASE_MS = 2000;

/** Does for the sandbox as a whole what a control group would, on hosts that give us none. */
export class MemoryGuard {
  readonly #limitMb: number;
  readonly #tell: Notify;
  readonly #killed = new Map<number, number>();
  #killedByKernel = countKernelKills();

  constructor(limitMb: number, tell: Notify) {
    this.#limitMb = limitMb;
    this.#tell = tell;
  }

  check(processes: RunningProcess[]): void {
    const limit = this.#limitMb * 2 ** 20;
    for (const [pid, at] of this.#killed) if (performance.now() - at > RELEASE_MS) this.#killed.delete(pid);
    const alive = processes.filter(({ pid }) => !this.#killed.has(pid));
    if (totalOf(alive.map((holder) => measure(holder, ROUGH))) <= limit) return;
    const held = alive.map((holder) => measure(holder, EXACT)).sort((a, b) => a.own + a.shared - b.own - b.shared);
    while (totalOf(held) > limit) {
      const largest = held.pop()?.holder;
      if (!largest) return;
      this.#say(`its largest process (${largest.name})`, largest);
      signalProcess(largest.pid, 'SIGKILL');
      this.#killed.set(largest.pid, performance.now());
    }
  }

  /** Under Docker the kernel is quicker than we are, and a background process would die without a word. */
  noteKernelKills(): void {
    const count = countKernelKills();
    if (count > this.#killedByKernel) this.#say('a process');
    this.#killedByKernel = count;
  }

  #say(whom: string, victim?: RunningProcess): void {
    this.#tell(`The sandbox used too much memory (its limit is ${this.#limitMb} MB), so ${whom} was killed.`, victim);
  }
}

function measure(holder: RunningProcess, { file, own, shared }: typeof ROUGH): Held {
  const text = readProc(`${holder.pid}/${file}`);
  // Kernels before 5.3 do not divide by kind.
  if (file === EXACT.file && !text.includes(shared)) return measure(holder, ROUGH);
  const bytesOf = (name: string): number => fieldOf(text, name) * 1024;
  return { holder, own: own.reduce((sum, name) => sum + bytesOf(name), 0), shared: bytesOf(shared) };
}

function totalOf(held: Held[]): number {
  const { blocks, bfree, bsize } = statfsSync('/dev/shm');
  const mapped = held.reduce((sum, { shared }) => sum + shared, 0);
  // Files in /dev/shm take memory whether or not they are mapped.
  return held.reduce((sum, { own }) => sum + own, 0) + Math.max(mapped, (blocks - bfree) * bsize);
}

function countKernelKills(): number {
  for (const path of KERNEL_COUNTS) {
    // There may be no control group of this version.
    const counts = attempt(() => readFileSync(path, 'utf8'));
    if (counts !== undefined) return fieldOf(counts, 'oom_kill');
  }
  return 0;
}
