import type { OutgoingHttpHeaders, ServerResponse } from 'node:http';
import type { Duplex } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import type { FastifyInstance, FastifyReply } from 'fastify';
import { PreviewPath } from '../../contracts/previews.ts';
import { isOutage, Refusal } from '../../core/platform/errors.ts';
import type { Services } from '../../core/platform/services.ts';
import { createPassCheck, redeemPass, type PassCheck } from '../../core/previews/passes.ts';
import { findPreviewSite, originOf, previewAt } from '../../core/previews/site.ts';
import { watchRights } from '../access-watch.ts';
import { limitOpenRequests, type CountOpen } from '../open-requests.ts';
import { isWebSocket, takeSocket } from '../upgrades.ts';
import { cookiesAt } from './cookies.ts';
import { sendFailure } from './failure-page.ts';
import { isOwnRequest, toBrowser, toServer, type Address } from './headers.ts';
import { createUpstream, type Upstream } from './upstream.ts';

declare module 'fastify' {
  interface FastifyRequest {
    /** A sandbox's server answers it, whichever of our routes its path resembles. */
    isPreview: boolean;
  }
}

type Gateway = Services & { upstream: Upstream; checkPass: PassCheck; countOpen: CountOpen };

const ENTRANCE = '/.perdure/enter';
/** Most answers are over sooner, and need no check but the first. */
const WATCH_AFTER_MS = 250;

export function entranceAt(origin: string, pass: string, path: string): string {
  return `${origin}${ENTRANCE}?${new URLSearchParams({ pass, path }).toString()}`;
}

/** Takes every request to a preview's host name. Add it before other hooks: none of the API may answer there. */
export function servePreviews(server: FastifyInstance, services: Services): void {
  const most = services.config.PERDURE_OPEN_REQUESTS;
  const tooMany = `Your previews have ${most} requests and sockets open, which is the limit.`;
  const gateway = {
    ...services,
    upstream: createUpstream(server.workers),
    checkPass: createPassCheck(services.db),
    // Apart from the API's count, so that a page cannot lock its viewer out of the console. The rate has no limit.
    countOpen: limitOpenRequests(most, () => new Refusal('rate_limited', tooMany)),
  };
  server.decorateRequest('isPreview', false);
  server.addHook('onRequest', (request, reply, next) => {
    const { host = '' } = request.headers;
    const site = /^prv-/i.test(host) && findPreviewSite(services.config, host);
    const id = site && previewAt(site, host);
    if (!id) return next();
    const origin = originOf(site, id);
    const address = { id, site, origin, cookies: cookiesAt(new URL(origin)) };
    request.isPreview = true;
    reply.hijack();
    serve(gateway, address, reply).catch((error: unknown) => {
      if (reply.raw.headersSent || reply.raw.destroyed) return void request.raw.socket.destroy();
      sendFailure(address, request.raw, reply.raw, explain(error, reply));
    });
  });
}

async function serve(gateway: Gateway, address: Address, reply: FastifyReply): Promise<void> {
  const { upstream, checkPass, countOpen } = gateway;
  const request = reply.request.raw;
  const { method = 'GET', url = '/', headers } = request;
  const ended = new AbortController();
  reply.raw.on('close', () => reply.raw.writableFinished || ended.abort());
  if (!isOwnRequest(address, method, headers)) {
    throw new Refusal('forbidden', 'A preview answers only its own pages, and this request came from another.');
  }
  // It would see the link by which the next member enters, and could answer with pages that have no security policy.
  if (headers['service-worker']) throw new Refusal('forbidden', 'A preview cannot have a service worker.');
  if (url.startsWith(`${ENTRANCE}?`)) return enter(gateway, address, url, reply.raw);

  const check = () => checkPass(address.id, address.cookies.readPass(headers.cookie) ?? '');
  const visit = await check();
  using held = new DisposableStack();
  held.use(countOpen(visit.actor.memberId));
  held.use(
    setTimeout(() => {
      held.use(watchRights(gateway, visit.actor, check)).lost.addEventListener('abort', () => request.socket.destroy());
    }, WATCH_AFTER_MS),
  );

  const upgrade = isWebSocket(request) ? { connection: 'Upgrade', upgrade: 'websocket' } : undefined;
  const asked = { ...toServer(address, visit.port, headers), ...upgrade };
  const { response, socket } = await upstream(visit, request, asked, ended.signal);
  const answered = toBrowser(address, visit, response.headers);
  // Awaited, or the watch on rights would end as the socket opens.
  if (socket && upgrade) return await joinSockets(takeSocket(reply), socket, { ...answered, ...upgrade });
  const { statusCode = 0 } = response;
  if (statusCode < 200) {
    (socket ?? response).destroy();
    throw new Refusal('damaged', `The server on port ${visit.port} answered with the status ${statusCode}.`);
  }
  // Node forgets headers that are given to `writeHead`, and a drain asks whether this is an event stream.
  for (const [name, value = ''] of Object.entries(answered)) reply.raw.setHeader(name, value);
  reply.raw.writeHead(statusCode);
  // An event stream may have nothing to say for a long while.
  if (!answered['content-length']) reply.raw.flushHeaders();
  await pipeline(response, reply.raw);
}

async function enter({ db }: Gateway, address: Address, url: string, response: ServerResponse): Promise<void> {
  const query = new URL(url, address.origin).searchParams;
  const token = await redeemPass(db, address.id, query.get('pass') ?? '');
  const target = new URL(PreviewPath.catch('/').parse(query.get('path')), address.origin);
  // With a spent link, a browser that has its cookie still gets in, and any other is told how to.
  const cookie = token && { 'set-cookie': address.cookies.setPass(token) };
  response.writeHead(303, { location: target.href, 'cache-control': 'no-store', ...cookie }).end();
}

async function joinSockets(browser: Duplex, server: Duplex, headers: OutgoingHttpHeaders): Promise<void> {
  const lines = Object.entries(headers).flatMap(([name, values]) =>
    [values].flat().map((value) => `${name}: ${value}`),
  );
  browser.write(['HTTP/1.1 101 Switching Protocols', ...lines, '', ''].join('\r\n'), 'latin1');
  const directions = [pipeline(browser, server), pipeline(server, browser)];
  // A WebSocket is never half open: once one side has ended, the other has a moment to follow.
  await Promise.race(directions).catch(() => {});
  await Promise.race([Promise.allSettled(directions), sleep(1000)]);
  for (const socket of [browser, server]) socket.destroy();
}

function explain(error: unknown, { log }: FastifyReply): Refusal {
  if (error instanceof Refusal) return error;
  if (isOutage(error)) return new Refusal('unavailable', "Perdure's database is not answering. Try again shortly.");
  log.error({ err: error }, "A preview's request failed");
  return new Refusal('internal', "Perdure met an unexpected fault, which is in the API's log.");
}
