import { execFile } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect } from 'vitest';
import { ensureSecrets } from '../../cli/stack/home.ts';
import { HOST_MACHINE } from '../../core/egress/destination.ts';
import { spellingsOf } from '../../core/secrets/spellings.ts';
import { ensurePrograms } from '../../launcher/programs.js';
import { authority, TRUSTING } from '../support/authority.ts';
import { serve } from '../support/network.ts';
import { bash, call, calls, say, textOf } from '../support/scripted-model.ts';
import { testWithStack, type Stack } from '../support/stack.ts';

const VALUE = 'real-value-of-the-secret-0123456789';

const test = testWithStack({ env: { ...TRUSTING, PERDURE_LOG_LEVEL: 'debug' } });

test.beforeEach(async ({ stack }) => {
  await stack.client.network.set('workspace', {});
});

async function perdure(stack: Stack, ...args: string[]) {
  const { exitCode, stdout, stderr } = await stack.cli(args, { env: { TRACKER: `${VALUE}\n` } });
  expect(exitCode, stderr).toBe(0);
  return stdout;
}

/** An HTTPS server on this machine that echoes its credential. */
async function startTracker() {
  const tracker = await serve(
    ({ headers }, response) => response.end(`saw ${headers.authorization}`),
    await authority.issue(HOST_MACHINE),
  );
  const [address, destination] = [`127.0.0.1:${tracker.port}`, `${HOST_MACHINE}:${tracker.port}`];
  return { ...tracker, address, destination, curl: `curl -s -H "Authorization: Bearer $TOKEN" https://${destination}` };
}

test(
  'the server gets the secret, through a key rotation, and it is nowhere in clear',
  { timeout: 240_000 },
  async ({ stack, model }) => {
    const tracker = await startTracker();
    await perdure(stack, 'network', 'allow', tracker.address);
    await perdure(stack, 'secrets', 'set', 'TOKEN', '--host', tracker.destination, '--from-env', 'TRACKER');
    const [oldKey] = ensureSecrets(stack.home).encryptionKeys;
    await perdure(stack, 'secrets', 'rotate-key');
    expect(ensureSecrets(stack.home).encryptionKeys).toEqual([expect.not.stringContaining(oldKey!)]);
    expect(readFileSync(join(stack.home, 'retired-keys.txt'), 'utf8').split('\n')).toContain(oldKey);
    await stack.kill('worker');

    model.replies(bash(`${tracker.curl} | tee reply.txt; env > env.txt; echo; echo "$PERDURE_SECRETS"`), say('done'));
    const run = await stack.run('go');
    expect(tracker.requests.map(({ headers }) => headers.authorization)).toEqual([`Bearer ${VALUE}`]);
    expect(run.results()).toEqual([
      `saw Bearer ${'*'.repeat(VALUE.length)}\nTOKEN: in the header authorization, over HTTPS to ${tracker.destination}\n`,
    ]);
    expect(JSON.parse(await perdure(stack, 'audit', '--action', 'secret.used', '--json'))).toMatchObject([
      { target: 'TOKEN', runId: run.runId, userName: 'Owner' },
    ]);

    const pgDump = join(await ensurePrograms('services', console.error), 'bin', 'pg_dump');
    const files = readdirSync(stack.home, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
    const history = await stack.temporal.workflow.getHandle(run.runId).fetchHistory();
    // Each beside something that must be there, to show that the search could have found it.
    const places: [string, string][] = [
      [(await promisify(execFile)(pgDump, [stack.databaseUrl], { maxBuffer: 2 ** 28 })).stdout, 'saw Bearer'],
      [
        files.map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'latin1')).join(),
        'TOKEN=perdure_secret_',
      ],
      [(await stack.readFile(run, 'env.txt')) + (await stack.readFile(run, 'reply.txt')), 'saw Bearer'],
      [JSON.stringify(history), 'step 1: model'],
      [stack.logs(), 'The worker is ready'],
      [JSON.stringify(model.requests), 'saw Bearer'],
      [await perdure(stack, 'secrets', 'ls', '--json'), 'TOKEN'],
      [JSON.stringify(await stack.client.workspaces.export()), 'TOKEN'],
    ];
    const holds = (place: string, text: string) => spellingsOf(text).some((spelling) => place.includes(spelling));
    expect(places.map(([place, landmark]) => [holds(place, landmark), holds(place, VALUE)])).toEqual(
      places.map(() => [true, false]),
    );
  },
);

