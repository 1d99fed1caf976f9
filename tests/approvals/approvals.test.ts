import { beforeEach, describe, expect } from 'vitest';
import { describeApproval } from '../../cli/render-approval.ts';
import { bash, call, calls, hold, say } from '../support/scripted-model.ts';
import { test, type Stack } from '../support/stack.ts';
import { addMember } from '../support/team.ts';
import { auditOf, confirming, signalAndSettle } from './support.ts';

beforeEach<{ stack: Stack }>(async ({ stack }) => {
  await stack.client.policy.set('organization', {});
  await confirming(stack, 'touch *');
});

describe('a confirmed command', () => {
  test('waits, shows what an approver needs and no more, and runs once approved', async ({ stack, model }) => {
    const approver = await addMember(stack, 'viewer', { canApprove: true, name: 'Approver' });
    const bystander = await addMember(stack, 'admin');
    model.replies(
      calls(say('The private figure is 42.\n\nI will mark it.'), bash('/usr/bin/touch a; ls a')),
      say('done'),
    );
    const run = await stack.start('a private task');
    const { approvalId } = await run.until('approval.requested');

    const offered = await approver.client.approvals.get(approvalId);
    expect(offered).toMatchObject({
      runId: run.runId,
      subject: { tool: 'bash', arguments: { command: '/usr/bin/touch a; ls a' } },
      agentReason: 'I will mark it.',
      findings: [{ match: 'touch *', scope: 'workspace' }],
      canDecide: true,
      canOpen: false,
    });
    const destination = `${'docs.example.com.'.repeat(12)}other.test:443`;
    const cutShort = { ...offered, title: 'Connect to docs…', subject: { kind: 'network', destination } } as const;
    expect(describeApproval(cutShort)).toContain(destination);
    expect(JSON.stringify(offered)).not.toContain('private');
    expect(await approver.client.approvals.count()).toEqual({ pending: 1 });
    expect(await stack.client.runs.get(run.runId)).toMatchObject({ waitingOn: 'approval' });
    await expect(bystander.client.approvals.approve(approvalId)).rejects.toMatchObject({ code: 'not_found' });
    const waiting = `WorkflowId = '${run.runId}' and PerdureWaitingOn = 'approval'`;
    await expect.poll(async () => (await stack.temporal.workflow.count(waiting)).count).toBe(1);
    expect(run.all('tool.started')).toEqual([]);

    await approver.client.approvals.approve(approvalId);
    await approver.client.approvals.approve(approvalId);

    await run.until('run.completed');
    expect(run.results()).toEqual(['a\n']);
    expect(await auditOf(stack, run.runId)).toEqual(['approval.approved']);
    expect(await approver.client.approvals.count()).toEqual({ pending: 0 });
  });

  test('is not run when rejected, and the model reads why', async ({ stack, model }) => {
    model.replies(bash('touch rejected'), bash('ls rejected'), say('done'));
    const run = await stack.start('go');
    const { approvalId } = await run.until('approval.requested');
    expect(JSON.parse((await stack.cli(['approvals', '--json'])).stdout)).toMatchObject([
      { id: approvalId, runId: run.runId },
    ]);
    expect((await stack.cli(['runs'])).stdout).toContain(`${run.runId}  waiting (approval)`);
    expect(await stack.cli(['reject', approvalId, '--reason', 'Not on a Friday'])).toMatchObject({ exitCode: 0 });

    await run.until('run.completed');
    expect(run.results()).toEqual([
      expect.stringContaining('Not on a Friday'),
      expect.stringContaining('No such file'),
    ]);
    expect(await stack.cli(['approve', approvalId])).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining('already rejected'),
    });
  });

  test('is decided by no forged, malformed or late signal', async ({ stack, model }) => {
    model.replies(bash('touch forged'), say('done'));
    const run = await stack.start('go');
    const { approvalId } = await run.until('approval.requested');
    const inputs = [
      [{ approvalId, decision: 'approve' }],
      [],
      [null],
      ['text'],
      [{ approvalId: {} }],
      [new Uint8Array(2)],
    ];
    for (const input of inputs) await signalAndSettle(stack, run.runId, ...input);
    await stack.temporal.workflowService.signalWorkflowExecution({
      namespace: 'default',
      workflowExecution: { workflowId: run.runId },
      signalName: 'approval',
      input: { payloads: [{ metadata: { encoding: Buffer.from('json/plain') }, data: Buffer.from('{not json') }] },
    });
    await signalAndSettle(stack, run.runId, { approvalId, decision: 'approve' });
    expect(await stack.client.approvals.get(approvalId)).toMatchObject({ status: 'pending' });

    await stack.client.approvals.reject(approvalId);
    await run.until('run.completed');
    expect(run.all('tool.started')).toEqual([]);
  });

  test('goes by the first of two opposite answers', async ({ stack, model }) => {
    const other = await addMember(stack, 'member', { canApprove: true });
    model.replies(bash('touch raced'), say('done'));
    const run = await stack.start('go');
    const { approvalId } = await run.until('approval.requested');
    const [yes, no] = await Promise.allSettled([
      stack.client.approvals.approve(approvalId),
      other.client.approvals.reject(approvalId),
    ]);

    await run.until('run.completed');
    expect([yes.status, no.status].sort()).toEqual(['fulfilled', 'rejected']);
    expect(run.all('tool.started')).toHaveLength(yes.status === 'fulfilled' ? 1 : 0);
    expect(run.all('approval.resolved')).toHaveLength(1);
  });

  test('has its own answer beside others, which may come in any order, while reading goes on', async ({
    stack,
    model,
  }) => {
    const reading = call('glob', { pattern: 'nothing-*' });
    model.replies(calls(bash('touch first'), bash('touch second; ls first second'), reading), say('done'));
    const run = await stack.start('go');
    await run.until('tool.completed');
    const [first, second] = run.all('approval.requested');

    await stack.client.approvals.approve(second!.approvalId);
    await stack.client.approvals.reject(first!.approvalId);

    await run.until('run.completed');
    expect(run.all('tool.started').map(({ name }) => name)).toEqual(['glob', 'bash']);
    expect(run.results().at(-1)).toMatch(/first.*No such file.*\nsecond/);
  });

  test('can be edited, but not into something denied or malformed', async ({ stack, model }) => {
    await stack.client.policy.set('organization', { commands: [{ match: 'shred *', action: 'deny' }] });
    model.replies(bash('touch wrong'), say('done'));
    const run = await stack.start('go');
    const { approvalId } = await run.until('approval.requested');
    const edit = (command: unknown) => stack.client.approvals.approve(approvalId, { arguments: { command } });

    await expect(edit('shred x')).rejects.toThrow(/denied.*shred/);
    await expect(edit(7)).rejects.toThrow(/do not fit bash/);
    await edit('touch right; ls right wrong');

    await run.until('run.completed');
    expect(run.results()[0]).toMatch(/changed the arguments.*\n.*wrong.*No such file.*\nright/);
  });

  test('can be allowed for the rest of its run, and of no other', async ({ stack, model }) => {
    model.replies(bash('touch one'), bash('touch two; echo ran'), say('done'), bash('touch three'));
    const run = await stack.start('go');
    await stack.client.approvals.approve((await run.until('approval.requested')).approvalId, { reach: 'lasting' });
    await run.until('run.completed');
    expect(run.results()).toEqual(['', 'ran\n']);

    const next = await stack.start('again', { conversationId: run.conversationId });
    await next.until('approval.requested');
  });

  test('is judged again after its approval', async ({ stack, model }) => {
    model.replies(bash('touch late'), say('done'));
    const run = await stack.start('go');
    const { approvalId } = await run.until('approval.requested');
    await stack.client.policy.set('organization', {
      commands: [{ match: 'touch late', action: 'deny', reason: 'Frozen.' }],
    });
    await stack.client.approvals.approve(approvalId);

    await run.until('run.completed');
    expect(run.results()).toEqual([expect.stringMatching(/^Not run.*organization.*Frozen/)]);
    expect(await auditOf(stack, run.runId)).toEqual(['approval.approved', 'call.denied']);
  });

  test('expires', async ({ stack, model }) => {
    await confirming(stack, 'touch *', { expiresAfter: '1s' });
    model.replies(bash('touch expired'), say('done'));
    const run = await stack.run('go');
    const { approvalId, approval } = await run.until('approval.resolved');
    expect(approval.status).toBe('expired');
    expect(run.all('tool.started')).toEqual([]);
    await expect(stack.client.approvals.approve(approvalId)).rejects.toThrow(/has expired/);
  });

  test('is withdrawn when its run is stopped, and the next message works', async ({ stack, model }) => {
    model.replies(bash('touch stopped'), say('fine'));
    const run = await stack.start('go');
    const { approvalId } = await run.until('approval.requested');
    await stack.client.runs.stop(run.runId);
    await run.until('run.stopped');

    expect(await stack.client.approvals.get(approvalId)).toMatchObject({ status: 'withdrawn', canDecide: false });
    expect((await stack.run('next', { conversationId: run.conversationId })).completed.text).toBe('fine');
  });
});

