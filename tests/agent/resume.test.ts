import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { workflowIdOf } from '../../core/runs/active-run.ts';
import { restartLostFollowUps } from '../../core/runs/follow-ups.ts';
import { startReceiver } from '../automations/support.ts';
import { expectNoGapOrRepeat, gate } from '../support/gates.ts';
import { bash, call, calls, hold, say } from '../support/scripted-model.ts';
import { testWithStack, type Stack } from '../support/stack.ts';
import { answerAndExpectOnce, castWaiting, resultsIn, startWaiting } from './waiting.ts';

const test = testWithStack({ own: true });

const WEEK = 7 * 86_400;

/** When the timer that Temporal holds for the run will fire, in milliseconds. */
async function timerOf({ db, temporal }: Stack, runId: string) {
  const run = await db.selectFrom('runs').selectAll().where('id', '=', runId).executeTakeFirstOrThrow();
  const { events } = await temporal.workflow.getHandle(workflowIdOf(run)).fetchHistory();
  const { eventTime, timerStartedEventAttributes } = events!.findLast((event) => event.timerStartedEventAttributes)!;
  return 1000 * (Number(eventTime!.seconds) + Number(timerStartedEventAttributes!.startToFireTimeout!.seconds));
}

async function expectAsleep(stack: Stack, runId: string, until: string) {
  await expect.poll(async () => Math.abs((await timerOf(stack, runId)) - Date.parse(until))).toBeLessThan(4000);
  expect(await stack.client.runs.get(runId)).toMatchObject({ status: 'running', waitingOn: 'timer' });
}

test('runs that are stopped or terminated, and resumed, wait for the same things again', async ({ stack, model }) => {
  const { client } = stack;
  const requestsOf = castWaiting(model, 'stopped', WEEK);
  const { waits, runs } = await startWaiting(stack);
  const all = Object.values(waits.runIds);
  for (const id of all) await client.runs.stop(id);
  await Promise.all(Object.values(runs).map((run) => run.ended()));
  expect(runs.asking.results()).toEqual([expect.stringMatching(/^Interrupted/)]);
  const answer = { callId: waits.callId, text: 'Too early' };
  await expect(client.runs.answer(runs.asking.runId, answer)).rejects.toThrow('no open question');
  await expect(client.approvals.approve(waits.approvalIds[0]!)).rejects.toThrow('already withdrawn');

  for (const id of all) await client.runs.resume(id);
  const lead = stack.temporal.workflow.getHandle(`${runs.lead.runId}~1`);
  await expect.poll(async () => (await lead.describe()).raw.pendingChildren).toHaveLength(1);
  await lead.terminate();
  expect(await client.runs.result(runs.lead.runId)).toMatchObject({ code: 'workflow_terminated' });
  await client.runs.resume(runs.lead.runId);

  await expectAsleep(stack, runs.sleeping.runId, waits.until);
  const { events } = await client.conversations.history(runs.asking.conversationId);
  expect(events.slice(-2)).toMatchObject([
    { type: 'run.resumed', callIds: [waits.callId] },
    { type: 'question.asked', callId: waits.callId, choices: ['This', 'That'] },
  ]);
  await answerAndExpectOnce(client, waits, requestsOf);

  const { conversationId } = await client.conversations.fork(
    ((await client.runs.result(runs.asking.runId)) as { messageId: string }).messageId,
  );
  await stack.run('Again', { conversationId });
  expect(resultsIn(requestsOf('asking').at(-1)!)).toEqual(['That']);
});

test('a message in place of a resume leaves the waits ended', async ({ stack, model }) => {
  model.replies(call('ask_user', { question: 'Which?' }), say('Fine'));
  const run = await stack.start('go');
  await run.until('question.asked');
  await stack.client.runs.stop(run.runId);
  await run.ended();
  await stack.run('Never mind', { conversationId: run.conversationId });
  expect(resultsIn(model.requests[1]!)).toEqual([expect.stringMatching(/^Interrupted/)]);
  await expect(stack.client.runs.resume(run.runId)).rejects.toThrow('has moved on');
});

