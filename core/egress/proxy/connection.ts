import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { TLSSocket } from 'node:tls';
import type { Dispatcher } from 'undici';
import type { Config } from '../../platform/config.ts';
import { isOutage, Refusal } from '../../platform/errors.ts';
import { openHttp, openTunnel } from '../connect.ts';
import { destinationOf, parseDestination, showDestination, type Destination } from '../destination.ts';
import { Unreachable, type Passage } from '../guard.ts';
import type { Network } from '../network.ts';
import type { Traffic } from '../upstream.ts';
import type { Authority } from './authority.ts';
import type { Permit, Authorizer } from './authorizer.ts';
import { RequestBody } from './body.ts';
import { forward, forwardWebSocket, head, headersOf, type Outgoing } from './forward.ts';
import { swapSecrets } from './swap.ts';

export interface ConnectionDeps {
  config: Config;
  network: Network;
  authority: Authority;
  authorizer: Authorizer;
  sandboxId: string;
}

/** Where the requests inside an opened tunnel go, whatever they say themselves. */
interface Origin {
  destination: Destination;
  secure: boolean;
  /** As the tunnel was asked for. */
  proxyAuthorization?: string;
}

const TLS_HANDSHAKE = 0x16;
/** Short, because an idle connection holds one of the sandbox's places while others may be waiting for it. */
const IDLE_MS = 5000;
/** Each write to a sandbox costs a turn of the event loop, so many TLS records are gathered for one. */
const BATCH_BYTES = 512 * 1024;
const HEADER_BYTES = 64 * 1024;

/** One connection from a program in a sandbox to the proxy. */
export class ProxyConnection {
  readonly #deps: ConnectionDeps;
  readonly #stream: Duplex;
  #current: { key: string; passage: Passage; unwatch(): void; dispatcher?: Dispatcher } | undefined;
  /** Requests take turns, so that a client that sends them ahead cannot move another's connection. */
  #turn: Promise<unknown> = Promise.resolve();

  constructor(deps: ConnectionDeps, stream: Duplex) {
    this.#deps = deps;
    this.#stream = stream;
  }

  serve(): void {
    this.#stream.on('error', () => {}).on('close', () => this.#leave());
    this.#speakHttp(this.#stream);
  }

