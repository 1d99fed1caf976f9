import { join } from 'node:path';
import { Client as TemporalClient, Connection } from '@temporalio/client';
import { sql } from 'kysely';
import { expect, onTestFinished, vi } from 'vitest';
import { createClient } from '../../client/index.ts';
import { sweepLogs } from '../../core/automations/sweep-logs.ts';
import { cast } from '../agent/support.ts';
import { createInstallation } from '../support/installation.ts';
import { hold } from '../support/scripted-model.ts';
import { testWithStack, type Stack } from '../support/stack.ts';
import { addMember } from '../support/team.ts';
import { historyOf, NEVER, PATIENT, sendEvent, startReceiver, untilStatuses } from './support.ts';

const test = testWithStack({ own: true });

const [HOUR, DAY] = [3_600_000, 86_400_000];

const SECRET = 'whsec_c2VjcmV0LXNlY3JldC1zZWNyZXQ=';

const addWorkspace = (stack: Stack) => addMember(stack, 'owner', { in: 'another workspace' });

const isInTemporal = (temporal: TemporalClient, { id }: { id: string }) =>
  temporal.schedule
    .getHandle(id)
    .describe()
    .then(
      () => true,
      () => false,
    );

async function setNextTime({ db }: Stack, { id }: { id: string }, time: number) {
  await db
    .updateTable('automations')
    .set({ nextAt: new Date(time) })
    .where('id', '=', id)
    .execute();
}

test('in a paused workspace nothing piles up: events wait, and a schedule catches up as after an outage', async ({
  stack,
  model,
}) => {
  cast(model, {});
  const { client, workspaceId } = await addWorkspace(stack);
  const schedule = await client.schedules.create({ name: 'hourly', prompt: 'Look', every: '1h', overlap: 'allow' });
  const trigger = await client.triggers.create({ name: 'held', prompt: 'Look' });
  await vi.waitUntil(() => isInTemporal(stack.temporal, schedule), PATIENT);
  await stack.client.operations.setPause(workspaceId, true);
  await setNextTime(stack, schedule, Date.now() - 5.5 * HOUR);
  expect((await sendEvent(trigger, {})).status).toBe(202);
  await stack.temporal.schedule.getHandle(schedule.id).trigger();
  const woken = `WorkflowType = 'fireSchedule' and ExecutionStatus = 'Completed'`;
  await expect.poll(async () => (await stack.temporal.workflow.count(woken)).count, PATIENT).toBe(1);

  const elsewhere = await stack.client.triggers.create({ name: 'elsewhere', prompt: 'Look' });
  await sendEvent(elsewhere, {});
  await untilStatuses(stack.client, elsewhere, ['completed']);
  expect(await historyOf(client, schedule)).toEqual([]);
  expect(await historyOf(client, trigger)).toMatchObject([{ status: 'waiting' }]);

  await stack.client.operations.setPause(workspaceId, false);
  await untilStatuses(client, schedule, ['missed', 'completed']);
  await untilStatuses(client, trigger, ['completed']);
});

test("a flood beyond the workspace's places waits in the trigger's log, where it can be discarded", async ({
  stack,
  model,
}) => {
  const { client } = await addWorkspace(stack);
  await client.workspaces.apply({ limits: { runs: 1 } });
  const slow = hold('Working');
  model.respond(() => slow);
  const trigger = await client.triggers.create({ name: 'flood', prompt: 'Look' });
  for (let number = 0; number < 24; number++) await sendEvent(trigger, { number });
  await untilStatuses(client, trigger, [...Array(21).fill('started'), ...Array(3).fill('waiting')]);
  await client.triggers.pause('flood');
  await client.triggers.resume('flood', { discardWaiting: true });
  await untilStatuses(client, trigger, [...Array(21).fill('started'), ...Array(3).fill('skipped')]);
  await client.workspaces.delete((await client.account.me()).workspace.name);
  slow.release();
});

test.for([
  ['schedules', 5000, { prompt: 'Look', ...NEVER }],
  ['triggers', 1000, { prompt: 'Look', secret: SECRET }],
  ['webhooks', 100, { url: 'https://receiver.invalid/', secret: SECRET }],
] as const)('a workspace has room for so many %s: %i', async ([kind, most, fields], { stack }) => {
  const { client, workspaceId } = await addWorkspace(stack);
  const apply = (name: string) => client.workspaces.apply({ [kind]: [{ name, ...fields }] });
  await apply('first');
  const table = sql.table(kind === 'webhooks' ? kind : 'automations');
  await sql`
    insert into ${table}
    select copy.* from ${table} first, generate_series(1, ${sql.lit(most - 2)}) as number, jsonb_populate_record(
      first, jsonb_build_object('id', first.id || number, 'name', number, 'from_file', false)
    ) copy
    where first.workspace_id = ${workspaceId}
  `.execute(stack.db);

  const racing = await Promise.allSettled(
    ['a', 'b', 'c'].map((name) => client[kind].create({ name, ...fields } as never)),
  );
  const refusal = `The workspace has ${most.toLocaleString('en')} ${kind}, which is the limit.`;
  expect(racing.flatMap((one) => (one.status === 'rejected' ? [one.reason.message] : []))).toEqual([
    expect.stringContaining(refusal),
    expect.stringContaining(refusal),
  ]);
  await apply('in its place');
  expect(await client[kind].get('in its place')).toMatchObject({ status: 'active' });
  await sql`delete from ${table} where workspace_id = ${workspaceId}`.execute(stack.db);
});

