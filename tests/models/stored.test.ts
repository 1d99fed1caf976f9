import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { insertWorkspace } from '../../core/tenancy/create.ts';
import { bash, call, fail, say, startScriptedModel } from '../support/scripted-model.ts';
import { testWithStack, type Stack } from '../support/stack.ts';
import { addMember } from '../support/team.ts';
import { cached, trialScript } from './capable-model.ts';
import { AWS_KEYS, BEDROCK_KEY, NO_LOOKUPS, REGION, startBedrock, startVertex } from './local-clouds.ts';

// Stored providers, as the API, the command and a worker meet them.

const test = testWithStack({ env: { ...NO_LOOKUPS, AWS_BEARER_TOKEN_BEDROCK: BEDROCK_KEY } });
const ECHO = call('echo', { word: 'ready' });

async function startProvider(answer: string) {
  const provider = await startScriptedModel();
  onTestFinished(provider.close);
  provider.replies(ECHO);
  provider.respond(() => say(answer));
  return provider;
}

async function newAdmin(stack: Stack) {
  const admin = await addMember(stack, 'owner', { in: 'another organization' });
  const cli = (args: string[], env = {}) =>
    stack.cli(args, { env: { PERDURE_URL: stack.url, PERDURE_TOKEN: admin.key, ...env } });
  const inForce = async () => (await admin.client.models.list()).find(({ isDefault }) => isDefault)?.model;
  return { ...admin, cli, inForce };
}

test('a first provider moves no run, and can be the fallback', async ({ stack, model }) => {
  const { client, cli } = await newAdmin(stack);
  const { stderr } = await cli(['providers', 'add', 'spare', '--url', (await startProvider('Spare')).url]);
  expect(stderr).toMatch(/This workspace uses scripted at 127.*\n.*`perdure providers use spare`/);
  expect(stderr).not.toContain('called no tool');
  await client.workspaces.apply({ models: { fallbacks: ['spare'] } });
  model.replies(say('Installed'), fail(503));
  expect((await stack.run('Go', {}, client)).completed.text).toBe('Installed');
  model.replies();
  expect(await client.models.inForce()).toMatchObject({ source: 'environment', provider: null });
  expect((await stack.run('Again', {}, client)).all('run.retrying')).toMatchObject([{ fallback: 'spare/scripted' }]);
});

test("the organization's choice holds in new workspaces, under a workspace file, and as providers change", async ({
  stack,
}) => {
  const admin = await newAdmin(stack);
  const { models, workspaces } = admin.client;
  const { url: baseUrl } = await startProvider('Stored');
  const other = await models.addProvider({ name: 'other', baseUrl });
  const lab = await models.addProvider({ name: 'lab', baseUrl, model: 'a', use: true });
  expect([other, lab]).toMatchObject([{ defaultModel: null, calledTool: true }, { defaultModel: 'a' }]);
  const later = await addMember(stack, 'admin', { in: await insertWorkspace(stack.db, admin, 'Later') });
  expect(await later.client.models.inForce()).toMatchObject({ provider: 'lab', model: 'a' });

  await workspaces.apply({ models: { effort: 'low' } });
  await models.changeProvider(lab.id, { models: [{ name: 'b' }, { name: 'a' }] });
  expect(await admin.inForce()).toBe('lab/a');
  expect(await models.changeProvider(lab.id, { models: [{ name: 'c' }] })).toMatchObject({ defaultModel: 'c' });

  await later.client.models.setRouting({ default: 'default' });
  await expect(models.setDefault('lab/a')).rejects.toThrow('It has other/scripted, lab/c, default.');
  expect((await admin.cli(['providers', 'rm', 'lab'])).stderr).toContain('This workspace uses scripted at');
  expect((await admin.cli(['providers', 'use', 'other'])).stderr).toContain('This workspace uses other/scripted at');
  expect(await later.client.models.inForce()).toMatchObject({ source: 'environment' });
  await models.setDefault('default');
  expect(await admin.inForce()).toBe('default');
});

