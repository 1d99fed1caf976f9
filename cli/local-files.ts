import { createWriteStream, existsSync, openAsBlob } from 'node:fs';
import { access, constants, mkdtemp, readFile, rename, rm, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import type { Client } from '../client/index.ts';
import { decodeText } from '../contracts/text.ts';
import { codeOf, messageOf } from '../core/platform/errors.ts';
import { formatBytes } from '../core/platform/text.ts';
import { UsageError } from './exit.ts';
import { report } from './output.ts';
import { listFolder, writeTar } from './pack-folder.ts';

const WORTH_MENTIONING_BYTES = 10_000_000;
const MOST_NAMED = 10;

export const nameOf = (path: string): string => (path === '-' ? 'The input' : path);

/** Of a file, or of standard input if the path is `-`. */
export async function readText(path: string): Promise<string> {
  const bytes = await (path === '-' ? buffer(process.stdin) : readFile(path)).catch(refuseUnreadable(path));
  return decodeText(bytes, (problem) => new Error(`${nameOf(path)}: ${problem}`));
}

function refuseUnreadable(path: string): (error: unknown) => never {
  return (error) => {
    const reason = codeOf(error) === 'ENOENT' ? 'there is no such file' : messageOf(error);
    throw new UsageError(`Cannot read ${path}: ${reason}.`);
  };
}

/** Before anything is started or sent, so that a slip of the hand costs nothing. */
export async function checkReadable(paths: string[]): Promise<void> {
  for (const path of paths) {
    const found = await access(path, constants.R_OK)
      .then(() => stat(path))
      .catch(refuseUnreadable(path));
    if (found.isDirectory()) await listFolder(path);
    else if (!found.isFile()) throw new UsageError(`${path} is not a regular file. Save its content to one first.`);
  }
}

export async function uploadFiles(client: Client, paths: string[]): Promise<string[]> {
  const ids: string[] = [];
  for (const path of paths) {
    const isFolder = (await stat(path)).isDirectory();
    ids.push(await (isFolder ? uploadFolder(client, path) : upload(client, basename(path), path)));
  }
  return ids;
}

async function upload(client: Client, name: string, path: string): Promise<string> {
  const content = await openAsBlob(path);
  if (content.size > WORTH_MENTIONING_BYTES) report(`Uploading ${name} (${formatBytes(content.size)})`);
  return (await client.files.upload(name, content)).id;
}

async function uploadFolder(client: Client, folder: string): Promise<string> {
  const { files, leftOut } = await listFolder(folder);
  const more = leftOut.length > MOST_NAMED ? ` and ${leftOut.length - MOST_NAMED} more` : '';
  if (leftOut.length > 0) report(`Left out of ${folder}: ${leftOut.slice(0, MOST_NAMED).join(', ')}${more}`);
  const scratch = await mkdtemp(join(tmpdir(), 'perdure-upload-'));
  try {
    const tar = join(scratch, 'folder.tar');
    await writeTar(folder, files, tar);
    return await upload(client, `${basename(resolve(folder))}/`, tar);
  } finally {
    await rm(scratch, { recursive: true });
  }
}

/** To `output`, into it if it is a folder, or to standard output if it is `-`. A file appears whole or not at all. */
export async function saveDownload(
  { body }: Response,
  name: string,
  { output = '.', force = false }: { output?: string; force?: boolean },
): Promise<void> {
  if (output === '-') return pipeline(body ?? [], process.stdout, { end: false });
  const isFolder = (await stat(output).catch(() => undefined))?.isDirectory();
  const path = isFolder ? join(output, basename(name)) : output;
  if (existsSync(path) && !force)
    throw new Error(`${path} already exists. Add --force to replace it, or choose --output.`);
  const partial = `${path}.${process.pid}.part`;
  try {
    await pipeline(body ?? [], createWriteStream(partial));
    await rename(partial, path);
  } catch (cause) {
    await rm(partial, { force: true });
    throw new Error(`${path} was not saved: ${messageOf(cause)}.`, { cause });
  }
  report(`Saved ${path}`);
}
