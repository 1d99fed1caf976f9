import { connect, type ClientHttp2Session, type ClientHttp2Stream } from 'node:http2';
import { text } from 'node:stream/consumers';
import { connect as connectTls } from 'node:tls';
import { sql } from 'kysely';
import { HTTP2_OPTIONS, HTTP2_SESSION_WINDOW } from '../../../contracts/sandbox-protocol-constants.ts';
import { codeOf, Refusal } from '../../platform/errors.ts';
import type { Services } from '../../platform/services.ts';
import { joinWrites, onSilence } from '../agent-connection.ts';
import { sandboxAsleep } from '../running.ts';
import { LINK_PING_MS, LINK_TLS, linkKey, type LinkFailure } from './protocol.ts';

/** An API process's way to sandboxes, through whichever workers hold them. It checks no rights. */
export interface WorkerLinks extends Disposable {
  /** A sandbox that no live host holds is taken by one that has room. */
  call<Reply>(sandboxId: string, name: string, input: object): Promise<Reply>;
  /** A byte stream into a running sandbox. It never wakes one. */
  open(sandboxId: string, name: string, input: object): Promise<ClientHttp2Stream>;
}

interface Worker {
  id: string;
  linkHost: string;
  linkPort: number;
  holds: boolean;
}

/** The worker did nothing, so another may be asked. */
class Declined extends Refusal {}

const CONNECT_TIMEOUT_MS = 10_000;
const MOST_WORKERS_ASKED = 3;

export function openWorkerLinks({ config, db }: Pick<Services, 'config' | 'db'>): WorkerLinks {
  const sessions = new Map<string, ClientHttp2Session>();

  /** The one that holds the sandbox, or else any. */
  async function findWorkers(sandboxId: string): Promise<Worker[]> {
    const { rows } = await sql<Worker>`
      select id, link_host, link_port, id is not distinct from (select host_id from sandboxes where id = ${sandboxId}) as holds
      from hosts where lease_expires_at > now() and link_host is not null
      order by holds desc, random() limit ${MOST_WORKERS_ASKED}
    `.execute(db);
    return rows;
  }

  function sessionWith({ id, linkHost: host, linkPort: port }: Worker): ClientHttp2Session {
    const name = `${id} ${host} ${port}`;
    const known = sessions.get(name);
    if (known && !known.closed && !known.destroyed) return known;
    const socket = connectTls({
      ...LINK_TLS,
      host,
      port,
      pskCallback: () => ({ identity: id, psk: linkKey(config, id) }),
      // Whoever shows a certificate has not shown the key.
      checkServerIdentity: (_, { raw }) => (raw ? new Error('It is not a worker of this installation') : undefined),
    }).setNoDelay();
    const session = connect('https://worker', { ...HTTP2_OPTIONS, createConnection: () => socket });
    const impatience = setTimeout(() => session.destroy(new Error('It timed out')), CONNECT_TIMEOUT_MS).unref();
    session.on('error', () => socket.destroy());
    session.on('close', () => sessions.get(name) === session && sessions.delete(name));
    session.on('connect', () => {
      clearTimeout(impatience);
      if (!session.destroyed) session.setLocalWindowSize(HTTP2_SESSION_WINDOW);
      onSilence(session, LINK_PING_MS, () => session.destroy());
    });
    sessions.set(name, session);
    return session;
  }

  async function request(worker: Worker, path: string, body?: string): Promise<ClientHttp2Stream> {
    const stream = sessionWith(worker).request({ ':method': 'POST', ':path': path });
    if (body) stream.end(body);
    const status = await new Promise<number | undefined>((resolve, reject) => {
      stream.on('response', (headers) => resolve(headers[':status']));
      for (const event of ['error', 'close']) stream.on(event, (cause?: Error) => reject(unreachable(worker, cause)));
    });
    if (status === 200) return stream;
    const { code, message } = await readReply<LinkFailure>(worker, stream.end());
    throw code === 'elsewhere' || code === 'unavailable'
      ? new Declined('unavailable', message)
      : new Refusal(code, message);
  }

  return {
    async call<Reply>(sandboxId: string, name: string, input: object) {
      const asked = new Set<string>();
      let failure: Error = new Refusal('unavailable', 'No worker is running. Start one with `perdure worker`.');
      // Looked up each time, since a worker may take the sandbox meanwhile.
      for (;;) {
        const workers = await findWorkers(sandboxId);
        const worker = workers.slice(0, workers[0]?.holds ? 1 : undefined).find(({ id }) => !asked.has(id));
        if (!worker || asked.size === MOST_WORKERS_ASKED) throw failure;
        asked.add(worker.id);
        try {
          return await readReply<Reply>(worker, await request(worker, `/${sandboxId}/${name}`, JSON.stringify(input)));
        } catch (error) {
          if (!(error instanceof Declined)) throw error;
          failure = error;
        }
      }
    },
    async open(sandboxId, name, input) {
      const [worker] = await findWorkers(sandboxId);
      if (!worker) throw new Refusal('unavailable', 'No worker is running just now. Try again shortly.');
      if (!worker.holds) throw sandboxAsleep();
      const query = new URLSearchParams({ input: JSON.stringify(input) });
      return joinWrites(await request(worker, `/${sandboxId}/${name}?${query.toString()}`));
    },
    [Symbol.dispose]() {
      for (const session of sessions.values()) session.destroy();
    },
  };
}

async function readReply<Reply>(worker: Worker, stream: ClientHttp2Stream): Promise<Reply> {
  try {
    return JSON.parse(await text(stream)) as Reply;
  } catch (cause) {
    throw unreachable(worker, cause as Error);
  }
}

function unreachable({ linkHost, linkPort }: Worker, error?: Error): Refusal {
  const cause = error?.cause ?? error;
  const problem = `The sandbox's worker does not answer at ${linkHost}, port ${linkPort}${codeOf(cause) ? ` (${codeOf(cause)})` : ''}.`;
  const wayOut = "If it is not just restarting, check its PERDURE_WORKER_HOST and that it has this server's keys.";
  return new Declined('unavailable', `${problem} ${wayOut}`, { cause });
}
