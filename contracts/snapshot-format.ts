// The stored format, described in docs/snapshots.md. The sandbox agent shares this file, so it stays free of zod.
import { isUtf8 } from 'node:buffer';
import { createHash } from 'node:crypto';

export const FORMAT_VERSION = 1;
export const CHUNK_BYTES = 1024 * 1024;
/** A file's whole list of chunks sits in one page, so this allows files of about 240 GB. */
export const MAX_BLOB_BYTES = 16 * 1024 * 1024;
/** Files, folders and links in one snapshot. */
export const MAX_ENTRIES = 1_000_000;
/** Below the top folder. Leaves room for that folder's own path within Linux's limit of 4,096. */
export const MAX_PATH_BYTES = 3900;
/** The holes of sparse files are outside the quota, but each MiB of them has to be listed. */
export const MAX_HOLE_BYTES = 100e9;
export const ROOT_NAME = 'workspace';
export const ROOT_MODE = 0o755;

/** SHA-256 in hexadecimal. */
export type Hash = string;
/** A name or link target as the file system holds it: one character a byte, since it need not be UTF-8. */
export type ByteString = string;

export interface FileEntry {
  name: ByteString;
  kind: 'file';
  mode: number;
  /** Microseconds since 1970. */
  mtime: number;
  size: number;
  chunks: Hash[];
}

export interface FolderEntry {
  name: ByteString;
  kind: 'folder';
  mode: number;
  /** Of all the files below it. */
  size: number;
  pages: Hash[];
}

export interface LinkEntry {
  name: ByteString;
  kind: 'link';
  mtime: number;
  target: ByteString;
}

export type Entry = FileEntry | FolderEntry | LinkEntry;

/** A run of one folder's entries, sorted by name. */
export interface Page {
  version: typeof FORMAT_VERSION;
  entries: Entry[];
}

/** Chunks and pages are the blobs that a store keeps. Messages only travel between worker and agent. */
export const RECORD = { chunk: 1, page: 2, message: 3 } as const;
export type RecordType = (typeof RECORD)[keyof typeof RECORD];
export const RECORD_HEADER_BYTES = 5;

export interface DataRecord {
  type: RecordType;
  data: Buffer;
}

/** A whole chunk of zeros is a hole. */
export const ZEROS = Buffer.alloc(CHUNK_BYTES);
export const HOLE = hashOf({ type: RECORD.chunk, data: ZEROS });

export function hashBlob(record: DataRecord): Hash {
  return record.type === RECORD.chunk && record.data.equals(ZEROS) ? HOLE : hashOf(record);
}

/** The type is hashed too, so that no file can pass for a page. */
function hashOf({ type, data }: DataRecord): Hash {
  return createHash('sha256').update(Uint8Array.of(type)).update(data).digest('hex');
}

export function holesIn({ chunks }: FileEntry): number {
  return chunks.filter((hash) => hash === HOLE).length * CHUNK_BYTES;
}

export function encodeRecord({ type, data }: DataRecord): [header: Buffer, data: Buffer] {
  const header = Buffer.allocUnsafe(RECORD_HEADER_BYTES);
  header.writeUInt8(type, 0);
  header.writeUInt32BE(data.length, 1);
  return [header, data];
}

export function pageRecord(entries: Entry[]): DataRecord {
  const page: Page = { version: FORMAT_VERSION, entries };
  return { type: RECORD.page, data: Buffer.from(JSON.stringify(page)) };
}

/** The page whose hash names a snapshot. */
export function rootRecord({ size, pages }: Pick<FolderEntry, 'size' | 'pages'>): DataRecord {
  return pageRecord([{ name: ROOT_NAME, kind: 'folder', mode: ROOT_MODE, size, pages }]);
}

export function sizeOf(entry: Entry): number {
  return entry.kind === 'link' ? 0 : entry.size;
}

export function sameHashes(one: Hash[], other: Hash[]): boolean {
  return one.length === other.length && one.every((hash, index) => hash === other[index]);
}

export function isAscii(text: string): boolean {
  return !/[\u0080-\uffff]/.test(text);
}

/** A name as people see and type it. One that is not UTF-8 has its high bytes written as %XX, so two stay apart. */
export function shownName(name: ByteString): string {
  if (isAscii(name)) return name;
  const bytes = Buffer.from(name, 'latin1');
  if (isUtf8(bytes)) return bytes.toString();
  return name.replaceAll(/[\u0080-\u00ff]/g, (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase()}`);
}

export function shownPath(path: ByteString): string {
  return path.split('/').map(shownName).join('/');
}

export function joinPath(folder: string, name: string): string {
  return folder === '' ? name : `${folder}/${name}`;
}
