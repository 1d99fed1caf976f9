import { SdkErrorCode, SdkHttpError } from '@modelcontextprotocol/client';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { ConnectorName, ConnectorSettings } from '../../contracts/connectors.ts';
import { CATALOG } from '../../core/connectors/catalog.ts';
import { convertEntry } from '../../core/connectors/import.ts';
import { readOffer } from '../../core/connectors/listings.ts';
import { packMessage, packResponse } from '../../core/connectors/mcp/exact-messages.ts';
import { isSessionGone } from '../../core/connectors/mcp/failures.ts';
import { readCallResult } from '../../core/connectors/mcp/results.ts';
import { connectorNameOf, toolNameOf } from '../../core/connectors/names.ts';
import { repairSchema } from '../../core/connectors/schemas.ts';
import { rankTools } from '../../core/connectors/search.ts';
import { readServersBlock } from '../../core/connectors/servers-block.ts';

const SEEDED = { seed: 7, numRuns: 300 };
const offer = (tools: unknown[]) => readOffer('tracker', { tools, resources: true, prompts: false });

test('different tools get different legal names, which lead back to their connector', async () => {
  const name = fc.oneof(fc.string({ minLength: 1, unit: 'binary' }), fc.stringMatching(/^x{60}[a._]{1,12}$/));
  await fc.assert(
    fc.property(fc.uniqueArray(name), (tools) => {
      const names = tools.map((tool) => toolNameOf('my_tracker', tool));
      expect(new Set(names).size).toBe(tools.length);
      for (const made of names)
        expect([made, connectorNameOf(made)]).toEqual([expect.stringMatching(/^[\w-]{1,64}$/), 'my_tracker']);
    }),
    SEEDED,
  );
});

test('a dangling reference, an array without items and a union at the root are repaired', () => {
  const text = { type: 'string' };
  const repaired = repairSchema({
    $defs: { id: text },
    anyOf: [
      { properties: { id: { $ref: '#/$defs/id' }, tags: { type: 'array' } }, required: ['id', 'tags'] },
      {
        properties: { id: { $ref: '#/$defs/id' }, owner: { $ref: '#/$defs/gone', description: 'Who' } },
        required: ['id'],
      },
    ],
  });
  expect(repaired).toEqual({
    type: 'object',
    $defs: { id: text },
    properties: { id: { $ref: '#/$defs/id' }, tags: { type: 'array', items: {} }, owner: { description: 'Who' } },
    required: ['id'],
  });
});

test('whatever schema one tool has, the others are usable', async () => {
  const keyword = fc.constantFrom('type', 'properties', 'items', 'anyOf', 'allOf', '$ref', 'required', '$defs');
  const { schema } = fc.letrec((tie) => ({
    schema: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom('object', 'array', '#', '#/$defs/type', null, true),
      fc.array(tie('schema'), { maxLength: 2 }),
      fc.dictionary(keyword, tie('schema'), { maxKeys: 4 }),
    ),
  }));
  await fc.assert(
    fc.property(schema, (inputSchema) => {
      const { tools, setAside } = offer([{ name: 'odd', inputSchema }, { name: 'plain' }]);
      expect(tools.length + setAside.length).toBe(4);
      expect(tools.map(({ name }) => name)).toContain('tracker__plain');
      for (const { parameters } of tools) expect(parameters).toMatchObject({ type: 'object', properties: {} });
    }),
    SEEDED,
  );
});

test("a server's own tool keeps its name beside the one that reads resources", () => {
  const readers = offer([{ name: 'read_resource' }]).tools.filter(({ name }) => name.includes('read_resource'));
  expect(readers.map(({ action }) => action)).toEqual(['read_resource', 'call']);
});

test.for([
  ['create issues', 'createIssue'],
  ['tracker__list_issues', 'list_issues'],
  ['发送消息', 'post'],
])('a search for %s finds %s first', ([query, found]) => {
  const { tools } = offer([
    { name: 'list_issues', description: 'Lists what was created.' },
    { name: 'createIssue' },
    { name: 'post', description: '向群聊发送一条消息' },
  ]);
  expect(rankTools(tools, query!)[0]?.ownName).toBe(found);
});

test.for([
  '{"mcpServers": {"a": {"url": "https://a.example/mcp"}}, "theme": "dark"}',
  '\uFEFF{\r\n  // mine\r\n  "servers": {"a": {"url": "https://a.example/mcp",},},\r\n}',
  '```json\n{"mcp": {"servers": {"a": {"url": "https://a.example/mcp"}}}}\n```',
  '"a": {"url": "https://a.example/mcp"},',
])('the block %j is read', (text) => {
  expect(readServersBlock(text)).toEqual({ a: { url: 'https://a.example/mcp' } });
});

