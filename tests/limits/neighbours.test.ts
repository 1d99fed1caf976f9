import { join } from 'node:path';
import { Worker } from '@temporalio/worker';
import { expect, onTestFinished, vi } from 'vitest';
import { AT_ONCE_IN_REPLY, FURTHER_CALLS, MAX_CALLS } from '../../core/agent/model-step/plan-calls.ts';
import { changeRun, replyIdOf, updateRun } from '../../core/runs/active-run.ts';
import { cast, delegate, taskOf } from '../agent/support.ts';
import { startSite } from '../support/local-site.ts';
import { replayer } from '../support/replay.ts';
import { bash, call, calls, hold, say, textOf } from '../support/scripted-model.ts';
import { testWithStack, type Stack } from '../support/stack.ts';
import { addMember } from '../support/team.ts';

const test = testWithStack({ env: { NODE_OPTIONS: `--import ${join(import.meta.dirname, 'blocking-tool.js')}` } });
const PATIENCE = { timeout: 90_000, interval: 20 };

/** A site that answers nothing until it is opened. */
async function startSlowSite(stack: Stack) {
  const gate = Promise.withResolvers<void>();
  const site = await startSite({}, () => gate.promise);
  onTestFinished(() => site[Symbol.dispose]());
  await site.admit(stack.client);
  const fetches = (count: number, path = 'page') =>
    calls(...Array.from({ length: count }, (_, n) => call('web_fetch', { url: `${site.url}/${path}/${n}` })));
  return { requests: site.requests, open: gate.resolve, fetches };
}

test('a reply with 2,100 slow calls makes the first ones, a few at a time, and is told', async ({ stack, model }) => {
  const site = await startSlowSite(stack);
  const other = await addMember(stack);
  const requestsOf = cast(model, { flood: [site.fetches(2100)] });
  const flood = await stack.start('flood');
  await vi.waitUntil(() => site.requests.length >= AT_ONCE_IN_REPLY, PATIENCE);
  await stack.run('hello', {}, other.client);
  expect(site.requests).toHaveLength(AT_ONCE_IN_REPLY);

  site.open();
  await flood.until('run.completed');
  expect(new Set(site.requests).size).toBe(MAX_CALLS);
  const results = requestsOf('flood')[1]!.messages.filter(({ role }) => role === 'tool');
  expect(results).toHaveLength(MAX_CALLS + 1);
  expect(textOf(results.at(-1))).toMatch(/^Not run: one reply can make at most 128 calls/);
  await Worker.runReplayHistory(replayer, await stack.temporal.workflow.getHandle(flood.runId).fetchHistory());
});

test("calls at once are bounded for a run with its helpers, and for a member's runs", async ({ stack, model }) => {
  const site = await startSlowSite(stack);
  const other = await addMember(stack);
  const agents = ['a', 'b', 'c', 'd', 'e'];
  cast(model, {
    lead: [calls(...agents.map(() => delegate('helper')))],
    helper: [site.fetches(20, 'helper')],
    more: [site.fetches(20, 'more')],
    other: [site.fetches(20, 'other')],
  });
  const count = (path: string) => site.requests.filter((url) => url.startsWith(`/${path}/`)).length;
  /** Once each of so many agents has a call under way. */
  const untilFetching = (path: string, agents: number) =>
    expect.poll(() => site.requests.filter((url) => url === `/${path}/0`)).toHaveLength(agents);

  await stack.start('lead');
  await untilFetching('helper', agents.length);
  await Promise.all([stack.start('more'), stack.start('more')]);
  await untilFetching('more', 2);
  await stack.start('other', {}, other.client);
  await expect.poll(() => count('other')).toBe(AT_ONCE_IN_REPLY);
  expect(count('helper')).toBeLessThanOrEqual(agents.length + FURTHER_CALLS.ofRun);
  expect(count('more')).toBe(2);
  for (const { id } of (await other.client.runs.list({ status: 'running' })).items) await other.client.runs.stop(id);
});

test('a reply with 2,100 calls that the first release stored and planned gets out', async ({ stack, model }) => {
  const held = hold('Working');
  model.respond(() => (model.requests.length === 1 ? held : say('done')));
  const run = await stack.start('go');
  await held.reached;
  const { runId } = run;
  const messageId = replyIdOf(runId, 1);
  const made = Array.from({ length: 2100 }, (_, n) => ({ id: `call_${runId}${n}`, name: 'lost', arguments: '{}' }));
  await changeRun(stack.db, { runId, execution: 0 }, async (log, { workspaceId }) => {
    const usage = { inputTokens: 1, cachedTokens: 0, outputTokens: 1, estimated: false };
    const stored = made.map((one) => ({ ...one, title: 'lost' }));
    const reply = { text: '', reasoning: '', calls: stored, model: 'scripted', usage, truncated: false };
    log.addMessage(runId, { id: messageId, role: 'assistant', ...reply });
    const rows = made.map((one, position) => ({ ...one, workspaceId, runId, messageId, position, resultLimit: 500 }));
    await log.tx.insertInto('openCalls').values(rows).execute();
    await updateRun(log.tx, runId, { step: 1 });
  });
  const planned = made.map(({ id }) => ({
    callId: id,
    tool: 'invalid call',
    concurrent: true,
    usesSandbox: false,
  }));
  await stack.temporal.activity.complete({ workflowId: runId, activityId: '1' }, { kind: 'reply', calls: planned });

  expect((await run.until('run.completed')).text).toBe('done');
  expect(run.results()).toHaveLength(made.length);
  expect(run.results().filter((text) => text.includes('no tool named'))).toHaveLength(MAX_CALLS);
  held.release();
});

test("one member's flood from the CLI leaves places for another's chat and script", async ({ stack, model }) => {
  const owner = await addMember(stack, 'owner', { in: 'another workspace' });
  const other = await addMember(stack, 'member', { in: owner });
  await owner.client.agent.changeSettings({ limits: { runs: 5 } });
  const held = hold('Working');
  model.respond((request) => (taskOf(request) === 'flood' ? held : say('Hello')));
  const flood = await Promise.all([1, 2, 3, 4, 5, 6].map(() => stack.start('flood', { trigger: 'cli' }, owner.client)));
  expect((await owner.client.runs.list({ status: 'queued' })).items).toHaveLength(2);
  for (const trigger of ['console', 'api'] as const) await stack.run('hello', { trigger }, other.client);
  held.release();
  for (const run of flood) await run.until('run.completed');
});

test('a call that keeps blocking the worker fails its run, and no other', async ({ stack, model }) => {
  const other = await addMember(stack);
  const finish = Promise.withResolvers<void>();
  const thinking = { ...say('Still', ' here'), pause: () => finish.promise };
  cast(model, {
    guilty: [call('write_file', { path: 'a.txt', content: 'a' })],
    command: [bash('echo ran >> log; sleep 8; cat log')],
    thinking: [thinking],
  });
  const command = await stack.start('command', {}, other.client);
  const waiting = await stack.start('thinking', {}, other.client);
  await command.until('tool.started');
  const guilty = await stack.start('guilty');

  const { code, error } = await guilty.until('run.failed');
  expect(code).toBe('worker_harmed');
  expect(error).toContain('kept a worker from all other work 2 times');
  finish.resolve();
  await Promise.all([command.until('run.completed'), waiting.until('run.completed')]);
  expect(command.results()).toEqual(['ran\n']);
  expect(stack.logs('worker').match(/The worker is blocked/g)).toHaveLength(2);
  await stack.run('Leave that', { conversationId: guilty.conversationId });
});
