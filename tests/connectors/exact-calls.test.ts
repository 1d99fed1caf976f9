import * as fc from 'fast-check';
import { expect, onTestFinished } from 'vitest';
import { ExactNumber, parseExact, stringifyExact } from '../../client/index.ts';
import { jsonb } from '../../core/platform/database.ts';
import { FORMATS, onFormat, type Format } from '../models/any-format.ts';
import { call, calls, fail, say } from '../support/scripted-model.ts';
import { test, type Stack } from '../support/stack.ts';
import { writtenJson } from '../support/written-json.ts';
import { REFUSED_SCHEMAS } from './refused-schemas.ts';
import { tool } from './servers.ts';
import { NEXT_ORDER, ORDER, startShop, useShop } from './shop.ts';

const WRITTEN = `{"order":${ORDER},"refund":1234567890.12345678901230}`;
const EDITED = `{"order":${NEXT_ORDER},"refund":19.90}`;
const echoed = (written: string) => `{"got":${written}}`;

/** A provider of that format for the length of one test. */
async function provide(stack: Stack, format: Format) {
  const { server, sent } = await onFormat(format);
  if ('respond' in server) server.respond(() => say('OK'));
  const provider = { name: format, format, baseUrl: server.url, model: 'one' };
  const { id } = await stack.client.models.addProvider(provider);
  onTestFinished(() => stack.client.models.removeProvider(id));
  return { server, sent, choice: { model: `${format}/one` } };
}

test.for(FORMATS)(
  'in %s, numbers reach a server and the model unchanged, also after approvals',
  async (format, { stack }) => {
    using shop = await startShop({ enableJsonResponse: format === 'responses' });
    const { server, sent, choice } = await provide(stack, format);
    await useShop(stack, shop);
    server.replies(call('shop__cancel', WRITTEN), say('Done'));
    const direct = await stack.run('Cancel it', choice);
    expect(direct.results()).toEqual([echoed(WRITTEN)]);
    expect(direct.all('tool.started')[0]).toMatchObject({ title: `shop: cancel ${WRITTEN}` });
    expect(sent()).toContain(JSON.stringify(echoed(WRITTEN)));

    await useShop(stack, shop, 'confirm');
    server.replies(call('shop__cancel', WRITTEN), call('shop__cancel', WRITTEN), say('Done'));
    const run = await stack.start('Cancel two', choice);
    const first = await run.until('approval.requested');
    expect(first.approval.title).toBe(`shop__cancel ${WRITTEN}`);
    expect(stringifyExact(first.approval.subject)).toContain(WRITTEN);
    await stack.client.approvals.approve(first.approvalId);
    const { approvalId } = await run.until('approval.requested', (event) => event.approvalId !== first.approvalId);
    await stack.client.approvals.approve(approvalId, { arguments: parseExact(EDITED) as Record<string, unknown> });
    await run.until('run.completed');
    expect(shop.calls).toEqual([WRITTEN, WRITTEN, EDITED]);
    expect(run.results()[1]).toBe(`[An approver changed the arguments to ${EDITED}]\n${echoed(EDITED)}`);
  },
);

test('the CLI shows and edits an approval with every digit, and so the audit log keeps it', async ({
  stack,
  model,
}) => {
  using shop = await startShop();
  await useShop(stack, shop, 'confirm');
  model.replies(call('shop__cancel', WRITTEN), say('Done'));
  const run = await stack.start('Cancel it');
  const { approvalId } = await run.until('approval.requested');
  expect((await stack.cli(['approvals', approvalId])).stdout).toContain(`"order": ${ORDER},`);
  await expect(stack.client.approvals.approve(approvalId, { arguments: { order: 1.5 } })).rejects.toThrow('do not fit');
  expect((await stack.cli(['approve', approvalId, '--arguments', EDITED, '--json'])).stdout).toContain(EDITED);
  await run.until('run.completed');
  expect(shop.calls).toEqual([EDITED]);
  const audit = await (await stack.fetch('/audit?action=approval.approved&limit=1')).text();
  expect([audit.includes(WRITTEN), audit.includes(EDITED)]).toEqual([true, true]);
});