test('values and patterns are redacted from results and from live output', async ({ stack, model }) => {
  await stack.client.secrets.set('member', 'TOKEN', { value: VALUE, hosts: ['api.example'] });
  await stack.client.secrets.setRedaction('organization', ['card-\\d{4}']);
  const [start, end] = [VALUE.slice(0, 12), VALUE.slice(12)];
  const command = `(printf 'a ${start}'; sleep 0.3; printf '${end} card-12'; sleep 0.3; echo 34) | tee leak.txt; until [ -e seen ]; do sleep 0.1; done`;
  model.replies(bash(command), call('read_file', { path: 'leak.txt' }), say('done'));
  const run = await stack.start('go');
  expect((await run.until('message.delta', ({ channel }) => channel === 'output')).text).toBe(
    'a [redacted] [redacted]\n',
  );
  const { sandboxId } = await stack.client.conversations.get(run.conversationId);
  writeFileSync(join(stack.home, 'sandboxes', sandboxId, 'workspace', 'seen'), '');
  await run.until('run.completed');
  expect(run.results()).toEqual(['a [redacted] [redacted]\n', expect.stringContaining('a [redacted] [redacted]')]);
});

test('a process left in the background has its network again when the worker has restarted', async ({
  stack,
  model,
}) => {
  const tracker = await startTracker();
  await stack.client.network.set('workspace', { allow: [tracker.address] });
  model.replies(bash(`while sleep 0.2; do ${tracker.curl}; done > /dev/null 2>&1 &`), say('done'));
  const run = await stack.run('go');
  await stack.kill('worker');
  await stack.untilHealthy();
  const before = tracker.requests.length;
  await expect.poll(() => tracker.requests.length).toBeGreaterThan(before + 1);
  await stack.client.sandboxes.operate((await stack.client.conversations.get(run.conversationId)).sandboxId, {
    kind: 'recycle',
  });
});

test('under confirm the run waits after the call, and the answer opens the host once, for the sandbox, or not at all', async ({
  stack,
  model,
}) => {
  const tracker = await startTracker();
  await stack.client.network.set('workspace', { confirm: [tracker.address] });
  const get = bash(`curl -s https://${tracker.destination} https://${tracker.destination}/again`);
  const lastNotice = () => textOf(model.requests.at(-1)!.messages.findLast(({ role }) => role === 'user')!);
  model.replies(calls(get, get), get, get, get, get, say('done'));
  const run = await stack.start('go');
  const asked = async (count: number) => {
    await expect.poll(() => run.all('approval.requested')).toHaveLength(count);
    await expect.poll(() => stack.client.runs.get(run.runId)).toMatchObject({ waitingOn: 'approval' });
    return run.all('approval.requested').at(-1)!;
  };

  const first = await asked(1);
  expect(first.approval).toMatchObject({
    title: `Connect to ${tracker.destination}`,
    findings: [{ match: tracker.address }],
  });
  expect([model.requests.length, tracker.requests.length]).toEqual([1, 0]);
  await stack.kill('worker');
  await perdure(stack, 'approve', first.approvalId);
  const second = await asked(2);
  expect(lastNotice()).toContain(`${tracker.destination} is now approved for one call. Try again.`);
  expect((await stack.cli(['approve', second.approvalId, '--for-run'])).stderr).toContain('with --for-sandbox');
  await perdure(stack, 'approve', second.approvalId, '--for-sandbox');
  await run.until('run.completed');
  const [refused, reached] = [expect.stringContaining('Approval has been asked for'), 'saw undefined'.repeat(2)];
  expect(run.results()).toEqual([refused, refused, reached, refused, reached, reached]);

  const [grant] = await stack.client.network.grants();
  await stack.client.sandboxes.operate(grant!.sandboxId, { kind: 'recycle' });
  model.replies(get, get, bash('curl -s https://public.example'), say('done'));
  const later = await stack.start('again');
  await stack.client.approvals.reject((await later.until('approval.requested')).approvalId, { reason: 'Not today.' });
  await later.until('run.completed');
  expect(lastNotice()).toContain('stays closed: Owner rejected it, saying: Not today.');
  expect(later.results()).toEqual([
    refused,
    expect.stringContaining('has been rejected in this run'),
    expect.stringContaining('[Network: public.example:443 is denied'),
  ]);
  expect(tracker.requests).toHaveLength(6);
});

