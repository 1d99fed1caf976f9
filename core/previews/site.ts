import { publicUrl } from '../platform/addresses.ts';
import type { Config } from '../platform/config.ts';
import { Refusal } from '../platform/errors.ts';

/** Where previews are served. Each has a host name of its own, since a port would not keep cookies apart. */
export interface PreviewSite {
  /** Such as `https://*.previews.example.net`. */
  pattern: string;
  consoleUrl: string;
  /** The origins that may show a preview in a frame. */
  framers: string[];
}

type Settings = Pick<Config, 'PERDURE_PREVIEW_URL' | 'PERDURE_PUBLIC_URL' | 'PERDURE_HOST' | 'PERDURE_PORT'>;

const LOOPBACK = /^((.+\.)?localhost|127\.0\.0\.1|\[::1])$/;

/**
 * Browsers take every name below `localhost` for this machine, so there it needs no setting. `host` is a request's
 * Host header, whose port is the one that the browser knows, through a tunnel or a container's mapping too.
 */
export function findPreviewSite(settings: Settings, host?: string): PreviewSite | undefined {
  const own = new URL(publicUrl(settings));
  const asked = settings.PERDURE_PUBLIC_URL ? null : URL.parse(`http://${host ?? ''}`);
  // To a browser that came by a network address, `localhost` is another machine.
  const isLocal = LOOPBACK.test(own.hostname) && (!asked || LOOPBACK.test(asked.hostname));
  if (isLocal && asked) own.port = asked.port;
  const atOwnPort = (name: string): string => `${own.protocol}//${name}${own.port && `:${own.port}`}`;

  const pattern = settings.PERDURE_PREVIEW_URL ?? (isLocal ? atOwnPort('*.localhost') : undefined);
  const framers = [...new Set([own.hostname, ...(isLocal ? ['localhost', '127.0.0.1'] : [])])].map(atOwnPort);
  return pattern ? { pattern, consoleUrl: own.origin, framers } : undefined;
}

export function requirePreviewSite(settings: Settings, host?: string): PreviewSite {
  const site = findPreviewSite(settings, host);
  if (site) return site;
  const wayOut = 'Whoever runs this server can set PERDURE_PREVIEW_URL, as in https://*.previews.example.net.';
  throw new Refusal(
    'conflict',
    `Previews need host names of their own, unless Perdure is opened at localhost. ${wayOut}`,
  );
}

export function originOf({ pattern }: PreviewSite, previewId: string): string {
  return pattern.replace('*', previewId.replace('_', '-'));
}

/** The id of the preview that a Host header names, if it names one. */
export function previewAt({ pattern }: PreviewSite, host: string): string | undefined {
  const [, id, domain] = /^prv-([0-9a-z]+)(\.[^:]+)(:\d+)?$/.exec(host.toLowerCase()) ?? [];
  return id && `*${domain}` === new URL(pattern).hostname ? `prv_${id}` : undefined;
}
