import type { Readable } from 'node:stream';
import { BrowserEvent, type BrowserRequest, type BrowserResult } from '../../contracts/browser-protocol.ts';
import { RESULT_BYTES, UPLOADS } from '../../contracts/sandbox-protocol-constants.ts';
import { CommandEvent, Done, Edited, FileRead, Found, Placed, Written } from '../../contracts/sandbox-protocol.ts';
import type {
  CommandRequest,
  CommandResult,
  EditRequest,
  GlobRequest,
  GrepRequest,
  ReadRequest,
  WriteRequest,
} from '../../contracts/sandbox-protocol.ts';
import { Refusal } from '../platform/errors.ts';
import { storable, truncate } from '../platform/text.ts';
import { SandboxLost, type AgentConnection } from './agent-connection.ts';
import { readLines, toRefusal } from './agent-replies.ts';

/** A sandbox as one tool call sees it. A call may make one change: asking again gives the first one's outcome. */
export interface CallSandbox {
  /** The longest that a command may run. */
  readonly commandTimeoutSeconds: number;
  bash(command: string, timeoutSeconds?: number): Promise<CommandResult>;
  /** With `seen`, a file in any other version is left as it is. */
  write(path: string, content: string, seen?: string[]): Promise<Written>;
  edit(edit: Omit<EditRequest, 'callId'>): Promise<Edited>;
  read(request: ReadRequest): Promise<FileRead>;
  glob(request: GlobRequest): Promise<Found>;
  grep(request: GrepRequest): Promise<Found>;
  browse(request: Omit<BrowserRequest, 'callId' | 'environment'>): Promise<BrowserResult>;
}

export interface CallBinding {
  callId: string;
  /** Aborting only detaches. `killCall` stops. */
  signal: AbortSignal;
  /** On attaching again, the output comes from its start. */
  onOutput(text: string): void;
  environment: Record<string, string>;
  commandTimeoutSeconds: number;
}

// Room for all the live output that an agent sends, a character a line.
const COMMAND_REPLY_BYTES = 8 * 2 ** 20;
const READ_REPLY_BYTES = 4 * 2 ** 20;
/** To kill a command and say so, or to wait out a snapshot before it. */
const KILL_SECONDS = 60;
/** Enough to install the browser on first use, or to take in the largest upload. */
const LONG_CALL_SECONDS = 30 * 60;

export function bindCall(connection: AgentConnection, binding: CallBinding): CallSandbox {
  const { callId, signal, environment, commandTimeoutSeconds } = binding;
  const post = <Body>(path: string, json: Body) => ({ method: 'POST' as const, path, json, signal });
  const search = async (path: string, request: GlobRequest): Promise<Found> => {
    const found = await connection.json(post(path, request), Found);
    return { ...found, text: capped(found.text) };
  };

  return {
    commandTimeoutSeconds,

    async bash(command, timeoutSeconds = commandTimeoutSeconds) {
      const json: CommandRequest = { callId, command, environment, timeoutSeconds };
      const request = { ...post('/commands', json), seconds: timeoutSeconds + KILL_SECONDS };
      let result: CommandResult | undefined;
      for await (const event of readLines(await connection.request(request), CommandEvent, COMMAND_REPLY_BYTES)) {
        if ('failure' in event) throw toRefusal(event.failure);
        if ('output' in event) binding.onOutput(storable(event.output));
        else result = event.result;
      }
      if (!result) throw new SandboxLost();
      return { ...result, output: capped(result.output) };
    },

    async browse(wanted) {
      const json: BrowserRequest = { ...wanted, callId, environment };
      const request = { ...post('/browser', json), seconds: LONG_CALL_SECONDS };
      for await (const event of readLines(await connection.request(request), BrowserEvent, COMMAND_REPLY_BYTES)) {
        if ('failure' in event) throw toRefusal(event.failure);
        if ('result' in event) return event.result;
        binding.onOutput(storable(event.output));
      }
      throw new SandboxLost();
    },

    write: (path, content, seen) =>
      connection.json(post<WriteRequest>('/files/write', { callId, path, content, seen }), Written),
    edit: (edit) => connection.json(post<EditRequest>('/files/edit', { callId, ...edit }), Edited),
    glob: (request) => search('/files/glob', request),
    grep: (request) => search('/files/grep', request),

    read(request) {
      const media = Object.fromEntries(Object.entries(environment).filter(([name]) => name.startsWith('MEDIA_')));
      return readPart(connection, { ...request, media }, signal);
    },
  };
}

export async function readPart(connection: AgentConnection, json: ReadRequest, signal: AbortSignal): Promise<FileRead> {
  const read = await connection.json({ method: 'POST', path: '/files/read', json, signal }, FileRead, READ_REPLY_BYTES);
  return { ...read, text: capped(read.text), notes: read.notes.map(storable) };
}

export async function listFiles(connection: AgentConnection, path: string, signal: AbortSignal): Promise<Found> {
  const json: GlobRequest = { pattern: '**', path };
  const found = await connection.json({ method: 'POST', path: '/files/glob', json, signal }, Found);
  return { ...found, text: capped(found.text) };
}

function capped(text: string): string {
  return storable(truncate(text, RESULT_BYTES));
}

/** Writes a file of Perdure's own, outside any tool call. */
export function writeAside(connection: AgentConnection, json: WriteRequest): Promise<Written> {
  return connection.json({ method: 'POST', path: '/files/write', json }, Written);
}

/** Ends a call's processes and waits for that. A call that the agent has not seen yet will never start. */
export async function killCall(connection: AgentConnection, callId: string): Promise<void> {
  await connection.json({ method: 'POST', path: '/calls/stop', json: { callId }, seconds: KILL_SECONDS }, Done);
}

export interface Upload {
  /** Placing the same key again gives the first one's path, while that file is unchanged. */
  key: string;
  name: string;
  body: Readable;
  signal?: AbortSignal;
}

/** Streams a file into /workspace/uploads. It appears whole or not at all, and never replaces another. */
export async function placeFile(connection: AgentConnection, { key, name, body, signal }: Upload): Promise<Placed> {
  const request = { method: 'PUT', path: '/uploads', query: { key, name }, body, signal } as const;
  const placed = await connection.json({ ...request, seconds: LONG_CALL_SECONDS }, Placed);
  const placedName = placed.path.slice(UPLOADS.length + 1);
  if (placed.path !== `${UPLOADS}/${placedName}` || /^\.{0,2}$|[/\0]/.test(placedName)) {
    throw new Refusal('damaged', `The sandbox put ${name} outside ${UPLOADS}. Recycle it.`);
  }
  return placed;
}
