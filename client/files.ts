import type { Artifact } from '../contracts/artifacts.ts';
import type {
  FileChanges,
  FileDiff,
  FileInfo,
  FileVersion,
  FolderListing,
  SaveText,
  TextFile,
} from '../contracts/files.ts';
import type { DiffQuery, FileQuery, FolderQuery, SpanQuery } from '../contracts/sandboxes.ts';
import type { Upload } from '../contracts/uploads.ts';
import { route, type Http } from './http.ts';

/** Reading comes from snapshots, so it never wakes a sandbox. Downloads are responses, to be streamed. */
export interface Files {
  /** In Node, `fs.openAsBlob` streams a file from disk. */
  upload(name: string, content: Blob, options?: { signal?: AbortSignal }): Promise<Upload>;
  list(sandboxId: string, query?: FolderQuery): Promise<FolderListing>;
  info(sandboxId: string, query: FileQuery): Promise<FileInfo>;
  download(sandboxId: string, query: FileQuery): Promise<Response>;
  downloadZip(sandboxId: string, query?: FileQuery): Promise<Response>;
  versions(sandboxId: string, path: string): Promise<FileVersion[]>;
  readText(sandboxId: string, path: string): Promise<TextFile>;
  /** Wakes the sandbox. Fails with `conflict` if the file is no longer at that version. */
  saveText(sandboxId: string, file: SaveText): Promise<TextFile>;
  changes(sandboxId: string, query: SpanQuery): Promise<FileChanges>;
  diff(sandboxId: string, query: DiffQuery): Promise<FileDiff>;
  artifacts(conversationId: string): Promise<Artifact[]>;
  downloadArtifact(artifactId: string): Promise<Response>;
  /** Of a browser tool's result whose view has one. */
  downloadScreenshot(messageId: string): Promise<Response>;
}

export function files(http: Http): Files {
  return {
    // A repeat leaves at most an unused upload behind, which is swept.
    upload: (name, body, options) =>
      http.json('POST', '/uploads', { ...options, query: { name }, body, repeatable: true }),
    list: (id, query) => http.json('GET', route`/sandboxes/${id}/files`, { query }),
    info: (id, query) => http.json('GET', route`/sandboxes/${id}/files/info`, { query }),
    download: (id, query) => http.send('GET', route`/sandboxes/${id}/files/content`, { query }),
    downloadZip: (id, query) => http.send('GET', route`/sandboxes/${id}/files/archive`, { query }),
    versions: (id, path) => http.json('GET', route`/sandboxes/${id}/files/history`, { query: { path } }),
    readText: (id, path) => http.json('GET', route`/sandboxes/${id}/files/text`, { query: { path } }),
    saveText: (id, json) => http.json('PUT', route`/sandboxes/${id}/files/text`, { json }),
    changes: (id, query) => http.json('GET', route`/sandboxes/${id}/changes`, { query }),
    diff: (id, query) => http.json('GET', route`/sandboxes/${id}/diff`, { query }),
    artifacts: (id) => http.json('GET', route`/conversations/${id}/artifacts`),
    downloadArtifact: (id) => http.send('GET', route`/artifacts/${id}/content`),
    downloadScreenshot: (id) => http.send('GET', route`/messages/${id}/screenshot`),
  };
}
