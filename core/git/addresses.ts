import { canonicalHost } from '../../contracts/host-patterns.ts';
import { Refusal } from '../platform/errors.ts';

/** As in `git@example.com:team/app.git`. */
const SCP_FORM = /^[\w.-]+@([^:/]+):\/?(.*)$/;
const FOLDER = /^[\w.~-]+$/;

/** One spelling for a host's address: HTTPS, with no final slash. It has a path only if the host is served below one. */
export function parseHostUrl(text: string): string {
  const url = URL.parse(text.includes('://') ? text : `https://${text}`);
  if (url?.protocol === 'http:')
    throw new Refusal('invalid', 'A token is sent only over HTTPS. Give an https address.');
  const folders = url?.pathname.split('/').filter(Boolean) ?? [];
  const isPlain = url?.protocol === 'https:' && !url.username && !url.password && folders.every(isFolder);
  if (!isPlain || !canonicalHost(url.hostname) || url.port === '0')
    throw new Refusal('invalid', "That is not a host's address. Write it as github.com or https://git.example.com.");
  return [url.origin, ...folders].join('/');
}

/** Which account a repository is at, and its path there, from any form of its remote. */
export function locateRepository<Account extends { url: string }>(
  accounts: Account[],
  remote: string,
): { account: Account; path: string } {
  const [, host, rest] = SCP_FORM.exec(remote) ?? [];
  const written = host ? `ssh://${host}/${rest}` : remote;
  const url = written.includes('://') ? URL.parse(written) : null;
  for (const account of accounts) {
    const path = url ? pathAt(new URL(account.url), url) : barePath(accounts, account, remote);
    const folders = path?.split('/').filter(Boolean) ?? [];
    if (folders.length >= 2 && folders.every(isFolder))
      return { account, path: folders.join('/').replace(/\.git$/, '') };
  }
  const hosts = accounts.map((account) => account.url).join(' or ');
  const advice = hosts ? `Give the address of a repository at ${hosts}.` : 'No git host is connected.';
  throw new Refusal('invalid', `${advice} The person connects hosts under Settings > Git.`);
}

/** SSH has a port of its own, and knows nothing of the folder that the site is served below. */
function pathAt(site: URL, remote: URL): string | undefined {
  if (remote.protocol === 'ssh:') return remote.hostname.toLowerCase() === site.hostname ? remote.pathname : undefined;
  const root = site.pathname.replace(/\/?$/, '/');
  return remote.host === site.host && remote.pathname.startsWith(root) ? remote.pathname.slice(root.length) : undefined;
}

/** `example.com/team/app`, or `team/app` where that can mean only one host. */
function barePath(accounts: unknown[], { url }: { url: string }, remote: string): string | undefined {
  const site = `${url.slice('https://'.length)}/`;
  if (remote.startsWith(site)) return remote.slice(site.length);
  return accounts.length === 1 && !/^[^/]*[.:]/.test(remote) ? remote : undefined;
}

function isFolder(name: string): boolean {
  return FOLDER.test(name) && !/^\.+$/.test(name);
}
