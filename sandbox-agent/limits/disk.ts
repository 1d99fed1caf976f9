import { statfsSync } from 'node:fs';
import { GRACE_BYTES, roomOn, type DiskRoom } from '../../contracts/disk-room.ts';
import { listProcesses, killSession, signalGroup, type RunningProcess } from '../commands/processes.ts';
import { measureDisk, WRITABLE, type DiskUsage } from './disk-usage.ts';
import { megabytes, type Notify } from './notices.ts';
import { Writers, type Writer } from './writers.ts';

/** Of the room that a sandbox could take. The rest is left for the others, so that its being full does not stop them. */
const SHARE = 0.8;
const RECOUNT_MS = 60_000;
/** So many times the length of a count lies between two that nothing called for. */
const RECOUNT_RARITY = 200;
const UNEXPLAINED_ROUNDS = 3;
const PATH_LENGTH = 100;

/** While the sandbox is at its limit: who writes, and from what size on that counts. */
interface Watch {
  writers: Writers;
  from?: number;
  unexplainedRounds: number;
}

/**
 * Keeps a sandbox within its disk, by ending the programs that write on past the limit. It deletes nothing. A quota
 * of the file system would need root, and Docker has none for volumes.
 *
 * Counting the files is slow, and the disk's free space is quick to ask for. The sandbox cannot have grown by more
 * than that has shrunk, so the files are counted only when it could be at its limit.
 */
export class DiskGuard {
  limitBytes: number;
  readonly #tell: Notify;
  #disks = readDisks();
  #usage: DiskUsage = { bytes: 0, largest: [] };
  #mayHaveGrown = 0;
  #mayHaveShrunk = 0;
  #counting: Promise<void> | undefined;
  #recountAt = 0;
  #watch: Watch | undefined;

  constructor(limitBytes: number, tell: Notify) {
    this.limitBytes = limitBytes;
    this.#tell = tell;
  }

  /** The least that may still be written. */
  get headroom(): number {
    return this.#allowanceAt(this.#usage.bytes) - this.#usage.bytes - this.#mayHaveGrown;
  }

  /** The most that may. */
  get room(): number {
    return this.#allowanceAt(this.#usage.bytes) - this.#usage.bytes;
  }

  /** Why programs that write are being stopped, for as long as they are. */
  get warning(): string | undefined {
    if (this.room > 0) return undefined;
    const { bytes, largest } = this.#usage;
    const cause =
      bytes >= this.limitBytes
        ? `its limit is ${megabytes(this.limitBytes)} (the setting diskMb)`
        : "the host's disk has no more room for it";
    const named = largest.map((place) => `${place.path.slice(-PATH_LENGTH)} (${megabytes(place.bytes)})`).join(', ');
    return (
      `The sandbox's disk is full: /workspace and /tmp hold ${megabytes(bytes)}, and ${cause}.${named && ` Largest: ${named}.`} ` +
      'Until what is not needed is deleted, a program that writes much more is killed.'
    );
  }

  check(processes: RunningProcess[]): void {
    this.look();
    if (this.room <= 0) {
      this.#watch ??= { writers: new Writers(), unexplainedRounds: 0 };
      this.#stop(this.#watch.writers.ofGrowingFiles(processes));
    } else this.#watch = undefined;
    const mayBeOver = this.#watch?.from === undefined ? this.headroom <= 0 : this.#mayHaveGrown > GRACE_BYTES / 2;
    if (mayBeOver || performance.now() > this.#recountAt) void this.#count();
  }

  /** Resolves when `warning` reflects what a command has just written or deleted. */
  async afterCommand(): Promise<void> {
    this.look();
    // What it wrote must not be laid at the door of those that still run.
    if (this.#watch) this.#watch = { writers: this.#watch.writers, unexplainedRounds: 0 };
    if (this.headroom <= 0) await Promise.resolve(this.#counting).then(() => this.#count());
    else if (performance.now() > this.#recountAt) void this.#count();
  }

  /** Takes back the warning if room was made in another way, such as by a restore. */
  review(): void {
    this.look();
    if (this.room <= 0 && this.#mayHaveShrunk > 1e6) void this.#count();
  }

  look(): void {
    const before = this.#disks;
    this.#disks = readDisks();
    const shrunk = this.#disks.map(({ roomBytes }, index) => (before[index]?.roomBytes ?? 0) - roomBytes);
    this.#mayHaveGrown += Math.max(0, ...shrunk);
    this.#mayHaveShrunk -= Math.min(0, ...shrunk);
  }

  #allowanceAt(bytes: number): number {
    const room = Math.min(...this.#disks.map(({ roomBytes }) => roomBytes));
    return Math.min(this.limitBytes, (bytes + room) * SHARE);
  }

  #count(): Promise<void> {
    return (this.#counting ??= this.#recount().finally(() => (this.#counting = undefined)));
  }

  async #recount(): Promise<void> {
    const [began, grownBefore] = [performance.now(), this.#mayHaveGrown];
    this.#mayHaveShrunk = 0;
    this.#usage = await measureDisk();
    this.#mayHaveGrown -= grownBefore;
    this.#recountAt = performance.now() + Math.max(RECOUNT_MS, (performance.now() - began) * RECOUNT_RARITY);
    this.look();
    if (this.room <= 0 && this.#watch) this.#judge(this.#watch);
  }

  /** Catches what no open file shows, such as a loop that writes many small ones. */
  #judge(watch: Watch): void {
    const { bytes } = this.#usage;
    const grown = bytes - (watch.from ?? Infinity);
    if (grown >= 0 && grown <= GRACE_BYTES) return;
    const processes = listProcesses();
    if (grown > 0) {
      const { writers } = watch;
      let found = writers.ofGrowingFiles(processes);
      if (found.length === 0) found = writers.ofBytes(processes, grown);
      if (found.length === 0 && ++watch.unexplainedRounds >= UNEXPLAINED_ROUNDS) found = writers.busiest(processes);
      this.#stop(found);
    }
    watch.from = bytes;
    watch.writers.mark(processes);
  }

  /** The whole command, or a terminal's job. Otherwise its script would go on with half a file, as in `make > new; mv new old`. */
  #stop(writers: Writer[]): void {
    for (const { process, path } of new Map(writers.map((writer) => [writer.process.group, writer])).values()) {
      const where = path ? ` to ${path.slice(-PATH_LENGTH)}` : '';
      this.#tell(
        `${process.name} was killed, since it kept writing${where} with the sandbox's disk full. No file was deleted.`,
        process,
      );
      if (process.hasTerminal) signalGroup(process.group, 'SIGKILL');
      else killSession(process.session);
      this.#watch = undefined;
    }
  }
}

function readDisks(): DiskRoom[] {
  return WRITABLE.map((folder) => roomOn(statfsSync(folder)));
}