  #speakHttp(socket: Duplex, origin?: Origin): void {
    const server = createServer({
      keepAliveTimeout: IDLE_MS,
      maxHeaderSize: HEADER_BYTES,
      shouldUpgradeCallback: ({ headers }) => headers.upgrade?.toLowerCase() === 'websocket',
    });
    const takeOver =
      (handle: (request: IncomingMessage) => Promise<void>) =>
      (request: IncomingMessage, _socket: Duplex, early: Buffer) => {
        if (early.length > 0) socket.unshift(early);
        this.#inTurn(
          () => handle(request),
          (error) => refuseRaw(socket, error),
        );
      };
    server.on('request', (request, response) =>
      this.#inTurn(
        () => this.#send(request, origin, (outgoing) => forward(request, response, outgoing)),
        (error) => refuse(response, error),
      ),
    );
    server.on(
      'upgrade',
      takeOver((request) => this.#send(request, origin, (outgoing) => forwardWebSocket(socket, outgoing))),
    );
    if (!origin)
      server.on(
        'connect',
        takeOver(({ url = '', headers }) => this.#connect(parseDestination(url), headers['proxy-authorization'])),
      );
    server.emit('connection', socket);
    socket.resume();
  }

  #inTurn(work: () => Promise<void>, fail: (error: unknown) => void): void {
    this.#turn = this.#turn.then(() => (this.#stream.destroyed ? undefined : work())).catch(fail);
  }

  async #connect(destination: Destination, proxyAuthorization?: string): Promise<void> {
    const { network, authority } = this.#deps;
    const stream = this.#stream;
    const { passage, secrets } = await this.#authorize(destination, 'tunnel');
    if (secrets.length === 0) {
      const remote = await openTunnel(network, passage);
      stream.write(head(200));
      return join(stream, remote);
    }
    const secureContext = await authority.contextFor(destination.host);
    stream.write(head(200));
    // Node's fetch asks for a tunnel for plain HTTP too.
    if ((await peek(stream)) !== TLS_HANDSHAKE)
      return this.#speakHttp(stream, { destination, secure: false, proxyAuthorization });
    const options = { isServer: true, secureContext, ALPNProtocols: ['http/1.1'], highWaterMark: BATCH_BYTES };
    const opened = new TLSSocket(stream as Socket, options);
    this.#speakHttp(opened, { destination, secure: true, proxyAuthorization });
  }

  async #send(
    request: IncomingMessage,
    origin: Origin | undefined,
    deliver: (outgoing: Outgoing) => Promise<void>,
  ): Promise<void> {
    const { config, network, sandboxId } = this.#deps;
    const { destination, secure, path } = targetOf(request.url ?? '', origin);
    const permit = await this.#authorize(destination, secure ? 'tunnel' : 'plain');
    const { headers, used, needles } = swapSecrets(config, { ...permit, sandboxId, secure }, headersOf(request));
    const body = new RequestBody(request);
    if (used.length > 0) {
      const asked = { destination, method: request.method ?? 'GET', path, headers: request.headers };
      const pass = origin?.proxyAuthorization ?? request.headers['proxy-authorization'];
      await permit.admitChange({ ...asked, peek: () => body.peek() }, pass);
    }
    for (const secret of used) await permit.recordUse(secret);
    if (!this.#current) return;
    const dispatcher = (this.#current.dispatcher ??= openHttp(network, permit.passage, secure));
    await deliver({ dispatcher, path, headers, body: body.stream(), needles }).catch((error: unknown) => {
      this.#leave();
      throw error instanceof Unreachable ? error : new Unreachable(destination, error);
    });
  }

  async #authorize(destination: Destination, traffic: Traffic): Promise<Permit> {
    const { authorizer } = this.#deps;
    const key = `${traffic} ${showDestination(destination)}`;
    if (this.#current?.key !== key) this.#leave();
    const permit = await authorizer.authorize(destination, traffic, this.#current?.passage);
    if (this.#stream.destroyed) throw new Refusal('invalid', 'The connection has closed.');
    const { passage } = permit;
    if (passage !== this.#current?.passage) {
      this.#leave();
      const unwatch = authorizer.watch(passage, () => this.#stream.destroy(new Error('No longer allowed.')));
      this.#current = { key, passage, unwatch };
    }
    return permit;
  }

  #leave(): void {
    this.#current?.unwatch();
    this.#current?.dispatcher?.destroy().catch(() => {});
    this.#current = undefined;
  }
}

/** The path is passed on as it was written: a signed URL does not survive being tidied. */
function targetOf(target: string, origin: Origin | undefined): Origin & { path: string } {
  if (origin && target.startsWith('/')) return { ...origin, path: target };
  const [, start = '', path = ''] = /^(https?:\/\/[^/?#]+)([/?#].*)?$/i.exec(target) ?? [];
  const url = origin ? null : URL.parse(start);
  if (!url) throw new Refusal('invalid', 'This is a proxy. Ask it for a whole http:// address, or for a tunnel.');
  return {
    destination: destinationOf(url),
    secure: url.protocol === 'https:',
    path: path.startsWith('/') ? path : `/${path}`,
  };
}

/** The first byte, left in the stream. */
function peek(stream: Duplex): Promise<number | undefined> {
  return new Promise((resolve) => {
    stream.once('close', () => resolve(undefined));
    stream.once('data', (chunk: Buffer) => {
      stream.pause().unshift(chunk);
      resolve(chunk[0]);
    });
  });
}

function join(client: Duplex, remote: Socket): void {
  if (client.destroyed) return void remote.destroy();
  client.pipe(remote).pipe(client);
  client.on('close', () => (client.readableEnded ? remote.destroySoon() : remote.destroy()));
  remote.on('close', () => (remote.readableEnded ? client.resume() : client.destroy(new Error('The host broke off.'))));
}

function describe(error: unknown): { status: number; text: string } {
  const say = (status: number, message: string) => ({ status, text: `Perdure: ${message}\n` });
  if (isOutage(error)) return say(503, 'The network rules cannot be read just now. Try again.');
  if (!(error instanceof Refusal)) return say(500, 'The proxy failed.');
  if (error instanceof Unreachable || error.code === 'damaged') return say(502, error.message);
  return say(error.code === 'forbidden' ? 403 : 400, error.message);
}

const REFUSAL_HEADERS: [string, string][] = [
  ['content-type', 'text/plain; charset=utf-8'],
  ['connection', 'close'],
];

function refuse(response: ServerResponse, error: unknown): void {
  if (response.headersSent) return void response.destroy();
  const { status, text } = describe(error);
  response.writeHead(status, REFUSAL_HEADERS.flat()).end(text);
}

function refuseRaw(socket: Duplex, error: unknown): void {
  const { status, text } = describe(error);
  socket.resume().end(head(status, [...REFUSAL_HEADERS, ['content-length', String(Buffer.byteLength(text))]]) + text);
}
