import type { ErrorBody } from '../contracts/errors.ts';
import { isRespelled, isRounded, parseExact, stringifyExact } from '../contracts/exact-json.ts';
import type { Method } from '../contracts/route.ts';

export interface ClientOptions {
  /** The server's address, such as `http://127.0.0.1:4700`. */
  url: string;
  token?: string;
  headers?: Record<string, string>;
  /** How long a request that is safe to repeat waits for a server that is restarting. */
  patienceMs?: number;
  /** A number that a double would round is always an ExactNumber. With this, so is one such as `1.50`. */
  keepSpelling?: boolean;
  /** Told when the server stops answering, and when it answers again. */
  onConnection?: (state: 'lost' | 'restored') => void;
}

/** `code` is the server's, or `unreachable`. */
export class PerdureError extends Error {
  override readonly name = 'PerdureError';
  readonly code: string;
  readonly status: number | undefined;
  /** If a write was refused because someone else was first: what is stored now, or null if it is gone. */
  current?: Record<string, unknown> | null;

  constructor(code: string, message: string, status?: number, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
    this.status = status;
  }
}

/** A limit that will have passed in a second. */
class Throttled extends PerdureError {}

export interface Call {
  query?: Record<string, string | number | boolean | undefined>;
  json?: unknown;
  body?: Blob;
  signal?: AbortSignal;
  /** Whether sending it twice is the same as sending it once. By default it is, and a POST is made so by a key. */
  repeatable?: boolean;
  patienceMs?: number;
}

export interface Http {
  send(method: Method, path: string, call?: Call): Promise<Response>;
  parse(json: string): unknown;
  socket(path: string, query?: Call['query']): WebSocket;
}

const PATIENCE_MS = 60_000;
/** An address that has never answered is more likely wrong than restarting. */
const FIRST_CONTACT_MS = 5000;
const AWAY_STATUSES = new Set([502, 503, 504]);

export function createHttp(options: ClientOptions): Http {
  const root = options.url.replace(/(?<!\/)\/+$/, '');
  let state: 'unknown' | 'up' | 'lost' = 'unknown';
  const parse = (json: string): unknown => parseExact(json, options.keepSpelling ? isRespelled : isRounded);

  function address(path: string, query: Call['query'] = {}): string {
    const given = Object.entries(query).flatMap(([name, value]): [string, string][] =>
      value === undefined ? [] : [[name, String(value)]],
    );
    return `${root}/api/v1${path}${given.length > 0 ? `?${new URLSearchParams(given).toString()}` : ''}`;
  }

  async function sendOnce(
    method: Method,
    path: string,
    { query, json, body, signal }: Call,
    key?: string,
  ): Promise<Response> {
    const headers = new Headers(options.headers);
    if (key) headers.set('idempotency-key', key);
    if (options.token) headers.set('authorization', `Bearer ${options.token}`);
    if (json !== undefined || body) headers.set('content-type', body ? 'application/octet-stream' : 'application/json');
    const response = await fetch(address(path, query), {
      method,
      headers,
      signal,
      body: body ?? stringifyExact(json),
    }).catch((cause: unknown) => {
      signal?.throwIfAborted();
      throw new PerdureError('unreachable', `No Perdure server answers at ${root} (${reasonOf(cause)}).`, undefined, {
        cause,
      });
    });
    if (!response.ok) throw await readError(response);
    return response;
  }

  async function send(method: Method, path: string, call: Call = {}): Promise<Response> {
    const began = Date.now();
    const key = method === 'POST' && call.repeatable === undefined ? randomKey() : undefined;
    for (let pause = 100; ; pause = Math.min(pause * 2, 1000)) {
      try {
        const response = await sendOnce(method, path, call, key);
        if (state === 'lost') options.onConnection?.('restored');
        state = 'up';
        return response;
      } catch (error) {
        // Refused before anything was done, so any request may be sent again.
        if (error instanceof Throttled && Date.now() - began < (options.patienceMs ?? PATIENCE_MS)) {
          await delay(1000, call.signal);
          continue;
        }
        if (!isAway(error) || call.repeatable === false) throw error;
        // A key makes up only for an answer that was lost.
        if (key && error.code !== 'unreachable') throw error;
        const usual = call.patienceMs ?? options.patienceMs ?? PATIENCE_MS;
        const patience = state === 'unknown' && !error.status ? (options.patienceMs ?? FIRST_CONTACT_MS) : usual;
        if (Date.now() - began >= patience) throw error;
        if (state === 'up') {
          state = 'lost';
          options.onConnection?.('lost');
        }
        await delay(pause, call.signal);
      }
    }
  }

  /** A browser's takes no headers, so there it is the session that signs in, and the query that names the workspace. */
  function socket(path: string, query?: Call['query']): WebSocket {
    const { headers: given, token } = options;
    const url = address(path, { ...query, workspace: given?.['perdure-workspace'] }).replace(/^http/, 'ws');
    const headers = { ...given, ...(token && { authorization: `Bearer ${token}` }) };
    return 'document' in globalThis ? new WebSocket(url) : new WebSocket(url, { headers } as never);
  }

  return { send, parse, socket };
}

/** `randomUUID` is missing from pages served over plain HTTP. */
export function randomKey(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join('-');
}

export function delay(ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise<void>((resolve) => setTimeout(resolve, ms)).then(() => signal?.throwIfAborted());
}

function isAway(error: unknown): error is PerdureError {
  return error instanceof PerdureError && (error.code === 'unreachable' || error.code === 'unavailable');
}

async function readError(response: Response): Promise<PerdureError> {
  const { status, url } = response;
  const body = (await response.json().catch(() => undefined)) as Partial<ErrorBody> | undefined;
  const Failure = status === 429 && response.headers.get('retry-after') === '1' ? Throttled : PerdureError;
  if (body?.error?.message) {
    const { code, message, current } = body.error;
    return Object.assign(new Failure(code, message, status), { current });
  }
  // Not one of ours: a proxy in front of the server, or some other server.
  const code = AWAY_STATUSES.has(status) ? 'unreachable' : 'unexpected_response';
  return new PerdureError(code, `${url} answered ${status}, and not as Perdure does.`, status);
}

function reasonOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  return error.cause ? reasonOf(error.cause) : error.message || ('code' in error ? String(error.code) : error.name);
}
