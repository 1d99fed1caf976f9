import { closeSync, constants, openSync, readlinkSync, writeSync } from 'node:fs';
import { attempt } from '../../contracts/attempt.ts';
import type { RunningProcess } from '../commands/processes.ts';

/** Says what a guard has done. The process that it ends, if any, must still be alive. */
export type Notify = (notice: string, victim?: RunningProcess) => void;

const KEPT = 2;
const SHOWN_MS = 3600_000;

export function megabytes(bytes: number): string {
  return `${Math.round(bytes / 1e6).toLocaleString('en')} MB`;
}

/** What the guards have done. The model hears of it once, and people see the latest for an hour. */
export class Notices {
  #untold: string[] = [];
  #latest: { notice: string; at: number } | undefined;

  readonly tell: Notify = (notice, victim) => {
    this.#untold = [...this.#untold.filter((other) => other !== notice), notice].slice(-KEPT);
    this.#latest = { notice, at: Date.now() };
    // The terminal may have been closed, or have nobody who reads it.
    if (victim?.hasTerminal) attempt(() => showInTerminal(victim, notice));
  };

  take(): string[] {
    return this.#untold.splice(0);
  }

  get latest(): string | undefined {
    return this.#latest && Date.now() - this.#latest.at < SHOWN_MS ? this.#latest.notice : undefined;
  }
}

/** The shell itself would only say "Killed". */
function showInTerminal({ session }: RunningProcess, notice: string): void {
  const path = readlinkSync(`/proc/${session}/fd/2`);
  if (!path.startsWith('/dev/pts/')) return;
  const terminal = openSync(path, constants.O_WRONLY | constants.O_NOCTTY | constants.O_NONBLOCK);
  try {
    writeSync(terminal, `\r\n${notice.replaceAll(/\p{Cc}/gu, ' ')}\r\n`);
  } finally {
    closeSync(terminal);
  }
}
