import { expect } from 'vitest';
import { startOtherFormat } from '../support/other-formats.ts';
import {
  bash,
  call,
  calls,
  chunk,
  fail,
  filtered,
  raw,
  say,
  SIDE_ANSWER,
  textOf,
  think,
} from '../support/scripted-model.ts';
import { test } from '../support/stack.ts';

// What real servers do, as a whole run meets it.

const FILLERS = [1, 2].map((step) => bash(`seq ${step}0000 ${step}1000`));

const MARKUP = '<tool_call>\n{"name": "bash", "arguments": {"command": "echo ran-$((6*7))"}}\n</tool_call>';

test('a call written as text runs, once the model has been told to send it alone', async ({ stack, model }) => {
  model.replies(say(`I will run it.\n${MARKUP}`), say(MARKUP), say('done'));
  const run = await stack.run('go');
  expect(textOf(model.requests[1]!.messages.at(-1))).toMatch(/^go\n[^]*tool call written as text/);
  expect(run.results()).toEqual(['ran-42\n']);
  expect(run.completed.text).toBe('done');
  expect(JSON.stringify(model.requests.at(-1))).not.toContain('<tool_call>');
});

test('a model that goes on writing unclear calls fails the run by name', async ({ stack, model }) => {
  model.respond(() => say(`${MARKUP}\nIt printed 42.`));
  const run = await stack.start('go');
  expect(await run.ended()).toMatchObject({ type: 'run.failed', code: 'model_call_as_text' });
  expect(model.requests).toHaveLength(3);
  expect(run.results()).toEqual([]);
});

test("results go back in the calls' order, also those that a summary leaves in view", async ({ stack, model }) => {
  // The second call is refused at once, while the first waits for the sandbox.
  const round = calls(call('read_file', { path: 'first.txt' }), call('second_tool'));
  const overflow = fail(400, 'Input length 9000 exceeds the maximum length 8192');
  model.replies(round, ...FILLERS, round, overflow, say('done'));
  const run = await stack.run('go');

  const inOrder = [expect.stringContaining('first.txt'), expect.stringContaining('second_tool')];
  expect(run.results().slice(0, 2)).toEqual(inOrder.toReversed());
  const [, second, third, , , summarised] = model.requests.map(({ messages }) => messages);
  expect(second!.slice(-2).map(textOf)).toEqual(inOrder);
  expect(third!.slice(0, second!.length)).toEqual(second);
  expect(summarised!.slice(1).map(textOf)).toEqual([expect.stringContaining(SIDE_ANSWER), '', ...inOrder]);
});

test('a filtered reply is not the answer, its call does not run, and its usage is recorded', async ({
  stack,
  model,
}) => {
  model.replies(...FILLERS, filtered(calls(say('Here is how'), bash('echo ran'))));
  const run = await stack.start('go');
  expect(await run.ended()).toMatchObject({ type: 'run.failed', error: expect.stringContaining('content filter') });
  expect(run.results()).toHaveLength(2);
  expect(model.requests).toHaveLength(3);
  const records = stack.db.selectFrom('usageRecords').select('outputTokens').where('runId', '=', run.runId);
  const { outputTokens } = await records.where('outcome', '=', 'failed').executeTakeFirstOrThrow();
  expect(Number(outputTokens)).toBeGreaterThan(0);
});

test('an unexplained refusal of a large request is worth one summary, and that of a small one none', async ({
  stack,
  model,
}) => {
  const refusal = fail(400, 'Invalid parameter (1210)');
  const failed = { type: 'run.failed', code: 'model_request_refused', error: expect.stringContaining('1210') };
  model.replies(...FILLERS, refusal, say('done'));
  await stack.run('go');
  expect(textOf(model.requests.at(-1)!.messages[1])).toContain(SIDE_ANSWER);

  model.reset();
  model.respond(() => refusal);
  expect(await (await stack.start('Word '.repeat(8000))).ended()).toMatchObject(failed);
  expect(model.requests).toHaveLength(2);
  expect(await (await stack.start('go')).ended()).toMatchObject(failed);
  expect(model.requests).toHaveLength(3);
});

test('a reply to a prompt that the server cut gives way to one from a summary', async ({ stack, model }) => {
  const cut = raw([chunk({ content: 'What task?' }, 'stop'), { usage: { prompt_tokens: 2048, completion_tokens: 3 } }]);
  model.replies(...FILLERS, cut, say('done'));
  const run = await stack.run('go');
  expect(run.completed.text).toBe('done');
  expect(textOf(model.requests.at(-1)!.messages[1])).toContain(SIDE_ANSWER);
});

test('an effort that the model does not take is shown with its replies', async ({ stack, model }) => {
  model.respond(({ reasoning_effort: effort }) => (effort ? fail(400, 'Unknown: reasoning_effort') : say('done')));
  const { stderr } = await stack.cli(['run', '--effort', 'high', 'go']);
  expect(stderr).toContain('scripted does not take the chosen effort');
});

test('after a summary, Claude is sent no step twice, and later steps keep their thinking', async ({ stack }) => {
  using claude = await startOtherFormat('messages');
  await stack.client.models.addProvider({ name: 'claude', baseUrl: claude.url, format: 'messages', model: 'one' });
  const before = claude.requests.length;
  const step = (name: string) => think(`thought-${name}`, bash(`echo ${name}`));
  claude.replies(...FILLERS, step('a'), fail(400, 'prompt is too long'), step('b'), step('c'), say('done'));
  await stack.run('go', { model: 'claude/one' });

  const sent = claude.requests.slice(before).map((request) => JSON.stringify(request));
  expect(sent.at(-1)).toContain('echo a');
  expect(sent.map((request) => request.match(/(?<=thought-)\w/g)?.join('') ?? '')).toEqual([
    '',
    '',
    '',
    'a',
    '',
    'b',
    'bc',
  ]);
});

test('an effort that is not sent, since the model is listed as not reasoning, is marked too', async ({ stack }) => {
  using server = await startOtherFormat('responses');
  const { models } = stack.client;
  const { id } = await models.addProvider({ name: 'plain', baseUrl: server.url, format: 'responses', model: 'one' });
  await models.changeProvider(id, { models: [{ name: 'one', reasoning: false }] });
  const run = await stack.run('go', { model: 'plain/one', effort: 'high' });
  expect(JSON.stringify(server.requests.at(-1))).not.toContain('"effort"');
  expect(run.all('message.created').at(-1)!.message).toMatchObject({ role: 'assistant', effortIgnored: true });
});
