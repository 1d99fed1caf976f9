import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { expect, onTestFinished } from 'vitest';
import type { Client } from '../../client/index.ts';
import { say } from '../support/scripted-model.ts';
import { test } from '../support/stack.ts';
import { addMember } from '../support/team.ts';

type Write = (body: never) => Promise<unknown>;
/** What both read, what the first changes of it, what the second does, and how to write it. */
type Case = [seen: object, theirs: object, mine: object, write: Write];

const rule = (match: string) => ({ match, action: 'deny' });
const POLICY = { default: 'allow', commands: [], tools: [] };
const RULES = { default: 'allow', allow: [], confirm: [], deny: [] };
const SLACK = { platform: 'slack', language: 'en', enabled: false } as const;
const RATES = { model: 'a/b', input: 1, cached: null, cacheWrite: null, output: 2 };

const CASES: Record<string, (client: Client, modelUrl: string) => Promise<Case> | Case> = {
  'a deny rule': (client) => [
    POLICY,
    { commands: [rule('rm *')] },
    { tools: [rule('browser')] },
    (body) => client.policy.set('workspace', body),
  ],
  "the organization's denied host": (client) => [
    RULES,
    { deny: ['paste.example'] },
    { allow: ['docs.example'] },
    (body) => client.network.set('organization', body),
  ],
  redaction: (client) => [
    { patterns: [] },
    { patterns: ['a+'] },
    { patterns: ['b+'] },
    ({ patterns, seen }) => client.secrets.setRedaction('workspace', patterns, { seen }),
  ],
  'a budget': (client) => [{}, { monthlyDollars: 5 }, { runTokens: 9000 }, client.usage.setWorkspaceBudget],
  routing: (client) => [{}, { title: 'default' }, { effort: 'low' }, client.settings.setModels],
  retention: (client) => [
    { conversationDays: null },
    { conversationDays: 900 },
    { conversationDays: 9 },
    client.settings.setRetention,
  ],
  "a sandbox's variables": (client) => [
    { environment: {} },
    { environment: { A: '1' } },
    { environment: { B: '2' } },
    client.settings.setSandbox,
  ],
  roles: (client) => [
    { roles: [] },
    { roles: [{ name: 'a', description: 'A', instructions: '' }] },
    { roles: [{ name: 'b', description: 'B', instructions: '' }] },
    client.agent.changeSettings,
  ],
  "the workspace's name": (client) => [
    { name: 'General' },
    { name: 'A' },
    { name: 'B' },
    ({ name, seen }) => client.workspaces.rename(name, { seen }),
  ],
  'the persona': (client) => [{ persona: '' }, { persona: 'A' }, { persona: 'B' }, client.persona.change],
  'web search': (client) => [
    { provider: 'tavily' },
    { provider: 'searxng', url: 'https://search.example' },
    {},
    client.webSearch.set,
  ],
  async 'a team memory'(client) {
    const { id, text } = await client.memory.add({ text: 'In May.', scope: 'workspace' });
    return [{ text }, { text: 'In June.' }, { text: 'In July.' }, (body) => client.memory.change(id, body)];
  },
  async 'a topic'(client) {
    const { id, name, instructions } = await client.topics.create({ name: 'Plans' });
    return [{ name, instructions }, { instructions: 'A' }, { name: 'B' }, (body) => client.topics.change(id, body)];
  },
  async "a conversation's model"(client) {
    const { id } = await client.conversations.create({});
    return [{}, { model: 'default' }, { effort: 'low' }, (body) => client.models.choose(id, body)];
  },
  async 'a schedule'(client) {
    const { id, definition } = await client.schedules.create({ name: 'later', prompt: 'A', at: '2099-01-01T09:00' });
    return [definition, { prompt: 'B' }, { overlap: 'queue' }, (body) => client.schedules.change(id, body)];
  },
  async 'a trigger'(client) {
    const { id, definition } = await client.triggers.create({ name: 'triage', prompt: 'A' });
    return [definition, { prompt: 'B' }, { name: 'sort' }, (body) => client.triggers.change(id, body)];
  },
  async 'a webhook'(client, url) {
    const { id, name, events } = await client.webhooks.create({ name: 'ops', url, events: ['run.failed'] });
    return [{ name, url, events }, { events: [] }, { url: `${url}/b` }, (body) => client.webhooks.change(id, body)];
  },
  async 'a channel'(client, url) {
    await client.channels.set('team', { ...SLACK, url, botToken: 'xoxb-1', appToken: 'xapp-1' });
    return [{ ...SLACK, url }, { language: 'zh' }, {}, (body) => client.channels.set('team', body)];
  },
  async "a secret's hosts"(client) {
    const reach = { hosts: ['a.example', 'b.example'], headers: ['authorization'], allowHttp: false };
    const write = (body: object) =>
      client.secrets.set('workspace', 'TOKEN', { ...reach, ...body, value: 'only-for-this-test' });
    await write(reach);
    return [reach, { hosts: ['a.example'] }, { allowHttp: true }, write];
  },
  async 'a connector'(client) {
    const { settings } = await client.connectors.install('tool', { command: 'tool', args: ['a'] });
    return [settings!, { args: ['b'] }, { description: 'C' }, (body) => client.connectors.install('tool', body)];
  },
  async 'a price'(client) {
    await client.usage.setPrice(RATES);
    return [RATES, { input: 3 }, { output: 4 }, client.usage.setPrice];
  },
};

