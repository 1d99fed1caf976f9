import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { historyToJSON } from '@temporalio/common/proto-utils';
import { Worker } from '@temporalio/worker';
import { expect, vi } from 'vitest';
import * as background from '../../workflows/background.ts';
import * as workflows from '../../workflows/index.ts';
import { cast, delegate } from '../agent/support.ts';
import { replayer } from '../support/replay.ts';
import { bash, call, calls, fail } from '../support/scripted-model.ts';
import { testWithStack } from '../support/stack.ts';

const test = testWithStack({ own: true });

const FIXTURES = join(import.meta.dirname, 'fixtures');
/** Set it to a release's version to keep the histories below. Those of a release are never recorded again. */
const RECORD_AS = process.env.PERDURE_TEST_RECORD;
/** No release has these yet, so none has recorded them. */
const UNRELEASED = Object.keys(background);

function withoutMachine(key: string, value: unknown) {
  if (key === 'stackTrace') return undefined;
  return typeof value === 'string' ? value.replaceAll(/\d+@[\w.-]+/g, 'worker') : value;
}

test('every workflow replays from the history that it has just written', async ({ stack, model }) => {
  const { client } = stack;
  await client.policy.set('workspace', { commands: [{ match: 'touch *', action: 'confirm', expiresAfter: '1h' }] });
  cast(model, {
    everything: [
      calls(bash('touch a'), delegate('helper'), call('ask_user', { question: 'Which?' })),
      call('sleep', { seconds: 0.2 }),
      bash('seq 100000'),
    ],
    helper: [call('glob', { pattern: '*' })],
    stopped: [bash('echo waiting; sleep 600')],
    terminated: [call('sleep', { seconds: 600 })],
    failed: [fail(401)],
  });
  const upload = await client.files.upload('input.txt', new Blob(['text']));
  const run = await stack.start('everything', { uploadIds: [upload.id] });
  await client.runs.answer(run.runId, { callId: (await run.until('question.asked')).callId, text: 'That' });
  await client.approvals.approve((await run.until('approval.requested')).approvalId);
  await run.until('run.completed');
  await client.agent.compact(run.conversationId);
  await stack.run('more', { conversationId: run.conversationId });
  const [stopped, terminated, failed] = await Promise.all(
    ['stopped', 'terminated', 'failed'].map((task) => stack.start(task)),
  );
  await Promise.all([stopped!.until('message.delta'), terminated!.until('sleep.started')]);
  await client.runs.stop(stopped!.runId);
  await stack.temporal.workflow.getHandle(terminated!.runId).terminate();
  await Promise.all([stopped!.ended(), terminated!.ended(), failed!.ended()]);
  const { id: scheduleId } = await client.schedules.create({ name: 'Later', prompt: 'Look', at: '2099-01-01T00:00' });
  await vi.waitFor(() => stack.temporal.schedule.getHandle(scheduleId).trigger(), { timeout: 90_000 });
  await expect.poll(async () => (await stack.temporal.workflow.count(`WorkflowType = 'fireSchedule'`)).count).toBe(1);
  await client.sandboxes.operate((await client.sandboxes.list())[0]!.id, { kind: 'recycle' });
  for (const type of Object.keys(background))
    await stack.temporal.workflow.execute(type, { workflowId: type, taskQueue: 'perdure', args: [{ id: 'none' }] });
  await expect.poll(async () => (await stack.temporal.workflow.count(`ExecutionStatus = 'Running'`)).count).toBe(0);

  const executions = (await Array.fromAsync(stack.temporal.workflow.list())).reverse();
  expect(new Set(executions.map(({ type }) => type))).toEqual(new Set(Object.keys(workflows)));
  for (const [index, { type, workflowId, runId }] of executions.entries()) {
    const history = await stack.temporal.workflow.getHandle(workflowId, runId).fetchHistory();
    await Worker.runReplayHistory(replayer, history, workflowId);
    if (!RECORD_AS) continue;
    const json = JSON.stringify({ workflowId, history: JSON.parse(historyToJSON(history)) }, withoutMachine);
    mkdirSync(join(FIXTURES, RECORD_AS), { recursive: true });
    writeFileSync(join(FIXTURES, RECORD_AS, `${type}-${index}.json`), `${json}\n`);
  }
});

test('the recorded histories replay on the current workflows', async () => {
  const files = readdirSync(FIXTURES, { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.json'));
  const recorded = files.map((name) => JSON.parse(readFileSync(join(FIXTURES, name), 'utf8')));
  const results = await Array.fromAsync(Worker.runReplayHistories(replayer, recorded));
  expect(results.filter(({ error }) => error)).toEqual([]);
  const types = recorded.map(
    ({ history }) => history.events[0].workflowExecutionStartedEventAttributes.workflowType.name,
  );
  expect(new Set([...types, ...UNRELEASED])).toEqual(new Set(Object.keys(workflows)));
});