test('with two workers, each time and each event has one run, and each result one delivery', async ({
  stack,
  model,
}) => {
  cast(model, {});
  const { PERDURE_HOME: _home, ...settings } = stack.env;
  await using other = createInstallation({ ...settings, ...stack.connections, PERDURE_PUBLIC_URL: stack.url });
  await other.spawnCli(['worker']).untilLine('The worker is ready');
  const { client, workspaceId } = await addWorkspace(stack);
  using receiver = await startReceiver();
  await receiver.admit(client);
  await client.webhooks.create({ name: 'results', url: receiver.url });
  const task = { prompt: 'Look', deliverTo: [{ webhook: 'results' }] };
  const beat = await client.schedules.create({ ...task, name: 'beat', every: '2s', catchUp: 'all', overlap: 'allow' });
  const late = await client.schedules.create({ ...task, name: 'late', every: '1h', catchUp: 'all' });
  const [beside, inTurn] = [
    await client.triggers.create({ ...task, name: 'beside' }),
    await client.triggers.create({ ...task, name: 'in turn', conversation: 'continue' }),
  ];
  // Temporal does not wake this one, so both workers find it overdue.
  await setNextTime(stack, late, Date.now() - 2.5 * HOUR);
  const events = [...Array(12).fill(beside), ...Array(4).fill(inTurn)];
  await Promise.all([...events.entries(), ...events.entries()].map(([id, to]) => sendEvent(to, {}, { id: `${id}` })));
  await expect.poll(async () => (await historyOf(client, beat)).length, PATIENT).toBeGreaterThan(2);
  await client.schedules.change('beat', { ...beat.definition, every: '1d' });

  const times = (await historyOf(client, beat)).map(({ at }) => Date.parse(at));
  expect(times).toEqual(times.map((_, index) => Date.parse(beat.nextAt!) + index * 2000));
  const counts = [
    [beat, times.length],
    [late, 3],
    [beside, 12],
    [inTurn, 4],
  ] as const;
  const firings = [];
  for (const [one, count] of counts)
    firings.push(...(await untilStatuses(client, one, Array(count).fill('completed'))));
  expect(new Set(firings.slice(-4).map(({ conversationId }) => conversationId)).size).toBe(1);
  const runs = await stack.db.selectFrom('runs').select('id').where('workspaceId', '=', workspaceId).execute();
  const runIds = firings.map(({ runId }) => runId!).sort();
  expect(runs.map(({ id }): string => id).sort()).toEqual(runIds);
  const deliveries = async () => (await client.webhooks.deliveries('results', { limit: 200 })).items;
  await expect.poll(async () => (await deliveries()).every(({ status }) => status === 'delivered'), PATIENT).toBe(true);
  expect(receiver.received.map(({ body }) => String(JSON.parse(body).data.runId)).sort()).toEqual(runIds);
});

test("a deleted workspace's schedules leave Temporal, and its triggers take no event", async ({ stack }) => {
  const { client } = await addWorkspace(stack);
  const schedule = await client.schedules.create({ name: 'later', prompt: 'Look', ...NEVER });
  const trigger = await client.triggers.create({ name: 'closing', prompt: 'Look' });
  await vi.waitUntil(() => isInTemporal(stack.temporal, schedule), PATIENT);
  await client.workspaces.delete((await client.account.me()).workspace.name);
  expect((await sendEvent(trigger, {})).status).toBe(404);
  await expect.poll(() => isInTemporal(stack.temporal, schedule), PATIENT).toBe(false);
});

test('a schedule that only Temporal knows is removed at its next waking', async ({ stack }) => {
  const schedule = await stack.client.schedules.create({ name: 'stray', prompt: 'Look', ...NEVER });
  await expect.poll(() => stack.db.selectFrom('scheduleSyncs').selectAll().execute(), PATIENT).toEqual([]);
  await stack.db.deleteFrom('automations').where('id', '=', schedule.id).execute();
  await stack.temporal.schedule.getHandle(schedule.id).trigger();
  await expect.poll(() => isInTemporal(stack.temporal, schedule), PATIENT).toBe(false);
});

