import * as fc from 'fast-check';
import { expect, onTestFinished, vi } from 'vitest';
import { delegate, stepOf, taskOf } from '../agent/support.ts';
import { startOtherFormat } from '../support/other-formats.ts';
import { call, calls, chunk, fail, hold, raw, say, startScriptedModel, think } from '../support/scripted-model.ts';
import { testWithStack, type Stack } from '../support/stack.ts';
import { addMember } from '../support/team.ts';

const test = testWithStack({ own: true });

const PATIENCE = { timeout: 90_000, interval: 50 };
const USAGE = { prompt_tokens: 900, completion_tokens: 100, prompt_tokens_details: { cached_tokens: 400 } };

/** A reply of exactly 1,000 tokens. */
const costing = (delta: object) => raw([chunk(delta, 'stop'), { choices: [], usage: USAGE }]);
const step = (n: number) => costing({ tool_calls: [{ id: 'c', function: { name: `step_${n}`, arguments: '{}' } }] });
const newOwner = (stack: Stack, name?: string) =>
  addMember(stack, 'owner', { in: 'another organization', canApprove: true, name });
const recordsOf = ({ db }: Stack, runId: string) =>
  db.selectFrom('usageRecords').selectAll().where('runId', '=', runId).orderBy('id').execute();

async function startProvider() {
  const provider = await startScriptedModel();
  onTestFinished(() => provider.close());
  provider.respond(() => say('OK'));
  return provider;
}

test('every call is recorded, and its cost is unknown until the model has a price', async ({ stack, model }) => {
  const { client } = await newOwner(stack, '=1+1');
  model.replies(costing({ content: '' }), step(1), costing({ content: 'Done' }));
  model.respondAside(() => costing({ content: 'A title' }));
  const { runId } = await stack.run('Go', {}, client);
  await expect.poll(() => client.usage.ofRun(runId), PATIENCE).toMatchObject({ calls: 4, unpricedCalls: 4 });
  const kinds = (await recordsOf(stack, runId)).map(({ purpose, outcome }) => [purpose, outcome].join(' '));
  expect(kinds).toEqual(['step failed', 'step used', 'step used', 'title used']);

  await client.usage.setPrice({ model: 'default/scripted', input: 2, cached: 0.5, output: 10 });
  await client.usage.setPrice({ model: 'default/scripted', input: 99, output: 99 });
  const total = {
    calls: 4,
    inputTokens: 3600,
    cachedTokens: 1600,
    outputTokens: 400,
    dollars: 0.0088,
    unpricedCalls: 0,
  };
  expect(await client.usage.ofRun(runId)).toMatchObject(total);
  expect(await client.usage.report({ by: 'member' })).toMatchObject({ total, groups: [{ name: '=1+1' }] });
  const lines = (await (await client.usage.export()).text()).trim().split('\r\n');
  expect(lines).toHaveLength(5);
  expect(lines[1]).toMatch(/"'=1\+1".*"0.0022"$/);
});

test('eight helpers overshoot a budget only by the calls in flight, and ask once', async ({ stack, model }) => {
  const { client } = await newOwner(stack);
  await client.usage.setWorkspaceBudget({ runTokens: 20_000 });
  const helpers = Array.from({ length: 8 }, (_, index) => delegate(`Helper ${index}`));
  model.respond((request) => {
    if (taskOf(request) === 'Lead') return stepOf(request) === 0 ? calls(...helpers) : say('All done');
    return stepOf(request) < 3 ? step(stepOf(request)) : costing({ content: 'Done' });
  });
  const run = await stack.start('Lead', {}, client);
  const { approvalId } = await run.until('approval.requested');
  const waiting = `PerdureWaitingOn = 'approval' and ExecutionStatus = 'Running'`;
  await vi.waitUntil(async () => {
    const { items } = await client.runs.list({ parentRunId: run.runId, status: 'running' });
    return (await stack.temporal.workflow.count(waiting)).count >= items.length;
  }, PATIENCE);
  const { inputTokens, outputTokens } = await client.usage.ofRun(run.runId);
  expect(inputTokens + outputTokens).toBeGreaterThanOrEqual(20_000);
  expect(inputTokens + outputTokens).toBeLessThan(20_000 + 8 * 1000);
  expect(run.all('budget.warning')).toHaveLength(1);

  await client.approvals.approve(approvalId);
  expect((await run.until('run.completed')).text).toBe('All done');
  expect(run.all('approval.requested')).toHaveLength(1);
  expect(model.requests).toHaveLength(2 + 8 * 4);
});

