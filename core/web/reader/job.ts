// What the worker and the reading process say to each other. The document itself is that process's standard input.

export interface Limits {
  cpuSeconds: number;
  memoryMegabytes: number;
}

export interface Job {
  url: string;
  contentType: string;
  /** Keep what surrounds the main text of a page. */
  full: boolean;
  limits: Limits;
}

export interface Reading {
  title: string;
  /** Markdown. */
  text: string;
  /** Our own remarks. They quote nothing from the document. */
  notes: string[];
}

/** Not a page or a text, and so for the reader in a sandbox. */
export interface OtherFile {
  file: 'picture' | 'document';
}

export type Outcome = Reading | OtherFile | { problem: string };

export const MAX_CHARACTERS = 2_000_000;
export const USE_THE_SANDBOX = 'Download it with curl, and use read_file or a program on it.';
export const ONLY_THE_START = `Only its start can be fetched. ${USE_THE_SANDBOX}`;
