import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { cast, delegate } from '../agent/support.ts';
import { startTracker } from '../connectors/servers.ts';
import { startGitHost, TOKEN } from '../git/host.ts';
import { addSkill, markdown } from '../skills/support.ts';
import { bash, call, say, type ScriptedModel } from '../support/scripted-model.ts';
import { sendEvent } from '../support/signed-events.ts';
import type { Stack } from '../support/stack.ts';
import { signUp } from '../support/visitor.ts';
import { readEverything } from './reading.ts';

/** What a test needs to know of a sample, beside its backup. */
export interface Sample {
  key: string;
  email: string;
  openRun: { runId: string; approvalId: string };
  reads: Record<string, unknown>;
}

export const OPEN_RUN = [bash('echo before > open.txt'), bash('tee -a open.txt <<< after && cat open.txt')];

/** Uses a little of everything that is stored, and keeps a backup of it with what the API then showed. */
export async function recordSample(stack: Stack, model: ScriptedModel, folder: string): Promise<void> {
  const { client } = stack;
  model.respond(() => say('Ready.'));
  const { email, member } = await signUp(stack.url, client);
  // The network rules that follow close these two, so a restored sample calls neither.
  const host = await startGitHost(client);
  await client.git.connect({ url: host.url, kind: 'github', token: TOKEN });
  using tracker = await startTracker();
  await client.workspaces.apply({
    network: { allow: [tracker.host] },
    connectors: [{ name: 'tracker', url: tracker.url, headers: { 'x-key': 'only-for-this-sample' } }],
  });
  await client.models.addProvider({
    name: 'spare',
    baseUrl: model.url,
    model: 'scripted',
    apiKey: 'only-for-this-sample',
  });
  await client.workspaces.apply({
    models: { default: 'default' },
    channels: [{ name: 'slack', platform: 'slack', enabled: false, botToken: 'xoxb-sample', appToken: 'xapp-sample' }],
    persona: 'You are the analyst of the payments team.',
    policy: { commands: [{ match: 'tee *', action: 'confirm' }] },
    network: { default: 'deny', allow: ['*.example.com'] },
    budget: { runTokens: 2_000_000 },
    roles: [{ name: 'auditor', description: 'Checks figures.' }],
  });
  await client.secrets.set('workspace', 'TOKEN', { value: 'only-for-this-sample', hosts: ['api.example.com'] });
  await client.webhooks.create({ name: 'ops', url: 'https://ops.example.com/hook', events: ['run.failed'] });
  await client.schedules.create({ name: 'later', prompt: 'Look again.', at: '2099-01-01T09:00' });
  const trigger = await client.triggers.create({ name: 'triage', prompt: 'Triage {{body.title}}' });
  await addSkill(client, { 'SKILL.md': markdown('house-style'), 'notes/报告.txt': 'Be brief.' });
  await client.knowledge.add({ name: 'Handbook', text: 'Refunds take five days. 退款需要五天。' });
  const memory = await client.memory.add({ text: 'The quarter ends in May.', scope: 'workspace' });
  await client.memory.change(memory.id, { text: 'The quarter ends in June.' });

  cast(model, {
    Report: [
      call('load_skill', { name: 'house-style' }),
      bash('cp uploads/sales.csv 报告.csv; ln -s 报告.csv link; seq 20000'),
      delegate('Check'),
      call('remember', { text: 'Prefers tables.', scope: 'personal' }),
      call('present_files', { paths: ['报告.csv'] }),
    ],
    Check: [call('grep', { pattern: 'north' })],
    Open: OPEN_RUN,
  });
  const upload = await client.files.upload('sales.csv', new Blob(['region,growth\nnorth,3\n']));
  const report = await stack.run('Report', { uploadIds: [upload.id] });
  await client.shares.create(report.conversationId);
  const { sandboxId } = await client.conversations.get(report.conversationId);
  await client.files.saveText(sandboxId, { path: 'by-hand.txt', text: 'Edited.', version: null });
  await client.previews.add(sandboxId, { port: 3000 });
  await sendEvent(trigger, { title: 'A refund failed' });
  await expect.poll(async () => (await client.triggers.history(trigger.id)).items[0]?.status).toBe('completed');
  await client.conversations.fork(report.completed.messageId);
  const topic = await client.topics.create({ name: 'Payments' });
  await stack.run('In a topic', { topicId: topic.id });
  const group = await client.conversations.create({ participantIds: [member.id] });
  await stack.run('In a group', { conversationId: group.id });
  const open = await stack.start('Open');
  const { approvalId } = await open.until('approval.requested');
  await expect.poll(async () => (await stack.temporal.workflow.count(`ExecutionStatus = 'Running'`)).count).toBe(1);
  await expect.poll(async () => (await client.operations.overview()).backlogs.snapshots.count).toBe(0);

  const { key } = await client.keys.create({ name: 'Sample', scope: 'full', expiresInDays: null });
  const reads = await readEverything(stack.url, key);
  mkdirSync(folder, { recursive: true });
  expect(await stack.cli(['backup', join(folder, 'backup'), '--include-keys'])).toMatchObject({ exitCode: 0 });
  const sample: Sample = { key, email, openRun: { runId: open.runId, approvalId }, reads };
  writeFileSync(join(folder, 'sample.json'), `${JSON.stringify(sample)}\n`);
}