test('a monthly budget in dollars holds runs until it is raised, and a refusal stops one', async ({ stack, model }) => {
  const owner = await newOwner(stack);
  const member = await addMember(stack, 'member', { in: owner });
  await owner.client.usage.setPrice({ model: 'default/scripted', input: 1000, output: 1000 });
  await owner.client.usage.setWorkspaceBudget({ memberMonthlyDollars: 1 });
  model.respond((request) => (stepOf(request) === 0 ? step(0) : costing({ content: 'Done' })));
  const first = await stack.start('First', {}, member.client);
  const { approvalId, approval } = await first.until('approval.requested');
  expect(approval.title).toBe("Extend the member's monthly budget by $1.00");
  await expect(member.client.approvals.approve(approvalId)).rejects.toMatchObject({ code: 'forbidden' });

  const second = await stack.start('Second', {}, member.client);
  await owner.client.approvals.reject((await second.until('approval.requested')).approvalId);
  await second.until('run.stopped');
  expect(model.requests).toHaveLength(1);
  await owner.client.usage.setWorkspaceBudget({ memberMonthlyDollars: 50 });
  await first.until('run.completed');
});

test('under a budget in dollars an unpriced model ends the run, which goes on once it has a price', async ({
  stack,
}) => {
  const { client } = await newOwner(stack);
  const [lead, helper] = [await startProvider(), await startProvider()];
  await client.models.addProvider({ name: 'lead', baseUrl: lead.url });
  await client.models.addProvider({ name: 'helper', baseUrl: helper.url });
  await client.models.setRouting({ default: 'lead', helper: 'helper' });
  await client.usage.setWorkspaceBudget({ runDollars: 5 });
  for (const provider of [lead, helper]) provider.reset();
  const run = await stack.start('Go', {}, client);
  expect((await run.until('run.failed')).error).toMatch(/lead\/scripted has no price.*perdure prices set/);
  expect(lead.requests).toEqual([]);

  lead.replies(calls(delegate('A')), say('Done'));
  await client.usage.setPrice({ model: 'lead/scripted', input: 0, output: 0 });
  expect(await client.models.resumeAfterOutage()).toEqual({ resumed: 1 });
  await expect.poll(() => client.runs.get(run.runId), PATIENCE).toMatchObject({ status: 'completed' });
  expect(lead.lastToolResult()).toContain('helper/scripted has no price');
  expect(helper.requests).toEqual([]);
});

test('a summary that lacks only a price ends the run, and no extract takes the place of its history', async ({
  stack,
  model,
}) => {
  const { client } = await newOwner(stack);
  await client.models.addProvider({ name: 'writer', baseUrl: (await startProvider()).url });
  await client.models.setRouting({ summary: 'writer' });
  await client.usage.setPrice({ model: 'default/scripted', input: 0, output: 0 });
  await client.usage.setWorkspaceBudget({ monthlyDollars: 5 });
  model.replies(step(1), fail(400, "This model's maximum context length is 8192 tokens."));
  const run = await stack.start('Go', {}, client);
  expect((await run.until('run.failed')).error).toContain('writer/scripted has no price');
  expect(run.all('message.created').filter(({ message }) => message.role === 'note')).toEqual([]);
});

test('a stop in the middle of a reply is on the bill', async ({ stack, model }) => {
  const { client } = await newOwner(stack);
  await client.usage.setPrice({ model: 'default/scripted', input: 1, output: 1 });
  const held = hold('Working on it');
  model.replies(held);
  const run = await stack.start('Go', {}, client);
  await held.reached;
  await client.runs.stop(run.runId);
  await expect
    .poll(() => recordsOf(stack, run.runId), PATIENCE)
    .toMatchObject([{ outcome: 'stopped', estimated: true }]);
  expect((await client.usage.ofRun(run.runId)).dollars).toBeGreaterThan(0);
});

