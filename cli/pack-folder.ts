import { createReadStream, createWriteStream } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { pack } from 'tar-stream';
import { MAX_UPLOAD_BYTES } from '../contracts/uploads.ts';
import { isClutter } from '../core/skills/bundle.ts';
import { UsageError } from './exit.ts';

const MOST_FILES = 10_000;

export interface FolderContent {
  /** Relative, with forward slashes. */
  files: string[];
  leftOut: string[];
}

/** Leaves out what people do not mean to hand over with a folder: its history, its secrets and where its links lead. */
export async function listFolder(folder: string): Promise<FolderContent> {
  const content: FolderContent = { files: [], leftOut: [] };
  let bytes = 0;
  async function walk(prefix: string): Promise<void> {
    for (const entry of await readdir(join(folder, prefix), { withFileTypes: true })) {
      const path = prefix + entry.name;
      const isWanted = !isClutter(entry.name) && !/^\.env\.(?!example$)/.test(entry.name);
      if (isWanted && entry.isDirectory()) await walk(`${path}/`);
      else if (isWanted && entry.isFile()) {
        content.files.push(path);
        bytes += (await stat(join(folder, path))).size;
      } else content.leftOut.push(path);
      if (content.files.length > MOST_FILES || bytes > MAX_UPLOAD_BYTES)
        throw new UsageError(`${folder} holds over ${MOST_FILES} files or 1 GiB. Name the parts that are needed.`);
    }
  }
  await walk('');
  if (content.files.length === 0) throw new UsageError(`${folder} holds no files to send.`);
  return content;
}

export async function writeTar(folder: string, files: string[], target: string): Promise<void> {
  const tar = pack();
  async function addAll(): Promise<void> {
    for (const name of files) {
      const path = join(folder, name);
      const { size, mode, mtime } = await stat(path);
      await pipeline(createReadStream(path), tar.entry({ name, size, mode: mode & 0o777, mtime }));
    }
    tar.finalize();
  }
  await Promise.all([pipeline(tar, createWriteStream(target)), addAll()]);
}
