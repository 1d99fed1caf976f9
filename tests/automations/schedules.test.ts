import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { pino } from 'pino';
import { expect } from 'vitest';
import type { Schedule, ScheduleInput } from '../../client/index.ts';
import { fireSchedule } from '../../core/automations/fire-schedule.ts';
import { sweepLogs } from '../../core/automations/sweep-logs.ts';
import { listActiveInTemporal, requestSync } from '../../core/automations/temporal-sync.ts';
import { listTimes } from '../../core/automations/timing.ts';
import { loadConfig } from '../../core/platform/config.ts';
import { cast, taskOf, toolsOf } from '../agent/support.ts';
import { startMailServer } from '../support/mail.ts';
import { bash, call, fail, say } from '../support/scripted-model.ts';
import { testWithStack, type Stack } from '../support/stack.ts';
import { addMember } from '../support/team.ts';
import { historyOf, NEVER, PATIENT, untilStatuses } from './support.ts';

const { mails, SMTP_URL } = await startMailServer();
const test = testWithStack({ env: { SMTP_URL } });

const [HOUR, DAY] = [3_600_000, 86_400_000];
const WAITS = [call('sleep', { seconds: 600 })];

const create = (stack: Stack, name: string, more: Partial<ScheduleInput>, client = stack.client) =>
  client.schedules.create({ name, prompt: name, ...more });
const mailsAbout = (name: string) =>
  mails.filter(({ body }) => body.includes(`schedule ${name} was`)).map(({ to }) => to);

/** As Temporal would, at a time of the test's choosing. */
function wake({ db }: Stack, { id }: Schedule, time: string | number) {
  const outbox = { flush() {}, async sweep() {} };
  const deps = { db, outbox, config: loadConfig({}), log: pino({ level: 'silent' }) };
  return fireSchedule(deps, { scheduleId: id, time: new Date(time).getTime() });
}

async function setNextTime({ db }: Stack, { id }: Schedule, time: string | number) {
  await db
    .updateTable('automations')
    .set({ nextAt: new Date(time) })
    .where('id', '=', id)
    .execute();
}

async function untilSynced({ db }: Stack) {
  await expect.poll(() => db.selectFrom('scheduleSyncs').selectAll().execute(), PATIENT).toEqual([]);
}

async function temporalTimes(stack: Stack, { id }: Schedule, from: number, to: number) {
  await untilSynced(stack);
  const stamp = (time: number) => ({ seconds: Math.floor(time / 1000) as never });
  const range = { namespace: 'default', scheduleId: id, startTime: stamp(from), endTime: stamp(to) };
  const { startTime } = await stack.temporal.workflowService.listScheduleMatchingTimes(range);
  return startTime.map(({ seconds }) => new Date(Number(seconds) * 1000));
}

