import type { IncomingMessage, ServerResponse } from 'node:http';
import { ERROR_STATUS } from '../../contracts/errors.ts';
import type { Refusal } from '../../core/platform/errors.ts';
import type { Address } from './headers.ts';

const RETRY_SECONDS = 2;
const STYLE = `
  :root { color-scheme: light dark; font: 14px/1.5 system-ui, sans-serif }
  body { display: grid; place-content: center; min-height: 100vh; margin: 0; text-align: center;
    background: light-dark(#fcfbf8, #181b1a); color: light-dark(#474e4a, #bcc0ba) }
  p { max-width: 26rem; margin: 0.4rem 1.5rem }
  p:first-child { font-weight: 500; color: light-dark(#1d2220, #e9e8e2) }
  a { color: light-dark(#16655a, #74c9b5) }`;

/** Says why there is no page, in the place of the page. While the server is merely away, it tries again by itself. */
export function sendFailure(
  { id, site }: Address,
  request: IncomingMessage,
  response: ServerResponse,
  { code, message }: Refusal,
): void {
  const isAway = code === 'conflict' || code === 'unavailable';
  const status = code === 'conflict' ? 502 : ERROR_STATUS[code];
  const isPage = request.headers.accept?.includes('text/html');
  response.writeHead(status, {
    'content-type': `text/${isPage ? 'html' : 'plain'}; charset=utf-8`,
    'cache-control': 'no-store',
    'content-security-policy': `default-src 'none'; style-src 'unsafe-inline'; frame-ancestors ${site.framers.join(' ')}`,
    'x-content-type-options': 'nosniff',
    ...(isAway && request.method === 'GET' && { refresh: String(RETRY_SECONDS) }),
  });
  if (!isPage) return void response.end(`${message}\n`);

  const entrance = `${site.consoleUrl}/previews/${id}?${new URLSearchParams({ path: request.url ?? '/' }).toString()}`;
  const waysOut: Partial<Record<typeof code, string>> = {
    conflict: 'Ask the agent to start the server, or start it in a terminal. This page then loads by itself.',
    unauthenticated: `<a href="${escape(entrance)}" target="_blank">Open it through Perdure</a>`,
  };
  response.end(`<!doctype html><html lang="en"><meta name="viewport" content="width=device-width">
<title>Preview</title><style>${STYLE}</style><main><p>${escape(message)}</p><p>${waysOut[code] ?? ''}</p></main></html>`);
}

function escape(text: string): string {
  return text.replaceAll(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}
