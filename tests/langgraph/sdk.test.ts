import { Client } from '@langchain/langgraph-sdk';
import { beforeEach, describe, expect } from 'vitest';
import { bash, call, calls, fail, hold, say } from '../support/scripted-model.ts';
import { test, type Stack } from '../support/stack.ts';
import { addMember } from '../support/team.ts';

type Values = { messages: { type: string; content: string }[]; __interrupt__: { id: string }[] };
type Part = { event: string; data: Values & Values['messages'] & { run_id: string; type: string }; id?: string };

const sdkOf = ({ url, token }: Pick<Stack, 'url' | 'token'>) =>
  new Client<Values>({ apiUrl: `${url}/api/langgraph`, apiKey: token });
const asking = (content: string) => ({ input: { messages: [{ role: 'user', content }] } });
const contents = (values: Values) => values.messages.map(({ content }) => content);
const streamed = (parts: Part[]) =>
  parts
    .filter(({ event, data }) => event === 'messages' && data[0].type === 'AIMessageChunk')
    .map(({ data }) => data[0].content)
    .join('');
const ALL = ['values', 'updates', 'messages-tuple', 'custom'] as ('values' | 'updates' | 'messages-tuple' | 'custom')[];

let sdk: ReturnType<typeof sdkOf>;
let thread: string;
beforeEach<{ stack: Stack }>(async ({ stack }) => {
  await stack.client.policy.set('workspace', { commands: [{ match: 'touch *', action: 'confirm' }] });
  sdk = sdkOf(stack);
  thread = (await sdk.threads.create()).thread_id;
});

describe('a stream', () => {
  test('has each mode, and can be resumed after any of its frames', async ({ model }) => {
    model.replies(say('Earlier'), calls(say('Looking'), bash('echo hi')), say('Done'));
    await sdk.runs.wait(thread, 'agent', asking('first'));
    const parts: Part[] = await Array.fromAsync(
      sdk.runs.stream(thread, 'agent', { ...asking('go'), streamMode: ALL, streamResumable: true }),
    );

    const of = (event: string) => parts.filter((part) => part.event === event).map(({ data }) => data);
    const runId = of('metadata')[0].run_id;
    expect(of('values').map((values) => values.messages.length)).toEqual([3, 4, 5, 6]);
    expect(of('values').at(-1).messages.slice(2)).toMatchObject([
      { type: 'human', content: 'go' },
      { type: 'ai', tool_calls: [{ name: 'bash', args: { command: 'echo hi' } }] },
      { type: 'tool', name: 'bash', content: 'hi\n', status: 'success' },
      { type: 'ai', content: 'Done' },
    ]);
    expect(of('updates').flatMap(Object.keys)).toEqual(['model', 'tools', 'model']);
    expect(of('custom').map(({ type }) => type)).toEqual(['run.started', 'tool.started', 'run.completed']);
    expect(streamed(parts)).toBe('LookingDone');
    expect(await sdk.runs.get(thread, runId)).toMatchObject({ status: 'success', thread_id: thread });
    for (const [index, { id }] of parts.entries()) {
      expect(await Array.fromAsync(sdk.runs.joinStream(thread, runId, { lastEventId: id }))).toEqual(
        parts.slice(index + 1),
      );
    }
  });

  test('goes on by itself after the API is killed in the middle of a reply', async ({ stack, model }) => {
    await stack.alone();
    const reply = hold('Before the crash, ', 'and after.');
    model.replies(bash('echo hi'), reply);
    const parts: Part[] = [];
    for await (const part of sdk.runs.stream(thread, 'agent', {
      ...asking('go'),
      streamMode: ['messages-tuple', 'updates'],
    })) {
      parts.push(part);
      if (part.event !== 'messages' || part.data[0].content !== 'Before the crash, ') continue;
      await stack.kill('api');
      await stack.untilHealthy();
      reply.release();
    }
    expect(streamed(parts)).toBe('Before the crash, and after.');
    expect(parts.filter(({ event }) => event !== 'messages').map(({ data }) => Object.keys(data)[0])).toEqual([
      'run_id',
      'model',
      'tools',
      'model',
    ]);
  });

  test('withdraws the text of a model call that is made again and says something else', async ({ stack, model }) => {
    await stack.alone();
    const replies = [hold('First try'), say('Second try.')];
    model.respond(() => replies.shift()!);
    const parts: Part[] = [];
    for await (const part of sdk.runs.stream(thread, 'agent', { ...asking('go'), streamMode: 'messages-tuple' })) {
      parts.push(part);
      if (part.event === 'messages' && part.data[0].content === 'First try') await stack.kill('worker');
    }
    const removal = parts.findIndex(({ data }) => data[0]?.type === 'remove');
    expect([streamed(parts.slice(0, removal)), streamed(parts.slice(removal))]).toEqual(['First try', 'Second try.']);
  });

  test('ends with the cause of a failure, as does a wait', async ({ model }) => {
    model.respond(() => fail(401));
    const parts: Part[] = await Array.fromAsync(sdk.runs.stream(thread, 'agent', asking('go')));
    expect(parts.at(-1)).toMatchObject({ event: 'error', data: { error: 'model_key_refused' } });
    await expect(sdk.runs.wait(thread, 'agent', asking('again'))).rejects.toThrow('refused the key');
    expect(await sdk.threads.get(thread)).toMatchObject({ status: 'error' });
  });

  test('that is left cancels its run only if asked to', async ({ stack, model }) => {
    model.replies(hold('Working'));
    const leaving = new AbortController();
    const options = {
      ...asking('go'),
      streamMode: 'messages-tuple',
      onDisconnect: 'cancel',
      signal: leaving.signal,
    } as const;
    const parts = sdk.runs.stream(thread, 'agent', options);
    const { value } = await parts.next();
    leaving.abort();
    expect(await stack.client.runs.result(value.data.run_id)).toMatchObject({ type: 'run.stopped' });
  });
});

