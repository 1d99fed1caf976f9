import { beforeEach, describe, expect } from 'vitest';
import { gate } from '../support/gates.ts';
import { bash, call, calls, fail, hold, say, textOf } from '../support/scripted-model.ts';
import { test, type Stack } from '../support/stack.ts';
import { addMember } from '../support/team.ts';
import { cast, delegate, taskOf, toolsOf } from './support.ts';

beforeEach<{ stack: Stack }>(async ({ stack }) => {
  await stack.client.agent.changeSettings({ limits: {}, roles: [] });
  await stack.client.policy.set('workspace', {});
});

const plan = (steps: object[], more: object = {}) =>
  call('update_plan', { steps: steps.map((step) => ({ title: 'A step', status: 'pending', ...step })), ...more });

describe('a helper', () => {
  test("is a child workflow with its own context and the lead's files, which only readers of the run can see", async ({
    stack,
    model,
  }) => {
    const working = hold('Now', bash('echo theirs > shared.txt'));
    const requests = cast(model, {
      'a private lead': [bash('echo mine > shared.txt'), delegate('helper', { role: 'coder' }), bash('cat shared.txt')],
      helper: [bash('cat shared.txt'), working],
    });
    const run = await stack.start('a private lead');
    const { helperRunId, callId } = await run.until('helper.started');
    await run.until('message.delta', (delta) => delta.callId === callId && delta.text === 'cat shared.txt\n');
    expect(await stack.client.runs.get(run.runId)).toMatchObject({ waitingOn: 'helpers' });
    working.release();

    await run.until('run.completed');
    expect(run.results()).toEqual(['', 'helper is done', 'theirs\n']);
    const last = requests('helper').at(-1)!;
    expect(JSON.stringify(last)).toContain('mine');
    expect(JSON.stringify(last)).not.toContain('private lead');
    expect(textOf(last.messages[0])).toContain('Your role: coder');
    expect(toolsOf(last)).not.toContain('ask_user');
    expect((await stack.temporal.workflow.getHandle(helperRunId).describe()).parentExecution?.workflowId).toBe(
      run.runId,
    );

    expect(await stack.client.runs.result(helperRunId)).toMatchObject({ text: 'helper is done' });
    expect((await stack.client.runs.list({ parentRunId: run.runId })).items).toMatchObject([
      { id: helperRunId, role: 'coder' },
    ]);
    expect((await stack.client.runs.list()).items.map(({ id }) => id)).not.toContain(helperRunId);
    expect((await stack.client.conversations.list()).items.map(({ title }) => title)).not.toContain('coder');
    expect(await stack.client.runs.changes(run.runId)).toMatchObject({ shared: false });
    await expect((await addMember(stack, 'owner')).client.runs.get(helperRunId)).rejects.toMatchObject({
      code: 'not_found',
    });
  });

  test('works beside others, up to the limit', async ({ stack, model }) => {
    await stack.client.agent.changeSettings({ limits: { helpers: 2 } });
    const held = { a: hold('a'), b: hold('b'), c: hold('c') };
    cast(model, { lead: [calls(delegate('a'), delegate('b'), delegate('c'))], a: [held.a], b: [held.b], c: [held.c] });
    const run = await stack.start('lead');
    await expect.poll(() => model.requests.length).toBe(3);
    await expect
      .poll(() =>
        stack.db
          .selectFrom('openCalls')
          .select('id')
          .where('runId', '=', run.runId)
          .where('waitingOn', '=', 'helpers')
          .execute(),
      )
      .toHaveLength(3);
    expect((await stack.client.runs.list({ parentRunId: run.runId })).items).toHaveLength(2);

    for (const reply of Object.values(held)) reply.release();
    await run.until('run.completed');
    expect(run.results().sort()).toEqual(['a', 'b', 'c']);
  });

  test('nests to the set depth', async ({ stack, model }) => {
    const requests = cast(model, {
      lead: [delegate('middle')],
      middle: [delegate('last')],
      last: [delegate('too deep')],
    });
    await stack.run('lead');
    expect(textOf(requests('middle')[1]!.messages.at(-1))).toBe('last is done');
    expect(textOf(requests('last')[1]!.messages.at(-1))).toContain('no tool named "delegate"');
  });

  test('that fails, is terminated or has no such role gives the lead a result to act on', async ({ stack, model }) => {
    const doomed = hold('Working');
    cast(model, {
      lead: [delegate('refused'), delegate('terminated'), delegate('x', { role: 'wizard' })],
      refused: [fail(401)],
      terminated: [doomed],
    });
    const run = await stack.start('lead');
    await doomed.reached;
    await expect.poll(() => run.all('helper.started')).toHaveLength(2);
    await stack.temporal.workflow.getHandle(run.all('helper.started')[1]!.helperRunId).terminate();

    await run.until('run.completed');
    expect(run.results()).toEqual([
      expect.stringMatching(/failed.*refused the key/),
      expect.stringMatching(/failed.*terminated/),
      expect.stringMatching(/no role "wizard".*researcher/),
    ]);
  });

  test.for(['stop', 'terminate'])('ends, with its command, on a %s of the lead', async (how, { stack, model }) => {
    cast(model, {
      lead: [calls(delegate('middle'), delegate('asleep'))],
      middle: [delegate('busy')],
      busy: [bash(`touch ${how}; exec sleep 4321`)],
      asleep: [call('sleep', { seconds: 999 })],
      check: [bash('pgrep -c -x sleep')],
    });
    const run = await stack.start('lead');
    const { workspaceId } = stack.owner;
    const running = stack.db
      .selectFrom('runs')
      .select('id')
      .where((eb) => eb.and({ workspaceId, status: 'running' }));
    const open = () =>
      stack.db
        .selectFrom('openCalls')
        .select('name')
        .where('runId', 'in', running)
        .where('startedAt', 'is not', null)
        .execute();
    await expect.poll(open).toHaveLength(5);

    if (how === 'stop') await stack.client.runs.stop(run.runId);
    else await stack.temporal.workflow.getHandle(run.runId).terminate();

    expect(await run.ended()).toMatchObject({ type: how === 'stop' ? 'run.stopped' : 'run.failed' });
    expect(run.results()).toHaveLength(2);
    await expect.poll(() => running.execute()).toEqual([]);
    expect((await stack.run('check')).results()[0]).toMatch(/^0\n/);
    model.replies(say('fine'));
    expect((await stack.run('next', { conversationId: run.conversationId })).completed.text).toBe('fine');
  });

  test('gets the same verdicts as its lead', async ({ stack, model }) => {
    await stack.client.policy.set('workspace', { commands: [{ match: 'touch *', action: 'deny' }] });
    cast(model, { lead: [delegate('helper'), bash('ls denied')], helper: [bash('/usr/bin/touch denied')] });
    expect((await stack.run('lead')).results()[1]).toContain('No such file');
  });

  test('has its file changes undone with those of its run', async ({ stack, model }) => {
    cast(model, { lead: [delegate('helper')], helper: [bash('touch by-helper')], again: [bash('ls by-helper')] });
    const run = await stack.run('lead');
    const retried = stack.watch(await stack.client.runs.retry(run.messageId, { task: 'again', undoFiles: true }));
    await retried.until('run.completed');
    expect(retried.results()[0]).toContain('No such file');
  });

  test("counts among its run's changes though a later command of another ended first", async ({ stack, model }) => {
    const [slow, quick] = [gate('overtaken'), hold('Now', bash('touch quick'))];
    cast(model, {
      lead: [calls(delegate('slow'), delegate('quick'))],
      slow: [bash(`${slow.wait}; touch slow`)],
      quick: [quick],
    });
    const run = await stack.start('lead');
    const running = stack.db.selectFrom('sandboxChanges').select('id').where('title', 'like', '%overtaken%');
    await expect.poll(() => running.execute()).toHaveLength(1);
    quick.release();
    await run.until('tool.completed');
    await slow.open(stack, run);

    await run.until('run.completed');
    const { changes } = await stack.client.runs.changes(run.runId);
    expect(changes.map(({ path }) => path)).toEqual(expect.arrayContaining(['quick', 'slow']));
  });
});

