import { Uint8ArrayReader, Uint8ArrayWriter, ZipReader, ZipWriter } from '@zip.js/zip.js';
import { MAX_SKILL_ARCHIVE_BYTES } from '../../contracts/skills.ts';
import { messageOf, Refusal } from '../platform/errors.ts';
import { formatBytes } from '../platform/text.ts';
import { Bundle, isClutter, type SkillFile } from './bundle.ts';
import { decodeNames, type Zipped } from './zip-names.ts';

const FILE_TYPE = 0o170000;
const LINK = 0o120000;

export function isZip(content: Buffer): boolean {
  return content.toString('latin1', 0, 2) === 'PK' && (content[2] ?? 0) < 8;
}

export async function readArchive(stream: AsyncIterable<Uint8Array> | Iterable<Uint8Array>): Promise<Buffer> {
  const pieces: Uint8Array[] = [];
  let bytes = 0;
  for await (const piece of stream) {
    bytes += piece.length;
    if (bytes > MAX_SKILL_ARCHIVE_BYTES) {
      throw new Refusal(
        'too_large',
        `It is over ${formatBytes(MAX_SKILL_ARCHIVE_BYTES)}. Add the skill's folder alone.`,
      );
    }
    pieces.push(piece);
  }
  return Buffer.concat(pieces);
}

/** Links are left out. */
export async function readZip(content: Buffer): Promise<SkillFile[]> {
  const bundle = new Bundle();
  const zip = new ZipReader(new Uint8ArrayReader(new Uint8Array(content)), {
    useWebWorkers: false,
    checkSignature: true,
    filenameEncoding: 'cp437',
  });
  const zipped: Zipped[] = [];
  try {
    for await (const entry of zip.getEntriesGenerator()) {
      // Old Windows programs mark a folder with a backslash, which is also the last byte of some Japanese letters.
      const isFolder = entry.filename.endsWith('\\') && entry.uncompressedSize === 0;
      if (entry.directory || isFolder || isClutter(entry.filename)) continue;
      if (((entry.externalFileAttributes >>> 16) & FILE_TYPE) === LINK) continue;
      const pieces: Uint8Array[] = [];
      // Counted as they come, since the size that a zip declares can be false.
      const write = (piece: Uint8Array): void => {
        bundle.reserve(piece.length);
        pieces.push(piece);
      };
      await entry.getData(new WritableStream({ write }));
      bundle.requireRoomFor(zipped.push({ entry, content: Buffer.concat(pieces) }));
    }
  } catch (cause) {
    if (cause instanceof Refusal) throw cause;
    throw new Refusal('invalid', `The zip cannot be read: ${messageOf(cause)}. Pack it again.`, { cause });
  }
  for (const file of decodeNames(zipped)) bundle.add(file.path, file.content);
  return bundle.files;
}

export async function writeZip(folder: string, files: SkillFile[]): Promise<Buffer<ArrayBuffer>> {
  const zip = new ZipWriter(new Uint8ArrayWriter(), { useWebWorkers: false, useUnicodeFileNames: true });
  for (const { path, content } of files)
    await zip.add(`${folder}/${path}`, new Uint8ArrayReader(new Uint8Array(content)));
  return Buffer.from(await zip.close());
}
