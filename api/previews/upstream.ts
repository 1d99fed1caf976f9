import { Agent, request as send } from 'node:http';
import type { ClientRequestArgs, IncomingMessage, OutgoingHttpHeaders } from 'node:http';
import type { Http2Stream } from 'node:http2';
import type { Duplex } from 'node:stream';
import { callbackify } from 'node:util';
import { codeOf, Refusal } from '../../core/platform/errors.ts';
import type { Visit } from '../../core/previews/passes.ts';
import type { WorkerLinks } from '../../core/sandboxes/link/client.ts';

export interface Answer {
  response: IncomingMessage;
  /** If the server has switched protocols. */
  socket?: Duplex;
}

/** Sends a browser's request on to a server in a sandbox. */
export type Upstream = (
  to: Visit,
  request: IncomingMessage,
  headers: OutgoingHttpHeaders,
  signal: AbortSignal,
) => Promise<Answer>;

/** Below the five seconds after which Node's own servers hang up. */
const IDLE_MS = 4000;

/** Its connections are streams to sandboxes' ports, with a sandbox's id for the host. */
class PortAgent extends Agent {
  readonly #workers: WorkerLinks;

  constructor(workers: WorkerLinks, keepAlive: boolean) {
    super({ keepAlive, maxSockets: 256, maxFreeSockets: 16 });
    this.#workers = workers;
  }

  override createConnection(
    { host, port }: ClientRequestArgs,
    done?: (error: Error | null, stream: Duplex) => void,
  ): undefined {
    const open = callbackify((): Promise<Duplex> => this.#workers.open(host ?? '', 'connect-port', { port }));
    if (done) open(done);
  }

  override keepSocketAlive(stream: Duplex): boolean {
    (stream as Http2Stream).setTimeout(IDLE_MS);
    stream.once('end', hangUp);
    return true;
  }

  override reuseSocket(stream: Duplex, request: { reusedSocket: boolean }): void {
    (stream as Http2Stream).setTimeout(0);
    stream.off('end', hangUp);
    // Node adds one each time that a connection falls idle, and leaves its removal to this method.
    stream.removeAllListeners('error').on('error', () => {});
    request.reusedSocket = true;
  }
}

function hangUp(this: Duplex): void {
  this.destroy();
}

export function createUpstream(workers: WorkerLinks): Upstream {
  const [pooled, fresh] = [new PortAgent(workers, true), new PortAgent(workers, false)];

  return (to, request, headers, signal) => {
    const { method, url: path } = request;
    const hasBody = Boolean(headers['transfer-encoding'] ?? headers['content-length']);

    const askThrough = (agent: Agent): Promise<Answer> =>
      new Promise((resolve, reject) => {
        const sent = send({ agent, host: to.sandboxId, port: to.port, method, path, headers, signal });
        let answered = false;
        sent.on('response', (response) => {
          answered = true;
          resolve({ response });
        });
        sent.on('upgrade', (response, socket, head) => {
          socket.unshift(head);
          resolve({ response, socket });
        });
        sent.on('close', () => reject(noAnswer(to.port)));
        sent.on('error', (error) => {
          const isStale = sent.reusedSocket && !signal.aborted && !answered;
          if (isStale) resolve(askThrough(fresh));
          else reject(error instanceof Refusal ? error : noAnswer(to.port, error));
        });
        if (hasBody) request.pipe(sent);
        else sent.end();
      });
    // A server may close an idle connection just as it is used again. Only what can be sent twice takes that risk.
    return askThrough((method === 'GET' || method === 'HEAD') && !hasBody ? pooled : fresh);
  };
}

function noAnswer(port: number, cause?: Error): Refusal {
  const what = codeOf(cause)?.startsWith('HPE_') ? 'does not speak plain HTTP' : 'hung up without an answer';
  return new Refusal('damaged', `The server on port ${port} ${what}.`, { cause });
}