describe('an interrupt', () => {
  test('stands for an approval or a question, and a command resumes it', async ({ model }) => {
    model.replies(bash('touch wrong'), call('ask_user', { question: 'Which?' }), say('Done'));
    const parts: Part[] = await Array.fromAsync(
      sdk.runs.stream(thread, 'agent', { ...asking('go'), streamMode: 'updates' }),
    );
    const approval = { value: { type: 'approval', tool: 'bash', arguments: { command: 'touch wrong' } } };
    expect(parts.at(-1)!.data).toMatchObject({ __interrupt__: [approval] });
    expect(await sdk.threads.get(thread)).toMatchObject({ status: 'interrupted' });
    expect(await sdk.threads.getState(thread)).toMatchObject({ next: ['tools'], tasks: [{ interrupts: [approval] }] });
    const resume = (value: unknown) => sdk.runs.wait(thread, 'agent', { command: { resume: value } });

    await expect(resume('perhaps')).rejects.toThrow('Answer an approval with');
    expect(await resume({ type: 'edit', args: { command: 'touch right; ls right' } })).toMatchObject({
      __interrupt__: [{ value: { type: 'question', question: 'Which?' } }],
    });
    expect(contents(await resume('That one')).slice(2)).toEqual([
      expect.stringMatching(/right\n$/),
      '',
      'That one',
      'Done',
    ]);
    expect((await sdk.runs.list(thread)).map(({ status }) => status)).toEqual([
      'success',
      'interrupted',
      'interrupted',
    ]);
    await expect(resume('again')).rejects.toMatchObject({ status: 409 });
  });

  test('among several is answered by its id', async ({ model }) => {
    model.replies(calls(bash('touch a'), bash('touch b; echo ran')), say('Done'));
    const [a, b] = (await sdk.runs.wait(thread, 'agent', asking('go'))).__interrupt__;
    const resume = (value: unknown) => sdk.runs.wait(thread, 'agent', { command: { resume: value } });

    await expect(resume('approve')).rejects.toThrow('There are 2 interrupts');
    expect((await resume({ [b.id]: true })).__interrupt__).toEqual([a]);
    expect(contents(await resume({ type: 'reject', message: 'Not a' })).slice(2)).toEqual([
      expect.stringContaining('Not a'),
      'ran\n',
      'Done',
    ]);
  });

  test('is not resumed by someone who may not approve, and gives way to new input', async ({ stack, model }) => {
    const theirs = sdkOf({ url: stack.url, token: (await addMember(stack)).key });
    const own = (await theirs.threads.create()).thread_id;
    model.replies(bash('touch a'), say('Done'));
    await theirs.runs.wait(own, 'agent', asking('go'));

    await expect(theirs.runs.wait(own, 'agent', { command: { resume: 'approve' } })).rejects.toMatchObject({
      status: 403,
    });
    expect(contents(await theirs.runs.wait(own, 'agent', asking('Never mind'))).slice(2)).toEqual([
      expect.stringContaining('Not run'),
      'Never mind',
      'Done',
    ]);
  });

  test('comes at the recursion limit', async ({ model }) => {
    model.replies(bash('echo 1'), say('Done'));
    const values = await sdk.runs.wait(thread, 'agent', { ...asking('go'), config: { recursion_limit: 2 } });
    expect(values).toMatchObject({ __interrupt__: [{ value: { kind: 'limit', used: 1 } }] });
  });
});

