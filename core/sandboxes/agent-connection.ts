import { connect, type ClientHttp2Session, type ClientHttp2Stream, type Http2Session } from 'node:http2';
import { PassThrough, Readable } from 'node:stream';
import type { z } from 'zod';
import { FetchWaits } from '../../contracts/fetch-waits.ts';
import { HTTP2_OPTIONS, HTTP2_SESSION_WINDOW, PROTOCOL_VERSION } from '../../contracts/sandbox-protocol-constants.ts';
import { Hello } from '../../contracts/sandbox-protocol.ts';
import { parseFailure, parseReply, readCapped, tooSlow } from './agent-replies.ts';
import type { SandboxBackend } from './backends/backend.ts';

/** The way to the sandbox broke. Start it and connect again: the boot id then tells whether it lived on. */
export class SandboxLost extends Error {
  override readonly name = 'SandboxLost';

  constructor(cause?: unknown) {
    super('The connection to the sandbox was lost.', { cause });
  }
}

export interface AgentRequest {
  method: 'GET' | 'POST' | 'PUT' | 'DELETE';
  path: string;
  query?: Record<string, string>;
  json?: unknown;
  body?: Readable | Buffer;
  /** Aborting rejects with the signal's reason. */
  signal?: AbortSignal;
  /** For the whole reply. Without it, `json` has five minutes, and `request` as long for its reply to begin. */
  seconds?: number;
}

export interface AgentConnection {
  /** New each time the sandbox starts. Its journal knows only the calls sent under this id. */
  readonly bootId: string;
  readonly closed: boolean;
  readonly fetching: FetchWaits;
  close(): void;
  /** The reply's body, which ends only if it is whole. The agent's failures are Refusals. */
  request(request: AgentRequest): Promise<Readable>;
  json<Reply>(request: AgentRequest, schema: z.ZodType<Reply>, maxBytes?: number): Promise<Reply>;
  /** A byte stream to the socket that a POST to this path gives, or undefined if the agent gives none within a minute. */
  join(path: string, query?: AgentRequest['query']): Promise<ClientHttp2Stream | undefined>;
}

const JSON_REPLY_BYTES = 2 ** 20;
// Longer than the agent gives a program of its own, such as a converter.
const DEADLINE_SECONDS = 300;
const PING_INTERVAL_MS = 5000;
const SILENT_INTERVALS = 12;

export async function connectAgent(
  backend: Pick<SandboxBackend, 'open' | 'stop'>,
  id: string,
  pingIntervalMs = PING_INTERVAL_MS,
): Promise<AgentConnection> {
  const transport = await backend.open(id).catch((cause) => Promise.reject(new SandboxLost(cause)));
  if (transport.destroyed) throw new SandboxLost(transport.errored);
  const session = connect('http://agent', { ...HTTP2_OPTIONS, createConnection: () => transport });
  const close = (): void => {
    session.destroy();
    transport.destroy();
  };
  session.on('error', close).on('close', close).on('goaway', close);
  transport.on('error', close).on('end', close);
  session.on('connect', () => session.destroyed || session.setLocalWindowSize(HTTP2_SESSION_WINDOW));
  // A frozen agent still counts as running, and would never be started afresh.
  onSilence(session, pingIntervalMs, () => void Promise.allSettled([backend.stop(id)]).then(close));

  const fetching = new FetchWaits();
  const json: AgentConnection['json'] = async (request, schema, maxBytes = JSON_REPLY_BYTES) =>
    parseReply(
      (await readCapped(await send(session, fetching, { seconds: DEADLINE_SECONDS, ...request }), maxBytes)).toString(),
      schema,
    );

  try {
    const { protocol, bootId } = await json({ method: 'GET', path: '/hello' }, Hello);
    if (protocol !== PROTOCOL_VERSION) {
      await backend.stop(id);
      throw new SandboxLost(new Error(`Its agent speaks version ${protocol}, and this worker ${PROTOCOL_VERSION}.`));
    }
    return {
      bootId,
      get closed() {
        return session.closed || session.destroyed;
      },
      close,
      fetching,
      request: (request) => send(session, fetching, request),
      json,
      join: (path, query) => join(session, { method: 'POST', path, query }, pingIntervalMs * SILENT_INTERVALS),
    };
  } catch (error) {
    close();
    throw error;
  }
}

