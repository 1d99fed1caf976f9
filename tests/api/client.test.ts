import { execFile } from 'node:child_process';
import { globSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { promisify } from 'node:util';
import * as fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { ADDRESSES } from '../../client/addresses.ts';
import { createClient } from '../../client/index.ts';
import * as table from '../../contracts/routes/index.ts';
import { packageRoot } from '../../launcher/paths.js';

const keys: unknown[] = [];
/** Answers with the request that it got. */
const echo = createServer((request, response) => {
  keys.push(request.headers['idempotency-key']);
  void text(request).then((body) => response.end(JSON.stringify(`${request.method} ${request.url} ${body}`.trim())));
});
await new Promise<void>((resolve) => echo.listen(0, '127.0.0.1', resolve));
afterAll(() => void echo.close());
const url = `http://127.0.0.1:${(echo.address() as AddressInfo).port}`;
const client = createClient({ url });

test.for<[string, () => Promise<unknown>]>([
  ['GET /api/v1/keys', () => client.keys.list()],
  ['GET /api/v1/runs?limit=2', () => client.runs.list({ limit: 2, cursor: undefined })],
  ['GET /api/v1/search?query=tea&limit=3', () => client.memory.search('tea', { limit: 3 })],
  ['POST /api/v1/invitations {}', () => client.invitations.create()],
  ['PATCH /api/v1/me {"name":"Ada"}', () => client.account.rename('Ada')],
  ['DELETE /api/v1/topics/a/participants/b', () => client.topics.removeParticipant('a', 'b')],
  ['PATCH /api/v1/workspace-file?dryRun=true {}', () => client.workspaces.apply({}, { dryRun: true })],
  ['POST /api/v1/uploads?name=a.txt hello', () => client.files.upload('a.txt', new Blob(['hello']))],
])('the client sends %s', async ([request, call]) => {
  expect(await call()).toBe(request);
});

test('a POST that makes something has a key of its own, and any other request has none', async () => {
  keys.length = 0;
  await client.shares.create('a');
  await client.shares.create('a');
  await client.runs.stop('a');
  await client.account.signOut();
  await client.shares.revoke('a');
  expect(keys).toEqual([expect.any(String), expect.any(String), undefined, undefined, undefined]);
  expect(keys[0]).not.toBe(keys[1]);
});

test.for([
  [['topics.change', 'a', '{"name":"B"}'], 0, 'PATCH /api/v1/topics/a {\\"name\\":\\"B\\"}'],
  [['workspaces.rename', 'Tea'], 0, 'PATCH /api/v1/workspace {\\"name\\":\\"Tea\\"}'],
  [['files.downloadArtifact', 'a'], 0, 'GET /api/v1/artifacts/a/content'],
  [[], 0, 'topics.addParticipant <id> <memberId>'],
  [['topics.get'], 2, 'Use `perdure call topics.get <id>`'],
  [['topics.create', 'Tea'], 2, 'as a JSON object'],
  [['topics.create', '{name}'], 2, 'begins like JSON'],
  [['topics.paint'], 2, 'There is no method topics.paint'],
] as const)('perdure call %j', async ([args, status, output]) => {
  const env = { ...process.env, PERDURE_URL: url, PERDURE_TOKEN: 'key' };
  const ran = await promisify(execFile)(process.execPath, [join(packageRoot, 'bin/perdure.js'), 'call', ...args], {
    env,
  }).catch((failure) => failure);
  expect([ran.code ?? 0, ran.stdout + ran.stderr]).toEqual([status, expect.stringContaining(output)]);
});

test('no id changes the route', async () => {
  const ids = fc.string({ unit: fc.constantFrom('/', '?', '#', '%', ':id', '$&', '../', 'é'), minLength: 1 });
  await fc.assert(
    fc.asyncProperty(ids, ids, async (id, memberId) => {
      const parts = String(await client.topics.addParticipant(id, memberId)).split('/');
      expect(parts.slice(3).map(decodeURIComponent)).toEqual(['topics', id, 'participants', memberId]);
    }),
    { seed: 1, numRuns: 30 },
  );
});

test("a route's own parameters are those of its path, and its positional field is one of its fields", () => {
  for (const route of Object.values(table).flatMap((routes) => Object.values(routes))) {
    const { id, address, params, positional, body, query } = route;
    if (params) expect(Object.keys(params.shape).sort(), id).toEqual(address.match(/(?<=:)\w+/g).sort());
    const fields = body?.unwrap?.().unwrap() ?? body ?? query;
    if (positional) expect(Object.keys(fields.shape), id).toContain(positional);
  }
});

test('the built client and console have every address, and neither the schemas nor zod', async () => {
  const built = await import(join(packageRoot, 'dist/client/addresses.js'));
  expect(built.ADDRESSES).toEqual(ADDRESSES);
  const code = globSync(`${packageRoot}/dist/{client,console/assets}/*.js`).map((file) => readFileSync(file, 'utf8'));
  expect(code.filter((each) => each.includes('/sandboxes/:id/files/text'))).toHaveLength(2);
  expect(code.filter((each) => /ZodError|from ['"]zod|contracts\/routes\/index\.js/.test(each))).toHaveLength(0);
});
