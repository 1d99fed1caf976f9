import { appendFileSync, cpSync, globSync, mkdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import * as fc from 'fast-check';
import { sql } from 'kysely';
import { pino } from 'pino';
import { expect, onTestFinished } from 'vitest';
import { createClient } from '../../client/index.ts';
import { objectFile } from '../../core/backup/format.ts';
import { loadConfig } from '../../core/platform/config.ts';
import { openDatabase } from '../../core/platform/database.ts';
import { openObjectStore } from '../../core/platform/objects.ts';
import { withoutRemovals, yieldingToBackups } from '../../core/platform/removal-lock.ts';
import { cast, delegate } from '../agent/support.ts';
import { png } from '../brand/files.ts';
import { BANK, checkBank, SERVE } from '../snapshots/bank.ts';
import { enterPreview, PATIENCE } from '../support/computer.ts';
import { gate } from '../support/gates.ts';
import { createInstallation } from '../support/installation.ts';
import { bash, call, hold } from '../support/scripted-model.ts';
import { createDatabase, nameBucket } from '../support/services.ts';
import { testWithStack } from '../support/stack.ts';
import { startPostgresTls } from './postgres-tls.ts';

const test = testWithStack({ own: true });

test('a backup taken mid-run, beside a database under write, restores into an empty home, where each run waits to be resumed and then finishes', async ({
  stack,
  model,
}) => {
  await stack.client.secrets.set('workspace', 'TOKEN', { value: 'a-long-enough-value', hosts: ['api.example.com'] });
  await stack.client.policy.set('workspace', { commands: [{ match: 'tee *', action: 'confirm' }] });
  await stack.client.settings.setBrand({
    logo: await stack.client.brandFiles.upload(png(), { kind: 'logo', name: 'ours.png' }),
  });
  const [stuck, thinking] = [gate('never'), hold('Thinking', bash('cat helper.txt'))];
  const serve = `python3 /tmp/bank.py "pragma journal_mode = wal" "${SERVE}" 3000 > /dev/null 2>&1 &`;
  const requestsOf = cast(model, {
    bank: [
      call('write_file', { path: '/tmp/bank.py', content: BANK }),
      bash(`${serve} until [ -e /tmp/ready ]; do sleep 0.02; done`),
    ],
    command: [bash('echo early > early.txt'), bash(stuck.wait), bash('cat early.txt')],
    gated: [bash('echo ran | tee -a gated.txt')],
    asking: [call('ask_user', { question: 'Which?' })],
    sleeping: [call('sleep', { seconds: 7 * 86_400 })],
    lead: [delegate('helper')],
    helper: [bash('echo helped >> helper.txt'), thinking],
  });
  await stack.run('bank');
  const [gated, lead] = [await stack.start('gated'), await stack.start('lead')];
  const { approvalId } = await gated.until('approval.requested');
  const [asking, sleeping] = [await stack.start('asking'), await stack.start('sleeping')];
  const [{ callId }] = await Promise.all([asking.until('question.asked'), sleeping.until('sleep.started')]);
  await thinking.reached;
  const command = await stack.start('command');
  await stuck.reached(command);
  await expect.poll(async () => (await stack.client.operations.overview()).backlogs.snapshots.count).toBe(0);

  const { sandboxId } = await stack.client.conversations.get(command.conversationId);
  const terminal = await stack.client.terminals.open(sandboxId);
  const preview = await stack.client.previews.add(sandboxId, { port: 3000 });

  const folder = join(stack.folder, 'backup');
  expect(await stack.cli(['backup', folder, '--include-keys'])).toMatchObject({ exitCode: 0 });
  expect((await stack.client.runs.list({ status: 'running' })).items).toHaveLength(5);
  await stack.stopActiveRuns();
  await Promise.all([gated, lead, command].map((run) => run.ended()));
  thinking.release();
  await stack.client.sandboxes.operate(sandboxId, { kind: 'reset' });

  await using target = createInstallation({ OPENAI_BASE_URL: model.url, PERDURE_MODEL: 'scripted' });
  expect(await target.cli(['restore', folder])).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining('resumed: 5.'),
  });
  expect(target.pids()).toEqual({});
  const asked = model.requests.length;
  await target.up();
  const client = createClient({ url: target.url, token: target.token });
  const { helperRunId } = await lead.until('helper.started');
  const helperEvents = client.runs.events(helperRunId);
  for await (const event of helperEvents) if (event.type === 'run.paused') break;
  expect((await client.operations.overview()).stuckCounts).toEqual({ restore: 5 });
  expect(await client.runs.get(gated.runId)).toMatchObject({ status: 'running', paused: 'restore' });
  expect(model.requests).toHaveLength(asked);
  const database = await client.files.download(sandboxId, { path: 'app.db' });
  expect(checkBank(Buffer.from(await database.arrayBuffer()), target.folder)).toBeGreaterThan(0);
  expect(Buffer.from(await (await client.brandFiles.download('logo')).arrayBuffer())).toEqual(png());
  expect(await client.secrets.reencrypt()).toEqual({ reencrypted: 1, problems: [] });
  await expect
    .poll(async () => (await client.audit.list({ target: terminal.id })).items[0], PATIENCE)
    .toMatchObject({ action: 'terminal.ended', details: { ending: 'sandbox_stopped' } });
  // The command that was under way wakes the sandbox, to learn what became of it.
  const visitor = await enterPreview(client, preview.id);
  await expect.poll(async () => (await visitor.ask('/')).text, PATIENCE).toContain('Nothing is listening on port 3000');

  await client.runs.resume(command.runId);
  expect(await client.runs.result(command.runId)).toMatchObject({ type: 'run.completed' });
  const results = requestsOf('command')
    .at(-1)!
    .messages.filter(({ role }) => role === 'tool');
  expect(results.slice(1)).toMatchObject([
    { content: expect.stringContaining('Outcome unknown') },
    { content: 'early\n' },
  ]);

  for (const { runId } of [asking, sleeping]) await client.runs.resume(runId);
  await client.runs.answer(asking.runId, { callId, text: 'That' });
  await client.runs.result(asking.runId);
  expect(requestsOf('asking').at(-1)!.messages.at(-1)).toMatchObject({ content: 'That' });
  expect(await client.runs.get(sleeping.runId)).toMatchObject({ waitingOn: 'timer', steps: 1 });

  await client.approvals.approve(approvalId);
  const resumed = await target.cli(['ops', 'resume', '--cause', 'restore', '--json']);
  expect(JSON.parse(resumed.stdout).runIds.toSorted()).toEqual([gated.runId, lead.runId].toSorted());
  for (const { runId } of [gated, lead])
    expect(await client.runs.result(runId)).toMatchObject({ type: 'run.completed' });
  expect(requestsOf('gated').at(-1)!.messages.at(-1)).toMatchObject({ content: 'ran\n' });
  expect(requestsOf('helper').at(-1)!.messages.at(-1)).toMatchObject({ content: 'helped\n' });
  expect(requestsOf('lead').at(-1)!.messages.at(-1)).toMatchObject({ content: 'helper is done' });
}, 300_000);