test('the commands change rules and explain them, and a bad rule is refused with its place', async ({ stack }) => {
  await perdure(stack, 'network', 'allow', '127.0.0.0/8');
  await perdure(stack, 'network', 'deny', '127.0.0.9', '--organization');
  expect(await perdure(stack, 'network')).toMatch(/organization +deny +127.0.0.9\n.*\nworkspace +allow/);
  expect(await perdure(stack, 'network', 'check', 'http://127.0.0.2')).toContain(
    'no network rule of the organization names',
  );
  await stack.client.network.removeOrganizationRules();
  expect(await stack.client.network.explain('127.0.0.2')).toMatchObject({ action: 'allow', rule: '127.0.0.0/8' });
  for (const closed of [stack.temporalAddress, 'public.example']) {
    expect(await stack.client.network.explain(closed)).toMatchObject({ action: 'deny', source: 'installation' });
  }
  await perdure(stack, 'network', 'rm', '127.0.0.0/8');
  expect(await stack.cli(['network', 'deny', 'a.example', '10.1.2.3/8'])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('deny.1: "10.1.2.3/8" does not begin'),
  });
  expect(await perdure(stack, 'audit', '--organization', '--action', 'network', '--export', 'csv')).toMatch(
    /^id,.*\r\n(.*network.changed.*\r\n){2}$/,
  );
});

test('a workspace file sets rules, secrets and patterns, and its export applies without a change', async ({
  stack,
}) => {
  const file = `
network: { default: deny, allow: ["*.example.com", "10.20.0.0/16"] }
secrets: [{ name: TRACKER_TOKEN, fromEnv: TRACKER, hosts: [api.example.com], headers: [authorization] }]
redact: ['ghp_\\w+']`;
  writeFileSync(join(stack.folder, 'workspace.yaml'), file);
  expect(await stack.cli(['apply', 'workspace.yaml'])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('secrets.0.fromEnv: The variable TRACKER is not set'),
  });
  await perdure(stack, 'apply', 'workspace.yaml', '--prune');
  expect((await stack.client.secrets.list()).filter(({ scope }) => scope === 'workspace')).toMatchObject([
    { name: 'TRACKER_TOKEN' },
  ]);
  expect(await stack.client.secrets.redaction()).toMatchObject({ workspace: ['ghp_\\w+'] });

  const changes = async () =>
    (await stack.client.audit.list()).items.filter(({ action }) => /^(secret|network|redaction)\./.test(action))[0];
  const latest = await changes();
  writeFileSync(join(stack.folder, 'exported.yaml'), await perdure(stack, 'export'));
  await perdure(stack, 'apply', 'exported.yaml');
  expect(await changes()).toEqual(latest);
  expect((await stack.client.network.get()).workspace).toMatchObject({
    default: 'deny',
    allow: ['*.example.com', '10.20.0.0/16'],
  });

  await stack.client.secrets.set('workspace', 'ADDED_SINCE', { value: VALUE, hosts: ['api.example'] });
  const names = async () => (await stack.client.secrets.list()).map(({ name }) => name);
  expect(await stack.cli(['apply', 'exported.yaml'])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringMatching(/secrets: This would delete ADDED_SINCE for good.*--prune/s),
  });
  expect(await names()).toContain('ADDED_SINCE');
  await perdure(stack, 'apply', 'exported.yaml', '--prune');
  expect(await names()).not.toContain('ADDED_SINCE');
});
