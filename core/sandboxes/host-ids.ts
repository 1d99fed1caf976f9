import { readFile, stat, utimes, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { withFileLock } from '../../launcher/lock.js';
import { newId } from '../platform/ids.ts';
import type { SandboxBackend } from './backends/backend.ts';

type BackendName = SandboxBackend['name'];

/** Each back end counts as a host, or after switching there and back a sandbox would start on stale local files. */
function idFile(home: string, name: BackendName): string {
  return join(home, name === 'bubblewrap' ? 'host-id' : `host-id-${name}`);
}

/** Also makes this the back end that the home used last. */
export function takeHostId(home: string, name: BackendName): Promise<string> {
  const file = idFile(home, name);
  return withFileLock(`${file}.lock`, async () => {
    const known = await readFile(file, 'utf8').catch(() => '');
    if (known) return utimes(file, new Date(), new Date()).then(() => known.trim());
    const id = newId('host');
    await writeFile(file, `${id}\n`, { flush: true });
    return id;
  });
}

/** Of those back ends, the one on which this home last ran a worker. */
export async function lastBackend(home: string, names: BackendName[]): Promise<BackendName | undefined> {
  const usedAt = async (name: BackendName) => (await stat(idFile(home, name)).catch(() => undefined))?.mtimeMs ?? 0;
  const times = await Promise.all(names.map(usedAt));
  const latest = Math.max(...times);
  return latest > 0 ? names[times.indexOf(latest)] : undefined;
}
