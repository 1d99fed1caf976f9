import { existsSync, globSync } from 'node:fs';
import { join } from 'node:path';
import fastifyStatic from '@fastify/static';
import type { FastifyInstance } from 'fastify';
import type { Config } from '../core/platform/config.ts';
import { findPreviewSite } from '../core/previews/site.ts';
import { packageRoot } from '../launcher/paths.js';

const FOLDER = join(packageRoot, 'dist/console');

/** Nothing loads from elsewhere, so text that a model wrote cannot make the browser carry data away. */
const CONSOLE_POLICY = [
  "default-src 'none'",
  "script-src 'self' 'wasm-unsafe-eval'",
  // Dialogs, maths and diagrams set styles as they run.
  "style-src 'self' 'unsafe-inline'",
  "img-src 'self' data: blob:",
  "media-src 'self' blob:",
  "font-src 'self' data:",
  "connect-src 'self'",
  "worker-src 'self'",
  "form-action 'self'",
  "base-uri 'none'",
  "frame-ancestors 'none'",
].join('; ');

/** For the frame that shows the agent's pages: their scripts run, with no origin and nothing to connect to. */
const FRAME_POLICY = [
  // A form's script gets its submit event, and `form-action` keeps it from going anywhere.
  'sandbox allow-scripts allow-forms',
  "default-src 'none'",
  "script-src 'unsafe-inline' 'unsafe-eval' data: blob:",
  "style-src 'unsafe-inline' data:",
  'img-src data: blob:',
  'media-src data: blob:',
  'font-src data:',
  "form-action 'none'",
  "base-uri 'none'",
  "frame-ancestors 'self'",
].join('; ');

/** Serves the built console. Any other address outside the API is one of its pages. */
export async function serveConsole(server: FastifyInstance, config: Config): Promise<void> {
  // A request only ever picks from this list, so no path of its own reaches the disk.
  const files = new Set(existsSync(FOLDER) ? globSync('**/*.*', { cwd: FOLDER }) : []);
  // No validators: they come from a file's size and time, which two releases' index.html can share.
  const caching = { cacheControl: false, etag: false, lastModified: false };
  await server.register(fastifyStatic, { root: FOLDER, serve: false, preCompressed: true, ...caching });

  server.get<{ Params: { '*': string } }>('/*', { schema: { hide: true, security: [] } }, (request, reply) => {
    const path = request.params['*'];
    const name = files.has(path) || /^(api|assets|\.well-known)(\/|$)/.test(path) ? path : 'index.html';
    if (!files.has(name)) return reply.callNotFound();
    // Also stops a frame from navigating itself to another site.
    const frames = `frame-src 'self' ${findPreviewSite(config, request.headers.host)?.pattern ?? ''}`;
    return reply
      .headers({
        // An asset's name holds a hash of its content.
        'cache-control': name.startsWith('assets/') ? 'public, max-age=31536000, immutable' : 'no-cache',
        'content-security-policy': name === 'frame.html' ? FRAME_POLICY : `${CONSOLE_POLICY}; ${frames}`,
        'referrer-policy': 'same-origin',
        'x-content-type-options': 'nosniff',
        'x-dns-prefetch-control': 'off',
      })
      .sendFile(name);
  });
}