test("a workspace's role can lead a conversation, and its helpers get no tool that it lacks", async ({
  stack,
  model,
}) => {
  const role = {
    name: 'reader',
    description: 'Only reads.',
    instructions: 'Change nothing.',
    tools: ['read_*', 'delegate'],
  };
  await stack.client.agent.changeSettings({ roles: [role] });
  const requests = cast(model, { lead: [delegate('helper')] });
  const { conversationId } = await stack.run('lead', { role: 'reader' });

  expect(textOf(requests('lead')[0]!.messages[0])).toContain('Change nothing.');
  expect([...requests('lead'), ...requests('helper')].map(toolsOf)).toEqual(Array(3).fill(['read_file', 'delegate']));
  await expect(stack.start('x', { role: 'nobody' })).rejects.toThrow(/no role "nobody"/);

  await stack.client.agent.changeSettings({ roles: [] });
  const orphaned = await stack.start('more', { conversationId });
  expect(await orphaned.ended()).toMatchObject({ type: 'run.failed', error: expect.stringContaining('was removed') });
});

describe('a plan', () => {
  test('starts a step after those it depends on, with their results', async ({ stack, model }) => {
    const steps = [
      { id: 'a' },
      { id: 'mine', status: 'done', result: 'I found 7.' },
      { id: 'b', depends_on: ['a', 'mine'] },
      { id: 'c' },
      { id: 'd', depends_on: ['c'] },
    ];
    const requests = cast(model, {
      lead: [
        calls(
          plan(steps),
          delegate('write', { step: 'b' }),
          delegate('research', { step: 'a' }),
          delegate('early', { step: 'd' }),
        ),
      ],
      research: [bash('sleep 0.3'), say('The market is 12 billion.')],
    });
    const run = await stack.run('lead');

    expect(taskOf(requests('write')[0]!)).toMatch(/12 billion[^]*I found 7/);
    expect(run.results()).toContainEqual(expect.stringContaining('depends on step "c", which is not done'));
    expect(run.all('tool.completed')[0]!.message.view).toMatchObject({ kind: 'plan', steps });
  });

  test("takes a result from an earlier run only if that was the same step's", async ({ stack, model }) => {
    const steps = (title: string, status: string) =>
      plan([
        { id: '1', title, status },
        { id: '2', depends_on: ['1'] },
      ]);
    cast(model, {
      lead: [
        calls(steps('Study France', 'pending'), delegate('France', { step: '1' })),
        say('Paused'),
        say('Paused'),
        calls(steps('Study France', 'pending'), delegate('write', { step: '2' })),
        calls(steps('Study Japan', 'pending'), delegate('early', { step: '2' })),
      ],
    });
    const { conversationId } = await stack.run('lead');
    const next = await stack.run('Go on', { conversationId });

    expect(model.requests.map(taskOf)).toContainEqual(expect.stringMatching(/^write\n[^]*France is done/));
    expect(next.results().at(-1)).toContain('depends on step "1", which is not done');
  });

  test('with a cycle or an unknown step is refused', async ({ stack, model }) => {
    model.replies(
      plan([
        { id: 'a', depends_on: ['b'] },
        { id: 'b', depends_on: ['a'] },
      ]),
      plan([{ id: 'a', depends_on: ['z'] }]),
      say('done'),
    );
    expect((await stack.run('go')).results()).toEqual([
      expect.stringContaining('wait for each other'),
      expect.stringContaining('"z"'),
    ]);
  });

  test('is checked once before the run finishes', async ({ stack, model }) => {
    const deliverables = ['outputs/there.md', '/workspace/outputs/missing.md'];
    model.replies(
      plan([{ id: 'a', title: 'Write it' }], { deliverables }),
      bash('mkdir -p outputs; echo x > outputs/there.md'),
      say('early'),
      say('It cannot be done.'),
    );
    const run = await stack.run('go');

    const notice = textOf(model.requests.at(-1)!.messages.at(-1));
    expect(notice).toMatch(/"Write it" is not marked as done[^]*missing\.md is missing/);
    expect(notice).not.toContain('there.md');
    expect(run.completed.text).toBe('It cannot be done.');
  });
});

