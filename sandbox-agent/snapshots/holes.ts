import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Stats } from 'node:fs';
import { text } from 'node:stream/consumers';
import { TOOLS_FOLDER } from '../../contracts/sandbox-protocol-constants.ts';
import { CHUNK_BYTES } from '../../contracts/snapshot-format.ts';

const BLOCK_BYTES = 512;
/** Fewer are read sooner than Python starts. */
const WORTH_SKIPPING_BYTES = 64 * CHUNK_BYTES;

/** Node cannot seek to data. */
const LIST_FILLED_CHUNKS = `import errno, os
index = -1
try:
    while True:
        index = os.lseek(0, (index + 1) * ${CHUNK_BYTES}, os.SEEK_DATA) // ${CHUNK_BYTES}
        print(index)
except OSError as error:
    if error.errno != errno.ENXIO: raise`;

export function holeBytesOf({ size, blocks }: Stats): number {
  return Math.max(size - blocks * BLOCK_BYTES, 0);
}

/** The chunks of a sparse file that hold data. Undefined if every chunk has to be read. */
export async function findFilledChunks(file: number, stats: Stats): Promise<Set<number> | undefined> {
  if (holeBytesOf(stats) < WORTH_SKIPPING_BYTES) return undefined;
  try {
    const python = spawn(`${TOOLS_FOLDER}/bin/python3`, ['-IS', '-c', LIST_FILLED_CHUNKS], {
      stdio: [file, 'pipe', 'ignore'],
      detached: true,
      timeout: 5000,
      killSignal: 'SIGKILL',
    });
    const [listed] = await Promise.all([python.stdout ? text(python.stdout) : '', once(python, 'close')]);
    return python.exitCode === 0 ? new Set(listed.split('\n').slice(0, -1).map(Number)) : undefined;
  } catch {
    // The sandbox is at its limit of processes.
    return undefined;
  }
}
