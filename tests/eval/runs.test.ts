import { expect } from 'vitest';
import { attempt } from '../../bench/eval/attempt.ts';
import { createSandbox } from '../../bench/eval/sandbox.ts';
import { makeProblem, type Problem } from '../../bench/eval/task.ts';
import { TASKS } from '../../bench/eval/tasks/index.ts';
import {
  bash,
  call,
  calls,
  fail,
  say,
  textOf,
  type ScriptedModel,
  type ScriptedReply,
} from '../support/scripted-model.ts';
import { testWithStack, type Stack } from '../support/stack.ts';
import { SOLUTIONS } from './solutions/index.ts';
import type { Solution } from './solutions/solution.ts';

const test = testWithStack({ own: true });

const SETTINGS = { PERDURE_SANDBOX: process.platform === 'linux' ? 'bubblewrap' : 'docker' };
const SAYS_DONE: Problem = { prompt: 'Go.', fault: ({ answer }) => (answer === 'Done.' ? undefined : 'not done') };

async function run(stack: Stack, problem: Problem, maxSteps = 30) {
  await using sandbox = createSandbox(SETTINGS);
  const signal = new AbortController().signal;
  return await attempt(stack, problem, { maxSteps, maxMinutes: 2, sandbox, signal, log: () => {} });
}

/** Makes the model act a solution out: each thing that the solution does is a tool call, and gets that call's result. */
function actOut(model: ScriptedModel, prompt: string, { solve }: Solution): Promise<void> {
  let reply = Promise.withResolvers<ScriptedReply>();
  let result = Promise.withResolvers<string>();
  function use(name: string, input: object) {
    result = Promise.withResolvers();
    reply.resolve(call(name, input));
    return result.promise;
  }
  model.respond(({ messages }) => {
    if (!messages.some((message) => textOf(message).includes(prompt))) return say('A helper has nothing to add.');
    const last = messages.findLast(({ role }) => role === 'tool');
    if (last) {
      reply = Promise.withResolvers();
      result.resolve(textOf(last));
    }
    return reply.promise;
  });
  return solve({
    prompt,
    bash: (command) => use('bash', { command }),
    present: (paths) => use('present_files', { paths }),
    delegate: (task) => use('delegate', { task }),
    search: async (query) => (await use('web_search', { query })).match(/^http\S+/gm) ?? [],
    fetch: (url) => use('web_fetch', { url }),
  })
    .catch(String)
    .then((answer) => reply.resolve(say(answer)));
}

test.for(TASKS)('a model can pass $name with the real tools', { timeout: 300_000 }, async (task, { stack, model }) => {
  await using sandbox = createSandbox(SETTINGS);
  const problem = await makeProblem({ task, seed: 0, number: 1 }, sandbox);
  void actOut(model, problem.prompt, SOLUTIONS[task.name]!);
  const result = await run(stack, problem);
  expect(result, model.lastToolResult()).toMatchObject({
    status: 'passed',
    fault: undefined,
    steps: model.requests.length,
  });
});

test('a try finds neither the files nor the memories of the one before, and no title is asked for', async ({
  stack,
  model,
}) => {
  const remember = (scope: string) => call('remember', { text: `The ${scope} password is swordfish.`, scope });
  model.replies(
    calls(remember('personal'), remember('workspace'), remember('organization')),
    bash('touch left-over'),
    say('Done.'),
  );
  await run(stack, { ...SAYS_DONE, prompt: 'Remember the password.', files: { 'first.txt': '1' } });
  expect(JSON.stringify(model.requests.at(-1))).toContain('swordfish');

  model.replies(calls(call('search_memory', { query: 'password' }), bash('find /workspace -type f')), say('Done.'));
  await run(stack, { ...SAYS_DONE, prompt: 'What is the password?', files: { 'second.txt': '2' } });
  expect(model.lastToolResult()).toContain('second.txt');
  expect(JSON.stringify(model.requests.at(-1))).not.toMatch(/swordfish|left-over|first\.txt/);
  expect(model.sideRequests).toEqual([]);
});

test('a question does not hold a try up', async ({ stack, model }) => {
  model.replies(call('ask_user', { question: 'Which file?' }), say('Done.'));
  expect(await run(stack, SAYS_DONE)).toMatchObject({ status: 'passed', steps: 2, calls: 1 });
});

test('a model that never ends fails at the limit of steps', async ({ stack, model }) => {
  model.respond(({ messages }) => bash(`sleep ${messages.length > 4 ? 60 : 0}`));
  expect(await run(stack, SAYS_DONE, 3)).toMatchObject({ status: 'failed', fault: 'not done after 3 steps' });
});

test("an empty balance is the provider's failure, and an outage that passes is none", async ({ stack, model }) => {
  model.replies(fail(503), say('I give up.'));
  expect(await run(stack, SAYS_DONE)).toMatchObject({ status: 'failed', fault: 'not done', code: undefined });
  model.replies(fail(402, 'Insufficient Balance'));
  expect(await run(stack, SAYS_DONE)).toMatchObject({ status: 'error', code: 'model_no_balance' });
});
