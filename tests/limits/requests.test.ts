import { once } from 'node:events';
import { sql } from 'kysely';
import { expect, onTestFinished, vi } from 'vitest';
import { WebSocket } from 'ws';
import { createClient } from '../../client/index.ts';
import { MAX_QUEUED } from '../../core/runs/admission.ts';
import { showServer } from '../computer/support.ts';
import { enterPreview, PATIENCE } from '../support/computer.ts';
import { say } from '../support/scripted-model.ts';
import { testWithStack } from '../support/stack.ts';
import { addMember } from '../support/team.ts';

const test = testWithStack({ env: { PERDURE_REQUESTS_PER_SECOND: '2', PERDURE_OPEN_REQUESTS: '3' } });
const as = ({ key }: { key: string }) => ({ headers: { authorization: `Bearer ${key}` } });

test("a member's flood is refused, others go on, and the client waits its turn", async ({ stack }) => {
  const [flooder, other] = [await addMember(stack), await addMember(stack)];
  const refusal = await vi.waitUntil(
    async () => {
      const answers = await Promise.all([1, 2].map(() => stack.fetch('/runs', as(flooder))));
      return answers.find(({ status }) => status === 429);
    },
    { interval: 1, timeout: 60_000 },
  );
  expect(refusal.headers.get('retry-after')).toBe('1');
  expect(await refusal.json()).toEqual({
    error: { code: 'rate_limited', message: 'You are over the limit of 2 requests a second.' },
  });
  expect((await stack.fetch('/runs', as(other))).status).toBe(200);
  const patient = createClient({ url: stack.url, token: flooder.key });
  for (let sent = 0; sent < 4; sent++) expect(await patient.conversations.create({})).toHaveProperty('id');
});

test('streams past the limit are refused until one closes', async ({ stack }) => {
  const reader = await addMember(stack);
  const { id } = await reader.client.conversations.create({});
  const open = () => stack.fetch(`/conversations/${id}/events`, as(reader));
  const streams = [await open(), await open(), await open()];
  expect(streams.map(({ status }) => status)).toEqual([200, 200, 200]);
  expect(await (await open()).text()).toContain('You have 3 requests and streams open');
  for (const { body } of streams) await body!.cancel();
  expect((await reader.client.runs.list()).items).toEqual([]);
});

test("a terminal's socket gives its place back", async ({ stack }) => {
  const admin = await addMember(stack, 'admin');
  const { sandboxId } = await admin.client.conversations.create({});
  const { id } = await admin.client.terminals.open(sandboxId);
  for (let attached = 0; attached < 6; attached++) {
    const socket = new WebSocket(`${stack.url.replace('http', 'ws')}/api/v1/terminals/${id}/socket`, as(admin));
    await once(socket, 'open');
    socket.close();
    await once(socket, 'close');
  }
  expect(await admin.client.terminals.list(sandboxId)).toHaveLength(1);
});

test("a preview's requests have no rate, and its open ones a limit of their own", async ({ stack, model }) => {
  const viewer = await addMember(stack);
  const preview = await enterPreview(
    viewer.client,
    (await showServer({ stack, model }, 3000, { as: viewer.client })).id,
  );
  for (let module = 0; module < 300; module++) expect((await preview.ask('/?script')).status).toBe(200);

  const sockets = [await preview.socket(), await preview.socket(), await preview.socket()];
  expect(await preview.ask('/')).toMatchObject({
    status: 429,
    text: expect.stringContaining('3 requests and sockets'),
  });
  expect((await viewer.client.runs.list()).items).toHaveLength(1);
  sockets[0]!.close();
  await expect.poll(async () => (await preview.ask('/')).status, PATIENCE).toBe(200);
});

test.for(['/api/v1/runs', '/api/langgraph/threads'])(
  '%s refuses JSON that is nested very deep',
  async (path, { stack }) => {
    const body = `{"task":"x","metadata":${'{"a":'.repeat(50_000)}1${'}'.repeat(50_000)}}`;
    const headers = { ...as(await addMember(stack)).headers, 'content-type': 'application/json' };
    const response = await fetch(stack.url + path, { method: 'POST', body, headers });
    expect(await response.text()).toContain('nested more than 100 levels');
    expect([400, 422]).toContain(response.status);
  },
);

test('a script with a full backlog is refused, and its owner can still chat', async ({ stack, model }) => {
  const { client, memberId, workspaceId } = await addMember(stack, 'owner', { in: 'another workspace' });
  model.respond(() => say('Hello'));
  const { id } = await client.conversations.create({});
  await sql`
    insert into runs (id, workspace_id, conversation_id, member_id, trigger, status)
    select 'run_' || n, ${workspaceId}, ${id}, ${memberId}, 'api', case n when 0 then 'running' else 'queued' end
    from generate_series(0, ${MAX_QUEUED}::int) as n`.execute(stack.db);
  onTestFinished(async () => {
    await stack.db.deleteFrom('runs').where('conversationId', '=', id).execute();
  });
  await expect(client.runs.start({ task: 'more' })).rejects.toMatchObject({
    status: 429,
    message: expect.stringContaining('5,000 runs waiting'),
  });
  expect((await stack.run('hello', { trigger: 'console' }, client)).completed.text).toBe('Hello');
});
