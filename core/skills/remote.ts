import fs from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, posix } from 'node:path';
import { unescape } from 'node:querystring';
import type { HttpClient } from 'isomorphic-git';
import type { AddedSkills, FetchSkills } from '../../contracts/skills.ts';
import { guardedFetch } from '../egress/fetch.ts';
import { messageOf, Refusal } from '../platform/errors.ts';
import type { Services } from '../platform/services.ts';
import { requireRole, type Actor } from '../tenancy/actor.ts';
import { Bundle, isClutter } from './bundle.ts';
import { requireManager } from './catalog.ts';
import { discover, discoverInUpload, type Discovery } from './discover.ts';
import { addSkills } from './install.ts';
import { readArchive } from './zip.ts';

const PATIENCE_MS = 120_000;
const LINK_MODE = '120000';
/** The page of a folder or of a SKILL.md, on GitHub, GitLab and their like. */
const FOLDER_PAGE = /^(\/[^/]+\/.+?)(?:\/-)?\/(?:tree|blob)\/([^/]+)(?:\/(.*))?$/;

interface RepositoryPath {
  url: URL;
  ref?: string;
  path: string;
}
type Fetched = Discovery & { source: string };
type Get = (url: string, init?: RequestInit) => Promise<{ response: Response; body: Buffer }>;

/** From a git repository, or the address of a zip. Every request passes the workspace's network rules. */
export async function addSkillsFromUrl(
  deps: Pick<Services, 'db' | 'config'>,
  actor: Actor,
  request: FetchSkills,
): Promise<AddedSkills> {
  requireManager(actor, request.scope);
  // A repository is unpacked in this process's memory, where its size cannot be bounded beforehand.
  if (actor.organizationRole !== 'admin') requireRole(actor, 'admin', 'add skills by address. Upload a zip instead');
  const [send, signal] = [guardedFetch(deps, actor), AbortSignal.timeout(PATIENCE_MS)];
  const get: Get = async (url, init) => {
    const response = await send(url, { ...init, signal });
    return { response, body: await readArchive(response.body ?? []) };
  };
  const place = locate(request);
  const isFile = !place.ref && /\.(zip|skill|md)$/i.test(place.url.pathname);
  const found = await (isFile ? download : clone)(get, place).catch((cause: unknown) => {
    if (cause instanceof Refusal && cause.code !== 'unavailable') throw cause;
    const advice = 'Check the address and the branch. If it is private, clone it and add the folder.';
    throw new Refusal('invalid', `${shown(place.url)} cannot be fetched: ${messageOf(cause)}\n${advice}`, { cause });
  });
  return addSkills(deps.db, actor, found, { ...request, source: found.source });
}

function locate({ url: address, ref, path }: FetchSkills): RepositoryPath {
  const url = new URL(address);
  const { hash } = url;
  const [, repository, ...parts] = FOLDER_PAGE.exec(url.pathname) ?? [];
  const [pageRef, pagePath] = parts.map((part) => part && unescape(part));
  if (repository) Object.assign(url, { pathname: repository, search: '' });
  const folder = (path ?? pagePath ?? '').replace(/(^|\/)SKILL\.md$/i, '').replaceAll(/^\/+|(?<!\/)\/+$/g, '');
  return { url, ref: ref ?? pageRef ?? (hash.slice(1) || undefined), path: folder };
}

async function download(get: Get, { url }: RepositoryPath): Promise<Fetched> {
  const { response, body } = await get(shown(url) + url.search);
  if (!response.ok) throw new Error(`it answers ${response.status}.`);
  return { ...(await discoverInUpload(posix.basename(url.pathname), body)), source: shown(url) };
}

/** Nothing is checked out, so no path or link of the repository touches this host's disk. */
async function clone(get: Get, { url, ref, path }: RepositoryPath): Promise<Fetched> {
  const git = await import('isomorphic-git');
  const dir = await mkdtemp(join(tmpdir(), 'perdure-skills-'));
  const repository = { fs, dir, cache: {} };
  const bundle = new Bundle();

  async function walk(oid: string, prefix: string, filepath?: string): Promise<void> {
    for (const entry of (await git.readTree({ ...repository, oid, filepath })).tree) {
      if (isClutter(entry.path) || entry.mode === LINK_MODE) continue;
      if (entry.type === 'tree') await walk(entry.oid, `${prefix}${entry.path}/`);
      if (entry.type !== 'blob') continue;
      const { blob } = await git.readBlob({ ...repository, oid: entry.oid });
      bundle.reserve(blob.length);
      bundle.add(prefix + entry.path, Buffer.from(blob));
    }
  }

  try {
    const auth = { username: unescape(url.username), password: unescape(url.password) };
    const remote = { http: gitHttp(get), url: shown(url), ref, onAuth: url.username ? onlyOnce(auth) : undefined };
    await git.clone({ ...repository, ...remote, depth: 1, singleBranch: true, noCheckout: true });
    const commit = await git.resolveRef({ ...repository, ref: ref ?? 'HEAD' });
    await walk(commit, '', path || undefined);
    const name = posix.basename(path || url.pathname, '.git');
    return { ...discover(bundle.files, name), source: `${shown(url)}#${commit.slice(0, 12)}` };
  } finally {
    await rm(dir, { recursive: true, force: true });
  }
}

function onlyOnce<Value>(value: Value): () => Value | undefined {
  const left = [value];
  return () => left.pop();
}

function gitHttp(get: Get): HttpClient {
  return {
    async request({ url, method, headers, body: pieces }) {
      const sent = pieces && Buffer.concat(await Array.fromAsync(pieces));
      const { response, body } = await get(url, { method, headers, body: sent });
      return {
        url,
        statusCode: response.status,
        statusMessage: response.statusText,
        headers: Object.fromEntries(response.headers),
        body: ReadableStream.from([body]).values(),
      };
    },
  };
}

/** Without a password or a signed query. */
function shown({ origin, pathname }: URL): string {
  return origin + pathname.replace(/(?<!\/)\/+$/, '');
}
