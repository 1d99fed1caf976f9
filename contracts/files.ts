import { z } from 'zod';

const path = z.string().describe('Relative to /workspace. A name that is not UTF-8 has its high bytes written as %XX.');

export const FileKind = z.enum(['file', 'folder', 'link']);
export type FileKind = z.infer<typeof FileKind>;

export const FileInfo = z
  .object({
    name: z.string(),
    path,
    kind: FileKind,
    size: z.int().describe('In bytes. For a folder, of all the files below it.'),
    mode: z.int().nullable().describe('Permission bits. Null for a link.'),
    modifiedAt: z.iso.datetime().nullable().describe('Null for a folder.'),
    target: z.string().nullable().describe('Where a link points.'),
    digest: z.string().nullable().describe('Changes with the content of a file, and with nothing else.'),
  })
  .meta({ id: 'FileInfo' });
export type FileInfo = z.infer<typeof FileInfo>;

export const FolderListing = z
  .object({
    path,
    entries: z.array(FileInfo).describe('In the byte order of their names.'),
    next: z.string().nullable().describe('Pass as `after` for more entries. Null at the end.'),
  })
  .meta({ id: 'FolderListing' });
export type FolderListing = z.infer<typeof FolderListing>;

export const ChangeKind = z.enum(['added', 'changed', 'removed']);
export type ChangeKind = z.infer<typeof ChangeKind>;

export const FileChange = z
  .object({
    path,
    change: ChangeKind,
    kind: FileKind,
    sizeBefore: z.int().nullable(),
    sizeAfter: z.int().nullable(),
  })
  .meta({ id: 'FileChange' });
export type FileChange = z.infer<typeof FileChange>;

export const FileChanges = z
  .object({
    changes: z.array(FileChange).describe('Shallow paths first. A folder appears only if empty, or for its mode.'),
    truncated: z.boolean(),
  })
  .meta({ id: 'FileChanges' });
export type FileChanges = z.infer<typeof FileChanges>;

export const FileDiff = z
  .object({
    path,
    change: ChangeKind.nullable().describe('Null if the file is the same on both sides.'),
    format: z.enum(['text', 'binary', 'too_large']),
    patch: z.string().nullable().describe('A unified diff, if the format is `text`.'),
    sizeBefore: z.int().nullable(),
    sizeAfter: z.int().nullable(),
  })
  .meta({ id: 'FileDiff' });
export type FileDiff = z.infer<typeof FileDiff>;

export const FileVersion = z
  .object({
    snapshotId: z.string().describe('The oldest kept snapshot with this version.'),
    createdAt: z.iso.datetime(),
    runId: z.string().nullable(),
    change: ChangeKind,
    file: FileInfo.nullable().describe('Null if it was removed.'),
  })
  .meta({ id: 'FileVersion' });
export type FileVersion = z.infer<typeof FileVersion>;

const TextVersion = z.string().regex(/^[0-9a-f]{64}$/, 'A version is the SHA-256 of the content, in hexadecimal.');

export const TextFile = z.object({ path, text: z.string(), version: TextVersion }).meta({ id: 'TextFile' });
export type TextFile = z.infer<typeof TextFile>;

export const SaveText = z.strictObject({
  path: z.string().min(1).max(4096),
  text: z.string(),
  version: TextVersion.nullable().describe('The version that this replaces. Null for a new file.'),
});
export type SaveText = z.infer<typeof SaveText>;
