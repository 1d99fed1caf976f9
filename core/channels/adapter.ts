import type { Socket } from 'node:net';

/** All that a platform has to provide. Linking, rights, retries, splitting and wording are the same for every one. */
export interface Adapter extends Disposable {
  bot: { id: string; name: string };
  limits: Limits;
  /** Opens the long connection. An event is acknowledged only once `receive` has resolved. */
  listen(receive: (incoming: Incoming) => Promise<void>): Promise<Connection>;
  /** Returns the message's id. */
  post(place: ChatLocation, card: Card, once: Idempotency): Promise<string>;
  edit(chat: string, messageId: string, card: Card): Promise<void>;
  /** Tells one person, and nobody else who reads that place. */
  whisper(place: ChatLocation, account: string, text: string): Promise<void>;
  upload(place: ChatLocation, file: { name: string; content: Buffer }, once: Idempotency): Promise<void>;
  download(file: RemoteFile): Promise<AsyncIterable<Uint8Array>>;
  /** What people wrote that a message in a group chat refers to, after the message `after`. Oldest first. */
  readEarlier(message: ChatMessage, after: string | undefined): Promise<ChatPost[]>;
  nameOf(chat: string): Promise<string>;
}

export interface AdapterSettings {
  url: URL;
  credentials: Record<string, string>;
  /** The only way out. */
  dial: (host: string, port: number, secure: boolean) => Promise<Socket>;
}

export interface Limits {
  /** Of a message's text, by `weigh`. */
  weight: number;
  tables: number;
  fileBytes: number;
  /** The pause between two updates of progress, over all of the bot's chats. */
  editMs: number;
}

export interface Connection extends Disposable {
  lost: Promise<unknown>;
}

export interface ChatLocation {
  chat: string;
  thread?: string;
}

export interface RemoteFile {
  name: string;
  /** Whatever the adapter needs to fetch it. */
  ref: string;
}

export interface ChatPost {
  account: string;
  /** Markdown, without the mention of the bot. */
  text: string;
  files: RemoteFile[];
}

/** A direct message, or one that mentions the bot. Its `id` is the same however often and in whichever form it comes. */
export interface ChatMessage extends ChatPost {
  kind: 'message';
  id: string;
  place: ChatLocation;
  direct: boolean;
  /** The message that it answers. */
  parent?: string;
  /** It was waiting in a backup that has been restored. */
  restored?: boolean;
}

export interface Press {
  kind: 'press';
  id: string;
  place: ChatLocation;
  account: string;
  value: string;
  /** It came just after their press of another button. */
  secondTap?: boolean;
}

export type Incoming = ChatMessage | Press;

export interface Card {
  /** Markdown. */
  text: string;
  /** Shown letter for letter. */
  literal?: string;
  /** Markdown, in small print. */
  footer?: string;
  buttons?: Button[];
}

export interface Button {
  label: string;
  value: string;
  style?: 'primary' | 'danger';
}

/** Names one sending. If an attempt at `triedAt` got through, the adapter must not send it again. */
export interface Idempotency {
  key: string;
  triedAt?: Date;
}

/**
 * `busy` passes by itself. `account` is for an admin to mend. `content` would be taken in another form, `missing` is
 * a message that can no longer be edited, and `refused` is final.
 */
export type FailureKind = 'busy' | 'account' | 'content' | 'missing' | 'refused';

export class PlatformError extends Error {
  override readonly name = 'PlatformError';
  readonly kind: FailureKind;
  readonly retryAfterSeconds?: number;

  constructor(kind: FailureKind, message: string, retryAfterSeconds?: number) {
    super(message);
    this.kind = kind;
    this.retryAfterSeconds = retryAfterSeconds;
  }
}

export function failedWith(error: unknown, ...kinds: FailureKind[]): error is PlatformError {
  return error instanceof PlatformError && kinds.includes(error.kind);
}

const ignore = (): void => {};

/** For the SDKs, which would log tokens and people's messages. */
export const SILENT = { trace: ignore, debug: ignore, info: ignore, warn: ignore, error: ignore };
