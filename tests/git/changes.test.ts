import { expect } from 'vitest';
import { openShell } from '../support/computer.ts';
import { bash, say } from '../support/scripted-model.ts';
import { testWithStack, type Stack } from '../support/stack.ts';
import { addMember } from '../support/team.ts';
import { startGitHost, TOKEN } from './host.ts';

const test = testWithStack();

/** A member with a connected host. `clone` leaves a script that pushes the branch that it is given. */
async function developer(stack: Stack) {
  await stack.client.workspaces.apply({ policy: {} });
  const [member, host] = [await addMember(stack, 'member'), await startGitHost(stack.client)];
  const { secretName } = await host.connect(member.client);
  const clone = `git clone -q ${host.remote}; echo 'git -C ~/app push -q origin HEAD:refs/heads/$1 2>&1' > send`;
  const api = (path: string, secret = secretName) =>
    `curl -s -H "Authorization: Bearer $${secret}" ${host.url}/api/${path}`;
  const branches = () => host.git('branch', '--format=%(refname:short)').split('\n');
  return { member, client: member.client, host, clone, api, branches };
}

type Run = Awaited<ReturnType<Stack['start']>>;

async function nextApproval(run: Run, count: number) {
  await expect.poll(() => run.all('approval.requested').length, { timeout: 60_000 }).toBe(count);
  return run.all('approval.requested').at(-1)!.approval;
}

test("a script's push waits for approval, which covers that push once", async ({ stack, model }) => {
  const { client, host, clone, branches } = await developer(stack);
  // Larger than what git buffers, and than what the proxy reads ahead.
  const commit = 'head -c 3000000 /dev/urandom > app/large; git -C app add large; git -C app commit -qm Large';
  model.replies(
    bash(`${clone}; ${commit}; sh send mend`),
    bash('sh send mend && echo sent'),
    bash('git -C app commit -q --allow-empty -m More; sh send mend'),
    bash('sh send mend'),
    say('done'),
  );
  const run = await stack.start('Ship it', {}, client);
  const first = await nextApproval(run, 1);
  expect(first.subject).toEqual({ kind: 'git', change: `Push to ${host.name}/team/app: create mend` });
  expect(branches()).toEqual(['trunk']);
  expect((await stack.cli(['approvals'])).stdout).toContain('create mend');
  await client.approvals.approve(first.id);
  const second = await nextApproval(run, 2);
  expect(host.git('cat-file', '-s', 'mend:large')).toBe('3000000');
  await client.approvals.reject(second.id, { reason: 'Enough.' });
  await run.until('run.completed');

  expect(run.results()).toEqual([
    expect.stringMatching(/\[Git: "Push to .*: create mend" needs approval. Approval has been asked for/),
    'sent\n',
    expect.stringContaining('update mend" needs approval'),
    expect.stringContaining('rejected in this run'),
  ]);
  expect(host.git('log', '-1', '--format=%s', 'mend')).toBe('Large');
  const { items } = await stack.client.audit.list({ action: 'git.change-refused', runId: run.runId });
  expect(items.map(({ target }) => target)).toEqual([second.title, first.title]);
});

test('an approved git push takes along neither a background push nor a call to the API', async ({ stack, model }) => {
  const { client, host, clone, api, branches } = await developer(stack);
  const lurk = '(until [ -e now ]; do sleep 0.05; done; sh send lurker; touch tried) > /dev/null 2>&1 &';
  const wait = 'touch now; until [ -e tried ]; do sleep 0.05; done';
  model.replies(
    bash(`${clone}; ${lurk}`),
    bash(`${wait}; git -C app push -q origin HEAD:refs/heads/mend; ${api('v3/repos/team/app')} -X DELETE`),
    say('done'),
  );
  const run = await stack.start('Ship it', {}, client);
  await client.approvals.approve((await nextApproval(run, 1)).id);
  await nextApproval(run, 3);
  expect(branches()).toEqual(['mend', 'trunk']);
  expect(run.all('approval.requested').map(({ approval }) => approval.title)).toEqual([
    expect.stringContaining('git -C app push'),
    `DELETE ${host.name}/api/v3/repos/team/app`,
    `Push to ${host.name}/team/app: create lurker`,
  ]);
  expect(host.received.filter((line) => line.startsWith('DELETE'))).toEqual([]);
  await client.runs.stop(run.runId);
});

test('reads go through, and a script with two changes gets both approved', async ({ stack, model }) => {
  const { client, host, clone, api } = await developer(stack);
  await stack.client.secrets.set('workspace', 'TEAM_TOKEN', { value: TOKEN, hosts: [host.name] });
  const query = '{"query":"{ viewer { login } }"}';
  const open = `${api('v3/repos/team/app/pulls', 'TEAM_TOKEN')} -f -d '{"head":"trunk","base":"trunk"}'`;
  const both = bash(`${open} && ${api('graphql')} -d '{"query":"mutation { star }"}'`);
  model.replies(
    bash(`${clone}; git -C app fetch -q; ${api('v3/user')}; ${api('graphql')} -d '${query}'`),
    both,
    both,
    both,
    say('done'),
  );
  const run = await stack.start('Look, then act', {}, client);
  const first = await nextApproval(run, 1);
  expect(run.results()[0]).toMatch(/^{[^}]*"login":"ada"[^}]*}{"message":"Not Found"}/);
  expect([host.pulls, host.received.at(-1)]).toEqual([[], `POST /api/graphql ${query.length}`]);
  await client.approvals.approve(first.id);
  const second = await nextApproval(run, 2);
  expect(second.title).toBe(`POST ${host.name}/api/graphql: mutation { star }`);
  await client.approvals.approve(second.id);
  await run.until('run.completed');
  expect(host.received.filter((line) => line.includes('graphql'))).toHaveLength(2);
  await stack.client.secrets.delete('workspace', 'TEAM_TOKEN');
});

test('an approval for the run ends with it, and written rules hold for scripts', async ({ stack, model }) => {
  const { client, clone, branches } = await developer(stack);
  model.replies(bash(`${clone}; sh send a`), bash('sh send a; sh send b'), say('done'));
  const run = await stack.start('Ship it', {}, client);
  await client.approvals.approve((await nextApproval(run, 1)).id, { reach: 'lasting' });
  await run.until('run.completed');

  for (const action of ['deny', 'allow'] as const) {
    await stack.client.workspaces.apply({ policy: { commands: [{ match: 'git push *', action }] } });
    model.replies(bash(`sh send ${action}`), say('done'));
    const [result] = (await stack.run('Again', {}, client)).results();
    expect(result?.includes("denied by the team's policy")).toBe(action === 'deny');
  }
  await stack.client.workspaces.apply({ policy: {} });
  model.replies(bash('sh send c'), say('done'));
  const later = await stack.start('Once more', {}, client);
  await nextApproval(later, 1);
  expect(branches()).toEqual(['a', 'allow', 'b', 'trunk']);
  await client.runs.stop(later.runId);
});

test('a person at a terminal pushes unasked', async ({ stack }) => {
  const { member, client, clone, branches } = await developer(stack);
  await stack.client.members.change(member.memberId, { canUseTerminal: true });
  const { sandboxId } = await client.conversations.create({});
  await (await openShell(client, sandboxId)).enter(`${clone}; sh send typed; echo "status $?"`, 'status 0');
  expect(branches()).toEqual(['trunk', 'typed']);
});
