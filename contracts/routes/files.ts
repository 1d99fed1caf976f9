import { z } from 'zod';
import { Artifact } from '../artifacts.ts';
import { FileChanges, FileDiff, FileInfo, FileVersion, FolderListing, SaveText, TextFile } from '../files.ts';
import { route } from '../route.ts';
import { DiffQuery, FileQuery, FolderQuery, SpanQuery } from '../sandboxes.ts';
import { Upload, UploadQuery } from '../uploads.ts';

/** Reading comes from snapshots, so it never wakes a sandbox. Downloads are responses, to be streamed. */
export const files = {
  upload: route('POST /uploads', {
    id: 'upload',
    summary: 'Upload a file or folder of up to 1 GiB, to attach to a task',
    description:
      'The request body is the bytes of the file. For a folder, end the name with a slash, and send an uncompressed tar of its content.',
    query: UploadQuery,
    body: 'bytes',
    status: 201,
    returns: Upload,
    // A repeat leaves at most an unused upload behind, which is swept.
    repeatable: true,
  }),
  list: route('GET /sandboxes/:id/files', {
    id: 'listFolder',
    summary: 'List a folder',
    query: FolderQuery,
    returns: FolderListing,
  }),
  info: route('GET /sandboxes/:id/files/info', {
    id: 'getFileInfo',
    summary: 'Describe a file, folder or link',
    query: FileQuery,
    returns: FileInfo,
  }),
  download: route('GET /sandboxes/:id/files/content', {
    id: 'downloadFile',
    summary: 'Download a file',
    query: FileQuery,
    returns: 'bytes',
  }),
  downloadPages: route('GET /sandboxes/:id/files/pages', {
    id: 'downloadFilePages',
    summary: 'Render a Word, PowerPoint or Excel file of up to 30 MB as a PDF',
    query: FileQuery,
    returns: 'bytes',
  }),
  downloadZip: route('GET /sandboxes/:id/files/archive', {
    id: 'downloadFolder',
    summary: 'Download a folder as a zip',
    query: FileQuery,
    returns: 'bytes',
  }),
  versions: route('GET /sandboxes/:id/files/history', {
    id: 'listFileVersions',
    summary: 'List the versions of a file',
    query: FileQuery.pick({ path: true }),
    positional: 'path',
    returns: z.array(FileVersion),
  }),
  readText: route('GET /sandboxes/:id/files/text', {
    id: 'readTextFile',
    summary: 'Read a small text file, to edit it',
    query: SaveText.pick({ path: true }).strip(),
    positional: 'path',
    returns: TextFile,
  }),
  /** Wakes the sandbox. Fails with `conflict` if the file is no longer at that version. */
  saveText: route('PUT /sandboxes/:id/files/text', {
    id: 'saveTextFile',
    summary: 'Save a small text file, unless it has changed since it was read',
    body: SaveText,
    returns: TextFile,
  }),
  changes: route('GET /sandboxes/:id/changes', {
    id: 'listChanges',
    summary: 'List what differs between two snapshots',
    query: SpanQuery,
    returns: FileChanges,
  }),
  diff: route('GET /sandboxes/:id/diff', {
    id: 'diffFile',
    summary: 'Compare a file between two snapshots',
    query: DiffQuery,
    returns: FileDiff,
  }),
  artifacts: route('GET /conversations/:id/artifacts', {
    id: 'listArtifacts',
    summary: 'List every version of the files that the agent handed over',
    returns: z.array(Artifact),
  }),
  downloadArtifact: route('GET /artifacts/:id/content', {
    id: 'downloadArtifact',
    summary: 'Download one version',
    returns: 'bytes',
  }),
  downloadArtifactPages: route('GET /artifacts/:id/pages', {
    id: 'downloadArtifactPages',
    summary: 'Render one version of a Word, PowerPoint or Excel file as a PDF',
    returns: 'bytes',
  }),
  /** Of a browser tool's result whose view has one. */
  downloadScreenshot: route('GET /messages/:id/screenshot', {
    id: 'downloadScreenshot',
    summary: "Get the screenshot in a browser tool's result",
    returns: 'bytes',
  }),
};
