import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { pino } from 'pino';
import { expect, onTestFinished } from 'vitest';
import type { ProviderModel, WireFormat } from '../../contracts/models.ts';
import { changeFacts, listFacts } from '../../core/models/facts/entered.ts';
import { createFactFinder } from '../../core/models/facts/finder.ts';
import { createGateway } from '../../core/models/gateway.ts';
import { createModel } from '../../core/models/index.ts';
import type { ModelRequest } from '../../core/models/model.ts';
import { loadConfig } from '../../core/platform/config.ts';
import { jsonb, type Database } from '../../core/platform/database.ts';
import { newId } from '../../core/platform/ids.ts';
import { changeSetting } from '../../core/settings/save.ts';
import type { Actor } from '../../core/tenancy/actor.ts';
import { setPrice } from '../../core/usage/prices.ts';
import { recordUsage } from '../../core/usage/record.ts';
import { EVENTS, startOtherFormat } from '../support/other-formats.ts';
import { chunk, fail, raw, say, startScriptedModel } from '../support/scripted-model.ts';
import { test } from '../support/services.ts';

const TOOL = { name: 'look', description: 'Look.', parameters: { type: 'object', properties: {} } };
const STEP: ModelRequest = { system: 'Be brief.', messages: [{ role: 'user', text: 'Go' }], tools: [TOOL] };
const SIDE = { ...STEP, tools: [] };
const WITH_IMAGE: ModelRequest = {
  ...STEP,
  messages: [
    ...STEP.messages,
    {
      role: 'assistant',
      text: '',
      reasoning: '',
      calls: [{ id: 'c1', providerId: 'c1', name: 'look', arguments: '{}' }],
    },
    { role: 'tool', callId: 'c1', text: 'A photo', images: [{ mediaType: 'image/png', base64: 'UElYRUxT' }] },
  ],
};
/** As OpenRouter lists a model. */
const RESOLD = {
  id: 'acme/big',
  context_length: 500_000,
  top_provider: { context_length: 400_000, max_completion_tokens: 30_000 },
  architecture: { input_modalities: ['text'] },
  supported_parameters: ['tools', 'max_tokens'],
  pricing: {
    prompt: '0.000002',
    completion: '0.00001',
    input_cache_read: '0.0000002',
    overrides: [{ min_prompt_tokens: 200_000, prompt: '0.000004', completion: '0.000015' }],
  },
};
const { signal } = new AbortController();

const using = (inputTokens: number, cachedTokens = 0) => {
  const usage = { prompt_tokens: inputTokens, completion_tokens: 1000 };
  const details = { prompt_tokens_details: { cached_tokens: cachedTokens } };
  return raw([chunk({ content: 'Done' }, 'stop'), { choices: [], usage: { ...usage, ...details } }]);
};

async function serve(models?: object[], port?: number) {
  const server = await startScriptedModel({ models, port });
  onTestFinished(() => server.close());
  server.respond(() => say('Done'));
  return server;
}

/** A worker's gateway, with these settings, for an organization that has nothing stored. */
async function open(db: Database, owner: Actor, settings: Record<string, string> = {}) {
  for (const table of ['modelProviders', 'modelPrices', 'settings'] as const) {
    await db.deleteFrom(table).execute();
  }
  const deps = { db, config: loadConfig(settings), log: pino({ level: 'silent' }) };
  const installed = createModel(deps.config, deps.log);
  const [gateway, finder] = [createGateway(deps, installed), createFactFinder(deps, installed)];
  const spender = { workspaceId: owner.workspaceId, memberId: owner.memberId, runId: newId('run') };
  const route = async (model = 'default') =>
    (await gateway.route({ ...spender, purpose: 'step', choices: [{ model, effort: 'high' }] }))[0];
  return {
    route,
    ask: (purpose: 'title' | 'summary', model: string) =>
      gateway.ask({ ...spender, purpose, choices: [{ model }] }, SIDE, signal),
    step: async (model?: string, request = STEP) =>
      recordUsage(db, (await (await route(model)).reply(request, { signal })).record),
    facts: () => listFacts(db, finder, owner),
    change: (changes: Parameters<typeof changeFacts>[3]) => changeFacts(db, finder, owner, changes),
    limit: () => changeSetting(db, owner, 'budget', { monthlyDollars: 1000 }, 'organization'),
    records: async () => {
      const rows = db.selectFrom('usageRecords').selectAll().where('runId', '=', spender.runId).orderBy('id');
      return (await rows.execute()).map((row) => ({
        ...row,
        dollars: row.dollars === null ? null : Number(row.dollars),
      }));
    },
    store: async (name: string, baseUrl: string, model: ProviderModel, format: WireFormat = 'chat') => {
      const { organizationId } = owner;
      const row = { id: newId('prv'), organizationId, name, baseUrl, format, models: jsonb([model]) };
      await db.insertInto('modelProviders').values(row).execute();
    },
  };
}