test('Temporal wakes it at each time, and each run has a conversation of its own', async ({ stack, model }) => {
  const { client, temporal } = stack;
  cast(model, {});
  const schedule = await create(stack, 'often', { every: '2s', overlap: 'allow', catchUp: 'all' });
  const completed = async () => (await historyOf(client, schedule)).filter(({ status }) => status === 'completed');
  await expect.poll(async () => (await completed()).length, PATIENT).toBeGreaterThan(1);
  await client.schedules.pause('often');

  const [first, second] = await completed();
  expect(first!.conversationId).not.toBe(second!.conversationId);
  expect(await client.runs.get(first!.runId!)).toMatchObject({ trigger: 'schedule', memberId: schedule.ownerId });
  expect(taskOf(model.requests[0]!)).toMatch(/^often\n\n\(From the schedule "often", for \d{4}-/);
  await untilSynced(stack);
  const { state, info } = await temporal.schedule.getHandle(schedule.id).describe();
  expect(state.paused).toBe(true);
  expect(info.recentActions.map(({ scheduledAt }) => (scheduledAt.getTime() - Date.parse(first!.at)) % 2000)).toContain(
    0,
  );

  await client.schedules.delete('often');
  await untilSynced(stack);
  await expect(temporal.schedule.getHandle(schedule.id).describe()).rejects.toThrow(/not found|completed/);
  const audit = await client.audit.list({ target: schedule.id });
  expect(audit.items.map(({ action }) => action)).toEqual(['schedule.deleted', 'schedule.paused', 'schedule.created']);
});

test.for(['0 9 1 * 1', '15 8 L * *', '0 9 * * 5L', '0 0 * 2,3 SUN'])(
  'Temporal knows every time of %s',
  async (cron, { stack }) => {
    const schedule = await create(stack, cron, { cron, timezone: 'asia/kolkata' });
    const ours = listTimes(schedule.definition, new Date(schedule.nextAt!), 12);
    const theirs = await temporalTimes(stack, schedule, ours[0]!.getTime() - 1000, ours.at(-1)!.getTime());
    expect(theirs).toEqual(cron.includes('L') ? expect.arrayContaining(ours) : ours);
    await stack.client.schedules.delete(schedule.id);
  },
);

test.for([
  ['spring', '2031-03-29T01:30Z', ['03-29T01:30', '03-30T01:30', '03-31T00:30']],
  ['autumn', '2031-10-25T00:30Z', ['10-25T00:30', '10-26T00:30', '10-27T01:30']],
] as const)(
  "daily at 02:30 runs once a day on Temporal's wakings in %s",
  async ([season, start, expected], { stack, model }) => {
    cast(model, {});
    const schedule = await create(stack, season, { cron: '30 2 * * *', timezone: 'Europe/Berlin', overlap: 'allow' });
    await setNextTime(stack, schedule, start);
    for (let day = Date.parse(start) - 12 * HOUR; day < Date.parse(start) + 2 * DAY; day += DAY) {
      for (const time of await temporalTimes(stack, schedule, day, day + DAY)) {
        await Promise.all([wake(stack, schedule, time.getTime()), wake(stack, schedule, time.getTime())]);
      }
    }
    const history = await untilStatuses(stack.client, schedule, ['completed', 'completed', 'completed']);
    expect(history.map(({ at }) => at.slice(5, 16))).toEqual(expected);
  },
);

test.for([
  ['latest', 1],
  ['none', 0],
  ['all', 50],
] as const)('after a week of downtime, catching up on %s makes %i', async ([catchUp, count], { stack, model }) => {
  cast(model, { [catchUp]: WAITS });
  const schedule = await create(stack, catchUp, { every: '1h', catchUp });
  const first = Date.parse(schedule.nextAt!) - 7 * DAY - 1.5 * HOUR;
  await setNextTime(stack, schedule, first);
  await expect.poll(async () => (await historyOf(stack.client, schedule)).length, PATIENT).toBe(count + 1);

  const [missed, ...made] = await historyOf(stack.client, schedule);
  expect(missed).toMatchObject({ status: 'missed', at: new Date(first).toISOString() });
  expect(made.map(({ status }) => status)).toEqual(made.map((_, index) => (index ? 'waiting' : 'started')));
  expect(made.map(({ at }) => Date.parse(at))).toEqual(
    made.map((_, index) => first + 7 * DAY - (count - 1 - index) * HOUR),
  );
  expect(Date.parse((await stack.client.schedules.get(catchUp)).nextAt!)).toBe(first + 7 * DAY + HOUR);
  await stack.client.schedules.delete(catchUp);
});

test.for([
  ['skip', ['started', 'skipped'], ['stopped', 'skipped']],
  ['queue', ['started', 'waiting'], ['stopped', 'started']],
  ['allow', ['started', 'started'], ['stopped', 'started']],
  ['replace', ['stopped', 'started'], ['stopped', 'started']],
] as const)('overlap %s is judged on the run', async ([overlap, during, after], { stack, model }) => {
  cast(model, { [overlap]: WAITS });
  const schedule = await create(stack, overlap, { every: '1d', overlap });
  await wake(stack, schedule, schedule.nextAt!);
  await wake(stack, schedule, Date.parse(schedule.nextAt!) + DAY);
  const [first] = await untilStatuses(stack.client, schedule, [...during]);
  await stack.client.runs.stop(first!.runId!);
  await untilStatuses(stack.client, schedule, [...after]);
});

test('one time fires once, and a continued conversation that is deleted gives way to a new one', async ({
  stack,
  model,
}) => {
  const { client } = stack;
  cast(model, {});
  const schedule = await create(stack, 'diary', { ...NEVER, conversation: 'continue' });
  await wake(stack, schedule, schedule.nextAt!);
  await wake(stack, schedule, Date.parse(schedule.nextAt!) + DAY);
  const [first] = await untilStatuses(client, schedule, ['completed']);
  expect(await client.schedules.get('diary')).toMatchObject({ status: 'finished', nextAt: null });
  expect(await client.schedules.run('diary')).toMatchObject({ manual: true, conversationId: first!.conversationId });
  await untilStatuses(client, schedule, ['completed', 'completed']);

  await client.conversations.delete(first!.conversationId!);
  const fresh = await client.schedules.run('diary');
  const history = await untilStatuses(client, schedule, ['completed', 'completed', 'completed']);
  expect(history.flatMap(({ conversationId }) => conversationId ?? [])).toEqual([fresh.conversationId]);
});

test('it passes the same gate, and pauses with a notice when it keeps failing', async ({ stack, model }) => {
  const member = await addMember(stack);
  const { client } = member;
  await stack.client.policy.set('workspace', { commands: [{ match: 'shred *', action: 'deny' }] });
  cast(model, { broken: [bash('shred x'), fail(401)] });
  const schedule = await create(stack, 'broken', { every: '1d' }, client);
  for (let count = 0; count < 3; count++) await client.schedules.run('broken');
  const [first] = await untilStatuses(client, schedule, ['failed', 'failed', 'failed']);
  expect(first!.reason).toContain('401');
  const forAdmins = [await historyOf(stack.client, schedule), (await stack.client.schedules.get('broken')).notice];
  expect(forAdmins).toMatchObject([
    [{ reason: null }, { reason: null }, { reason: null }],
    expect.not.stringContaining('401'),
  ]);

  expect(model.lastToolResult()).toContain("the team's policy denies it");
  const notice = expect.stringMatching(/failed 3 times in a row/);
  expect(await client.schedules.get('broken')).toMatchObject({ status: 'paused', pauseReason: 'failing', notice });
  expect(await client.automations.countNotices()).toEqual({ count: 1 });
  await expect.poll(() => mailsAbout('broken'), PATIENT).toEqual([[member.email]]);
  expect(await client.schedules.resume('broken')).toMatchObject({
    status: 'active',
    notice: null,
    nextAt: expect.any(String),
  });
});

test("an admin reads a member's prompt only if it is shared, in a topic of theirs, or taken over after they left", async ({
  stack,
}) => {
  const [member, { client: admin, memberId }] = [await addMember(stack), await addMember(stack, 'admin')];
  const prompt = 'Look for jobs elsewhere';
  const topic = (name: string, participantIds: string[]) => member.client.topics.create({ name, participantIds });
  const [open, closed] = [await topic('open', [memberId]), await topic('closed', [])];
  const tasks = { alone: {}, closed: { topicId: closed.id }, open: { topicId: open.id }, shared: { shared: true } };
  for (const [name, more] of Object.entries(tasks)) {
    await member.client.schedules.create({ name, prompt, every: '1d', ...more });
    await member.client.triggers.create({ name, prompt, ...more });
  }
  for (const automations of [admin.schedules, admin.triggers]) {
    const all = await automations.list();
    expect(all.filter((one) => JSON.stringify(one).includes(prompt)).map(({ name }) => name)).toEqual([
      'open',
      'shared',
    ]);
    expect(JSON.stringify([await automations.pause('alone'), await automations.resume('alone')])).not.toContain(prompt);
    await expect(automations.takeOver('alone')).rejects.toThrow('private to its owner');
    expect(await automations.takeOver('shared')).toMatchObject({ status: 'active', ownerId: memberId });
  }
  expect(await member.client.schedules.get('alone')).toMatchObject({ promptHidden: false, definition: { prompt } });

  await stack.client.members.remove(member.memberId);
  expect(await admin.schedules.get('alone')).toMatchObject({ promptHidden: true });
  expect(await admin.schedules.takeOver('alone')).toMatchObject({ status: 'paused', definition: { prompt } });
  for (const name of Object.keys(tasks)) await Promise.all([admin.schedules.delete(name), admin.triggers.delete(name)]);
});

test('when its owner leaves it pauses, until an admin takes it over', async ({ stack, model }) => {
  cast(model, {});
  const [member, admin] = [await addMember(stack), await addMember(stack, 'admin')];
  const schedule = await create(stack, 'orphan', { every: '1d', conversation: 'continue' }, member.client);
  const before = await member.client.schedules.run('orphan');
  const { schedules } = admin.client;
  expect(await untilStatuses(admin.client, schedule, ['completed'])).toMatchObject([{ conversationId: null }]);
  await expect(schedules.change('orphan', schedule.definition)).rejects.toThrow('Take it over first');
  await expect(schedules.run('orphan')).rejects.toThrow('Take it over first');

  await stack.client.members.remove(member.memberId);
  await expect.poll(() => schedules.get('orphan'), PATIENT).toMatchObject({ pauseReason: 'owner', nextAt: null });
  await expect.poll(() => mailsAbout('orphan'), PATIENT).toEqual([expect.arrayContaining([admin.email])]);
  await expect(schedules.resume('orphan')).rejects.toThrow('Take it over first');
  await schedules.takeOver('orphan');
  expect(await schedules.resume('orphan')).toMatchObject({ status: 'active', ownerId: admin.memberId });
  const after = await schedules.run('orphan');
  expect(after.conversationId).not.toBe(before.conversationId);
  expect(await admin.client.runs.get(after.runId!)).toMatchObject({ memberId: admin.memberId });
});

test("an operator's pause in Temporal is honoured, and a schedule that Temporal lost is put back", async ({
  stack,
  model,
}) => {
  cast(model, {});
  const { client, temporal, db } = stack;
  const [paused, lost] = [await create(stack, 'halted', { every: '1d' }), await create(stack, 'lost', { every: '1d' })];
  await requestSync(db, lost.id);
  await untilSynced(stack);
  await temporal.schedule.getHandle(paused.id).pause();
  await temporal.schedule.getHandle(lost.id).delete();
  for (const schedule of [paused, lost]) await setNextTime(stack, schedule, Date.now() - HOUR);

  await expect
    .poll(() => client.schedules.get('halted'), PATIENT)
    .toMatchObject({ pauseReason: 'operator', last: null });
  await untilStatuses(client, lost, ['completed']);
  await untilSynced(stack);
  expect((await temporal.schedule.getHandle(lost.id).describe()).info.nextActionTimes).not.toEqual([]);

  await db
    .updateTable('firings')
    .set({ at: new Date(0) })
    .where('automationId', '=', lost.id)
    .execute();
  await sweepLogs(db);
  expect(await historyOf(client, lost)).toHaveLength(1);
});

test('in a rush that Temporal has dropped, each runs once, but for one that is paused there', async ({
  stack,
  model,
}) => {
  cast(model, {});
  const { client, temporal, db } = stack;
  const names = Array.from({ length: 21 }, (_, index) => `rush ${index}`);
  const [paused, ...others] = await Promise.all(names.map((name) => create(stack, name, { every: '1d' })));
  await untilSynced(stack);
  await temporal.schedule.getHandle(paused!.id).pause();
  await expect.poll(async () => (await listActiveInTemporal(temporal)).has(paused!.id), PATIENT).toBe(false);
  await db
    .updateTable('automations')
    .set({ nextAt: new Date(Date.now() - HOUR) })
    .where('name', 'in', names)
    .execute();
  for (const schedule of others) await untilStatuses(client, schedule, ['completed']);
  await expect
    .poll(() => client.schedules.get(paused!.id), PATIENT)
    .toMatchObject({ pauseReason: 'operator', last: null });
});

test('the agent makes one after the person confirms, and an unattended run cannot', async ({ stack, model }) => {
  const { client } = await addMember(stack);
  const wanted = { name: 'mondays', prompt: 'multiply', cron: '0 9 * * 1', timezone: 'Europe/Berlin' };
  model.replies(call('create_schedule', { ...wanted, cron: 'Mondays' }), call('create_schedule', wanted), say('Done'));
  const run = await stack.start('Every Monday at nine', {}, client);
  const { approvalId } = await run.until('approval.requested');
  expect(await client.schedules.list()).toEqual([]);
  await expect(stack.client.approvals.approve(approvalId)).rejects.toThrow();
  await client.approvals.approve(approvalId);
  await run.until('run.completed');
  expect(run.results()).toEqual([
    expect.stringContaining('It needs five'),
    expect.stringContaining('09:00 Europe/Berlin'),
  ]);
  expect(await client.schedules.list()).toMatchObject([{ definition: wanted, status: 'active' }]);

  model.replies(call('create_schedule', { ...wanted, name: 'offspring' }), say('Done'));
  await client.schedules.run('mondays');
  await untilStatuses(client, await client.schedules.pause('mondays'), ['completed']);
  expect(toolsOf(model.requests.at(-1)!)).not.toContain('create_schedule');
  expect(model.lastToolResult()).toContain('there is no tool named "create_schedule"');
});

test('one that began in a group gets nothing personal once that conversation is deleted', async ({ stack, model }) => {
  const [{ client }, other] = [await addMember(stack), await addMember(stack)];
  const group = await client.conversations.create({ participantIds: [other.memberId] });
  const wanted = { name: 'together', prompt: 'together', every: '1d', timezone: 'UTC', here: true };
  model.replies(call('create_schedule', wanted), say('Done'));
  const run = await stack.start('Every day, here', { conversationId: group.id }, client);
  await client.approvals.approve((await run.until('approval.requested')).approvalId);
  await run.until('run.completed');
  await client.conversations.delete(group.id);

  cast(model, {});
  await client.schedules.run('together');
  const [firing] = await untilStatuses(client, await client.schedules.get('together'), ['completed']);
  expect(await client.conversations.get(firing!.conversationId!)).toMatchObject({ kind: 'group' });
});

test("the workspace file manages its own, and leaves people's alone", async ({ stack }) => {
  const apply = async (yaml: string) => {
    await writeFile(join(stack.folder, 'workspace.yml'), yaml);
    return stack.cli(['apply', 'workspace.yml'], { env: { HOOK_SECRET: 'whsec_c2VjcmV0LXNlY3JldC1zZWNyZXQ=' } });
  };
  const managed = async () => (await stack.client.schedules.list()).filter(({ fromFile }) => fromFile);
  const made = await stack.cli(['schedules', 'set', 'by hand', '--every', '1d', '--prompt', 'Look', '--json']);
  expect(JSON.parse(made.stdout)).toMatchObject({ status: 'active', fromFile: false });
  const applied = await apply(`
webhooks: [{ name: ops, url: "https://receiver.invalid/", secretFromEnv: HOOK_SECRET }]
triggers: [{ name: alerts, prompt: Look, secretFromEnv: HOOK_SECRET, when: { body.level: [1, 2] } }]
schedules:
  - { name: digest, cron: "0 9 29 2 *", timezone: Europe/Berlin, prompt: Summarise., deliverTo: [{ webhook: ops }] }
  - { name: watch, every: 10d, prompt: Check the deploy queue. }`);
  expect(applied).toMatchObject({ exitCode: 0 });
  const [before, audit] = [await managed(), await stack.client.audit.list({ action: 'schedule' })];
  expect(before.map(({ name }) => name)).toEqual(['digest', 'watch']);

  const { stdout: exported } = await stack.cli(['export']);
  expect(exported).not.toMatch(/whsec_|by hand/);
  expect(await apply(exported)).toMatchObject({ exitCode: 0 });
  expect(await managed()).toEqual(before);
  expect(await stack.client.audit.list({ action: 'schedule' })).toEqual(audit);

  const refused = await apply(
    'schedules: [{ name: a, every: 1d, prompt: b }, { name: c, cron: "0 25 * * *", prompt: d }]',
  );
  expect(refused).toMatchObject({ exitCode: 1, stderr: expect.stringMatching(/schedules\.1: .*25/) });
  expect(await managed()).toEqual(before);
  await apply('schedules: []');
  expect(await managed()).toEqual([]);
  expect((await stack.cli(['schedules'])).stdout).toMatch(/by hand +active .* every 1d/);
});
