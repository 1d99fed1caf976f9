import { expect, vi } from 'vitest';
import { cast } from '../agent/support.ts';
import { testWithStack, type Stack } from '../support/stack.ts';
import { historyOf, PATIENT, sendEvent, startReceiver } from './support.ts';

const test = testWithStack({ ownServices: true });

const runsOf = ({ db }: Stack, trigger: 'schedule' | 'trigger') =>
  db.selectFrom('runs').select(['id', 'status']).where('trigger', '=', trigger).orderBy('id').execute();

test('a schedule fires across a full restart, none lost and none doubled, and a delivery is not lost', async ({
  stack,
  model,
}) => {
  const { client } = stack;
  cast(model, {});
  using receiver = await startReceiver(0);
  await receiver.admit(client);
  await client.webhooks.create({ name: 'slow', url: receiver.url });
  const schedule = await client.schedules.create({
    name: 'beat',
    prompt: 'Beat',
    every: '4s',
    catchUp: 'all',
    overlap: 'allow',
  });
  const lastTime = async () => Date.parse((await historyOf(client, schedule)).at(-1)?.at ?? '1970');
  await expect.poll(lastTime, PATIENT).toBeGreaterThan(0);
  const delivery = await client.webhooks.test('slow');
  await vi.waitUntil(() => receiver.received.length > 0, PATIENT);

  await stack.kill('supervisor', 'worker', 'api', 'temporal', 'postgres', 'minio');
  const killedAt = Date.now();
  await vi.waitUntil(() => Date.now() > killedAt + 4000, PATIENT);
  await stack.up();
  await expect.poll(lastTime, PATIENT).toBeGreaterThan(Date.now());
  // Its next time is then far off, and nothing that has come is skipped as a pause would.
  await client.schedules.change('beat', { ...schedule.definition, every: '1d' });

  const unfinished = async () => (await historyOf(client, schedule)).filter(({ status }) => status !== 'completed');
  await expect.poll(unfinished, PATIENT).toEqual([]);
  const history = await historyOf(client, schedule);
  expect(history.map(({ at }) => Date.parse(at))).toEqual(
    history.map((_, index) => Date.parse(schedule.nextAt!) + index * 4000),
  );
  expect((await runsOf(stack, 'schedule')).map(({ id }): string => id).sort()).toEqual(
    history.map(({ runId }) => runId!).sort(),
  );
  await expect.poll(() => client.webhooks.get('slow'), PATIENT).toMatchObject({ last: { status: 'delivered' } });
  expect(new Set(receiver.received.map(({ headers }) => headers['webhook-id']))).toEqual(new Set([delivery.id]));
});

test('500 events, a fifth of them repeats, sent while the API and the worker are killed, start one run each', async ({
  stack,
  model,
}) => {
  const { client, db } = stack;
  cast(model, {});
  const trigger = await client.triggers.create({ name: 'flood', prompt: 'Event {{body.number}}.' });
  const numbers = Array.from({ length: 400 }, (_, number) => number);
  const toSend = numbers.flatMap((number) => (number % 4 === 3 ? [number, Math.floor(number / 2)] : [number]));
  const receipts = new Map<number, string>();
  let unanswered = 0;

  /** As a sender would: again and again, until a 2xx. */
  async function deliver(number: number) {
    const receipt = await vi.waitUntil(async () => {
      const answer = sendEvent(trigger, { number }, { id: `event-${number}` });
      const json = await answer.then((response) => response.ok && response.json()).catch(() => false);
      if (!json) unanswered++;
      return json;
    }, PATIENT);
    expect(receipt.id).toBe(receipts.get(number) ?? receipt.id);
    receipts.set(number, receipt.id);
  }

  for (const part of [toSend.slice(0, 250), toSend.slice(250)]) {
    const started = (await runsOf(stack, 'trigger')).length;
    const sender = async () => {
      for (let number; (number = part.shift()) !== undefined;) {
        if (part.length === 100) {
          await expect.poll(async () => (await runsOf(stack, 'trigger')).length, PATIENT).toBeGreaterThan(started);
          await stack.kill('api', 'worker');
        }
        await deliver(number);
      }
    };
    await Promise.all(Array.from({ length: 8 }, sender));
    await stack.untilHealthy();
  }
  expect(toSend).toHaveLength(500);
  expect(unanswered).toBeGreaterThan(0);

  const completed = async () => (await runsOf(stack, 'trigger')).filter(({ status }) => status === 'completed').length;
  await expect.poll(completed, { timeout: 300_000, interval: 500 }).toBe(400);
  expect(await runsOf(stack, 'trigger')).toHaveLength(400);
  const tasks = await db
    .selectFrom('messages')
    .select('text')
    .where('role', '=', 'user')
    .where('text', 'like', 'Event %')
    .execute();
  expect(tasks.map(({ text }) => Number.parseInt(text.slice(6), 10)).sort((a, b) => a - b)).toEqual(numbers);
  expect((await historyOf(client, trigger)).map(({ id }) => id).sort()).toEqual([...receipts.values()].sort());
}, 480_000);
