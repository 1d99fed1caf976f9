import { spawn } from 'node:child_process';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import { build } from 'esbuild';
import { describe, expect, onTestFinished } from 'vitest';
import { z } from 'zod';
import type { Client } from '../../client/index.ts';
import { bash, call, calls, say } from '../support/scripted-model.ts';
import { test, type Stack } from '../support/stack.ts';
import { addMember } from '../support/team.ts';
import { listen, startTracker, tool } from './servers.ts';

const OFFICIAL = join(import.meta.dirname, '../../node_modules/@modelcontextprotocol');
const PATIENCE = { timeout: 60_000 };
const confirmDeleting = { tools: [{ match: 'tracker__delete_*', action: 'confirm' }] };

/** Makes it the workspace's only connector. */
async function use(stack: Stack, { url, host }: { url: string; host: string }, settings = {}, policy = {}) {
  await apply(stack, { network: { allow: [host] }, policy, connectors: [{ name: 'tracker', url, ...settings }] });
}

async function apply(stack: Stack, file: object) {
  const headers = { 'content-type': 'application/json' };
  const response = await stack.fetch('/workspace-file', { method: 'PATCH', headers, body: JSON.stringify(file) });
  expect(await response.json()).toHaveProperty('sections');
}

async function signIn(client: Client, tracker: Awaited<ReturnType<typeof startTracker>>, account: string) {
  const { url } = await client.connectors.authorize('tracker', 'member');
  await client.connectors.finishAuthorization(tracker.signIn(url, account));
}

describe('accounts', () => {
  test('each member is asked to connect, and the server sees their own account, also after an approval', async ({
    stack,
    model,
  }) => {
    using tracker = await startTracker({ guarded: true });
    await use(stack, tracker, {}, confirmDeleting);
    const [analyst, approver] = [await addMember(stack), await addMember(stack, 'member', { canApprove: true })];
    await signIn(approver.client, tracker, 'approver');
    await stack.client.connectors.grant('tracker', 'workspace', { authorization: 'the-shared-token' });
    tracker.accounts.set('the-shared-token', 'workspace');

    model.replies(
      call('tracker__list_tools'),
      call('call_tool', { name: 'tracker__delete_issue', arguments: { id: 7 } }),
      say('Done'),
    );
    const run = await stack.start('Delete it', {}, analyst.client);
    expect(await run.until('connection.requested')).toMatchObject({ connector: 'tracker', scope: 'member' });
    await expect.poll(async () => (await analyst.client.runs.get(run.runId)).waitingOn).toBe('connection');
    await signIn(analyst.client, tracker, 'analyst');
    const { approvalId, approval } = await run.until('approval.requested');
    expect(approval.subject).toMatchObject({ tool: 'tracker__delete_issue', arguments: { id: 7 } });
    expect(tracker.calls).toEqual([]);
    await approver.client.approvals.approve(approvalId);
    await run.until('run.completed');

    model.replies(call('tracker__whoami'), say('Done'));
    expect((await stack.run('Who?', {}, approver.client)).results()).toEqual(['approver with [redacted]']);
    expect(tracker.calls).toEqual([
      { tool: 'delete_issue', account: 'analyst', input: { id: 7 } },
      { tool: 'whoami', account: 'approver', input: {} },
    ]);
  });

  test('a sign-in is finished once, and only by whoever began it', async ({ stack }) => {
    using tracker = await startTracker({ guarded: true });
    await use(stack, tracker);
    const back = tracker.signIn((await stack.client.connectors.authorize('tracker', 'member')).url, 'owner');
    await expect((await addMember(stack)).client.connectors.finishAuthorization(back)).rejects.toThrow('not yours');
    await stack.client.connectors.finishAuthorization(back);
    await expect(stack.client.connectors.finishAuthorization(back)).rejects.toThrow('used up');
  });

  test('the API and the worker refresh one rotating token once, and an ended grant makes the call wait', async ({
    stack,
    model,
  }) => {
    using tracker = await startTracker({ guarded: true });
    await use(stack, tracker);
    await signIn(stack.client, tracker, 'owner');
    await stack.client.connectors.test('tracker');
    tracker.accounts.clear();
    model.replies(call('tracker__whoami'), say('Done'));
    const [run, ...tests] = await Promise.all([
      stack.run('Who?'),
      ...Array.from({ length: 12 }, () => stack.client.connectors.test('tracker')),
    ]);
    expect(tests.map(({ problem }) => problem)).toEqual(Array(12).fill(null));
    expect(run.results()).toEqual(['owner with [redacted]']);
    expect(tracker.refreshes).toHaveLength(1);

    tracker.accounts.clear();
    tracker.redeemable.clear();
    model.replies(call('tracker__count'), say('Done'));
    const waiting = await stack.start('Count');
    await waiting.until('connection.requested');
    await signIn(stack.client, tracker, 'owner');
    await waiting.until('run.completed');
    expect(waiting.results()).toEqual(['1']);
  });

  test.for(['a message', 'disabling the connector'])(
    '%s ends the wait for a grant',
    async (ending, { stack, model }) => {
      using tracker = await startTracker();
      await use(stack, tracker, { auth: 'headers' });
      model.replies(call('tracker__count'), say('Done'));
      const run = await stack.start('Count');
      await run.until('connection.requested');
      if (ending === 'a message')
        await stack.client.runs.start({ task: 'Skip it', conversationId: run.conversationId });
      else await stack.client.connectors.disable('tracker');
      await run.until('run.completed');
      expect(run.results()[0]).toMatch(/sent a message instead|is not enabled/);
      expect(tracker.calls).toEqual([]);
    },
  );

  test('a new address ends the grants, and another workspace sees nothing', async ({ stack }) => {
    using first = await startTracker();
    using second = await startTracker();
    await use(stack, first, { headers: { 'x-api-key': 'a-static-key' } });
    const neighbour = await addMember(stack, 'member', {
      in: await addMember(stack, 'owner', { in: 'another workspace' }),
    });
    expect(await neighbour.client.connectors.list()).toEqual([]);
    const exported = await (await stack.fetch('/workspace-file')).json();
    expect(exported).toMatchObject({ connectors: [{ name: 'tracker', url: first.url, credentials: 'workspace' }] });
    expect(
      JSON.stringify([exported, await stack.db.selectFrom('connectorGrants').selectAll().execute()]),
    ).not.toContain('a-static-key');
    await apply(stack, exported as object);
    expect(await stack.client.connectors.list()).toMatchObject([{ grants: [{ scope: 'workspace', kind: 'headers' }] }]);
    await use(stack, second);
    expect(await stack.client.connectors.list()).toMatchObject([{ grants: [] }]);
  });
});

