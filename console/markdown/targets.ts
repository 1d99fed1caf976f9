import { attempt } from '../../contracts/attempt.ts';

export type Target = { kind: 'web'; url: URL } | { kind: 'file'; path: string } | { kind: 'none' };

/** Where a link in a text leads. Only the web and the sandbox's files count: `javascript:` and its like do not. */
export function targetOf(href: string, folder = ''): Target {
  const base = `sandbox:/workspace/${folder.split('/').map(encodeURIComponent).join('/')}${folder && '/'}`;
  if (href.startsWith('#') || !URL.canParse(href, base)) return { kind: 'none' };
  const url = new URL(href, base);
  if (['http:', 'https:', 'mailto:'].includes(url.protocol)) return { kind: 'web', url };
  const local = ['sandbox:', 'file:'].includes(url.protocol) && !url.host;
  const path = /^\/workspace\/(.+)/.exec(url.pathname)?.[1];
  return local && path ? { kind: 'file', path: attempt(() => decodeURIComponent(path)) ?? path } : { kind: 'none' };
}