test('`up` names the model in force, and adding one that calls no tool says so', async ({ stack }) => {
  expect((await stack.cli(['up', '--detach'])).stderr).toMatch(/Model: scripted at http.*from OPENAI_BASE_URL/);
  const provider = await startProvider('No call');
  provider.reset();
  provider.respond(() => say('No call'));
  const { stderr } = await stack.cli(['providers', 'add', 'mute', '--url', provider.url, '--use']);
  onTestFinished(async () => {
    await stack.client.models.setDefault('default');
  });
  expect(stderr).toContain('mute/scripted answered, but called no tool');
  expect(provider.requests).toHaveLength(1);
  expect((await stack.cli(['up', '--detach'])).stderr).toContain('Model: mute/scripted at 127.0.0.1');
});

test("`providers test` tries the environment's provider, and fails only if no tool is called", async ({
  stack,
  model,
}) => {
  model.replies(...trialScript({ cache: [cached(0), cached(0), cached(0)] }));
  const { exitCode, stdout, stderr } = await stack.cli(['providers', 'test']);
  expect(exitCode).toBe(0);
  expect(stdout).toMatch(
    /^tool call +passed.*\nparallel calls +passed.*\nimage +passed.*\nreasoning +passed.*\ncache +failed/,
  );
  expect(stderr).toMatch(/scripted read 2\d{4} tokens/);

  model.replies(say('ready'));
  const mute = await stack.cli(['providers', 'test', 'default', '--json']);
  expect([mute.exitCode, JSON.parse(mute.stdout)]).toMatchObject([1, { model: 'scripted', calledTool: false }]);
  await expect(stack.client.models.testProvider('default', 'dearer')).rejects.toThrow('model of its settings');
  const member = await addMember(stack, 'admin');
  await expect(member.client.models.testProvider('default')).rejects.toMatchObject({ code: 'forbidden' });
});

test('a run is served by Bedrock and then by Vertex, and their credentials are never shown', async ({ stack }) => {
  const { client, cli } = await newAdmin(stack);
  const [bedrock, vertex] = [await startBedrock(), await startVertex()];
  const onBedrock = ['providers', 'add', 'bedrock', '--url', bedrock.url, '--region', REGION, '--use'];
  expect((await cli(onBedrock)).stderr).toContain('takes either a Bedrock API key, or an access key');
  const keys = { AWS_ACCESS_KEY_ID: AWS_KEYS.accessKeyId, AWS_SECRET_ACCESS_KEY: AWS_KEYS.secretAccessKey };
  expect(await cli([...onBedrock, '--aws-keys'], keys)).toMatchObject({ exitCode: 0 });
  writeFileSync(join(stack.folder, 'key.json'), vertex.keyFile());
  const onVertex = ['providers', 'add', 'vertex', '--url', vertex.url, '--service-account', 'key.json'];
  expect(await cli(onVertex)).toMatchObject({ exitCode: 0 });

  const [first, second] = await client.models.providers();
  // The host's own Bedrock key would have been accepted.
  const awsKeys = { ...AWS_KEYS, secretAccessKey: 'mistyped' };
  await expect(client.models.changeProvider(first!.id, { awsKeys })).rejects.toThrow('refused the key (403)');
  await expect(client.models.changeProvider(first!.id, { apiKey: '' })).rejects.toThrow('Amazon Bedrock takes');
  await client.models.changeProvider(first!.id, { models: [...first!.models, { name: 'deepseek.v3.2' }] });
  await client.models.changeProvider(second!.id, { models: [...second!.models, { name: 'gemini-3.8-flash' }] });

  bedrock.messages.replies(bash('echo one'), say('From Bedrock'));
  const { conversationId, completed } = await stack.run('Go', {}, client);
  expect(completed.text).toBe('From Bedrock');
  for (const [model, behind] of [
    ['bedrock/deepseek.v3.2', bedrock.chat],
    ['vertex', vertex.messages],
    ['vertex/gemini-3.8-flash', vertex.chat],
  ] as const) {
    behind.replies(say(`From ${model}`));
    expect((await stack.run('On', { conversationId, model }, client)).completed.text).toBe(`From ${model}`);
  }
  const rows = await stack.db.selectFrom('modelProviders').selectAll().execute();
  const audit = await stack.db.selectFrom('auditEntries').select('details').execute();
  const shown = JSON.stringify([rows, audit, await client.models.providers(), stack.logs()]);
  for (const secret of [AWS_KEYS.secretAccessKey, 'PRIVATE KEY', ...vertex.tokens]) expect(shown).not.toContain(secret);
  expect(await stack.client.secrets.reencrypt()).toMatchObject({ problems: [] });
});
