import { join } from 'node:path';
import { Client as TemporalClient, Connection } from '@temporalio/client';
import { expect, onTestFinished, vi } from 'vitest';
import { createClient } from '../../client/index.ts';
import { sweepLogs } from '../../core/automations/chores.ts';
import { cast } from '../agent/support.ts';
import { createInstallation } from '../support/installation.ts';
import { hold } from '../support/scripted-model.ts';
import { test, type Stack } from '../support/stack.ts';
import { addMember } from '../support/team.ts';
import { historyOf, NEVER, PATIENT, sendEvent, untilStatuses } from './support.ts';

const [HOUR, DAY] = [3_600_000, 86_400_000];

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
  const { client, workspaceId } = await addWorkspace(stack);
  const schedule = await client.schedules.create({ name: 'old', prompt: 'Look', ...NEVER });
  const trigger = await client.triggers.create({ name: 'old', prompt: 'Look' });
  await client.triggers.pause('old');
  const ago = (days: number) => new Date(Date.now() - days * DAY);
  const firing = ({ id }: { id: string }, days: number, status: 'completed' | 'waiting' = 'completed') => ({
    id: `fir_${id}_${days}`,
    workspaceId,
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