test('a resume does not run what was to follow a command that the stop killed', async ({ stack, model }) => {
  await stack.client.policy.set('workspace', { commands: [{ match: 'tee *', action: 'confirm' }] });
  model.replies(calls(bash('echo waiting | tee built; sleep 600'), bash('echo now | tee shipped')), say('done'));
  const run = await stack.start('go');
  await expect.poll(() => run.all('approval.requested')).toHaveLength(2);
  for (const { approvalId } of run.all('approval.requested')) await stack.client.approvals.approve(approvalId);
  await run.until('message.delta', ({ text }) => text.includes('waiting'));
  await stack.client.runs.stop(run.runId);
  await run.ended();
  await stack.client.runs.resume(run.runId);
  await stack.client.runs.result(run.runId);
  expect(resultsIn(model.requests[1]!)).toEqual([
    expect.stringContaining('stopped'),
    expect.stringMatching(/^Not run/),
  ]);
});

test("with Temporal's folder lost, every run, job, delivery, purge and schedule goes on by itself, and nothing is done twice", async ({
  stack,
  model,
}) => {
  const { client } = stack;
  const [pause, reply] = [gate('temporal-is-back'), hold('Half ', 'written')];
  const requestsOf = castWaiting(model, 'lost', WEEK, {
    command: [bash(`echo once >> command; ${pause.wait}; cat command`)],
    writing: [reply],
  });
  const [untitled, deleted] = [await stack.run('untitled'), await stack.run('deleted')];
  const { waits, runs } = await startWaiting(stack);
  const [command, writing] = [await stack.start('command'), await stack.start('writing')];
  await Promise.all([pause.reached(command), writing.until('message.delta')]);
  const at = new Date(Date.now() + 4000).toISOString();
  const schedule = await client.schedules.create({ name: 'Soon', prompt: 'scheduled', at });
  await expect.poll(() => stack.temporal.schedule.getHandle(schedule.id).describe()).toBeDefined();

  using receiver = await startReceiver(500);
  await receiver.admit(client);
  await client.webhooks.create({ name: 'retried', url: receiver.url, events: [] });
  await client.webhooks.test('retried');
  await expect.poll(async () => (await client.webhooks.deliveries('retried')).items[0]!.attempts).not.toEqual([]);

  stack.freeze('worker');
  await client.conversations.delete(deleted.conversationId);
  const { sandboxId } = await client.conversations.get(command.conversationId);
  const saving = client.sandboxes.operate(sandboxId, { kind: 'save' });
  const operations = stack.db.selectFrom('sandboxOperations').select('id').where('status', '=', 'pending');
  await expect
    .poll(async () => stack.temporal.workflow.getHandle((await operations.executeTakeFirstOrThrow()).id).describe())
    .toBeDefined();

  rmSync(join(stack.home, 'temporal'), { recursive: true });
  await stack.kill('temporal');
  stack.thaw('worker');
  await stack.untilHealthy();

  const conversation = stack.db.selectFrom('conversations').select('titleSource');
  await expect.poll(() => conversation.where('id', '=', deleted.conversationId).execute()).toEqual([]);
  await expect.poll(() => client.webhooks.get('retried')).toMatchObject({ last: { status: 'delivered' } });
  // As if its title and its indexing had been under way. A worker looks for those only every ten minutes.
  const { conversationId } = untitled;
  await stack.db.updateTable('conversations').set({ titleSource: 'task' }).where('id', '=', conversationId).execute();
  await stack.db.deleteFrom('passages').where('conversationId', '=', conversationId).execute();
  const outbox = { flush() {}, async sweep() {} };
  for (const chore of restartLostFollowUps({ db: stack.db, outbox })) await chore.run();
  await expect.poll(() => conversation.where('id', '=', conversationId).execute()).toEqual([{ titleSource: 'model' }]);
  const passages = stack.db.selectFrom('passages').select('kind').where('conversationId', '=', conversationId);
  await expect.poll(() => passages.execute()).toContainEqual({ kind: 'task' });

  await expectAsleep(stack, runs.sleeping.runId, waits.until);
  await Promise.all([writing.until('run.resumed'), saving]);
  reply.release();
  await pause.open(stack, command);
  await answerAndExpectOnce(client, waits, requestsOf);
  expect(await writing.ended()).toMatchObject({ text: 'Half written' });
  await command.until('run.completed');
  expect(command.results()).toEqual(['waiting\nonce\n']);
  for (const run of [runs.gated, runs.asking, runs.lead]) {
    await run.until('run.completed');
    expectNoGapOrRepeat(run);
  }
  await expect
    .poll(async () => (await client.schedules.history(schedule.id)).items)
    .toMatchObject([{ status: 'completed' }]);
});