test("logs are kept for 30 days, events no longer than conversations, and a schedule's last 100 times for good", async ({
  stack,
}) => {
  const { db } = stack;
  const { client, workspaceId, memberId } = await addWorkspace(stack);
  const schedule = await client.schedules.create({ name: 'old', prompt: 'Look', ...NEVER });
  const trigger = await client.triggers.create({ name: 'old', prompt: 'Look' });
  await client.triggers.pause('old');
  const ago = (days: number) => new Date(Date.now() - days * DAY);
  const firing = ({ id }: { id: string }, days: number, status: 'completed' | 'waiting' = 'completed') => ({
    id: `fir_${id}_${days}`,
    workspaceId,
    memberId,
    automationId: id,
    at: ago(days),
    status,
  });
  const monthly = Array.from({ length: 105 }, (_, month) => firing(schedule, 30 * month + 1));
  const events = [firing(trigger, 40, 'waiting'), ...[31, 10, 1].map((days) => firing(trigger, days))];
  await db
    .insertInto('firings')
    .values([...monthly, ...events])
    .execute();
  await client.webhooks.create({ name: 'old', url: 'https://receiver.invalid/' });
  await client.webhooks.pause('old');
  const [stale, fresh] = [await client.webhooks.test('old'), await client.webhooks.test('old')];
  await db
    .updateTable('webhookDeliveries')
    .set({ createdAt: ago(31) })
    .where('id', '=', stale.id)
    .execute();
  const agesOf = async (automation: { id: string }) =>
    (await historyOf(client, automation)).map(({ at }) => Math.round((Date.now() - Date.parse(at)) / DAY));

  await sweepLogs(db);
  expect(await agesOf(schedule)).toEqual(Array.from({ length: 100 }, (_, index) => 30 * (99 - index) + 1));
  expect(await agesOf(trigger)).toEqual([40, 10, 1]);
  expect((await client.webhooks.deliveries('old')).items).toMatchObject([{ id: fresh.id }]);
  await client.workspaces.apply({ retention: { conversationDays: 7 } });
  await sweepLogs(db);
  expect(await agesOf(trigger)).toEqual([40, 1]);
});

test('a restore puts schedules back into Temporal, and repeats nothing that may have run since the backup', async ({
  stack,
  model,
}) => {
  cast(model, {});
  const { client: before, workspaceId, key } = await addWorkspace(stack);
  const schedule = await before.schedules.create({ name: 'daily', prompt: 'Look', every: '1d', catchUp: 'all' });
  const [busy, idle] = [
    await before.triggers.create({ name: 'busy', prompt: 'Look' }),
    await before.triggers.create({ name: 'idle', prompt: 'Look' }),
  ];
  await vi.waitUntil(() => isInTemporal(stack.temporal, schedule), PATIENT);
  // Holds the event and the times back until the backup has been taken.
  await stack.client.operations.setPause(workspaceId, true);
  await sendEvent(busy, {});
  await setNextTime(stack, schedule, Date.parse(schedule.nextAt!) - 3 * DAY);
  const folder = join(stack.folder, 'backup');
  expect(await stack.cli(['backup', folder, '--include-keys'])).toMatchObject({ exitCode: 0 });

  await using target = createInstallation({ OPENAI_BASE_URL: model.url, PERDURE_MODEL: 'scripted' });
  expect(await target.cli(['restore', folder])).toMatchObject({ exitCode: 0 });
  await target.up();
  await createClient({ url: target.url, token: target.token }).operations.setPause(workspaceId, false);
  const client = createClient({ url: target.url, token: key });
  const temporal = new TemporalClient({ connection: Connection.lazy({ address: target.temporalAddress }) });
  onTestFinished(() => temporal.connection.close());
  await vi.waitUntil(() => isInTemporal(temporal, schedule), PATIENT);
  const { info } = await temporal.schedule.getHandle(schedule.id).describe();
  expect(info.nextActionTimes[0]).toEqual(new Date(schedule.nextAt!));

  await sendEvent({ ...(await client.triggers.get('idle')), secret: idle.secret }, {});
  await untilStatuses(client, idle, ['completed']);
  expect(await client.schedules.get('daily')).toMatchObject({ status: 'active', nextAt: schedule.nextAt });
  expect(await historyOf(client, schedule)).toMatchObject([{ status: 'missed' }]);
  expect(await client.triggers.get('busy')).toMatchObject({ pauseReason: 'restore', last: { status: 'waiting' } });
  await client.triggers.resume('busy');
  await untilStatuses(client, busy, ['completed']);
}, 300_000);
