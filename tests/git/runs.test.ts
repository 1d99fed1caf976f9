import { describe, expect } from 'vitest';
import { spellingsOf } from '../../core/secrets/spellings.ts';
import { DOCKER, DOCKER_HOST } from '../sandbox/backends.ts';
import { TRUSTING } from '../support/authority.ts';
import { bash, call, hold, say } from '../support/scripted-model.ts';
import { testWithStack, type Stack } from '../support/stack.ts';
import { addMember } from '../support/team.ts';
import { startGitHost, TOKEN } from './host.ts';

const test = testWithStack();
const AUTHOR = 'Ada Example <7+ada@users.noreply.host.perdure.internal>';

/** Each with a sandbox of their own, and no account yet. */
async function newcomer(stack: Stack) {
  const [member, host] = [await addMember(stack, 'member'), await startGitHost(stack.client)];
  const perdure = (args: string[], stdin?: string) =>
    stack.cli(['git', ...args], { stdin, env: { PERDURE_URL: stack.url, PERDURE_TOKEN: member.key } });
  return { member, client: member.client, host, perdure };
}

describe.for([
  { name: 'bubblewrap', on: test, missing: process.platform !== 'linux' },
  { name: 'Docker', on: testWithStack({ env: { ...TRUSTING, ...DOCKER } }), missing: !DOCKER_HOST },
])('on $name', ({ on, missing }) => {
  on.skipIf(missing)(
    'a run clones a private repository, mends a test, pushes after approval and opens the pull request',
    async ({ stack, model }) => {
      const { client, host, perdure } = await newcomer(stack);
      expect((await perdure(['connect', host.name, '--kind', 'github'], TOKEN)).stderr).toContain(AUTHOR);
      const proposal = { head: 'mend-sum', title: 'Mend the sum', body: 'It subtracted.' };
      model.replies(
        bash('git clone -q git@host.perdure.internal:team/app.git'),
        bash('cd app && node --test'),
        call('edit_file', { path: 'app/sum.js', old_string: 'a - b', new_string: 'a + b' }),
        bash('cd app && node --test && git switch -qc mend-sum && git commit -qam "Mend the sum"'),
        bash('cd app && git push -q'),
        call('open_pull_request', { repository: 'git@host.perdure.internal:team/app.git', ...proposal }),
        bash(`cd app; { env; git config --list; cat /proc/[0-9]*/{environ,cmdline}; git remote get-url origin |
          sed s/^/url=/ | git credential fill; find /workspace /tmp /dev/shm -type f -not -name all -exec cat {} +
          } > /tmp/all 2>&1; mv /tmp/all /workspace/all`),
        say('done'),
      );
      const run = await stack.start('Mend the failing test', {}, client);
      const { approvalId } = await run.until('approval.requested');
      expect(host.git('branch')).toBe('* trunk');
      await client.approvals.approve(approvalId);
      await run.until('run.completed');

      const results = run.all('tool.completed').map(({ message }) => message);
      expect(results.map(({ text }) => text.includes('Run the tests with node --test.')).indexOf(true)).toBe(0);
      expect(results.slice(1).filter(({ text }) => text.includes('AGENTS.md gives'))).toEqual([]);
      expect([results[1]?.text, results[3]?.text]).toEqual([
        expect.stringContaining('fail 1'),
        expect.stringContaining('pass 1'),
      ]);
      expect(host.git('log', '-1', '--format=%an <%ae>%n%cn <%ce>', 'mend-sum')).toBe(`${AUTHOR}\n${AUTHOR}`);
      expect(host.git('show', 'mend-sum:sum.js')).toContain('a + b');
      expect(host.pulls).toEqual([{ ...proposal, base: 'trunk', draft: false }]);
      expect(results[5]?.view).toMatchObject({ kind: 'pull-request', url: `${host.url}/team/app/pull/1` });

      // As a file, since a result would have been redacted.
      const { sandboxId } = await client.conversations.get(run.conversationId);
      const everything = await (await client.files.download(sandboxId, { path: 'all' })).text();
      expect(everything).toContain('password=perdure_secret_');
      for (const place of [everything, JSON.stringify(model.requests), stack.logs()])
        expect(spellingsOf(TOKEN).filter((spelling) => place.includes(spelling))).toEqual([]);
      await stack.cli(['sandbox', 'recycle', sandboxId]);
    },
  );
});

