import type { IncomingHttpHeaders } from 'node:http';
import { unescape } from 'node:querystring';
import { attempt } from '../../../contracts/attempt.ts';
import { storable, truncate } from '../../platform/text.ts';
import type { GitChangeKind } from '../../policy/git-changes.ts';
import { showDestination, type Destination } from '../destination.ts';

export interface GitRequest {
  destination: Destination;
  method: string;
  /** With its query, as it was written. */
  path: string;
  headers: IncomingHttpHeaders;
  /** The start of the body, which is still sent on. */
  peek(): Promise<{ start: Buffer; isWhole: boolean }>;
}

export interface GitChange {
  kind: GitChangeKind;
  /** What an approver reads, and all that an approval covers. */
  text: string;
}

const READING_METHODS = new Set(['GET', 'HEAD', 'OPTIONS']);
const METHOD_OVERRIDES = ['x-http-method-override', 'x-http-method', 'x-method-override'];
/** An API takes a file's path at the end of its own, and a file can be named `git-upload-pack`. */
const API_PATH = /\/api\/(v\d+|graphql|packages|uploads)\/|\/-\//i;
const API_HOST = /^(api|uploads)\.(github\.com|[\w-]+\.ghe\.com)$/;
const PLAIN_PATH = /^(\/(?!\.+(\/|$))[\w.~+@-]+)+$/;
const SERVICE = /\/(git-(?:upload-pack|upload-archive|receive-pack)|(?:info\/lfs|gitlab-lfs)\/.*)$/s;
const GRAPHQL_PATH = /^(\/[\w.~-]+)?\/api\/graphql$|^\/graphql$/;
const STRINGS_AND_COMMENTS = /"(?:\\.|[^"\\])*"?|#[^\n]*/gs;
const NO_COMMIT = /^0+$/;
const MOST_NAMED = 20;

/** Undefined for a request that only reads. Whatever is not known to is a change. */
export async function readChange(request: GitRequest): Promise<GitChange | undefined> {
  const { destination, method, path, headers } = request;
  const site = showDestination(destination).replace(/:443$/, '');
  const [route = ''] = path.split('?');
  const query = new URLSearchParams(path.slice(route.length));
  const other = (detail = ''): GitChange => ({
    kind: 'request',
    text: storable(`${method} ${site}${truncate(path, 500)}${detail}`),
  });
  if (headers.upgrade || query.has('_method') || METHOD_OVERRIDES.some((name) => name in headers)) return other();
  if (READING_METHODS.has(method))
    return route.includes('graphql') && query.getAll('query').some(mutates) ? other() : undefined;

  if (method === 'POST' && GRAPHQL_PATH.test(path)) {
    const documents = graphqlDocuments(await jsonOf(request));
    if (documents && !documents.some(mutates)) return undefined;
    return other(documents ? `: ${truncate(documents.join(' ').replaceAll(/\s+/g, ' '), 1000)}` : '');
  }

  const found = API_PATH.test(route) || API_HOST.test(destination.host) ? null : SERVICE.exec(unescape(route));
  if (!found) return other();
  const service = found[1] ?? '';
  const repository = site + truncate(found.input.slice(0, found.index).replace(/\.git$/, ''), 500);
  const isPlain = method === 'POST' && PLAIN_PATH.test(path);
  if (service === 'git-receive-pack') return isPlain ? readPush(request, repository) : push(`Push to ${repository}`);
  if (service.startsWith('git-upload-'))
    return isPlain && headers['content-type'] === `application/x-${service}-request` ? undefined : other();
  if (isPlain && service === 'info/lfs/locks/verify') return undefined;
  if (isPlain && service === 'info/lfs/objects/batch' && isDownload(await jsonOf(request))) return undefined;
  return service.includes('/objects/') || service.endsWith('/verify')
    ? push(`Upload large files to ${repository}`)
    : other();
}

function push(text: string): GitChange {
  return { kind: 'push', text: storable(text) };
}

/** A push begins with a line for each ref: its old commit, its new one and its name, after the line's length. */
async function readPush(request: GitRequest, repository: string): Promise<GitChange | undefined> {
  const { start, isWhole } = await request.peek();
  // Before a large push, git sends an empty one to try its credentials.
  if (isWhole && start.toString('latin1', 0, 5) === '0000') return undefined;
  const updates: string[] = [];
  for (let at = 0; !request.headers['content-encoding'];) {
    const digits = start.toString('latin1', at, at + 4);
    if (digits === '0000' && updates.length > 0) {
      const more = updates.length > MOST_NAMED ? ` and ${updates.length - MOST_NAMED} more` : '';
      return push(`Push to ${repository}: ${updates.slice(0, MOST_NAMED).join(', ')}${more}`);
    }
    const length = /^[\da-f]{4}$/.test(digits) ? Number.parseInt(digits, 16) : 0;
    const line = start.toString('utf8', at + 4, at + length);
    const [, before = '', after = '', ref] = /^([\da-f]+) ([\da-f]+) (refs\/[^\0- ]+)(?:\0|\n?$)/.exec(line) ?? [];
    if (!ref && !line.startsWith('shallow ')) break;
    const verb = NO_COMMIT.test(after) ? 'delete' : NO_COMMIT.test(before) ? 'create' : 'update';
    if (ref) updates.push(`${verb} ${truncate(ref.replace(/^refs\/heads\//, ''), 200)}`);
    at += length;
  }
  return push(`Push to ${repository}`);
}

/** Undefined unless every server would read the body as this value. */
async function jsonOf(request: GitRequest): Promise<unknown> {
  const { start, isWhole } = await request.peek();
  const { 'content-type': type = '', 'content-encoding': encoding } = request.headers;
  const text = start.toString();
  const isJson = /^application\/([\w.-]+\+)?json *(; *charset="?utf-8"?)?$/i.test(type);
  // `curl -d` calls JSON a form. One server reads it as JSON all the same, and another finds fields inside its strings.
  const isOnlyJson = /^(application\/x-www-form-urlencoded|text\/plain|$)/i.test(type) && !/[&;]/.test(text);
  if (!isWhole || encoding || !(isJson || isOnlyJson)) return undefined;
  return attempt((): unknown => JSON.parse(text));
}

function graphqlDocuments(body: unknown): string[] | undefined {
  const documents = [body].flat().map((operation) => soleField(operation, 'query'));
  return documents.every((document) => typeof document === 'string') ? documents : undefined;
}

function mutates(document: string): boolean {
  // Servers disagree on where a block string ends, and on what ends a line.
  const isClear = !/"""|\r(?!\n)/.test(document);
  return /\bmutation\b/.test(isClear ? document.replaceAll(STRINGS_AND_COMMENTS, ' ') : document);
}

function isDownload(body: unknown): boolean {
  return soleField(body, 'operation') === 'download';
}

/** Go takes a key in any case, and Rails takes `_json` for the whole body. */
function soleField(value: unknown, name: string): unknown {
  const fields = Object.entries(value ?? {}).filter(([key]) => [name, '_json'].includes(key.toLowerCase()));
  return fields.length === 1 && fields[0]?.[0] === name ? fields[0][1] : undefined;
}
