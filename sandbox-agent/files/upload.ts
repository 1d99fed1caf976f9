import { createHash, randomUUID } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { link, lstat, mkdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { extname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { GRACE_BYTES } from '../../contracts/disk-room.ts';
import { MAX_UPLOAD_BYTES, UPLOADS } from '../../contracts/sandbox-protocol-constants.ts';
import type { Placed } from '../../contracts/sandbox-protocol.ts';
import { Failure, systemCode, toFailure } from '../failure.ts';
import { keepReserve } from '../limits/reserve.ts';
import { runProgram } from './program.ts';

// On disk, so that a key still counts after the sandbox restarts. Outside the workspace, which holds the user's files.
const RECEIPTS = '/tmp/.perdure-uploads';
const NAME_BYTES = 255;
/** A plain tar only, so that a folder is no larger than its upload. The filter lets nothing lead out of it. */
const UNPACK = `
import sys, tarfile
try:
    tarfile.open(sys.argv[1], "r:").extractall(sys.argv[2], filter="data")
except (tarfile.TarError, OSError) as error:
    sys.exit(f"It cannot be unpacked: {error}. A folder is uploaded as an uncompressed tar.")`;

interface Receipt {
  path: string;
  /** Tells the upload from a later file of the same name. */
  identity: string;
}

let lastPublished: Promise<unknown> = Promise.resolve();

/** A name that ends with a slash is that of a folder, and the body a tar of its content. */
export async function placeUpload(key: string, name: string, body: AsyncIterable<Buffer>): Promise<Placed> {
  const draft = join(UPLOADS, `.perdure-${randomUUID()}`);
  try {
    const placed = await findPlaced(key);
    if (placed) return placed;
    await makeUploadsFolder();
    await pipeline(body, capSize, createWriteStream(draft, { flags: 'wx' }));
    if (name.endsWith('/')) await unpack(draft);
    // One at a time, or two attempts at one key would each take a name.
    const published = lastPublished.then(async () => (await findPlaced(key)) ?? publish(key, name, draft));
    lastPublished = Promise.allSettled([published]);
    return await published;
  } catch (error) {
    throw toFailure(error, `put ${name} in ${UPLOADS}`);
  } finally {
    await Promise.allSettled([draft, `${draft}.tar`].map((path) => rm(path, { force: true, recursive: true })));
  }
}

async function unpack(draft: string): Promise<void> {
  const tar = `${draft}.tar`;
  await rename(draft, tar);
  keepReserve((await lstat(tar)).size, 'unpack the folder');
  await mkdir(draft);
  await Array.fromAsync(runProgram('python3', ['-I', '-c', UNPACK, tar, draft]));
}

async function* capSize(body: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
  let bytes = 0;
  for await (const chunk of body) {
    if (Math.floor((bytes + chunk.length) / GRACE_BYTES) > Math.floor(bytes / GRACE_BYTES)) {
      keepReserve(GRACE_BYTES, 'take the rest of the upload');
    }
    bytes += chunk.length;
    if (bytes > MAX_UPLOAD_BYTES)
      throw new Failure('too_large', 'An upload can be at most 1 GB. Split or compress it.');
    yield chunk;
  }
}

async function makeUploadsFolder(): Promise<void> {
  await mkdir(UPLOADS).catch((error) => (systemCode(error) === 'EEXIST' ? undefined : Promise.reject(error)));
  if (!(await lstat(UPLOADS)).isDirectory()) {
    throw new Failure('conflict', `${UPLOADS} is a file or a link, not a folder. Rename it, then upload again.`);
  }
}

async function publish(key: string, name: string, draft: string): Promise<Placed> {
  const identity = await identify(draft);
  await mkdir(RECEIPTS, { recursive: true });
  for (let copy = 1; ; copy++) {
    const path = join(UPLOADS, uploadName(name, copy));
    // The receipt comes first: one without its file counts for nothing, while a file without one would be doubled.
    await writeFile(receiptPath(key), JSON.stringify({ path, identity } satisfies Receipt));
    try {
      // Unlike rename, link and mkdir never replace.
      await (name.endsWith('/') ? mkdir(path).then(() => rename(draft, path)) : link(draft, path));
      return { path };
    } catch (error) {
      if (systemCode(error) !== 'EEXIST') throw error;
    }
  }
}

async function findPlaced(key: string): Promise<Placed | undefined> {
  try {
    const { path, identity } = JSON.parse(await readFile(receiptPath(key), 'utf8')) as Receipt;
    return (await identify(path)) === identity ? { path } : undefined;
  } catch {
    return undefined;
  }
}

async function identify(path: string): Promise<string> {
  const { ino, size, mtimeNs } = await lstat(path, { bigint: true });
  return `${ino}:${size}:${mtimeNs}`;
}

function receiptPath(key: string): string {
  return join(RECEIPTS, createHash('sha256').update(key).digest('hex'));
}

/** The last part of the given name, numbered from the second copy on, and shortened only if no file could have it. */
function uploadName(given: string, copy: number): string {
  const last = given.split(/[/\\]/).findLast((part) => !['', '.', '..'].includes(part)) ?? 'upload';
  const name = last.toWellFormed().replaceAll(/\p{Cc}/gu, '_');
  const suffix = /.(\.tar\.\w{1,4})$/.exec(name)?.[1] ?? extname(name);
  const extension = suffix.length <= 20 && !given.endsWith('/') ? suffix : '';
  const ending = `${copy > 1 ? ` (${copy})` : ''}${extension}`;
  const stem = Array.from(name.slice(0, name.length - extension.length)).slice(0, NAME_BYTES);
  while (Buffer.byteLength(stem.join('') + ending) > NAME_BYTES) stem.pop();
  return stem.join('') + ending;
}
