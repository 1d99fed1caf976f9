import { describe, expect } from 'vitest';
import { SEARCH_ATTRIBUTES } from '../../contracts/workflows.ts';
import { expectNoGapOrRepeat, gate } from '../support/gates.ts';
import { bash, call, calls, chunk, fail, hold, raw, say, textOf, think } from '../support/scripted-model.ts';
import type { ScriptedModel } from '../support/scripted-model.ts';
import { test } from '../support/stack.ts';

const lastUserText = (model: ScriptedModel) =>
  textOf(model.requests.at(-1)!.messages.findLast(({ role }) => role === 'user')!);

describe('a run', () => {
  test('logs each step once, in order, and ends with its answer', async ({ stack, model }) => {
    model.replies(think('Let me look.', bash('echo hi')), say('It says ', 'hi.'));
    const run = await stack.run('What does it say?');

    expect(run.events.filter((event) => 'seq' in event)).toMatchObject([
      { type: 'run.started' },
      { type: 'message.created', message: { role: 'user', text: 'What does it say?' } },
      { type: 'message.created', message: { reasoning: 'Let me look.', calls: [{ name: 'bash', title: 'echo hi' }] } },
      { type: 'tool.started', name: 'bash' },
      { type: 'tool.completed', message: { text: 'hi\n', failed: false } },
      { type: 'message.created', message: { role: 'assistant', text: 'It says hi.' } },
      { type: 'run.completed', text: 'It says hi.', messageId: expect.stringMatching(/^msg_/) },
    ]);
    expectNoGapOrRepeat(run);
    expect(await stack.client.runs.get(run.runId)).toMatchObject({ status: 'completed', steps: 2 });
  });

  test('streams text before the reply is whole, also to a reader who comes late, and then drops the pieces', async ({
    stack,
    model,
  }) => {
    const reply = hold('The first half', ' and the rest');
    model.replies(reply);
    const run = await stack.start('go');
    const piece = await run.until('message.delta');
    expect(piece).toMatchObject({ channel: 'text', offset: 0, text: 'The first half' });
    expect(await stack.watch(run).until('message.delta')).toEqual(piece);

    reply.release();
    expect(await run.until('run.completed')).toMatchObject({ messageId: piece.messageId });
    expect(
      await stack.db.selectFrom('deltas').selectAll().where('conversationId', '=', run.conversationId).execute(),
    ).toEqual([]);
  });

  test('makes changing calls in the order given', async ({ stack, model }) => {
    model.replies(calls(bash('sleep 0.2; echo a >> order'), bash('echo b >> order'), bash('cat order')), say('done'));
    const run = await stack.run('go');
    expect(run.results()[2]).toBe('a\nb\n');
  });

  test('answers a call that cannot be made with what is wrong, and goes on', async ({ stack, model }) => {
    model.replies(
      calls(call('bash', '{"command": "touch never'), call('bash', { command: 5 }), call('teleport'), call('bash', '')),
      bash('ls never'),
      say('done'),
    );
    const run = await stack.run('go');
    expect(run.results().slice(0, 4).sort()).toEqual([
      expect.stringContaining('not valid JSON'),
      expect.stringMatching(/do not fit bash[^]*received number/),
      expect.stringMatching(/do not fit bash[^]*received undefined/),
      expect.stringContaining('no tool named "teleport"'),
    ]);
    expect(run.results()[4]).toContain('No such file');
  });

  test('stores NUL and half characters from anyone', async ({ stack, model }) => {
    model.replies(calls(say('a\0b\ud83d'), bash(String.raw`printf 'x\0y\377'`)), say('end \udc00'));
    const run = await stack.run('task \0 \ud800');
    expect(run.results()).toEqual(['x\uFFFDy\uFFFD']);
    expect(run.completed.text).toBe('end \uFFFD');
  });

  test('sends requests that only grow at their end, across runs too', async ({ stack, model }) => {
    model.replies(bash('echo 1'), bash('echo 2'), say('one'), bash('echo 3'), say('two'));
    const { conversationId } = await stack.run('first');
    await stack.run('second', { conversationId });

    const sent = model.requests.map(({ tools, messages }) => JSON.stringify([tools, ...messages]).slice(0, -1));
    expect(sent).toHaveLength(5);
    for (const [index, request] of sent.slice(1).entries()) expect(request.startsWith(sent[index]!)).toBe(true);
  });

  test('is readable in Temporal, which holds none of its content', async ({ stack, model }) => {
    model.replies(bash('echo classified-output'), call('classified_name'), fail(400, 'classified-error'));
    const run = await stack.start('classified-task');
    await run.until('run.failed');

    const handle = stack.temporal.workflow.getHandle(run.runId);
    await expect(handle.result()).rejects.toThrow();
    const { searchAttributes } = await handle.describe();
    expect(searchAttributes).toMatchObject({
      [SEARCH_ATTRIBUTES.conversation]: [run.conversationId],
      [SEARCH_ATTRIBUTES.trigger]: ['api'],
    });
    const history = JSON.stringify(await handle.fetchHistory()).replaceAll(/"data":"([^"]*)"/g, (_, data) =>
      atob(data),
    );
    expect(history).toContain('step 1: bash');
    expect(history).toContain(`/runs/${run.runId}`);
    expect(history).not.toContain('classified');
  });
});

