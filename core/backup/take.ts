import { createHash } from 'node:crypto';
import { chmod, mkdir, readdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import pLimit from 'p-limit';
import { VERSION } from '../../launcher/version.js';
import { required } from '../platform/config.ts';
import { Refusal } from '../platform/errors.ts';
import type { ObjectStore } from '../platform/objects.ts';
import { withoutRemovals } from '../platform/removal-lock.ts';
import type { Services } from '../platform/services.ts';
import { keysOf, missingKeys } from '../secrets/encryption.ts';
import { findKeysInUse } from '../secrets/rotation.ts';
import { FILES, FORMAT, objectFile, sha256Of, type IndexEntry, type Manifest } from './format.ts';
import { dumpDatabase, type Report } from './postgres-tools.ts';

export const OBJECTS_AT_ONCE = 4;
const PRIVATE = { mode: 0o600, flush: true };

/**
 * An object is stored before the row that names it, so those copied after the dump include all that it needs. The
 * manifest comes last, so a folder that has one is whole.
 */
export async function takeBackup(
  { db, objects, config }: Pick<Services, 'db' | 'objects' | 'config'>,
  { folder, includeKeys }: { folder: string; includeKeys: boolean },
  report: Report,
): Promise<Manifest> {
  await mkdir(folder, { recursive: true, mode: 0o700 });
  if ((await readdir(folder)).length > 0) throw new Refusal('conflict', `${folder} is not empty. Name a new folder.`);
  await chmod(folder, 0o700).catch(() => report(`Others may be able to read ${folder}, whose mode cannot be set.`));

  const createdAt = new Date().toISOString();
  // Before and after, in case a rotation is under way.
  const keysBefore = await findKeysInUse(db);
  if (includeKeys) requireKeys(keysOf(config), keysBefore);
  const copied = await withoutRemovals(db, async () => {
    report('Copying the database');
    await dumpDatabase(required(config, 'DATABASE_URL'), join(folder, FILES.database), report);
    report('Copying the files');
    return copyObjects(objects, folder);
  });
  const index = copied.map(({ key, sha256 }) => `${JSON.stringify({ key, sha256 } satisfies IndexEntry)}\n`);
  await writeFile(join(folder, FILES.index), index, PRIVATE);
  const keyIds = [...new Set([...keysBefore, ...(await findKeysInUse(db))])];
  if (includeKeys) {
    requireKeys(keysOf(config), keyIds);
    await writeFile(join(folder, FILES.keys), `${keysOf(config).join()}\n`, PRIVATE);
  }

  const manifest: Manifest = {
    format: FORMAT,
    version: VERSION,
    createdAt,
    keyIds,
    databaseSha256: await sha256Of(join(folder, FILES.database)),
    indexSha256: await sha256Of(join(folder, FILES.index)),
    objects: copied.length,
    bytes: copied.reduce((sum, { size }) => sum + size, 0),
  };
  await writeFile(join(folder, FILES.manifest), `${JSON.stringify(manifest, null, 2)}\n`, PRIVATE);
  return manifest;
}

/** A command that lacks the server's settings has some other key, and would make a backup that opens no secret. */
function requireKeys(keys: string[], needed: string[]): void {
  const missing = missingKeys(keys, needed);
  if (missing.length === 0) return;
  const problem = `Secrets are encrypted with the key ${missing.join(', ')}, which this command does not have.`;
  throw new Refusal('invalid', `${problem} Give it the server's PERDURE_ENCRYPTION_KEYS, or leave out --include-keys.`);
}

async function copyObjects(objects: ObjectStore, folder: string): Promise<(IndexEntry & { size: number })[]> {
  const listed = await Array.fromAsync(objects.list(''));
  return pLimit(OBJECTS_AT_ONCE).map(listed, async ({ key, size }) => {
    const [file, hash] = [objectFile(folder, key), createHash('sha256')];
    async function* hashed(): AsyncGenerator<Buffer> {
      for await (const chunk of (await objects.stream(key)) as AsyncIterable<Buffer>) {
        hash.update(chunk);
        yield chunk;
      }
    }
    await mkdir(dirname(file), { recursive: true });
    await writeFile(file, hashed(), PRIVATE);
    return { key, size, sha256: hash.digest('hex') };
  });
}