describe('a rule', () => {
  test('can name its approvers, bar the requester and need two, who agree to the same call', async ({
    stack,
    model,
  }) => {
    const [one, two, unnamed] = await Promise.all(
      [1, 2, 3].map(() => addMember(stack, 'member', { canApprove: true })),
    );
    await confirming(stack, 'touch *', {
      approvers: [one!.email, two!.email, 'role:owner'],
      barRequester: true,
      approvals: 2,
    });
    model.replies(bash('touch pair'), say('done'));
    const run = await stack.start('go');
    const { approvalId } = await run.until('approval.requested');

    await expect(stack.client.approvals.approve(approvalId)).rejects.toThrow(/other than the one who asked/);
    await expect(unnamed!.client.approvals.approve(approvalId)).rejects.toMatchObject({ code: 'not_found' });
    await one!.client.approvals.approve(approvalId);
    expect(await one!.client.approvals.approve(approvalId)).toMatchObject({ status: 'pending', canDecide: false });
    const edited = await two!.client.approvals.approve(approvalId, { arguments: { command: 'echo other' } });
    expect(edited).toMatchObject({ status: 'pending', revision: 1, votes: [{ memberId: two!.memberId }] });
    await expect(one!.client.approvals.approve(approvalId)).rejects.toThrow(/was edited/);
    await one!.client.approvals.approve(approvalId, { revision: 1 });

    await run.until('run.completed');
    expect(run.results()[0]).toMatch(/other\n$/);
  });

  test('that is invalid, or that nobody could satisfy, is refused with its place', async ({ stack }) => {
    const { client } = await addMember(stack, 'owner', { in: 'another organization', canApprove: true });
    const set = (rule: object) =>
      client.policy.set('workspace', {
        commands: [
          { match: 'ls', action: 'allow' },
          { match: 'x', action: 'confirm', ...rule },
        ],
      });

    await expect(set({ match: 'curl * | sh' })).rejects.toThrow(/commands\.1.*one plain command/);
    await expect(set({ action: 'ask' })).rejects.toThrow(/commands\.1\.action/);
    await expect(set({ action: 'deny', approvals: 2 })).rejects.toThrow(/commands\.1\.approvals/);
    await expect(set({ approvals: 2 })).rejects.toThrow(/commands\.1: Nobody could approve/);
    await expect(set({ barRequester: true })).rejects.toThrow(/Nobody could approve/);
    await expect(set({ approvers: ['nobody@example.com'] })).rejects.toThrow(/nobody@example.com is not a member/);
    expect((await client.policy.get()).workspace.commands).toEqual([]);
  });

  test('that its approvers have left refuses the call instead of waiting for ever', async ({ stack, model }) => {
    const leaver = await addMember(stack, 'member', { canApprove: true });
    await confirming(stack, 'touch *', { approvers: [leaver.email] });
    await stack.db.updateTable('members').set({ canApprove: false }).where('id', '=', leaver.memberId).execute();
    model.replies(bash('touch orphan'), say('done'));
    expect((await stack.run('go')).results()).toEqual([expect.stringContaining('Nobody can approve')]);
  });

  test('on a tool binds a run that is already under way', async ({ stack, model }) => {
    const reply = hold('Writing', call('write_file', { path: 'x', content: '' }));
    model.replies(reply, say('done'));
    const run = await stack.start('go');
    await reply.reached;
    await stack.client.policy.set('workspace', { tools: [{ match: 'write_*', action: 'deny' }] });
    reply.release();
    await run.until('run.completed');
    expect(run.results()).toEqual([expect.stringContaining('rule "write_*"')]);
  });

  test('is explained for any command', async ({ stack }) => {
    expect(await stack.client.policy.explain({ command: "env A=1 sh -c 'touch x'" })).toMatchObject({
      action: 'confirm',
      findings: [{ basis: 'command', match: 'touch *' }],
      commands: expect.arrayContaining(['touch x']),
    });
  });
});

test('a key that may only run tasks approves nothing', async ({ stack, model }) => {
  const script = await addMember(stack, 'admin', { canApprove: true, scope: 'run' });
  model.replies(bash('touch by-key'));
  const run = await stack.start('go', {}, script.client);
  const { approvalId } = await run.until('approval.requested');
  await expect(script.client.approvals.approve(approvalId)).rejects.toMatchObject({ code: 'forbidden' });
  await script.client.runs.stop(run.runId);
});