describe('waiting', () => {
  test('for an answer gives each question its own', async ({ stack, model }) => {
    model.replies(
      calls(
        call('ask_user', { question: 'Colour?', choices: ['red', 'blue'] }),
        call('ask_user', { question: 'Size?' }),
      ),
      say('done'),
    );
    const run = await stack.start('go');
    const colour = await run.until('question.asked', ({ choices }) => choices.length === 2);
    const size = await run.until('question.asked', ({ question }) => question === 'Size?');

    expect(await stack.client.runs.answer(run.runId, { callId: size.callId, text: 'large' })).toMatchObject({
      waitingOn: 'answer',
    });
    await expect(stack.client.runs.answer(run.runId, { callId: size.callId, text: 'small' })).rejects.toThrow(
      /no open question/,
    );
    await run.until('tool.completed');
    await stack.client.runs.answer(run.runId, { callId: colour.callId, text: 'blue' });

    await run.until('run.completed');
    expect(run.results()).toEqual(['large', 'blue']);
  });

  test.for([
    ['question.asked', call('ask_user', { question: 'Which?' }), 'replied with a message'],
    ['sleep.started', call('sleep', { seconds: 14 * 86_400 }), 'ended the wait early'],
  ] as const)(
    'after %s ends with a message, but not with one that queues',
    async ([type, reply, result], { stack, model }) => {
      model.replies(reply, say('done'), say('queued'));
      const run = await stack.start('go');
      const { conversationId } = run;
      await run.until(type);
      const queued = await stack.start('later', { conversationId, delivery: 'queue' });
      await stack.start('this one', { conversationId });

      await queued.until('run.completed');
      expect(run.results()).toEqual([expect.stringContaining(result)]);
      expect(textOf(model.requests[1]!.messages.at(-1))).toBe('this one');
    },
  );

  test('shows again once an outage is over', async ({ stack, model }) => {
    model.replies(call('ask_user', { question: 'Which?' }));
    const run = await stack.start('go');
    const { runId } = run;
    const { callId } = await run.until('question.asked');
    await stack.db.updateTable('runs').set({ waitingOn: 'service' }).where('id', '=', runId).execute();
    await stack.temporal.workflow.getHandle(runId).signal('wake', { callId });
    await expect.poll(() => stack.client.runs.get(runId)).toMatchObject({ waitingOn: 'answer' });
  });

  test('on a timer holds back the calls after it', async ({ stack, model }) => {
    model.replies(calls(call('sleep', { seconds: 0.5 }), call('glob', { pattern: '*' })), say('done'));
    const run = await stack.run('go');
    expect(run.results()[0]).toContain('The wait is over');
    expect(run.all('tool.started')[1]!.at >= run.all('sleep.started')[0]!.until).toBe(true);
  });
});