test('a host that is not connected, a revoked token and a disconnected host are each named', async ({
  stack,
  model,
}) => {
  const { client, host, perdure } = await newcomer(stack);
  async function attempt(...more: ReturnType<typeof call>[]) {
    model.replies(
      bash(`git ls-remote ssh://git@host.perdure.internal:2222/team/app.git || git ls-remote ${host.remote}`),
      ...more,
      say('done'),
    );
    return (await stack.run('Look', {}, client)).results();
  }
  expect(await attempt()).toEqual([expect.stringContaining(`${host.name} wants a sign-in. No account there`)]);
  expect(JSON.stringify(model.requests.at(-1)?.tools)).not.toContain('open_pull_request');

  const { id } = await host.connect(client);
  await expect(stack.client.git.disconnect(id)).rejects.toThrow('git account');
  expect((await attempt())[0]).toMatch(/^\w{40}\tHEAD\n/);
  expect((await perdure(['check', host.name])).exitCode).toBe(0);

  host.tokens.clear();
  const revoked = expect.stringMatching(/refused the token.*revoked/);
  const opening = call('open_pull_request', { repository: 'team/app', head: 'trunk', title: 'Any' });
  expect(await attempt(opening)).toEqual([revoked, revoked]);
  expect(await perdure(['check', host.name])).toMatchObject({ exitCode: 1, stderr: revoked });

  host.tokens.add('another-git-token');
  await client.git.connect({ url: host.url, token: 'another-git-token' });
  expect(JSON.parse((await perdure(['ls', '--json'])).stdout)).toMatchObject([{ url: host.url, login: 'ada' }]);
  expect((await attempt())[0]).toMatch(/^\w{40}\tHEAD\n/);

  expect((await perdure(['disconnect', host.name])).exitCode).toBe(0);
  expect(await client.secrets.list()).toEqual([]);
  expect(await attempt()).toEqual([expect.stringContaining('No account there is connected')]);
});

test('a host that is connected during a run works in that run', async ({ stack, model }) => {
  const { client, host } = await newcomer(stack);
  const clone = bash(`git clone -q ${host.remote} && git -C app config user.name`);
  const waiting = hold('Connect it, please.', clone);
  model.replies(clone, waiting, say('done'));
  const run = await stack.start('Clone it', {}, client);
  await waiting.reached;
  await host.connect(client);
  waiting.release();
  await run.until('run.completed');
  expect(run.results()).toEqual([expect.stringContaining('No account there'), expect.stringMatching(/^Ada Example\n/)]);
});

test("a shared sandbox gets no token, and commits under the asker's name", async ({ stack, model }) => {
  const { member, client, host } = await newcomer(stack);
  await host.connect(client);
  const group = await client.conversations.create({ participantIds: [(await addMember(stack, 'member')).memberId] });
  model.replies(
    bash(`git clone -q ${host.remote}`),
    bash('git init -q new; cd new; git commit -q --allow-empty -m One; git log --format=%ae; echo "$PERDURE_SECRETS"'),
    say('done'),
  );
  expect((await stack.run('Clone it', { conversationId: group.id }, client)).results()).toEqual([
    expect.stringContaining('belongs to a group conversation'),
    `${member.email}\nThere are none.\n`,
  ]);
  expect(JSON.stringify(model.requests.at(-1)?.tools)).not.toContain('open_pull_request');
});

test.for([
  ['github', { title: 'Mend', draft: true }, 'head is invalid'],
  ['gitlab', { title: 'Draft: Mend' }, 'source_branch does not exist'],
  ['gitea', { title: 'WIP: Mend' }, "couldn't be found"],
] as const)(
  '%s opens one request for a branch, and says why not',
  async ([kind, stored, refusal], { stack, model }) => {
    const { client, host } = await newcomer(stack);
    expect(await host.connect(client, kind)).toMatchObject({ login: 'ada', authorName: 'Ada Example' });
    host.git('branch', 'mend');
    const open = (head: string) =>
      call('open_pull_request', { repository: host.remote, head, title: 'Mend', draft: true });
    model.replies(open('unpushed'), open('mend'), open('mend'), say('done'));
    const run = await stack.run('Propose it', {}, client);
    expect(run.results()).toEqual([
      expect.stringContaining(refusal),
      `Opened ${host.url}/team/app/pull/1, from mend into trunk.`,
      expect.stringContaining('is open already'),
    ]);
    expect(host.pulls).toEqual([{ head: 'mend', base: 'trunk', body: '', ...stored }]);
    expect((await stack.client.audit.list({ action: 'pull-request', runId: run.runId })).items).toHaveLength(1);
  },
);

test('a wrong token, address or kind is refused with its cause, and nothing is stored', async ({ stack }) => {
  const { client, host } = await newcomer(stack);
  const good = { url: host.url, kind: 'github', token: TOKEN } as const;
  for (const [change, cause] of [
    [{ token: 'not-the-right-token' }, 'refused the token (401)'],
    [{ kind: undefined }, 'Say which kind'],
    [{ url: `http://${host.name}` }, 'only over HTTPS'],
    [{ url: `https://ada:${TOKEN}@${host.name}` }, "not a host's address"],
    [{ url: `${host.url}/elsewhere`, kind: 'gitlab' }, 'answered 404'],
  ] as const)
    await expect(client.git.connect({ ...good, ...change })).rejects.toThrow(cause);
  await stack.client.network.set('workspace', { default: 'deny' });
  await expect(client.git.connect(good)).rejects.toThrow(/network|private/);
  expect([await client.git.list(), await client.secrets.list()]).toEqual([[], []]);
});