test('with the first provider down a run finishes on the second, and says so', async ({ stack }) => {
  const { client } = await newOwner(stack);
  const [first, second] = [await startProvider(), await startProvider()];
  await client.models.addProvider({ name: 'first', baseUrl: first.url, use: true });
  await client.models.addProvider({ name: 'second', baseUrl: second.url });
  await client.models.setRouting({ fallbacks: ['second'] });
  first.respond(() => fail(503));
  second.replies(call('unknown'), say('From the second'));
  const run = await stack.run('Go', {}, client);
  expect(run.completed.text).toBe('From the second');
  expect(run.all('run.retrying')).toMatchObject([{ code: 'model_server_error', fallback: 'second/scripted' }]);
  expect(run.all('message.created').at(-1)!.message).toMatchObject({ insteadOf: 'first/scripted' });
});

test('a revoked key alerts the admins once, and one action resumes every run that it hit', async ({ stack }) => {
  const owner = await newOwner(stack);
  const member = await addMember(stack, 'member', { in: owner });
  const provider = await startProvider();
  const { id } = await owner.client.models.addProvider({ baseUrl: provider.url, apiKey: 'sk-old', use: true });
  provider.respond((_request, { authorization }) => (authorization === 'Bearer sk-new' ? say('Back') : fail(401)));
  const runs = [await stack.start('A', {}, owner.client), await stack.start('B', {}, member.client)];
  for (const run of runs) await run.until('run.failed');
  expect(await owner.client.models.outages()).toMatchObject([{ code: 'model_key_refused', runs: 2 }]);
  const alerts = stack.db.selectFrom('adminAlerts').select('subject').where('workspaceId', '=', owner.workspaceId);
  expect(await alerts.execute()).toEqual([{ subject: 'The model local/scripted is failing' }]);

  await expect(owner.client.models.changeProvider(id, { apiKey: 'sk-typo' })).rejects.toThrow('refused the key');
  await owner.client.models.changeProvider(id, { apiKey: 'sk-new' });
  expect(await owner.client.models.resumeAfterOutage()).toEqual({ resumed: 2 });
  await expect.poll(() => member.client.runs.get(runs[1]!.runId), PATIENCE).toMatchObject({ status: 'completed' });
  expect(await owner.client.models.outages()).toEqual([]);
});

test('a conversation moves through the three APIs with its calls intact', async ({ stack, model }) => {
  const { client } = await newOwner(stack);
  using responses = await startOtherFormat('responses');
  using messages = await startOtherFormat('messages');
  await client.models.addProvider({ name: 'r', format: 'responses', baseUrl: responses.url, model: 'one' });
  await client.models.addProvider({ name: 'm', format: 'messages', baseUrl: messages.url, model: 'two' });
  const held = hold('First', call('by_chat'));
  model.replies(held, say('Home again'));
  responses.replies(think('Hmm', call('by_responses')), say('Second'));
  messages.replies(think('Hmm', call('by_messages')), say('Third'));

  const run = await stack.start('Go', { model: 'default' }, client);
  const { conversationId } = run;
  await held.reached;
  await client.models.choose(conversationId, { model: 'r/one' });
  held.release();
  expect((await run.until('run.completed')).text).toBe('Second');
  expect((await stack.run('On', { conversationId, model: 'm' }, client)).completed.text).toBe('Third');
  await stack.run('On', { conversationId, model: 'default', effort: 'low' }, client);
  expect(JSON.stringify(messages.requests.at(-1))).toMatch(/"by_chat".*"by_responses".*"by_messages"/);
  const last = model.requests.at(-1)!;
  const names = last.messages.flatMap(({ tool_calls: made = [] }) => made.map((one) => one.function.name));
  expect([names, last.reasoning_effort]).toEqual([['by_chat', 'by_responses', 'by_messages'], 'low']);
});