test("a call is priced by its provider's list and the size of its prompt, until an admin sets a price", async ({
  db,
  owner,
}) => {
  const [server, { store, step, records, limit }] = [await serve([RESOLD]), await open(db, owner)];
  await store('p', server.url, { name: 'acme/big' });
  await limit();
  server.replies(using(200_000, 100_000), using(250_000), using(250_000));
  await step('p');
  await step('p');
  await setPrice(db, owner, { model: 'p/acme/big', input: 1, output: 0 });
  await step('p');
  expect((await records()).map(({ dollars }) => dollars)).toEqual([0.23, 1.015, 0.25]);
});

test("an admin's figures come before the provider's, apply to the next call, and can be taken back", async ({
  db,
  owner,
}) => {
  const [server, { store, step, route, change }] = [await serve([RESOLD]), await open(db, owner)];
  const sent = () => JSON.stringify(server.requests.at(-1));
  await store('p', server.url, { name: 'acme/big' });
  await step('p', WITH_IMAGE);
  expect(await route('p')).toMatchObject({ contextTokens: 400_000, small: false });
  expect(sent()).toContain('the model cannot view it');
  expect(sent()).not.toMatch(/UElYRUxT|reasoning_effort/);

  expect(await change({ model: 'p/acme/big', contextTokens: 30_000, images: true, reasoning: true })).toMatchObject({
    contextTokens: { value: 30_000, source: 'admin' },
    maxOutputTokens: { value: 30_000, source: 'provider' },
  });
  await step('p', WITH_IMAGE);
  expect(await route('p')).toMatchObject({ contextTokens: 30_000, small: true });
  expect(sent()).toContain('UElYRUxT');
  expect(sent()).toContain('"reasoning_effort":"high"');

  expect(await change({ model: 'p', contextTokens: null })).toMatchObject({
    contextTokens: { value: 400_000, source: 'provider' },
    images: { value: true, source: 'admin' },
  });
  await expect(change({ model: 'p/other', small: true })).rejects.toThrow('There is no model p/other');
  await expect(change({ model: 'default', small: true })).rejects.toThrow('PERDURE_MODEL_SMALL');
});

test("the environment's model takes the settings, and then its server's list", async ({ db, owner }) => {
  const server = await serve([{ id: 'other' }, RESOLD]);
  const settings = {
    PERDURE_MODEL: 'acme/big',
    PERDURE_MAX_OUTPUT_TOKENS: '9000',
    PERDURE_MODEL_ABILITIES: 'tools, images',
  };
  const { facts } = await open(db, owner, { OPENAI_BASE_URL: server.url, ...settings });
  expect(await facts()).toMatchObject([
    {
      model: 'default/acme/big',
      editable: false,
      contextTokens: { value: 400_000, source: 'provider' },
      maxOutputTokens: { value: 9000, source: 'settings' },
      images: { value: true, source: 'settings' },
      price: { value: { input: 2, cached: 0.2, output: 10 }, source: 'provider' },
    },
  ]);
  expect(() => loadConfig({ PERDURE_MODEL_ABILITIES: 'vision' })).toThrow('tools, images and reasoning');
});

