import type { IncomingHttpHeaders, OutgoingHttpHeaders } from 'node:http';
import type { Visit } from '../../core/previews/passes.ts';
import type { PreviewSite } from '../../core/previews/site.ts';
import type { PreviewCookies } from './cookies.ts';

/** One preview as the browser addresses it. */
export interface Address {
  id: string;
  site: PreviewSite;
  origin: string;
  cookies: PreviewCookies;
}

const HOP_BY_HOP = /^(connection|keep-alive|proxy-.*|te|trailer|transfer-encoding|upgrade|expect)$/;
/** What a proxy in front has added about the member, often with their token. */
const FROM_PROXIES =
  /^(forwarded|via|x-real-ip|(x-forwarded|x-auth-request|x-amzn-oidc|x-goog|x-ms-token|cf|remote)-.*)$/;
/** These would command a proxy in front, reach beyond this origin, or undo what is set below. */
const OVERREACHING =
  /^(x-accel-.*|x-sendfile|.*-cache-control|surrogate-control|alt-svc|strict-transport-security|clear-site-data|nel|report-to|reporting-endpoints|x-frame-options|access-control-.*)$/;

/**
 * Whether the preview's own page asks, or a browser goes to it. Its cookie is sent from other sites and from other
 * previews too, and its server may well let any origin read.
 */
export function isOwnRequest({ origin }: Address, method: string, headers: IncomingHttpHeaders): boolean {
  const site = headers['sec-fetch-site'];
  if (site === 'same-origin') return true;
  if (headers.origin !== undefined) return headers.origin === origin;
  return !site || site === 'none' || (headers['sec-fetch-mode'] === 'navigate' && method === 'GET');
}

/** As if the browser were in the sandbox: development servers answer only to `localhost`. */
export function toServer({ origin, cookies }: Address, port: number, given: IncomingHttpHeaders): OutgoingHttpHeaders {
  const local = `http://localhost:${port}`;
  return withoutUndefined({
    ...without(given, HOP_BY_HOP, FROM_PROXIES),
    host: `localhost:${port}`,
    origin: given.origin && local,
    referer: given.referer?.startsWith(`${origin}/`) ? local + given.referer.slice(origin.length) : undefined,
    cookie: cookies.withoutPass(given.cookie),
    // A browser repeats Basic credentials that were for a proxy in front, and a script may send its key everywhere.
    authorization: /^(Basic |Bearer +pdk_)/i.test(given.authorization ?? '') ? undefined : given.authorization,
    'transfer-encoding': given['transfer-encoding'] && 'chunked',
  });
}

export function toBrowser(
  address: Address,
  { port, isNetworkOpen }: Visit,
  given: IncomingHttpHeaders,
): OutgoingHttpHeaders {
  const local = new RegExp(`^(https?:)?//(localhost|127\\.0\\.0\\.1|0\\.0\\.0\\.0|\\[::1]):${port}(?=[/?#]|$)`, 'i');
  const ownPolicy = given['content-security-policy']?.toString().replaceAll(/frame-ancestors[^;,]*;?/gi, '');
  return withoutUndefined({
    ...without(given, HOP_BY_HOP, OVERREACHING),
    location: given.location?.replace(local, address.origin),
    'set-cookie': given['set-cookie']?.flatMap((cookie) => address.cookies.confine(cookie) ?? []),
    'content-security-policy': [pagePolicy(address, isNetworkOpen), ...(ownPolicy?.trim() ? [ownPolicy] : [])].join(
      ', ',
    ),
    // No shared cache may keep it, and the browser's must ask again, which checks the pass.
    'cache-control': given['cache-control']?.includes('no-store') ? 'no-store' : 'private, no-cache',
    'cross-origin-resource-policy': 'same-origin',
    // Stops two previews from agreeing on a common `document.domain`.
    'origin-agent-cluster': '?1',
    'referrer-policy': 'same-origin',
    'x-accel-buffering': 'no',
  });
}

/** A page could carry out through the member's browser what the sandbox may not send itself. */
function pagePolicy({ site, origin }: Address, isNetworkOpen: boolean): string {
  const sources = `'self' ${origin.replace(/^http/, 'ws')}${isNetworkOpen ? ' https: wss:' : ''}`;
  return [
    `default-src ${sources} data: blob: 'unsafe-inline' 'unsafe-eval'`,
    `form-action ${sources}`,
    `frame-ancestors 'self' ${site.framers.join(' ')}`,
  ].join('; ');
}

function without(headers: IncomingHttpHeaders, ...unwanted: RegExp[]): IncomingHttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !unwanted.some((names) => names.test(name))));
}

function withoutUndefined(headers: OutgoingHttpHeaders): OutgoingHttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([, value]) => value !== undefined));
}