describe('a failing model', () => {
  test('is retried visibly, after the pause that it asks for', async ({ stack, model }) => {
    model.replies(fail(500), fail(429, 'Slow down', { 'retry-after': '2' }), say('done'));
    const run = await stack.run('go');
    expect(run.all('run.retrying')).toMatchObject([
      { code: 'model_server_error' },
      { code: 'model_rate_limited', delayMs: 2000 },
    ]);
  });

  test('has the text of a broken stream withdrawn', async ({ stack, model }) => {
    model.replies(raw([chunk({ content: 'Wrong start' })], { end: 'reset' }), say('Right answer'));
    const run = await stack.run('go');
    expect(run.completed.text).toBe('Right answer');
    expect(JSON.stringify(await stack.client.conversations.history(run.conversationId))).not.toContain('Wrong start');
  });

  test('is asked again a few times when it says nothing, and then fails the run', async ({ stack, model }) => {
    model.respond(() => think('Hmm.'));
    const run = await stack.start('go');
    expect(await run.ended()).toMatchObject({ type: 'run.failed', code: 'model_empty_reply' });
    expect(model.requests).toHaveLength(3);
  });

  test('that refuses the key fails the run at once, and resuming goes on from the last stored step', async ({
    stack,
    model,
  }) => {
    model.replies(bash('echo once >> resumed; cat resumed'), fail(401, 'Bad key'), bash('cat resumed'), say('done'));
    const run = await stack.start('go');
    expect(await run.ended()).toMatchObject({
      type: 'run.failed',
      code: 'model_key_refused',
      error: expect.stringContaining('401'),
    });
    expect(run.all('run.retrying')).toEqual([]);

    await stack.client.runs.resume(run.runId);
    const whole = stack.watch(run);
    expect(await whole.ended()).toMatchObject({ type: 'run.completed' });
    expect(whole.results()).toEqual(['once\n', 'once\n']);
    expect(model.requests).toHaveLength(4);
    await expect(stack.client.runs.resume(run.runId)).rejects.toThrow('nothing to resume');
  });

  test('leaves a run that cannot be resumed once the conversation has moved on', async ({ stack, model }) => {
    model.replies(fail(401), say('done'));
    const failed = await stack.start('first');
    await failed.until('run.failed');
    await stack.run('second', { conversationId: failed.conversationId });
    await expect(stack.client.runs.resume(failed.runId)).rejects.toThrow('has moved on');
  });
});