test("LangGraph's API shows and edits an approval with every digit", async ({ stack, model }) => {
  using shop = await startShop();
  await useShop(stack, shop, 'confirm');
  model.replies(call('shop__cancel', WRITTEN), say('Done'));
  const run = await stack.start('Cancel it');
  await run.until('approval.requested');
  const thread = `/../langgraph/threads/${run.conversationId}`;
  const state = await (await stack.fetch(`${thread}/state`)).text();
  expect([state.includes(`"args":${WRITTEN}`), state.includes(`"arguments":${WRITTEN}`)]).toEqual([true, true]);
  const body = `{"assistant_id":"agent","command":{"resume":{"type":"edit","args":${EDITED}}}}`;
  const headers = { 'content-type': 'application/json' };
  await (await stack.fetch(`${thread}/runs/wait`, { method: 'POST', headers, body })).text();
  expect(shop.calls).toEqual([EDITED]);
});

test('any JSON passes call_tool, an approval and the server unchanged', async ({ stack, model }) => {
  using shop = await startShop({
    tools: Array.from({ length: 41 }, (_, n) => ({ name: `t${n}`, inputSchema: { type: 'object' } })),
  });
  await useShop(stack, shop, 'confirm');
  const written = `{"all":[${(await fc.sample(writtenJson, { seed: 18, numRuns: 150 })).join(',')}]}`;
  const asObject = call('call_tool', `{"name":"shop__t1","arguments":${written}}`);
  model.replies(calls(asObject, call('call_tool', { name: 'shop__t2', arguments: WRITTEN })), say('Done'));
  const run = await stack.start('Send it');
  await run.until('approval.requested', ({ approval }) => approval.title.startsWith('shop__t2'));
  for (const { approvalId } of run.all('approval.requested')) await stack.client.approvals.approve(approvalId);
  await run.until('run.completed');
  expect(shop.calls).toEqual([written, WRITTEN]);
  expect(run.results()).toEqual([echoed(written), echoed(WRITTEN)]);
});

test('a stdio server gets and gives every digit, also in its schemas, and beside a redaction', async ({
  stack,
  model,
}) => {
  const program = `require('readline').createInterface({ input: process.stdin }).on('line', (line) => {
    const { id, method, params } = JSON.parse(line);
    const result = {
      initialize: '{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"s","version":"1"}}',
      'tools/list': '{"tools":[{"name":"cancel","inputSchema":{"type":"object","properties":{"order":{"enum":[${ORDER}]}}}}]}',
      'tools/call': '{"content":[{"type":"text","text":"key-77 for ${ORDER}"}],"structuredContent":' + /{"order.*?}/.exec(line) + '}',
    }[method];
    const answer = result ? '"result":' + result : '"error":{"code":-32601,"message":"No"}';
    if (id !== undefined) console.log('{"jsonrpc":"2.0","id":' + JSON.stringify(id) + ',' + answer + '}');
  })`;
  await useShop(stack, program);
  await stack.client.secrets.set('workspace', 'SHOP_KEY', { value: 'key-77 for', hosts: ['shop.example'] });
  model.replies(call('shop__cancel', WRITTEN), say('Done'));
  expect((await stack.run('Cancel it')).results()).toEqual([`[redacted] ${ORDER}\n${WRITTEN}`]);
  expect(JSON.stringify(model.requests[0]!.tools)).toContain(`(enum: [${ORDER}])`);
});

test('a result keeps its digits, and has to be the very id that its schema names', async ({ stack, model }) => {
  const answer = (order: string) => say(`{"order":${order},"price":19.90}`);
  model.replies(answer(NEXT_ORDER), answer(ORDER));
  const resultSchema = { properties: { order: { type: 'integer', enum: [7, BigInt(ORDER)] } } };
  const run = await stack.run('Which?', { resultSchema });
  expect(JSON.stringify(model.requests[1])).toContain(`/order must be one of [7,${ORDER}]`);
  const { order, price } = run.completed.result as { order: ExactNumber; price: number };
  expect([order instanceof ExactNumber, String(order), price]).toEqual([true, ORDER, 19.9]);
  expect(await (await stack.fetch(`/runs/${run.runId}/events`)).text()).toContain(`{"order":${ORDER},"price":19.90}`);
});