test('a restore that could lose something is refused before it changes anything, and an interrupted one is finished', async ({
  stack,
}) => {
  await stack.client.secrets.set('workspace', 'TOKEN', { value: 'a-long-enough-value', hosts: ['api.example.com'] });
  await stack.client.files.upload('a.txt', new Blob(['a']));
  const folder = join(stack.folder, 'keyless');
  mkdirSync(folder, { mode: 0o755 });
  using tls = await startPostgresTls(stack.databaseUrl, stack.folder);
  const taken = await stack.cli(['backup', folder, '--json'], { env: { ...stack.connections, ...tls.settings } });
  expect(statSync(folder).mode & 0o777).toBe(0o700);
  expect(taken.stderr).toContain('need the encryption key, which is not in it');
  expect((await stack.cli(['backup', folder])).stderr).toContain('is not empty');
  const withOtherKey = { env: { PERDURE_ENCRYPTION_KEYS: 'k'.repeat(32) } };
  expect(await stack.cli(['backup', `${folder}-2`, '--include-keys'], withOtherKey)).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('which this command does not have'),
  });

  const external = { DATABASE_URL: await createDatabase({ migrated: false }), ...(await nameBucket()) };
  await using target = createInstallation(external);
  const keys = { PERDURE_ENCRYPTION_KEYS: stack.connections.PERDURE_ENCRYPTION_KEYS };
  const restore = (from: string, env = {}) => target.cli(['restore', from], { env: { ...keys, ...env } });
  function altered(change: (copy: string) => void): string {
    const copy = join(target.folder, 'altered');
    rmSync(copy, { recursive: true, force: true });
    cpSync(folder, copy, { recursive: true });
    change(copy);
    return copy;
  }
  const refused = (message: RegExp) => ({ exitCode: 1, stderr: expect.stringMatching(message) });
  const anObject = (copy: string) => globSync(join(copy, 'objects/uploads/*/*'))[0]!;

  expect(await restore(folder, { PERDURE_ENCRYPTION_KEYS: '' })).toMatchObject(
    refused(/with the key \w{8}, which is missing/),
  );
  expect(await restore(altered((copy) => appendFileSync(anObject(copy), 'x')))).toMatchObject(
    refused(/damaged: .*upl_\w+ has changed/),
  );
  expect(await restore(altered((copy) => rmSync(join(copy, 'manifest.json'))))).toMatchObject(
    refused(/not a finished backup/),
  );
  const future = (copy: string) => writeFileSync(join(copy, 'manifest.json'), '{"format": 2, "version": "9.0.0"}');
  expect(await restore(altered(future))).toMatchObject(refused(/from Perdure 9\.0\.0/));
  expect(await restore(folder, { DATABASE_URL: stack.databaseUrl })).toMatchObject(refused(/database is not empty/));
  expect(await restore(folder, { S3_BUCKET: stack.connections.S3_BUCKET })).toMatchObject(
    refused(/bucket .* is not empty/),
  );

  const db = openDatabase(external.DATABASE_URL, pino({ level: 'silent' }));
  onTestFinished(() => db.destroy());
  await sql`create table unfinished_restore as select ${sql.lit(JSON.parse(taken.stdout).databaseSha256)} as backup`.execute(
    db,
  );
  expect(await target.cli(['token'])).toMatchObject(refused(/has not finished/));
  expect(await restore(folder)).toMatchObject({ exitCode: 0 });
  expect(await db.selectFrom('secrets').select('name').execute()).toEqual([{ name: 'TOKEN' }]);
});

test('no object is removed while a backup is being taken', async ({ stack }) => {
  const objects = yieldingToBackups(openObjectStore(loadConfig(stack.connections)), stack.db);
  await objects.put('spare', Buffer.from('x'));
  await withoutRemovals(stack.db, () =>
    expect(objects.remove(['spare'])).rejects.toMatchObject({ code: 'unavailable' }),
  );
  expect(await objects.stat('spare')).toBeDefined();
  await objects.remove(['spare']);
  expect(await objects.stat('spare')).toBeUndefined();
});

test("an object's file is inside the backup, and no two keys share one", async () => {
  const key = fc
    .array(fc.constantFrom('a', '.', '..', '/', '%2E', '%', ' ', '报'), { minLength: 1 })
    .map((parts) => parts.join(''));
  await fc.assert(
    fc.property(key, key, (one, other) => {
      const [file, otherFile] = [objectFile('/backup', one), objectFile('/backup', other)];
      expect(relative('/backup/objects', file)).toMatch(/^[^.]/);
      expect(file === otherFile).toBe(one === other);
    }),
    { seed: 13, numRuns: 1000 },
  );
});