describe('a run beside an active one', () => {
  test.for([
    ['enqueue', 'success', ['first', '', '', 'Slowly', 'second', expect.stringMatching(/^$/), 'made\n', 'Done']],
    ['interrupt', 'interrupted', ['first', '', '', 'second', '', 'made\n', 'Done']],
    ['rollback', 'interrupted', ['second', '', expect.stringContaining('No such file'), 'Done']],
  ] as const)('with the strategy %s', async ([multitaskStrategy, status, expected], { model }) => {
    const slow = hold('Slowly');
    model.replies(bash(`echo made > ${multitaskStrategy}`), slow, bash(`cat ${multitaskStrategy}`), say('Done'));
    const first = await sdk.runs.create(thread, 'agent', asking('first'));
    await slow.reached;
    await expect(
      sdk.runs.create(thread, 'agent', { ...asking('no'), multitaskStrategy: 'reject' }),
    ).rejects.toMatchObject({ status: 409 });
    const second = await sdk.runs.create(thread, 'agent', {
      ...asking('second'),
      multitaskStrategy,
      metadata: { by: 'test' },
    });
    slow.release();

    expect(contents(await sdk.runs.join(thread, second.run_id))).toEqual(expected);
    const replayed: Part[] = await Array.fromAsync(sdk.runs.joinStream(thread, second.run_id));
    expect(contents(replayed.at(-1)!.data)).toEqual(expected);
    expect(await sdk.runs.list(thread)).toMatchObject([{ metadata: { by: 'test' } }, { run_id: first.run_id, status }]);
  });
});

test("new input in a group leaves another member's waiting run alone", async ({ stack, model }) => {
  const other = await addMember(stack);
  const { id } = await stack.client.conversations.create({ title: 'Shared', participantIds: [other.memberId] });
  model.replies(bash('touch a'), say('First'), say('Second'));
  await sdk.runs.wait(id, 'agent', asking('go'));

  const theirs = sdkOf({ url: stack.url, token: other.key });
  await expect(
    theirs.runs.create(id, 'agent', { ...asking('undo'), multitaskStrategy: 'rollback' }),
  ).rejects.toMatchObject({ status: 409 });
  const queued = await theirs.runs.create(id, 'agent', asking('mine'));
  expect(await sdk.threads.get(id)).toMatchObject({ status: 'interrupted' });
  await sdk.runs.wait(id, 'agent', { command: { resume: 'approve' } });
  expect(contents(await theirs.runs.join(id, queued.run_id)).at(-1)).toBe('Second');
});

test('a rollback keeps its recursion limit', async ({ model }) => {
  model.replies(bash('touch a'), bash('echo 1'), say('Done'));
  await sdk.runs.wait(thread, 'agent', asking('first'));
  const values = await sdk.runs.wait(thread, 'agent', {
    ...asking('second'),
    multitaskStrategy: 'rollback',
    config: { recursion_limit: 2 },
  });
  expect(values).toMatchObject({ __interrupt__: [{ value: { kind: 'limit', used: 1 } }] });
});

test('a run is cancelled, with its command', async ({ stack, model }) => {
  model.replies(bash('echo waiting; sleep 600'));
  const { run_id: runId } = await sdk.runs.create(thread, 'agent', asking('go'));
  await stack.watch({ runId, conversationId: thread, messageId: '', after: 0 }).until('message.delta');
  await sdk.runs.cancel(thread, runId, true);
  expect(await sdk.runs.get(thread, runId)).toMatchObject({ status: 'interrupted' });
  expect(await sdk.threads.get(thread)).toMatchObject({ status: 'idle' });
});

