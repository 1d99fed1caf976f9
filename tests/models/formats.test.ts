import { pino } from 'pino';
import { describe, expect, onTestFinished, test } from 'vitest';
import { connectTo } from '../../core/models/connect.ts';
import type { Model } from '../../core/models/model.ts';
import { loadConfig } from '../../core/platform/config.ts';
import { EVENTS, REPORTED, startOtherFormat, type OtherFormat } from '../support/other-formats.ts';
import { bash, call, calls, cutOff, fail, raw, say, think } from '../support/scripted-model.ts';
import { FORMATS, onFormat } from './any-format.ts';
import { ask, failureOf, round, TASK } from './fixtures.ts';

async function setUp(format: OtherFormat, settings: NodeJS.ProcessEnv = {}) {
  const server = await startOtherFormat(format);
  onTestFinished(() => server[Symbol.dispose]());
  const deps = { config: loadConfig(settings), log: pino({ level: 'silent' }) };
  const connected = await connectTo(deps, { baseUrl: server.url, format, apiKey: 'sk-the-secret-key' });
  const named = (name: string): Model => ({
    name,
    contextTokens: 1000,
    reply: (request, options) => connected.reply(name, { ...request, effort: 'high' }, options),
  });
  return { server, model: named('one'), other: named('two'), sent: () => JSON.stringify(server.requests.at(-1)) };
}

test.for(FORMATS)("in the %s API, a person's image follows their words, or a note does", async (format) => {
  const { server, sent, ask: send } = await onFormat(format);
  server.replies(say('seen'));
  const messages = [{ role: 'user' as const, text: 'Look', images: [{ mediaType: 'image/png', base64: 'AAAA' }] }];
  await send({ messages });
  expect(sent()).toMatch(/"role":"user","content":\[\{"type":"\w*text","text":"Look"\},\{"type":"\w*image[^\]]*AAAA/);
  server.replies(fail(400, 'This model does not support image input.'), say('unseen'));
  await send({ messages });
  expect(sent()).toContain('Look\\n[The image is left out');
  expect(sent()).not.toContain('AAAA');
});

describe.for(['responses', 'messages'] as const)('the %s API', (format) => {
  test('parallel calls stay apart, and an id that repeats in the next round is still paired', async () => {
    const { server, model } = await setUp(format);
    server.replies(calls(bash('a'), call('bash', '')), bash('b'), say('Done'));
    const first = await ask(model);
    expect(first.calls.map((one) => one.arguments)).toEqual(['{"command":"a"}', '{}']);
    expect(first.usage).toEqual({ ...REPORTED, estimated: false });
    const second = await ask(model, [TASK, ...round(first)]);
    expect(second.calls[0]!.providerId).toBe(first.calls[0]!.providerId);
    expect((await ask(model, [TASK, ...round(first), ...round(second, 'b'), TASK])).text).toBe('Done');
  });

  test('arguments that are cut off are passed on, and never sent back', async () => {
    const { server, model, sent } = await setUp(format);
    server.replies(cutOff(call('bash', '{"command":"unfini')));
    const reply = await ask(model);
    expect(reply).toMatchObject({ truncated: true, calls: [{ arguments: '{"command":"unfini' }] });
    await ask(model, [TASK, ...round(reply)]);
    expect(sent()).not.toContain('unfini');
  });

  test('reasoning is kept apart, and goes back sealed to the same model only', async () => {
    const { server, model, other, sent } = await setUp(format);
    server.replies(think('Hmm', bash('a')), say('<thi', 'nk>Why</th', 'ink>So'));
    const reply = await ask(model);
    expect(reply).toMatchObject({ reasoning: 'Hmm', text: '' });
    expect(await ask(model, [TASK, ...round(reply)])).toMatchObject({ reasoning: 'Why', text: 'So' });
    expect(sent()).toMatch(/"effort":"high".*sealed/);
    await ask(other, [TASK, ...round(reply)]);
    expect(sent()).not.toContain('sealed');
    server.replies(fail(400, format === 'messages' ? 'Invalid signature in block' : 'invalid_encrypted_content'));
    await ask(model, [TASK, ...round(reply)]);
    expect(sent()).not.toContain('sealed');
  });

  test('a stream that ends early, stalls or carries an error is a failed attempt', async () => {
    const { server, model } = await setUp(format, { PERDURE_MODEL_STALL_SECONDS: '0.3' });
    const begun = EVENTS[format](say('Half')).slice(0, -1);
    const error = { type: 'error', error: { type: 'overloaded_error', message: 'Overloaded' } };
    server.replies(raw(begun), raw(begun, { end: 'stall' }), raw([...begun, error]));
    for (const cause of ['ended its reply early', 'went silent', 'Overloaded']) {
      const message = expect.stringContaining(cause);
      expect(await failureOf(ask(model))).toMatchObject({ code: 'model_stream_broken', message });
    }
  });

  test('a reply of only reasoning fails, and keeps the usage that it reported', async () => {
    const { server, model } = await setUp(format);
    server.replies(think('Only this'));
    expect(await failureOf(ask(model))).toMatchObject({ code: 'model_empty_reply', usage: REPORTED });
  });

  test('with no usage it is estimated, and marked so', async () => {
    const { server, model } = await setUp(format);
    const bare = JSON.stringify(EVENTS[format](say('Hi')), (key, value) => (key === 'usage' ? undefined : value));
    server.replies(raw(JSON.parse(bare)));
    expect((await ask(model)).usage.estimated).toBe(true);
  });

  test.for([
    [fail(429, 'Slow down', { 'retry-after': '7' }), { code: 'model_rate_limited', retryAfterMs: 7000 }],
    [fail(529, 'Overloaded'), { code: 'model_server_error', retryable: true }],
    [fail(401, 'Bad key sk-the-secret-key'), { code: 'model_key_refused', message: expect.stringContaining('[key]') }],
    [fail(400, 'Your credit balance is too low'), { code: 'model_no_balance', retryable: false }],
    [fail(404, { error: { type: 'not_found_error', message: 'model: one' } }), { code: 'model_unknown' }],
    [fail(400, 'prompt is too long: 9 tokens > 8 maximum'), { code: 'model_context_overflow' }],
  ] as const)('a refusal names its cause (%#)', async ([refusal, expected]) => {
    const { server, model } = await setUp(format);
    server.replies(refusal);
    expect(await failureOf(ask(model))).toMatchObject(expected);
  });

  test('a refused connection is retried', async () => {
    const { server, model } = await setUp(format);
    server[Symbol.dispose]();
    expect(await failureOf(ask(model))).toMatchObject({ code: 'model_unreachable', retryable: true });
  });
});

test('the Messages API gets three cache markers, and a thinking budget if it knows no effort', async () => {
  const { server, model, sent } = await setUp('messages');
  server.replies(fail(400, 'adaptive thinking is not supported on this model'), bash('a'));
  const reply = await ask(model);
  await ask(model, [TASK, ...round(reply), ...round(reply, 'b')]);
  expect(server.requests).toHaveLength(3);
  expect(sent().match(/cache_control/g)).toHaveLength(3);
  expect(sent()).toContain('budget_tokens');
});

test('the Messages API does not carry its key after a redirect', async () => {
  const { server, model } = await setUp('messages');
  using elsewhere = await startOtherFormat('messages');
  server.replies(fail(307, 'Moved', { location: `${elsewhere.url}/messages` }));
  const message = expect.stringContaining('307');
  expect(await failureOf(ask(model))).toMatchObject({ code: 'model_request_refused', message });
  expect(elsewhere.requests).toEqual([]);
});