describe('servers', () => {
  test.for([false, true])(
    'state is kept for each conversation, and a restart is ridden out (SSE: %s)',
    async (sse, { stack, model }) => {
      using tracker = await startTracker({ sse });
      await use(stack, tracker);
      const count = async (conversationId?: string) => {
        model.replies(calls(call('tracker__count'), call('tracker__count')), say('Done'));
        return stack.run('Count', { conversationId });
      };
      const { conversationId } = await count();
      expect((await count()).results()).toEqual(['1', '2']);
      expect((await count(conversationId)).results()).toEqual(['3', '4']);
      tracker.restart();
      expect((await count(conversationId)).results()).toEqual([expect.stringMatching(/new session.*\n1$/), '2']);
    },
  );

  test('a call that outlives its worker is not sent again, and the next worker goes on with the session', async ({
    stack,
    model,
  }) => {
    await stack.alone();
    using tracker = await startTracker();
    await use(stack, tracker);
    model.replies(calls(call('tracker__count'), call('tracker__hang'), call('tracker__count')), say('Done'));
    const run = await stack.start('Go');
    await expect.poll(() => tracker.calls, PATIENCE).toHaveLength(2);
    await stack.kill('worker');
    await run.until('run.completed');
    expect(run.results()).toEqual(['1', expect.stringContaining('Outcome unknown'), '2']);
    expect(tracker.calls.map((made) => made.tool)).toEqual(['count', 'hang', 'count']);
  });

  test('progress keeps a call alive past its time limit, and silence does not', async ({ stack, model }) => {
    using tracker = await startTracker();
    await use(stack, tracker, { timeoutSeconds: 2 });
    model.replies(calls(call('tracker__slow'), call('tracker__hang')), say('Done'));
    expect((await stack.run('Go')).results()).toEqual(['ran slow', expect.stringMatching(/^Outcome unknown.*in time/)]);
  });

  test('a server that dies halfway through a call leaves its outcome unknown', async ({ stack, model }) => {
    using tracker = await startTracker();
    await use(stack, tracker);
    model.replies(call('tracker__hang'), say('Done'));
    const run = await stack.start('Go');
    await expect.poll(() => tracker.calls, PATIENCE).toHaveLength(1);
    tracker.restart();
    await run.until('run.completed');
    expect(run.results()[0]).toContain('Outcome unknown');
    expect(tracker.calls).toHaveLength(1);
  });

  test.for(['pages', 'loop'] as const)(
    'a list in %s gives each usable tool once, beside a dead server',
    async (paging, { stack, model }) => {
      const tools = [tool('a.b'), tool('a_b'), tool('x'.repeat(70)), tool('odd', { inputSchema: 'none' }), tool('z')];
      using tracker = await startTracker({ tools, paging });
      using dead = await listen((_request, response) => response.destroy());
      const connectors = [
        { name: 'tracker', url: tracker.url },
        { name: 'dead', url: dead.origin },
      ];
      await apply(stack, { network: { allow: [tracker.host, dead.host] }, connectors });
      model.replies(call('tracker__a_b'), say('Done'));
      expect((await stack.run('Go')).results()).toEqual(['ran a_b']);
      const result = await stack.client.connectors.test('tracker');
      expect(result).toMatchObject({ tools: { length: 4 }, setAside: [{ name: 'odd' }] });
      expect((await stack.client.connectors.test('dead')).problem).toContain(`Cannot reach ${dead.host}`);
    },
  );

  test('500 tools are found by search, keep the prompt small, and pass the gate under their own names', async ({
    stack,
    model,
  }) => {
    const many = Array.from({ length: 499 }, (_, index) =>
      tool(`get_thing_${index}`, { description: 'Reads a thing.' }),
    );
    using tracker = await startTracker({ tools: [...many, tool('delete_issue')] });
    await use(stack, tracker, {}, { tools: [{ match: 'tracker__delete_*', action: 'deny' }] });
    const through = (name: string) => call('call_tool', { name, arguments: '{}' });
    model.replies(
      calls(
        call('search_tools', { query: 'deleting issues' }),
        through('tracker__delete_issue'),
        call('tracker__delete_issue'),
        through('tracker__get_thing_7'),
      ),
      say('Done'),
    );
    const denied = expect.stringContaining('policy denies');
    expect((await stack.run('Go')).results()).toEqual([
      expect.stringMatching(/^{"name":"tracker__delete_issue"/),
      denied,
      denied,
      'ran get_thing_7',
    ]);
    expect(JSON.stringify(model.requests[0])).not.toContain('get_thing');
  });

  test('a server of the current protocol gives a structured result', async ({ stack, model }) => {
    const handler = createMcpHandler(
      () => {
        const server = new McpServer({ name: 'current', version: '2' });
        server.registerTool('double', { inputSchema: z.object({ n: z.number() }) }, ({ n }) => ({
          content: [],
          structuredContent: { n: n * 2 },
        }));
        return server;
      },
      { legacy: 'reject' },
    );
    using server = await listen(toNodeHandler(handler));
    await use(stack, { ...server, url: `${server.origin}/mcp` });
    model.replies(call('tracker__double', { n: 4 }), say('Done'));
    expect((await stack.run('Go')).results()).toEqual(['{"n":8}']);
    expect((await stack.client.connectors.test('tracker')).server).toMatch(/^current 2 \(MCP 2026/);
  });

  test('the connection test says what is wrong', async ({ stack }) => {
    using tracker = await startTracker({ guarded: true });
    using page = await listen((_request, response) =>
      response.writeHead(200, { 'content-type': 'text/html' }).end('<p>'),
    );
    const problemOf = async (server: { url: string; host: string }) => {
      await use(stack, server);
      return (await stack.client.connectors.test('tracker')).problem;
    };
    expect(await problemOf({ url: tracker.url, host: page.host })).toMatch(/private|denied/);
    expect(await problemOf({ ...tracker, url: `${tracker.origin}/wrong` })).toMatch(/404.*Check the address/);
    expect(await problemOf({ ...page, url: page.origin })).toContain('does not answer as an MCP server');
    expect(await problemOf(tracker)).toContain('perdure connectors connect tracker');
  });
});

describe('the official servers', () => {
  test.for([
    ['streamableHttp', '/mcp'],
    ['sse', '/sse'],
  ] as const)(
    'server-everything over %s gives tools, images, resources and prompts',
    async ([transport, path], { stack, model }) => {
      const free = await listen(() => {});
      free[Symbol.dispose]();
      const env = { PORT: new URL(free.origin).port };
      const server = spawn(process.execPath, [join(OFFICIAL, 'server-everything/dist/index.js'), transport], {
        env,
        stdio: 'ignore',
      });
      onTestFinished(() => void server.kill());
      await use(stack, { ...free, url: free.origin + path });
      await expect
        .poll(async () => (await stack.client.connectors.test('tracker')).problem, { ...PATIENCE, interval: 500 })
        .toBeNull();
      model.replies(
        call('tracker__get-sum', { a: 2, b: 3 }),
        call('tracker__get-tiny-image'),
        call('tracker__list_resources'),
        call('tracker__read_resource', { uri: 'demo://resource/dynamic/text/1' }),
        call('tracker__get_prompt', { name: 'args-prompt', arguments: { city: 'Oslo' } }),
        say('Done'),
      );
      const expected = ['is 5', '[Image: image/png]', 'demo://resource/', 'Resource 1', 'Oslo'];
      expect((await stack.run('Go')).results()).toEqual(expected.map((part) => expect.stringContaining(part)));
      expect(JSON.stringify(model.requests.at(-1))).toContain('data:image/png;base64,');
    },
  );

  test('server-filesystem is imported, runs in the sandbox, and its files are kept', async ({ stack, model }) => {
    const { outputFiles } = await build({
      entryPoints: [join(OFFICIAL, 'server-filesystem/dist/index.js')],
      ...({ bundle: true, platform: 'node', format: 'esm', write: false } as const),
    });
    const [program, block] = [join(stack.folder, 'files.mjs'), join(stack.folder, 'mcp.json')];
    await writeFile(program, outputFiles[0]!.contents);
    await apply(stack, { policy: {}, connectors: [] });
    model.replies(say('Done'));
    await stack.cli(['run', 'Keep this', '--file', program]);
    const mcpServers = {
      Files: { command: 'node', args: ['/workspace/uploads/files.mjs', '/workspace'] },
      broken: { command: 'node', args: ['-e', 'console.error("no config"); process.exit(3)'] },
      absent: { command: 'not-a-program' },
      keyed: { command: 'node', env: { SERVICE_TOKEN: 'a-pasted-token' } },
    };
    await writeFile(block, JSON.stringify({ mcpServers }));
    expect((await stack.cli(['connectors', 'import', block])).stdout).toContain('Added files.');
    const problemOf = async (name: string) => (await stack.client.connectors.test(name)).problem;
    expect(await problemOf('broken')).toContain('exit code 3. no config');
    expect(await problemOf('absent')).toContain('no program named not-a-program');
    expect(await problemOf('keyed')).toContain('needs the secret SERVICE_TOKEN');

    model.replies(
      call('files__write_file', { path: '/workspace/note.txt', content: 'kept' }),
      bash('cat note.txt'),
      call('files__read_text_file', { path: '/workspace/note.txt' }),
      say('Done'),
    );
    const run = await stack.run('Write');
    expect(run.results()).toEqual([expect.stringContaining('Successfully wrote'), 'kept', 'kept']);
    expect(await stack.readFile(run, 'note.txt')).toBe('kept');
    expect((await stack.cli(['connectors', 'test', 'files'])).stdout).toContain('files__write_file');
  });
});