/** Counts intervals, not time, so that a stall of this process is not blamed on the other side. */
export function onSilence(session: Http2Session, intervalMs: number, giveUp: () => void): void {
  let waited = 0;
  const timer = setInterval(() => {
    if (session.destroyed) return;
    if (waited === 0) session.ping(() => (waited = 0));
    if (++waited === SILENT_INTERVALS) giveUp();
  }, intervalMs).unref();
  session.on('close', () => clearInterval(timer));
}

async function send(session: ClientHttp2Session, fetching: FetchWaits, request: AgentRequest): Promise<Readable> {
  const { signal, seconds = DEADLINE_SECONDS } = request;
  signal?.throwIfAborted();
  const body = request.json === undefined ? request.body : Buffer.from(JSON.stringify(request.json));
  const reset = new AbortController();
  const stream = openStream(session, request, body !== undefined, reset.signal);
  const reply = new PassThrough();
  const status = Promise.withResolvers<number | undefined>();
  let whole = false;

  function fail(error: unknown): void {
    status.reject(error);
    reply.destroy(error as Error);
  }
  const onAbort = (): void => fail(signal?.reason);
  signal?.addEventListener('abort', onAbort);
  // Pings show only that the agent lives. One call can hang in it while others are answered.
  const cancelDeadline = fetching.deadline(seconds, () => whole || fail(tooSlow(seconds)));
  reply.on('error', fail).on('close', () => {
    cancelDeadline();
    signal?.removeEventListener('abort', onAbort);
    // Unlike close(), this does not first end the request's body, which the agent would take for a whole one.
    if (!whole || !stream.writableEnded) reset.abort();
    if (body instanceof Readable) body.destroy();
  });

  stream.on('response', (headers) => {
    status.resolve(headers[':status']);
    if (request.seconds === undefined && headers[':status'] === 200) cancelDeadline();
    let outcome = headers.trailer ? undefined : 'complete';
    stream.on('trailers', (trailers) => (outcome = String(trailers.outcome)));
    stream.on('end', () => {
      if (outcome === undefined || stream.rstCode || session.destroyed) return fail(new SandboxLost());
      if (outcome !== 'complete') return fail(parseFailure(() => decodeURIComponent(outcome ?? '')));
      whole = true;
      reply.end();
    });
    stream.pipe(reply, { end: false });
  });
  stream.on('error', (cause) => whole || fail(new SandboxLost(cause)));
  stream.on('close', () => whole || fail(new SandboxLost()));

  if (body instanceof Readable) body.on('error', fail).pipe(stream);
  else if (body) stream.end(body);

  if ((await status.promise) === 200) return reply;
  const failure = await readCapped(reply, JSON_REPLY_BYTES);
  throw parseFailure(() => failure.toString());
}

function join(
  session: ClientHttp2Session,
  request: AgentRequest,
  patienceMs: number,
): Promise<ClientHttp2Stream | undefined> {
  return new Promise((resolve) => {
    const stream = joinWrites(openStream(session, request, true));
    // Nothing else would end the wait, and a preview's page can ask again and again.
    const impatience = setTimeout(() => stream.destroy(), patienceMs).unref();
    for (const event of ['response', 'close']) stream.once(event, () => clearTimeout(impatience));
    stream.on('response', (headers) => (headers[':status'] === 200 ? resolve(stream) : stream.destroy()));
    for (const event of ['error', 'close']) stream.on(event, () => resolve(undefined));
  });
}

/**
 * Node 24 frees a batch of writes too early if its last is empty, as an HTTP message's often is, and then sends whatever
 * that memory has come to hold. One joined write is safe.
 */
export function joinWrites(stream: ClientHttp2Stream): ClientHttp2Stream {
  stream._writev = (writes, done) => {
    const buffers = writes.map(({ chunk, encoding }) =>
      Buffer.isBuffer(chunk) ? chunk : Buffer.from(chunk, encoding),
    );
    stream._write(Buffer.concat(buffers), 'buffer' as BufferEncoding, done);
  };
  return stream;
}

function openStream(
  session: ClientHttp2Session,
  { method, path, query }: AgentRequest,
  hasBody: boolean,
  signal?: AbortSignal,
): ClientHttp2Stream {
  const target = query ? `${path}?${new URLSearchParams(query).toString()}` : path;
  try {
    return session.request({ ':method': method, ':path': target }, { endStream: !hasBody, signal });
  } catch (cause) {
    throw new SandboxLost(cause);
  }
}