describe('a message sent during a run', () => {
  test('reaches the model at its next step', async ({ stack, model }) => {
    const pause = gate('steer');
    model.replies(bash(pause.wait), say('done'));
    const run = await stack.start('first');
    await pause.reached(run);
    const steering = await stack.start('also this', { conversationId: run.conversationId });
    await pause.open(stack, run);

    await run.until('run.completed');
    expect(steering.runId).toBe(run.runId);
    expect(model.requests[1]!.messages.map(({ role }) => role)).toEqual([
      'system',
      'user',
      'assistant',
      'tool',
      'user',
    ]);
    expect(lastUserText(model)).toBe('also this');
  });

  test('is answered though the model was giving its last reply', async ({ stack, model }) => {
    const last = hold('All done');
    model.replies(last, say('And that too'));
    const run = await stack.start('first');
    await last.reached;
    await stack.start('one more thing', { conversationId: run.conversationId });
    last.release();
    expect(await run.ended()).toMatchObject({ text: 'And that too' });
  });

  test('can queue for a run of its own, or be withdrawn', async ({ stack, model }) => {
    const first = hold('First answer');
    model.replies(first, say('Third answer'));
    const { conversationId } = await stack.start('first');
    const second = await stack.start('second', { conversationId, delivery: 'queue' });
    const third = await stack.start('third', { conversationId, delivery: 'queue' });
    expect(await stack.client.runs.stop(second.runId)).toMatchObject({ status: 'stopped' });
    first.release();

    expect(await third.ended()).toMatchObject({ text: 'Third answer' });
    expect(model.requests[1]!.messages.slice(1).map(textOf)).toEqual(['first', 'First answer', 'third']);
  });

  test('is never lost, however it races with the ends of runs', async ({ stack, model }) => {
    model.respond(() => say('ok'));
    const { conversationId } = await stack.start('m0');
    const sent = ['m0'];
    let last;
    for (let index = 1; index < 30; index++) {
      sent.push(`m${index}`);
      last = await stack.start(`m${index}`, { conversationId });
      await new Promise((resolve) => setTimeout(resolve, (index * 7) % 60));
    }
    await last!.until('run.completed');
    expect(JSON.stringify(model.requests.at(-1)!.messages.slice(1)).match(/m\d+/g)).toEqual(sent);
  });
});

describe('stopping', () => {
  test('ends the command, gives every call a result, and leaves the conversation usable', async ({ stack, model }) => {
    const pause = gate('too-late');
    model.replies(calls(bash(`${pause.wait}; touch x`), bash('touch y')), bash('sleep 0.3; ls x y'), say('done'));
    const run = await stack.start('go');
    await pause.reached(run);
    await stack.client.runs.stop(run.runId);

    expect(await run.ended()).toMatchObject({ type: 'run.stopped' });
    expect(run.results()).toEqual([expect.stringMatching(/^waiting\n.*stopped/), expect.stringMatching(/^Not run/)]);
    await pause.open(stack, run);
    const next = await stack.run('next', { conversationId: run.conversationId });
    expect(next.results()[0]).toMatch(/'x': No such file[^]*'y': No such file/);
  });

  test('abandons a model stream, and can be resumed', async ({ stack, model }) => {
    const reply = hold('Never ', 'mind');
    model.replies(reply);
    const run = await stack.start('go');
    await reply.reached;
    await stack.client.runs.stop(run.runId);
    expect(await run.ended()).toMatchObject({ type: 'run.stopped' });

    reply.release();
    await stack.client.runs.resume(run.runId);
    expect(await stack.client.runs.result(run.runId)).toMatchObject({ text: 'Never mind' });
  });

  test('cuts short the wait before a retry', async ({ stack, model }) => {
    model.replies(fail(429, 'Later', { 'retry-after': '600' }));
    const run = await stack.start('go');
    await run.until('run.retrying');
    await stack.client.runs.stop(run.runId);
    expect(await run.ended()).toMatchObject({ type: 'run.stopped' });
  });

  test('does not swallow a message sent right after it', async ({ stack, model }) => {
    const reply = hold('Working');
    model.replies(reply, say('Answered'));
    const run = await stack.start('go');
    await reply.reached;
    await stack.client.runs.stop(run.runId);
    const next = await stack.run('instead', { conversationId: run.conversationId });
    expect(next.completed.text).toBe('Answered');
  });

  test.for([
    ['cancel', { type: 'run.stopped' }],
    ['terminate', { type: 'run.failed', code: 'workflow_terminated' }],
  ] as const)(
    'by an operator who uses %s in Temporal ends the run and its command',
    async ([action, end], { stack, model }) => {
      const pause = gate(action);
      model.replies(bash(`${pause.wait}; touch ${action}d`), bash(`sleep 0.3; ls ${action}d`), say('done'));
      const run = await stack.start('go');
      await pause.reached(run);
      await stack.temporal.workflow.getHandle(run.runId)[action]();

      expect(await run.ended()).toMatchObject(end);
      await pause.open(stack, run);
      const next = await stack.run('next', { conversationId: run.conversationId });
      expect(next.results()[0]).toContain('No such file');
    },
  );
});
