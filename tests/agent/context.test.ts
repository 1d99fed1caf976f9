import * as fc from 'fast-check';
import { expect } from 'vitest';
import { shorten } from '../../core/agent/context.ts';
import { bash, call, calls, fail, say, SIDE_ANSWER, textOf, type ChatRequest } from '../support/scripted-model.ts';
import { testWithStack } from '../support/stack.ts';

const WINDOW = 16_000;
const test = testWithStack({ modelFacts: { contextTokens: WINDOW } });

const tokensOf = (request: ChatRequest) => Buffer.byteLength(JSON.stringify(request)) / 4;
const opening = (request: ChatRequest | undefined) => textOf(request?.messages[1]);
const filler = (step: number) => bash(`echo step ${step}; seq ${step}0000 ${step}1000`);
const fillers = (count: number) => Array.from({ length: count }, (_, index) => filler(index + 1));

test('a large result goes to a file, and people still see all of it', async ({ stack, model }) => {
  model.replies(bash('seq 1 5000'), bash('grep -cx 2500 .perdure/results/*'), say('done'));
  const run = await stack.run('go');

  const shown = textOf(model.requests[1]!.messages.at(-1));
  expect(shown).toMatch(
    /^1\n2\n[^]*left out here\. All of it is in \/workspace\/\.perdure\/results\/call_\w+\.txt[^]*5000\n$/,
  );
  expect(shown).not.toContain('\n2500\n');
  expect(run.results()).toEqual([expect.stringContaining('\n2500\n'), '1\n']);
});

test('many large results of one reply fit together', async ({ stack, model }) => {
  model.replies(calls(...fillers(12)), say('done'));
  await stack.run('go');
  expect(tokensOf(model.requests[1]!)).toBeLessThan(WINDOW);
  expect(model.requests[1]!.messages.filter(({ role }) => role === 'tool')).toHaveLength(12);
});

test('compaction inside one turn keeps the task and the plan, and a fork and a retry see the right past', async ({
  stack,
  model,
}) => {
  const plan = call('update_plan', { steps: [{ id: 'a', title: 'Count the sheep', status: 'done' }] });
  model.replies(plan, ...fillers(16), say('done'));
  const run = await stack.run('The exact words of the task');

  expect(run.all('message.created').filter(({ message }) => message.role === 'note').length).toBeGreaterThan(1);
  expect(run.results()).toHaveLength(17);
  const last = model.requests.at(-1)!;
  for (const kept of [SIDE_ANSWER, 'Count the sheep', 'The exact words of the task'])
    expect(opening(last)).toContain(kept);
  expect(JSON.stringify(last)).not.toContain('step 1\\n');
  expect(textOf(last.messages.at(-1))).toContain('step 16\n');
  for (const request of [...model.requests, ...model.sideRequests]) expect(tokensOf(request)).toBeLessThan(WINDOW);

  model.replies(say('forked'), say('retried'));
  const { conversationId } = await stack.client.conversations.fork(run.completed.messageId);
  await stack.run('more', { conversationId });
  expect(model.requests.at(-1)!.messages.slice(0, -2)).toEqual(last.messages);
  await stack.watch(await stack.client.runs.retry(run.messageId)).until('run.completed');
  expect(model.requests.at(-1)!.messages.slice(1)).toEqual([{ role: 'user', content: 'The exact words of the task' }]);
});

test.for([
  [
    'OpenAI',
    { error: { message: "This model's maximum context length is 8192 tokens.", code: 'context_length_exceeded' } },
  ],
  [
    'vLLM',
    {
      object: 'error',
      message: "This model's maximum context length is 8192 tokens. However, you requested 9000 tokens",
    },
  ],
  [
    'llama.cpp',
    { error: { message: 'the request exceeds the available context size', type: 'exceed_context_size_error' } },
  ],
] as const)('an overflow as %s words it is compacted and retried', async ([, body], { stack, model }) => {
  model.replies(...fillers(2), fail(400, body), say('done'));
  await stack.run('go');
  const [refused, retried] = model.requests.slice(-2);
  expect(opening(retried)).toContain(SIDE_ANSWER);
  expect(tokensOf(retried!)).toBeLessThan(tokensOf(refused!));
});

test('an overflow that no summary cures fails the run with its cause', async ({ stack, model }) => {
  model.respond(() => fail(400, { error: { message: 'Too long.', code: 'context_length_exceeded' } }));
  expect(await (await stack.start('go')).ended()).toMatchObject({ type: 'run.failed', code: 'model_context_overflow' });
  expect(model.requests).toHaveLength(4);
});

test('on request, and with an extract if the summary fails', async ({ stack, model }) => {
  model.replies(bash('echo the answer is 4711'), filler(1), say('first'), say('second'));
  const { conversationId } = await stack.run('Find the answer');
  model.respondAside(() => fail(500));
  await stack.client.agent.compact(conversationId);
  await stack.run('And now?', { conversationId });

  expect(opening(model.requests.at(-1))).toMatch(/No summary could be written[^]*Find the answer[^]*4711/);
  expect(textOf(model.requests.at(-1)!.messages.at(-1))).toContain('And now?');
});

test('a new message is not summarised before the model has read it', async ({ stack, model }) => {
  model.replies(filler(1), say('first'), say('second'));
  const { conversationId } = await stack.run('go');
  await stack.client.agent.compact(conversationId);
  const pasted = 'A long clause. '.repeat(1000);
  await stack.run(pasted, { conversationId });

  expect(opening(model.requests.at(-1))).toContain(SIDE_ANSWER);
  expect(textOf(model.requests.at(-1)!.messages.at(-1))).toContain(pasted);
});

test('a task that is too long for the window goes whole into a file', async ({ stack, model }) => {
  const task = Array.from({ length: 6000 }, (_, index) => `Clause ${index}`).join('\n');
  model.replies(say('done'));
  const run = await stack.run(task);

  expect(tokensOf(model.requests[0]!)).toBeLessThan(WINDOW);
  const [, path] = /All of it is in (\S+)\]/.exec(opening(model.requests[0]))!;
  expect(await stack.readFile(run, path!)).toBe(task);
});

test('a shortened text keeps within its bytes, and cuts no character', async () => {
  await fc.assert(
    fc.property(
      fc.string({ unit: fc.constantFrom('a', 'é', '报', '😀'), size: 'large' }),
      fc.integer({ min: 80, max: 400 }),
      (text, bytes) => {
        expect(Buffer.byteLength(shorten(text, bytes))).toBeLessThanOrEqual(bytes);
        expect(shorten(text, bytes)).not.toContain('\uFFFD');
      },
    ),
    { seed: 1 },
  );
});
