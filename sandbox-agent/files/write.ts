import { randomUUID } from 'node:crypto';
import { constants, type Stats } from 'node:fs';
import { access, chmod, mkdir, readlink, realpath, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import type { Written } from '../../contracts/sandbox-protocol.ts';
import { Failure, systemCode } from '../failure.ts';
import { versionOf } from './versions.ts';

/** Whole or not at all, so that a full disk leaves the old content. The file's mode and links to it are kept. */
export async function replaceFile(path: string, content: Buffer): Promise<Written> {
  const old = await findRegularFile(path);
  if (old) await access(path, constants.W_OK);
  const target = await followLinks(path);
  await mkdir(dirname(target), { recursive: true });
  const draft = join(dirname(target), `.perdure-${randomUUID()}`);
  try {
    await writeFile(draft, content, { flag: 'wx' });
    if (old) await chmod(draft, old.mode);
    await rename(draft, target);
  } catch (error) {
    await rm(draft, { force: true });
    throw error;
  }
  return { path, bytes: content.length, created: !old, version: await versionOf(path) };
}

/** Undefined if nothing is there. */
export async function findRegularFile(path: string): Promise<Stats | undefined> {
  const stats = await stat(path).catch((error) => (systemCode(error) === 'ENOENT' ? undefined : Promise.reject(error)));
  if (stats) requireRegularFile(path, stats);
  return stats;
}

/** Opening a FIFO or reading a device could wait forever. */
export function requireRegularFile(path: string, stats: Stats): void {
  if (stats.isDirectory()) throw new Failure('invalid', `${path} is a folder, not a file. List it with glob or ls.`);
  if (!stats.isFile()) throw new Failure('invalid', `${path} is a pipe, socket or device, not a regular file.`);
}

/** Unlike realpath, also follows a link to a file that does not exist yet. */
async function followLinks(path: string): Promise<string> {
  const link = await readlink(path).catch(() => undefined);
  return link === undefined ? path : followLinks(resolve(await realpath(dirname(path)), link));
}