test('roles and side calls go to their own models, and only allowed ones can be chosen', async ({ stack }) => {
  const { client } = await newOwner(stack);
  const provider = await startProvider();
  const { id } = await client.models.addProvider({ name: 'p', baseUrl: provider.url, model: 'lead' });
  await client.models.changeProvider(id, { models: ['lead', 'helper', 'coder', 'small'].map((name) => ({ name })) });
  await client.models.setRouting({ helper: 'p/helper', title: 'p/small', allowed: ['p/*'] });
  await client.agent.changeSettings({ roles: [{ name: 'coder', description: 'Codes.', model: 'p/coder' }] });
  await expect(client.runs.start({ task: 'Go', model: 'default' })).rejects.toThrow('It may use p/lead');
  provider.replies(calls(delegate('A'), delegate('B', { role: 'coder' })));
  const { runId } = await stack.run('Go', {}, client);
  const used = async () => (await client.usage.ofRun(runId)).models.sort();
  await expect.poll(used, PATIENCE).toEqual(['p/coder', 'p/helper', 'p/lead', 'p/small']);
});

test('a backlog waits for places, a person does not, and a provider gets no more than it allows', async ({ stack }) => {
  const { client } = await newOwner(stack);
  const provider = await startProvider();
  const { id } = await client.models.addProvider({ baseUrl: provider.url, maxRequests: 1, use: true });
  await client.agent.changeSettings({ limits: { runs: 3 } });
  const held = hold('Working');
  provider.reset();
  provider.respond((request) => (taskOf(request) === 'Chat' ? say('Hello') : held));
  const backlog = await Promise.all([1, 2, 3, 4].map((n) => stack.start(`Job ${n}`, {}, client)));
  await vi.waitUntil(() => backlog.some((run) => JSON.stringify(run.events).includes('Waiting for a turn')), PATIENCE);
  await held.reached;
  expect((await client.runs.list({ status: 'queued' })).items).toHaveLength(2);
  expect(provider.requests).toHaveLength(1);

  await client.models.changeProvider(id, { maxRequests: null });
  expect((await stack.run('Chat', { trigger: 'console' }, client)).completed.text).toBe('Hello');
  held.release();
  for (const run of backlog) await run.until('run.completed');
});

test("a script's helpers keep within its share, and do not take the places left to people", async ({
  stack,
  model,
}) => {
  const { client } = await newOwner(stack);
  await client.agent.changeSettings({ limits: { runs: 3 } });
  const held = hold('Working');
  const helpers = ['A', 'B', 'C'].map((task) => delegate(task));
  model.respond((request) => {
    if (taskOf(request) === 'Lead') return stepOf(request) === 0 ? calls(...helpers) : say('All done');
    return taskOf(request) === 'Chat' ? say('Hello') : held;
  });
  const lead = await stack.start('Lead', {}, client);
  await vi.waitUntil(() => model.requests.length >= 3, PATIENCE);
  expect((await stack.run('Chat', { trigger: 'console' }, client)).completed.text).toBe('Hello');
  expect(lead.all('helper.started')).toHaveLength(2);
  held.release();
  await lead.until('run.completed');
  expect(lead.results()).toHaveLength(3);
});

test('under worker kills each stored reply has one record, and the sums match', async ({ stack, model }) => {
  const { client } = await newOwner(stack);
  const [STEPS, RUNS] = [15, 2];
  // With true counts: one that stays at 900 while the prompt grows looks like a server that cuts prompts.
  model.respond((request) => (stepOf(request) < STEPS - 1 ? call(`step_${stepOf(request)}`, {}) : say('Done')));
  const runs = [await stack.start('A', {}, client), await stack.start('B', {}, client)];
  const kills = await fc.sample(fc.integer({ min: 3, max: 10 }), { seed: 9, numRuns: 2 });
  for (const gap of kills) {
    const due = model.requests.length + gap;
    await vi.waitUntil(() => model.requests.length >= due, { ...PATIENCE, interval: 5 });
    await stack.kill('worker');
  }
  for (const run of runs) {
    await run.until('run.completed');
    await expect.poll(async () => (await recordsOf(stack, run.runId)).at(-1)?.purpose, PATIENCE).toBe('title');
  }
  const records = (await Promise.all(runs.map(({ runId }) => recordsOf(stack, runId)))).flat();
  const steps = records.filter(({ purpose }) => purpose === 'step');
  expect(steps.filter(({ outcome }) => outcome === 'used')).toHaveLength(STEPS * RUNS);
  expect(steps.length).toBeLessThanOrEqual(model.requests.length);
  expect(model.requests.length - steps.length).toBeLessThanOrEqual(kills.length * RUNS);
  const inputTokens = records.reduce((sum, record) => sum + record.inputTokens, 0);
  expect((await client.usage.report()).total).toMatchObject({ calls: records.length, inputTokens });
});

