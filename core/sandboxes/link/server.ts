import { once } from 'node:events';
import { createSecureServer, type Http2SecureServer, type Http2Stream, type ServerHttp2Stream } from 'node:http2';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { HTTP2_OPTIONS, HTTP2_SESSION_WINDOW } from '../../../contracts/sandbox-protocol-constants.ts';
import type { Chore } from '../../platform/chores.ts';
import { codeOf, isOutage, messageOf, Refusal } from '../../platform/errors.ts';
import type { Services } from '../../platform/services.ts';
import { onSilence, SandboxLost } from '../agent-connection.ts';
import type { SandboxHost } from '../host.ts';
import { SandboxElsewhere } from '../placement.ts';
import { findOwnHost } from './address.ts';
import { LINK_PING_MS, LINK_TLS, linkKey, splice, type LinkFailure } from './protocol.ts';

/** By name. The API has checked the member's rights, and is trusted as to the shape of the input. */
export interface LinkRoutes {
  calls: Record<string, (sandboxId: string, input: never) => Promise<object>>;
  /** The sandbox stays awake for as long as the stream is open. */
  streams: Record<string, (sandboxId: string, input: never) => Promise<Http2Stream>>;
}

type Deps = Pick<Services, 'config' | 'db' | 'log'> & { sandboxes: SandboxHost };

/** Listens for API processes. Its chore keeps the address in Postgres, where they look it up. */
export async function serveLinks(deps: Deps, routes: LinkRoutes): Promise<Disposable & { chore: Chore }> {
  const { config, db, sandboxes } = deps;
  const key = linkKey(config, sandboxes.id);
  const server = createSecureServer({ ...HTTP2_OPTIONS, ...LINK_TLS, noDelay: true, pskCallback: () => key });
  server.on('session', (session) => {
    session.setLocalWindowSize(HTTP2_SESSION_WINDOW);
    onSilence(session, LINK_PING_MS, () => session.destroy());
  });
  server.on('stream', (stream: ServerHttp2Stream, headers) => void serve(deps, routes, stream, headers[':path'] ?? ''));

  const linkHost = await findOwnHost(config);
  const linkPort = await listen(server, linkHost, config.PERDURE_WORKER_PORT ?? 0);
  async function announce(): Promise<void> {
    await db.updateTable('hosts').set({ linkHost, linkPort }).where('id', '=', sandboxes.id).execute();
  }
  await announce();
  return {
    chore: { name: 'announce the address', seconds: 1, wakeOn: ['hosts'], run: announce },
    [Symbol.dispose]: () => void server.close(),
  };
}

async function listen(server: Http2SecureServer, host: string, port: number): Promise<number> {
  try {
    await once(server.listen({ host, port }), 'listening');
  } catch (error) {
    if (!['EADDRNOTAVAIL', 'ENOTFOUND'].includes(codeOf(error) ?? '')) {
      const problem = `The worker cannot listen on ${host}, port ${port}: ${messageOf(error)}.`;
      throw new Refusal('invalid', `${problem} Check PERDURE_WORKER_HOST and PERDURE_WORKER_PORT.`);
    }
    // Not an address of this machine, so something forwards it here.
    await once(server.listen({ port }), 'listening');
  }
  return (server.address() as AddressInfo).port;
}

async function serve(deps: Deps, routes: LinkRoutes, stream: ServerHttp2Stream, target: string): Promise<void> {
  stream.on('error', () => {});
  const answer = (status: number, body: object): void => {
    if (stream.closed || stream.destroyed) return;
    stream.respond({ ':status': status });
    stream.resume().end(JSON.stringify(body));
  };
  try {
    const { pathname, searchParams } = new URL(target, 'https://worker');
    const [, sandboxId = '', name = ''] = pathname.split('/');
    const [call, open] = [routes.calls[name], routes.streams[name]];
    if (call) return answer(200, await call(sandboxId, JSON.parse(await text(stream)) as never));
    if (!open) throw new Refusal('conflict', `This sandbox's worker is older than the API, and has no "${name}".`);

    const inner = await open(sandboxId, JSON.parse(searchParams.get('input') ?? '{}') as never);
    if (stream.closed || stream.destroyed) return void inner.destroy();
    stream.respond({ ':status': 200 });
    stream.once('close', deps.sandboxes.slot(sandboxId).keepAwake());
    splice(stream, inner);
  } catch (error) {
    answer(400, describe(deps, error));
  }
}

function describe({ log }: Deps, error: unknown): LinkFailure {
  const message = messageOf(error);
  if (error instanceof Refusal) return { code: error.code, message };
  if (error instanceof SandboxElsewhere) return { code: 'elsewhere', message };
  if (error instanceof SandboxLost) return { code: 'unavailable', message: `${message} Try again shortly.` };
  if (isOutage(error)) return { code: 'unavailable', message: 'A service is not answering. Try again shortly.' };
  log.error({ err: error }, 'A request from the API failed');
  return { code: 'internal', message: "The sandbox's worker met an unexpected fault, which is in its log." };
}