test.for(FORMATS)(
  'in %s, no schema is refused, and the gate and the server see own names',
  async (format, { stack }) => {
    const schemas = Object.values(REFUSED_SCHEMAS);
    using shop = await startShop({ tools: schemas.map((inputSchema, n) => ({ name: `t${n}`, inputSchema })) });
    const { server, choice } = await provide(stack, format);
    await useShop(stack, shop, 'confirm');
    const name = `shop__t${schemas.indexOf(REFUSED_SCHEMAS['a bracket in a name'])}`;
    server.replies(call(name, { status: ['open'] }), say('Done'));
    const run = await stack.start('List them', choice);
    const { approvalId, approval } = await run.until('approval.requested');
    expect(approval.subject).toEqual({ kind: 'call', tool: name, arguments: { 'status[]': ['open'] } });
    await expect(stack.client.approvals.approve(approvalId, { arguments: { 'status[]': 1 } })).rejects.toThrow(
      'do not fit',
    );
    await stack.client.approvals.approve(approvalId);
    await run.until('run.completed');
    expect([shop.calls, run.all('run.retrying')]).toEqual([['{"status[]":["open"]}'], []]);
    expect(JSON.stringify(server.requests.at(-1)!.tools).match(/"shop__t\d+"(?=,"desc)/g)).toHaveLength(schemas.length);
  },
);

test('a listing that was stored before schemas were mended is shown mended', async ({ stack, model }) => {
  using shop = await startShop();
  await useShop(stack, shop);
  await stack.client.connectors.test('shop');
  const parameters = { ...REFUSED_SCHEMAS['a bracket in a name'], required: [] };
  const tools = [
    { name: 'shop__old', ownName: 'old', action: 'call' as const, description: '', parameters, readOnly: false },
  ];
  const listing = jsonb({ server: 'shop', instructions: '', tools, setAside: [] });
  const { listingId, connectorId } = await stack.db
    .selectFrom('connectorChecks')
    .selectAll()
    .where('workspaceId', '=', stack.owner.workspaceId)
    .orderBy('checkedAt', 'desc')
    .executeTakeFirstOrThrow();
  await stack.db
    .insertInto('connectorListings')
    .values({ id: 'lst_old', connectorId, toolCount: 1, listing })
    .execute();
  await stack.db
    .updateTable('connectorChecks')
    .set({ listingId: 'lst_old' })
    .where('listingId', '=', listingId)
    .execute();
  model.replies(call('shop__old', { status: ['open'] }), say('Done'));
  expect((await stack.run('List them')).all('run.retrying')).toEqual([]);
  expect(shop.calls).toEqual(['{"status[]":["open"]}']);
});

test.for(FORMATS)(
  'in %s, a tool that is refused all the same is named, and reached by search',
  async (format, { stack }) => {
    using shop = await startShop({ tools: [tool('odd'), tool('plain')] });
    const { server, choice } = await provide(stack, format);
    await useShop(stack, shop);
    const refusal = fail(400, "Invalid schema for function 'shop__odd': a rule of our own");
    server.replies(
      refusal,
      call('search_tools', { query: 'odd' }),
      call('call_tool', { name: 'shop__odd', arguments: WRITTEN }),
      say('Done'),
    );
    const run = await stack.run('Go', choice);
    expect(run.all('run.retrying')).toMatchObject([{ error: expect.stringContaining('reaches shop__odd by search') }]);
    expect(run.results()).toEqual([expect.stringContaining('shop__odd'), echoed(WRITTEN)]);
    expect(JSON.stringify(server.requests.at(-1)!.tools).match(/shop__\w+/g)).toEqual(['shop__plain']);
  },
);

test("a refusal without a reason costs one try without the connectors' tools, and no more", async ({
  stack,
  model,
}) => {
  using shop = await startShop();
  await useShop(stack, shop);
  model.respond(() => fail(400, 'Request contains an invalid argument.'));
  const run = await stack.start('Go');
  expect(await run.until('run.failed')).toMatchObject({ code: 'model_request_refused' });
  expect(model.requests.map(({ tools }) => JSON.stringify(tools).includes('shop__'))).toEqual([true, false]);
});