test("Gemini's limits come from its own list", async ({ db, owner }) => {
  const models = [{ name: 'models/gemini-next', inputTokenLimit: 2_000_000, outputTokenLimit: 65_536, thinking: true }];
  await using server = createServer(({ url, headers }, response) => {
    const asked = url === '/v1beta/models?pageSize=1000' && headers['x-goog-api-key'] === 'key';
    response.writeHead(asked ? 200 : 404).end(JSON.stringify(asked ? { models } : {}));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const OPENAI_BASE_URL = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1beta/openai/`;
  const { facts } = await open(db, owner, { OPENAI_BASE_URL, OPENAI_API_KEY: 'key', PERDURE_MODEL: 'gemini-next' });
  expect(await facts()).toMatchObject([{ contextTokens: { value: 2_000_000 }, maxOutputTokens: { value: 65_536 } }]);
});

test('the embedded model is small and costs nothing', async ({ db, owner }) => {
  const { facts } = await open(db, owner, { PERDURE_CONTEXT_TOKENS: '65536' });
  const price = { value: { input: 0, output: 0 }, source: 'embedded' };
  expect(await facts()).toMatchObject([{ contextTokens: { value: 65_536 }, small: { value: true }, price }]);
});

test('a model that is known to call no tools is refused by name, but may write titles', async ({ db, owner }) => {
  const server = await serve([{ ...RESOLD, supported_parameters: ['max_tokens'] }]);
  const { store, step, ask } = await open(db, owner);
  await store('p', server.url, { name: 'acme/big' });
  await expect(step('p')).rejects.toThrow('Its provider says that p/acme/big cannot call tools');
  expect(server.requests).toEqual([]);
  expect((await ask('title', 'p'))?.text).toBeTruthy();
});

test('Claude behind a gateway is asked for more than 16,000 tokens, and gets no price', async ({ db, owner }) => {
  using server = await startOtherFormat('messages');
  const { store, step, records } = await open(db, owner);
  await store('p', server.url, { name: 'claude-sonnet-4-6' }, 'messages');
  await step('p');
  expect(server.requests).toMatchObject([{ max_tokens: 25_600 }]);
  expect(await records()).toMatchObject([{ dollars: null }]);
});

test('under a budget in dollars no kind of call reaches a model without a price', async ({ db, owner }) => {
  const [failing, unpriced] = [await serve([RESOLD]), await serve()];
  const { store, step, ask, limit } = await open(db, owner);
  await store('priced', failing.url, { name: 'acme/big' });
  await store('free', unpriced.url, { name: 'scripted' });
  await changeSetting(db, owner, 'models', { fallbacks: ['free'] });
  failing.respondAside(() => fail(503));
  await limit();
  await expect(step('free')).rejects.toThrow('`perdure prices set free/scripted --input');
  await expect(ask('summary', 'free')).rejects.toMatchObject({ code: 'model_unpriced' });
  await expect(ask('summary', 'priced')).rejects.toMatchObject({ code: 'model_server_error' });
  expect(await ask('title', 'free')).toBeUndefined();
  expect([...unpriced.requests, ...unpriced.sideRequests]).toEqual([]);

  await setPrice(db, owner, { model: 'free/scripted', input: 0, output: 0 });
  await step('free');
  expect((await ask('summary', 'priced'))?.text).toBeTruthy();
});

test.for<Record<string, string>>([{}, { PERDURE_MODEL: RESOLD.id }])(
  'a server that is down is not taken for an unpriced model, with %j',
  async (named, { db, owner }) => {
    const gone = await startScriptedModel();
    await gone.close();
    const { step, limit, records, facts } = await open(db, owner, { OPENAI_BASE_URL: gone.url, ...named });
    await limit();
    expect(await facts()).toMatchObject([{ price: null, contextTokens: { source: 'assumed' } }]);
    await expect(step()).rejects.toMatchObject({ code: 'model_unreachable' });
    (await serve([RESOLD], Number(new URL(gone.url).port))).replies(using(1000));
    await step();
    expect(await records()).toMatchObject([{ model: 'default/acme/big', dollars: 0.012 }]);
  },
);

test.for(['chat', 'responses', 'messages'] as const)(
  'a call that is stopped half-way is costed on %s',
  async (format, { db, owner }) => {
    const text = 'word '.repeat(800);
    using other = await startOtherFormat(format === 'chat' ? 'messages' : format);
    const server = format === 'chat' ? await serve() : other;
    const events = format === 'chat' ? [chunk({ content: text })] : EVENTS[format](say(text));
    const begun = events.slice(0, events.findIndex((event) => JSON.stringify(event).includes(text)) + 1);
    server.replies(raw(begun, { end: 'stall' }));
    const { store, route, records } = await open(db, owner);
    await store('p', server.url, { name: 'm' }, format);
    await setPrice(db, owner, { model: 'p/m', input: 0, output: 1000 });
    const stop = new AbortController();
    const options = { signal: stop.signal, onDelta: () => stop.abort(new Error('Stopped')) };
    await expect((await route('p')).reply(STEP, options)).rejects.toThrow('Stopped');
    await expect((await route('p')).reply(STEP, options), 'nor is one that never left').rejects.toThrow('Stopped');
    const [record, ...more] = await records();
    expect([record, more]).toMatchObject([{ outcome: 'stopped', estimated: true, outputTokens: 1000, dollars: 1 }, []]);
    expect(record!.inputTokens).toBeGreaterThan(0);
  },
);

test("a stopped call is taken to have hit the cache if the run's last call did", async ({ db, owner }) => {
  const [server, { store, step, route, records }] = [await serve(), await open(db, owner)];
  await store('p', server.url, { name: 'scripted' });
  server.replies(using(5000, 4000), raw([chunk({ content: 'Well' })], { end: 'stall' }));
  await step('p');
  const stop = new AbortController();
  const longer = { ...STEP, system: 'word '.repeat(8000) };
  const options = { signal: stop.signal, onDelta: () => stop.abort(new Error('Stopped')) };
  await expect((await route('p')).reply(longer, options)).rejects.toThrow('Stopped');
  expect((await records()).at(-1)).toMatchObject({ outcome: 'stopped', cachedTokens: 5000 });
});
