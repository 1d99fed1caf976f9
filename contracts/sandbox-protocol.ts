import { z } from 'zod';
import { GUIDE_BYTES, MAX_GUIDES, NOTICE_LENGTH } from './sandbox-protocol-constants.ts';

// What a worker and a sandbox agent say to each other. Requests are plain types, since the agent trusts the worker.
// Replies are schemas, since the worker does not trust the agent.

export const Hello = z.object({ protocol: z.int(), bootId: z.string().regex(/^[\w-]{1,64}$/) });
export type Hello = z.infer<typeof Hello>;

/** The body of every reply that is not a 200. No code says "try again": a sandbox must not keep a worker retrying. */
export const AgentFailure = z.object({
  code: z.enum(['invalid', 'not_found', 'conflict', 'too_large', 'damaged', 'internal']),
  message: z.string(),
});
export type AgentFailure = z.infer<typeof AgentFailure>;

export const Done = z.object({});

export interface CommandRequest {
  callId: string;
  command: string;
  timeoutSeconds: number;
  environment: Record<string, string>;
}

export interface ProgramRequest {
  command: string;
  args: string[];
  environment: Record<string, string>;
  /** It takes no input and is meant to end: the reply is whole if it exits with 0, and otherwise fails with its complaint. */
  finite?: boolean;
}

export const CommandResult = z.object({
  /** Standard output and error in the order written. Of a long one, the head and the tail. */
  output: z.string(),
  ending: z.enum(['exited', 'timed_out', 'stopped']),
  exitCode: z.int().nullable(),
  signal: z.string().max(20).nullable(),
  /** Something that the agent did to keep the sandbox usable. */
  notice: z.string().max(NOTICE_LENGTH).optional(),
});
export type CommandResult = z.infer<typeof CommandResult>;

/** A command's reply is one of these a line: any amount of output, then its result or the reason it has none. */
export const CommandEvent = z.union([
  z.object({ output: z.string() }),
  z.object({ result: CommandResult }),
  z.object({ failure: AgentFailure }),
]);
export type CommandEvent = z.infer<typeof CommandEvent>;

/** A set of programs that something in the sandbox waits for. */
export const Need = z.object({ name: z.string().max(50) });
export type Need = z.infer<typeof Need>;

/** How its fetch goes, or how it ended. */
export type NeedNews = Need & ({ progress: string } | { failure: string | null });

export interface LimitsRequest {
  diskMb: number;
}

export const LimitsReport = z.object({ warning: z.string().max(NOTICE_LENGTH).nullable() });
export type LimitsReport = z.infer<typeof LimitsReport>;

export interface WriteRequest {
  callId: string;
  path: string;
  content: string;
  /** If given, only a file in one of these versions is replaced. */
  seen?: string[];
}

/** Names one state of one file. */
const FileVersion = z.string().max(64).optional();

export const Written = z.object({
  path: z.string().max(4096),
  bytes: z.int(),
  created: z.boolean(),
  version: FileVersion,
});
export type Written = z.infer<typeof Written>;

export interface ReadRequest {
  path: string;
  /** The first line, counted from 1. */
  offset: number;
  limit: number;
  /** To see as an image: a number, a range such as `3-7`, or `all`. */
  page?: number | string;
  sheet?: string;
  /** A file inside an archive, an email or a document. */
  member?: string;
  /** Also give the text of an image. */
  ocr?: boolean;
  /** Of a recording: a time such as `12:30`. */
  start?: string;
  /** The sandbox's `MEDIA_` variables, which may name a provider of transcripts. */
  media?: Record<string, string>;
  encoding?: string;
}

export const FileRead = z.object({
  path: z.string().max(4096),
  text: z.string(),
  /** The format, and what could not be read. */
  notes: z.array(z.string().max(4000)).max(10),
  image: z.object({ mediaType: z.enum(['image/png', 'image/jpeg']), base64: z.base64() }).optional(),
  /** The text runs to the file's end. */
  ends: z.boolean().optional(),
  /** The line after the last that it holds whole. */
  next: z.int().optional(),
  version: FileVersion,
});
export type FileRead = z.infer<typeof FileRead>;

export interface EditRequest {
  callId: string;
  path: string;
  oldText: string;
  newText: string;
  all: boolean;
}

/** Whole lines around one or more replacements. `line` is where it began before the edit. */
export const EditedPassage = z.object({ line: z.int(), before: z.string(), after: z.string() });
export type EditedPassage = z.infer<typeof EditedPassage>;

export const Edited = z.object({
  path: z.string().max(4096),
  replacements: z.int(),
  /** Of a very large edit, only the first. */
  passages: z.array(EditedPassage).max(100),
  versionBefore: FileVersion,
  version: FileVersion,
});
export type Edited = z.infer<typeof Edited>;

export interface GlobRequest {
  pattern: string;
  path: string;
}

export interface GrepRequest extends GlobRequest {
  glob?: string;
  ignoreCase: boolean;
  literal: boolean;
  context: number;
  filesOnly: boolean;
}

export const Found = z.object({ text: z.string(), complete: z.boolean() });
export type Found = z.infer<typeof Found>;

export const Placed = z.object({ path: z.string().max(4096) });
export type Placed = z.infer<typeof Placed>;

/** Certificates in PEM. The reply is a byte for each connection to the proxy, which `/egress/next` then takes. */
export interface EgressRequest {
  authorities: string;
  /** Those that Node does not have built in. */
  authoritiesBeyondNode: string;
}

export interface GuidesRequest {
  conversationId: string;
  callId: string;
  /** They need not exist. */
  paths: string[];
}

export const Guides = z.object({
  guides: z
    .array(z.object({ path: z.string().max(4096), text: z.string().max(GUIDE_BYTES), whole: z.boolean() }))
    .max(MAX_GUIDES),
});
export type Guides = z.infer<typeof Guides>;