test('no kind of shared state takes a save that would undo a change which its writer has not seen', async ({
  stack,
  model,
}) => {
  const { client } = await addMember(stack, 'owner', { in: 'another organization' });
  for (const [name, prepare] of Object.entries(CASES)) {
    const [seen, theirs, mine, send] = await prepare(client, model.url);
    const write = (body: object) => send(body as never).catch((error: unknown) => error);
    const current = { ...seen, ...theirs };
    expect.soft(await write({ ...current, seen }), name).not.toBeInstanceOf(Error);
    expect.soft(await write({ ...current, seen }), `${name}, sent again`).not.toBeInstanceOf(Error);
    const stale = await write({ ...seen, ...mine, seen });
    expect.soft(stale, name).toMatchObject({ status: 409, code: 'conflict' });
    expect.soft((stale as { current?: object }).current, name).toEqual(current);
    expect.soft(await write({ ...current, ...mine, seen: current }), `${name}, merged`).not.toBeInstanceOf(Error);
    expect.soft(await write(seen), `${name}, with no version`).not.toBeInstanceOf(Error);
  }
});

test("a provider's list of models and their facts are guarded against each other", async ({ stack, model }) => {
  const { client } = await addMember(stack, 'owner', { in: 'another organization' });
  await client.network.set('organization', { allow: [new URL(model.url).host] });
  await client.network.set('workspace', { allow: [new URL(model.url).host] });
  model.respond(() => say('OK'));
  const seen = await client.models.addProvider({ name: 'p', baseUrl: model.url, model: 'scripted' });
  const facts = { model: 'p/scripted', seen: { images: null } };
  await client.models.changeFacts({ ...facts, images: false });
  await expect(client.models.changeFacts({ ...facts, images: true })).rejects.toMatchObject({
    current: { images: false },
  });
  const models = [...seen.models, { name: 'other' }];
  await expect(client.models.changeProvider(seen.id, { models, seen })).rejects.toThrow('changed models');
  const changed = await client.models.changeProvider(seen.id, { maxRequests: 2, seen });
  expect(changed).toMatchObject({ maxRequests: 2, models: [{ images: false }] });
});

test('of saves that race from one version one wins, and what was deleted or made meanwhile is told', async ({
  stack,
}) => {
  const { client } = await addMember(stack, 'owner', { in: 'another organization' });
  const hosts = Array.from({ length: 12 }, (_, index) => `h${index}.example`);
  const saves = await Promise.allSettled(
    hosts.map((host) => client.network.set('workspace', { deny: [host], seen: RULES })),
  );
  const won = hosts.filter((_, index) => saves[index]!.status === 'fulfilled');
  expect(won).toHaveLength(1);
  expect((await client.network.get()).workspace.deny).toEqual(won);

  const secret = { hosts: ['a.example'], value: 'only-for-this-test' };
  const setSecret = (more: object) => client.secrets.set('workspace', 'TOKEN', { ...secret, ...more });
  await expect(setSecret({ seen: { hosts: ['a.example'] } })).rejects.toMatchObject({ current: null, status: 409 });
  await setSecret({ seen: null });
  await expect(setSecret({ seen: null, hosts: ['b.example'] })).rejects.toThrow('Someone else has made this');
});

test('a command that reads, changes and writes leaves what someone saved in between', async ({ stack }) => {
  const { client, key } = await addMember(stack, 'owner', { in: 'another organization' });
  async function pass(request: IncomingMessage, response: ServerResponse) {
    const { method, url } = request;
    if (method === 'PUT') await client.network.set('workspace', { deny: ['theirs.example'] });
    const headers = { authorization: `Bearer ${key}`, 'content-type': 'application/json' };
    const answer = await fetch(stack.url + url, {
      method,
      headers,
      ...(method === 'PUT' && { body: await buffer(request) }),
    });
    response.writeHead(answer.status, { 'content-type': 'application/json' }).end(await answer.text());
  }
  const between = createServer((request, response) => void pass(request, response));
  await new Promise<void>((resolve) => between.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void between.close());
  const env = { PERDURE_URL: `http://127.0.0.1:${(between.address() as AddressInfo).port}`, PERDURE_TOKEN: key };
  const { exitCode, stderr } = await stack.cli(['network', 'deny', 'mine.example'], { env });
  expect(stderr).toContain('Someone else has changed deny');
  expect(exitCode).toBe(1);
  expect((await client.network.get()).workspace.deny).toEqual(['theirs.example']);
});