describe('a run that goes round in circles', () => {
  test.for([1, 2])('of %i calls is warned, then stopped, and can be resumed', async (period, { stack, model }) => {
    let step = 0;
    model.respond(() => (++step > 6 * period ? say('out') : call('glob', { pattern: `none-${step % period}` })));
    const run = await stack.start('go');

    expect(await run.ended()).toMatchObject({ type: 'run.failed', code: 'loop' });
    expect(model.requests).toHaveLength(6 * period);
    expect(model.requests.findIndex((request) => JSON.stringify(request).includes('same thing 3 times'))).toBe(
      3 * period,
    );
    await stack.client.runs.resume(run.runId);
    expect(await stack.client.runs.result(run.runId)).toMatchObject({ text: 'out' });
  });

  test('is not one whose same call gives new results', async ({ stack, model }) => {
    model.replies(...Array(8).fill(bash('echo >> count; wc -l count')), say('done'));
    await stack.run('go');
    expect(JSON.stringify(model.requests.at(-1))).not.toContain('same thing');
  });
});

describe('at its limit a run pauses and offers to go on', () => {
  test('for as many steps again, to whoever asked', async ({ stack, model }) => {
    await stack.client.agent.changeSettings({ limits: { steps: 2 } });
    const { client } = await addMember(stack);
    model.replies(...[1, 2, 3, 4, 5].map((step) => call('glob', { pattern: `none-${step}` })));
    const run = await stack.start('go', {}, client);
    const first = await run.until('approval.requested');
    expect(first.approval.subject).toEqual({ kind: 'limit', limit: 'steps', used: 2, extension: 2 });

    await client.approvals.approve(first.approvalId);
    await client.approvals.reject((await run.until('approval.requested', ({ seq }) => seq > first.seq)).approvalId);

    await run.until('run.stopped');
    expect(model.requests).toHaveLength(4);
  });

  test('after time spent working, not waiting', async ({ stack, model }) => {
    await stack.client.agent.changeSettings({ limits: { time: '3s' } });
    model.replies(call('sleep', { seconds: 3 }), bash('sleep 3'), bash('true'), say('done'));
    const run = await stack.start('go');
    const { approval } = await run.until('approval.requested');
    expect(approval.subject).toMatchObject({ limit: 'seconds' });
    expect(model.requests.length).toBeGreaterThan(1);
    await stack.client.approvals.approve(approval.id, {});
    await run.until('run.completed');
  });
});