test('an import keeps no credential of a program, and takes no placeholder for a grant', () => {
  const env = { API_KEY: 'pasted-key', PORT: 8080 };
  expect(convertEntry('@acme/My Server', { command: 'cmd', args: ['/c', 'npx', 'server'], env }).connector).toEqual({
    name: 'my-server',
    command: 'npx',
    args: ['server'],
    env: { API_KEY: '${API_KEY}', PORT: '8080' },
  });
  const { connector } = convertEntry('a', {
    serverUrl: 'https://a.example',
    headers: { Authorization: 'Bearer ${input:pat}' },
  });
  expect(connector).toEqual({ name: 'a', url: 'https://a.example', auth: 'headers', headerNames: ['Authorization'] });
});

test.for([
  [
    ['--api-key', 'pasted', '--port', '80'],
    ['--api-key', '${API_KEY}', '--port', '80'],
  ],
  [['--access-token=pasted'], ['--access-token=${ACCESS_TOKEN}']],
  [
    ['--header', 'Authorization: Bearer pasted'],
    ['--header', 'Authorization: Bearer ${BEARER_TOKEN}'],
  ],
  [['postgres://app:pasted@db:5432/app'], ['postgres://app:${PASSWORD}@db:5432/app']],
  [
    ['--token', '${env:MINE}', '--key-file', 'a', '--no-token', '-v', 'http://a:80/b@c'],
    ['--token', '${MINE}', '--key-file', 'a', '--no-token', '-v', 'http://a:80/b@c'],
  ],
])('an import keeps no credential among the arguments %j', ([args, kept]) => {
  expect(convertEntry('a', { command: 'server', args }).connector.args).toEqual(kept);
});

test('every entry of the catalog can be installed', () => {
  for (const { name, settings } of CATALOG)
    expect([ConnectorName.parse(name), ConnectorSettings.parse(settings)]).toEqual([name, settings]);
});

test.for([
  [404, 'Not found', true],
  [400, 'Bad Request: No valid session ID provided', true],
  [400, 'The ticket was closed, but its comment is too long', false],
  [500, 'Session store failed', false],
] as const)('a call that gets %i "%s" is sent again: %s', ([status, text, again]) => {
  const error = new SdkHttpError(SdkErrorCode.ClientHttpNotImplemented, `Error POSTing to endpoint: ${text}`, {
    status,
  });
  expect(isSessionGone(error)).toBe(again);
});

test('an import keeps the digits of a long id', () => {
  const { a } = readServersBlock('{"a": {"command": "bot", "env": {"GUILD": 1846203957716452353}}}');
  expect(convertEntry('a', a).connector).toMatchObject({ env: { GUILD: '1846203957716452353' } });
});

test('an event that comes in pieces and over several lines keeps its digits, its id and its progress', async () => {
  const stream = [
    'retry: 5\r\nid: 7\r\ndata: {"result": {"structuredContent":\r\ndata: [1846203957716452353]}}\r\n\r\n',
    'data: {"params": {"progress": 1.0, "message": "tools 好"}}\n\n',
  ];
  const bytes = [...Buffer.from(stream.join(''))].map((byte) => Uint8Array.of(byte));
  const headers = { 'content-type': 'text/event-stream; charset=utf-8' };
  const lines = (await packResponse(new Response(ReadableStream.from(bytes), { headers })).text()).split('\n');
  const [answer, progress] = lines.filter((line) => line.startsWith('data:')).map((line) => JSON.parse(line.slice(5)));
  expect(lines.slice(0, 2)).toEqual(['retry: 5', 'id: 7']);
  expect(readCallResult({ content: [], ...answer.result }).text).toBe('[1846203957716452353]');
  expect(progress.params).toEqual({ progress: 1, message: 'tools 好' });
});

test('a structured result is shown once, unless the text beside it has other digits', () => {
  const shown = (text: string) => {
    const { result } = JSON.parse(packMessage('{"result":{"structuredContent":{"id":1846203957716452353,"n":1.0}}}'));
    return readCallResult({ ...result, content: [{ type: 'text', text }] }).text.split('\n');
  };
  expect(shown('{"id": 1846203957716452353, "n": 1}')).toHaveLength(1);
  expect(shown('{"id": 1846203957716452400, "n": 1}')[1]).toBe('{"id":1846203957716452353,"n":1.0}');
});