test('threads are named, searched, updated, read back and deleted, each member apart', async ({ stack, model }) => {
  const threadId = '0198f2c4-7a11-7c3e-9a55-2f6d1b0c8e47';
  await sdk.threads.create({ threadId, metadata: { team: 'a' } });
  await expect(sdk.threads.create({ threadId })).rejects.toMatchObject({ status: 409 });
  model.replies(say('One'), say('Two'), say('Theirs'));
  await sdk.runs.wait(threadId, 'agent', asking('1'));
  await sdk.runs.wait(threadId, 'agent', {
    ...asking('2'),
    checkpoint: (await sdk.threads.getState(threadId)).checkpoint,
  });
  await sdk.threads.update(threadId, { metadata: { more: 1 } });

  expect(
    await sdk.threads.search({ metadata: { team: 'a' }, status: 'idle', select: ['thread_id', 'metadata'] }),
  ).toEqual([{ thread_id: threadId, metadata: { team: 'a', more: 1 } }]);
  const history = await sdk.threads.getHistory(threadId, { limit: 3 });
  expect(history.map(({ values }) => contents(values).join())).toEqual(['1,One,2,Two', '1,One,2', '1,One']);
  const { checkpoint } = history[2]!;
  expect(await sdk.threads.getState(threadId, checkpoint)).toEqual(history[2]);
  expect(await sdk.threads.getHistory(threadId, { before: { configurable: checkpoint } })).toMatchObject([
    { parent_checkpoint: null },
  ]);
  await expect(sdk.runs.wait(threadId, 'agent', { ...asking('3'), checkpoint })).rejects.toThrow(
    'only from the newest',
  );

  const theirs = sdkOf({ url: stack.url, token: (await addMember(stack)).key });
  await expect(theirs.threads.get(threadId)).rejects.toMatchObject({ status: 404 });
  expect(contents(await theirs.runs.wait(threadId, 'agent', { ...asking('mine'), ifNotExists: 'create' }))).toEqual([
    'mine',
    'Theirs',
  ]);
  await sdk.threads.delete(threadId);
  await expect(sdk.threads.get(threadId)).rejects.toMatchObject({ status: 404 });
  expect(await sdk.threads.create({ threadId })).toMatchObject({ values: { messages: [] } });
});

test('the one assistant is found and drawn', async () => {
  expect(await sdk.assistants.search({ graphId: 'agent' })).toEqual([await sdk.assistants.get('agent')]);
  expect(await sdk.assistants.search({ graphId: 'other' })).toEqual([]);
  expect((await sdk.assistants.getGraph('agent')).nodes).toContainEqual({ id: 'tools' });
});

test.for<[string, () => Promise<unknown>]>([
  ['webhook', () => sdk.runs.create(thread, 'agent', { ...asking('go'), webhook: '/hook' })],
  ['interrupt_before', () => sdk.runs.create(thread, 'agent', { ...asking('go'), interruptBefore: ['tools'] })],
  [
    'configurable.model',
    () => sdk.runs.create(thread, 'agent', { ...asking('go'), config: { configurable: { model: 'x' } } }),
  ],
  ['debug', () => sdk.runs.create(thread, 'agent', { ...asking('go'), streamMode: 'debug' })],
  ['not system', () => sdk.runs.create(thread, 'agent', { input: { messages: [{ role: 'system', content: 'x' }] } })],
  ['command.goto', () => sdk.runs.create(thread, 'agent', { command: { resume: 1, goto: 'tools' } })],
  ['task is empty', () => sdk.runs.create(thread, 'agent', asking(' '))],
  ['assistant other', () => sdk.runs.create(thread, 'other', asking('go'))],
  ['PUT /store/items', () => sdk.store.putItem(['a'], 'b', {})],
  ['/state', () => sdk.threads.updateState(thread, { values: {} })],
])('what cannot be done is refused by name: %s', async ([name, attempt]) => {
  await expect(attempt()).rejects.toThrow(new RegExp(`"detail":".*${name}`));
  expect(await sdk.runs.list(thread)).toEqual([]);
});
