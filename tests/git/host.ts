import { execFileSync } from 'node:child_process';
import { mkdtempSync, writeFileSync } from 'node:fs';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import { inject } from 'vitest';
import type { Client, GitHostKind } from '../../client/index.ts';
import { HOST_MACHINE } from '../../core/egress/destination.ts';
import { authority } from '../support/authority.ts';
import { serve } from '../support/network.ts';
import { answerApi, type Pull } from './host-api.ts';

export const TOKEN = 'the-real-git-token-0123456789';

const FILES = {
  'AGENTS.md': 'Run the tests with node --test.\n',
  'sum.js': 'exports.sum = (a, b) => a - b;\n',
  'sum.test.js': "require('node:assert').equal(require('./sum.js').sum(1, 2), 3);\n",
};
const OWN_SETTINGS = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1' };

const newFolder = () => mkdtempSync(join(inject('homesFolder'), 'folder-'));

/** Until the test ends, serves the private repository team/app over HTTPS, with the API of each kind of host. */
export async function startGitHost(admin: Client) {
  const folder = newFolder();
  const run = (args: string[], input?: Buffer) => execFileSync('git', args, { cwd: folder, env: OWN_SETTINGS, input });
  const git = (...args: string[]) => run(args).toString().trim();
  for (const [name, content] of Object.entries(FILES)) writeFileSync(join(folder, name), content);
  git('init', '--quiet', '--initial-branch=trunk');
  git('add', '.');
  git('-c', 'user.name=Seed', '-c', 'user.email=seed@example.com', 'commit', '--quiet', '--message=Begin');
  const [tokens, pulls] = [new Set([TOKEN]), [] as Pull[]];
  /** Each request that came with a good token and was no GET. */
  const received: string[] = [];

  async function answer(request: IncomingMessage, response: ServerResponse) {
    const [address, sent] = [new URL(request.url!, url), await buffer(request)];
    const body = request.headers['content-encoding'] === 'gzip' ? gunzipSync(sent) : sent;
    const [scheme, credential = ''] = (request.headers.authorization ?? '').split(' ');
    if (!tokens.has(scheme === 'Basic' ? atob(credential).split(':')[1]! : credential))
      return response.writeHead(401, { 'www-authenticate': 'Basic realm="git"' }).end('{"message":"Bad credentials"}');
    if (request.method !== 'GET') received.push(`${request.method} ${request.url} ${body.length}`);
    if (address.pathname.startsWith('/api/')) {
      const branches = git('branch', '--format=%(refname:short)').split('\n');
      const [status, reply] = answerApi(
        { pulls, branches },
        address,
        body.length ? JSON.parse(String(body)) : undefined,
      );
      return response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(reply));
    }
    const service = address.searchParams.get('service') ?? address.pathname.split('/').at(-1)!;
    if (!address.pathname.startsWith('/team/app') || !/^git-(upload|receive)-pack$/.test(service))
      return response.writeHead(404).end();
    const command = [service.slice('git-'.length), '--stateless-rpc', '.'];
    const part = request.method === 'POST' ? 'result' : 'advertisement';
    response.writeHead(200, { 'content-type': `application/x-${service}-${part}` });
    if (part === 'result') return response.end(run(command, body));
    const greeting = `# service=${service}\n`;
    response.write(`${(greeting.length + 4).toString(16).padStart(4, '0')}${greeting}0000`);
    return response.end(run([...command, '--advertise-refs']));
  }

  const { port } = await serve((...exchange) => void answer(...exchange), await authority.issue(HOST_MACHINE));
  const name = `${HOST_MACHINE}:${port}`;
  const url: string = `https://${name}`;
  await admin.network.set('workspace', { default: 'deny', allow: [`127.0.0.1:${port}`] });
  return {
    name,
    url,
    remote: `${url}/team/app.git`,
    tokens,
    pulls,
    received,
    git,
    connect: (client: Client, kind: GitHostKind = 'github') => client.git.connect({ url, kind, token: TOKEN }),
  };
}
