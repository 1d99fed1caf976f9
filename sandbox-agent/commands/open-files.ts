import { constants, readlinkSync, statSync, type Stats } from 'node:fs';
import { attempt } from '../../contracts/attempt.ts';
import { listProc, readProc, type RunningProcess } from './processes.ts';

export interface OpenFile {
  holder: RunningProcess;
  /** As the kernel names it, so a deleted one ends in "(deleted)". */
  path: string;
  stats: Stats;
  /** `appends` is for a log: a file opened to append, or one that takes a program's output. */
  use: 'reads' | 'appends' | 'writes';
}

export const identityOf = ({ dev, ino }: Stats): string => `${dev}:${ino}`;

/** The regular files that these processes hold open, once for each descriptor. */
export function listOpenFiles(processes: RunningProcess[]): OpenFile[] {
  // A descriptor may be closed meanwhile.
  return processes.flatMap((holder) =>
    listProc(`${holder.pid}/fd`).flatMap((descriptor) => attempt(() => describe(holder, descriptor)) ?? []),
  );
}

function describe(holder: RunningProcess, descriptor: string): OpenFile | undefined {
  const link = `/proc/${holder.pid}/fd/${descriptor}`;
  const stats = statSync(link);
  if (!stats.isFile()) return undefined;
  const octalFlags = /^flags:\s+(\d+)/m.exec(readProc(`${holder.pid}/fdinfo/${descriptor}`))?.[1] ?? '2';
  const flags = Number.parseInt(octalFlags, 8);
  const writes = flags & (constants.O_WRONLY | constants.O_RDWR);
  const appends = flags & constants.O_APPEND || ['1', '2'].includes(descriptor);
  return { holder, path: readlinkSync(link), stats, use: writes ? (appends ? 'appends' : 'writes') : 'reads' };
}