test('the command line sets a budget and a price, and shows the cost', async ({ stack, model }) => {
  model.respond(() => costing({ content: 'Done' }));
  await stack.client.usage.setWorkspaceBudget({ runTokens: 2_000_000 });
  expect((await stack.cli(['export'])).stdout).toContain('runTokens: 2000000');
  await stack.run('Go');
  expect((await stack.cli(['usage'])).stdout).toMatch(/default\/scripted.*unknown/);
  await stack.cli(['prices', 'set', 'default/scripted', '--input', '1000', '--output', '1000']);
  expect((await stack.cli(['usage'])).stdout).toMatch(/default\/scripted.*\$1\.\d\d/);
  await stack.cli(['providers', 'add', 'mine', '--url', model.url, '--use']);
  expect((await stack.cli(['models'])).stdout).toMatch(/mine\/scripted +the default/);
});

test('the command line shows, overrides and resets what is known of a model', async ({ stack }) => {
  const pricing = { prompt: '0.000002', completion: '0.00001' };
  const provider = await startScriptedModel({ models: [{ id: 'claude-haiku-4-5', context_length: 150_000, pricing }] });
  onTestFinished(() => provider.close());
  provider.respond(() => say('OK'));
  const cli = async (...args: string[]) => (await stack.cli(args)).stdout;
  await cli('providers', 'add', 'resold', '--url', provider.url);
  const shown = /window +150,000 +provider.*output +64,000 +catalog.*images +unknown.*\$2 in, .*\$10 out +provider/s;
  expect(await cli('models', 'show', 'resold')).toMatch(shown);
  expect(await cli('prices')).toMatch(/resold\/claude-haiku-4-5 +2 +2 +2 +10 +provider/);
  expect(await cli('usage'), 'its trial is priced too').toMatch(/resold\/claude-haiku-4-5.*\$0\.\d+\n/);
  expect(await cli('models', 'set', 'resold', '--window', '20,000', '--images', 'no')).toMatch(
    /window +20,000 +admin.*images +no +admin.*small +yes/s,
  );
  expect((await stack.cli(['models', 'set', 'resold', '--window', '5'])).stderr).toContain('1000');
  expect(await cli('models', 'reset', 'resold')).toMatch(shown);
});

test('a stored provider is tried first, serves only its organization, and its key is never shown', async ({
  stack,
  model,
}) => {
  const provider = await startScriptedModel({ models: [{ id: 'their-model' }] });
  const admin = await addMember(stack, 'owner', { in: 'another organization' });
  const apiKey = 'sk-stored-provider-key';
  provider.replies(say('OK'));
  await expect(admin.client.models.addProvider({ baseUrl: `${provider.url}/wrong`, apiKey })).rejects.toMatchObject({
    code: 'invalid',
    message: expect.stringContaining("the provider's address"),
  });
  const stored = await admin.client.models.addProvider({ baseUrl: provider.url, apiKey, use: true });
  expect(await admin.client.models.inForce()).toMatchObject({ source: 'stored', model: 'their-model' });

  provider.respond((_request, headers) => say(headers.authorization === `Bearer ${apiKey}` ? 'Stored' : 'No key'));
  model.respond(() => say('Default'));
  expect((await stack.run('Hi', {}, admin.client)).completed.text).toBe('Stored');
  expect((await stack.run('Hi')).completed.text).toBe('Default');
  const rows = await stack.db.selectFrom('modelProviders').selectAll().execute();
  expect(JSON.stringify([rows, await admin.client.models.providers(), stack.logs()])).not.toContain(apiKey);

  await admin.client.models.removeProvider(stored.id);
  expect((await stack.run('Hi', {}, admin.client)).completed.text).toBe('Default');
  await provider.close();
});
