import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { tidySandbox } from '../../core/actions/tidy-sandboxes.ts';
import { loadConfig } from '../../core/platform/config.ts';
import { openObjectStore } from '../../core/platform/objects.ts';
import { bash, call, calls, say, textOf } from '../support/scripted-model.ts';
import { test, type Stack } from '../support/stack.ts';

const ownSandbox = async ({ client }: Stack) => (await client.sandboxes.list())[0]!;

describe('attachments', () => {
  test('keep their bytes and names, overwrite nothing, and stay inside their folder', async ({ stack, model }) => {
    const bytes = randomBytes(300_000);
    const files = [
      ['报告 (final).pdf', bytes],
      ['twice.txt', 'first'],
      ['twice.txt', 'second'],
      ['../escape.txt', 'inside'],
    ] as const;
    const uploadIds: string[] = [];
    for (const [name, content] of files)
      uploadIds.push((await stack.client.files.upload(name, new Blob([content]))).id);
    model.replies(say('done'));
    const run = await stack.run('Here they are', { uploadIds });

    const told = [...textOf(model.requests[0]!.messages.at(-1)!).matchAll(/^- (\/workspace\/uploads\/[^/]+) \(/gm)].map(
      ([, path]) => path!,
    );
    expect(told).toHaveLength(4);
    expect(await Promise.all(told.slice(1).map((path) => stack.readFile(run, path)))).toEqual([
      'first',
      'second',
      'inside',
    ]);
    const download = await stack.client.files.download((await ownSandbox(stack)).id, {
      path: 'uploads/报告 (final).pdf',
    });
    expect(download.headers.get('content-disposition')).toContain(`filename*=UTF-8''${encodeURIComponent('报告 ')}`);
    expect(Buffer.from(await download.arrayBuffer()).equals(bytes)).toBe(true);
  });
});

describe('a sandbox', () => {
  test("is shared by a member's conversations, and is read and restored after it was recycled", async ({
    stack,
    model,
  }) => {
    model.replies(
      bash('mkdir -p kept/empty && echo hello > kept/a.txt'),
      say('done'),
      bash('cat kept/a.txt; ls kept'),
      say('done'),
    );
    const first = await stack.run('write');
    const { id } = await ownSandbox(stack);
    await stack.client.sandboxes.operate(id, { kind: 'recycle' });

    expect(await stack.readFile(first, 'kept/a.txt')).toBe('hello\n');
    const zip = join(stack.folder, 'kept.zip');
    writeFileSync(zip, await (await stack.client.files.downloadZip(id, { path: 'kept' })).bytes());
    expect(execFileSync('unzip', ['-p', zip]).toString()).toBe('hello\n');
    expect(await ownSandbox(stack)).toMatchObject({ state: 'away', hostId: null });

    expect((await stack.run('read')).results()).toEqual(['hello\na.txt\nempty\n']);
  });

  test('names a path that is missing or outside', async ({ stack }) => {
    const { id } = await ownSandbox(stack);
    const { files } = stack.client;
    await expect(files.download(id, { path: 'absent.txt' })).rejects.toMatchObject({ code: 'not_found' });
    await expect(files.downloadZip(id, { path: 'absent' })).rejects.toMatchObject({ code: 'not_found' });
    await expect(files.download(id, { path: '../etc/passwd' })).rejects.toThrow('outside /workspace');
  });

  test('gives back one file, or everything, from any snapshot, even after a reset', async ({ stack, model }) => {
    model.replies(bash('echo 1 > v.txt; echo 1 > w.txt'), bash('echo 2 > v.txt; echo 2 > w.txt'), say('done'));
    const run = await stack.run('go');
    const { id } = await ownSandbox(stack);
    const { files, sandboxes } = stack.client;
    const [second, first] = await files.versions(id, 'v.txt');
    const read = () => Promise.all(['v.txt', 'w.txt'].map((path) => stack.readFile(run, path)));

    await sandboxes.operate(id, { kind: 'restore', snapshotId: first!.snapshotId, paths: ['v.txt'] });
    expect(await read()).toEqual(['1\n', '2\n']);
    await sandboxes.operate(id, { kind: 'reset' });
    expect((await files.list(id)).entries).toEqual([]);
    await sandboxes.operate(id, { kind: 'restore', snapshotId: second!.snapshotId });
    expect(await read()).toEqual(['2\n', '2\n']);
  });

  test("follows the workspace's variables and time-out from the next call", async ({ stack, model }) => {
    await stack.client.sandboxes.changeSettings({ environment: { TEAM: 'payments' }, commandTimeoutSeconds: 2 });
    model.replies(bash('echo $TEAM; sleep 600'), say('done'));
    const run = await stack.run('go');
    await stack.client.sandboxes.changeSettings({ commandTimeoutSeconds: 600 });
    expect(run.results()).toEqual([expect.stringMatching(/^payments\n.*timed out after 2 s/)]);
  });

  test('over its quota keeps its last good snapshot, says so, and recovers when space is freed', async ({
    stack,
    model,
  }) => {
    await stack.client.sandboxes.changeSettings({ quotaMb: 2 });
    model.replies(bash('echo good > small.txt'), bash('head -c 5000000 /dev/urandom > huge.bin'), say('done'));
    const run = await stack.start('go');
    expect(await run.ended()).toMatchObject({
      type: 'run.failed',
      code: 'too_large',
      error: expect.stringContaining('huge.bin'),
    });
    expect(await stack.readFile(run, 'small.txt')).toBe('good\n');
    const { id, saveError } = await ownSandbox(stack);
    expect(saveError).toContain('quota');
    await expect(stack.client.sandboxes.operate(id, { kind: 'recycle' })).rejects.toThrow('quota');
    await expect(stack.client.runs.retry(run.messageId, { undoFiles: true })).rejects.toThrow('cannot be undone');

    model.replies(bash('wc -c < huge.bin; rm huge.bin'), say('freed'));
    const next = await stack.run('delete it', { conversationId: run.conversationId });
    await stack.client.sandboxes.changeSettings({ quotaMb: 10_000 });
    expect(next.results()[0]).toMatch(/^5000000\n[^]*last snapshot failed/);
    expect(await ownSandbox(stack)).toMatchObject({ saveError: null });
  });
});

test('a run lists what it changed, with diffs', async ({ stack, model }) => {
  model.replies(
    bash('echo old > edited; touch gone'),
    say('ready'),
    bash('echo new > edited; rm gone'),
    bash('touch made'),
    say('done'),
  );
  await stack.run('prepare');
  const changed = await stack.client.runs.changes((await stack.run('change')).runId);

  expect(changed).toMatchObject({
    shared: false,
    changes: [
      { path: 'edited', change: 'changed' },
      { path: 'gone', change: 'removed' },
      { path: 'made', change: 'added' },
    ],
  });
  const span = { from: changed.fromSnapshotId!, to: changed.toSnapshotId! };
  expect((await stack.client.files.diff(changed.sandboxId, { ...span, path: 'edited' })).patch).toContain('-old\n+new');
});

test('presented files become versions that outlive the file, and retention', async ({ stack, model }) => {
  const present = call('present_files', { paths: ['/workspace/report.html'] });
  model.replies(
    calls(bash('echo one > report.html'), present),
    present,
    bash('echo between > report.html'),
    calls(bash('echo two > report.html'), present),
    // Enough that the earlier ones are not among the newest, which always stay.
    calls(...Array.from({ length: 20 }, (_, index) => bash(`echo ${index} > later.txt`))),
    calls(bash('rm report.html'), present),
    say('done'),
  );
  const run = await stack.run('go');
  expect(run.results().at(-1)).toContain('does not exist');

  const sandbox = await stack.db
    .selectFrom('sandboxes')
    .selectAll()
    .where('ownerId', '=', stack.owner.memberId)
    .executeTakeFirstOrThrow();
  await stack.db
    .updateTable('snapshots')
    .set({ createdAt: new Date('2000-01-01') })
    .where('sandboxId', '=', sandbox.id)
    .execute();
  await tidySandbox({ db: stack.db, objects: openObjectStore(loadConfig(stack.connections)) }, sandbox);

  const artifacts = await stack.client.files.artifacts(run.conversationId);
  expect(artifacts).toMatchObject([{ path: 'report.html', version: 2 }, { version: 1 }]);
  const downloads = await Promise.all(artifacts.map(({ id }) => stack.client.files.downloadArtifact(id)));
  expect(await Promise.all(downloads.map((download) => download.text()))).toEqual(['two\n', 'one\n']);
  expect(downloads[0]!.headers.get('content-security-policy')).toContain('sandbox');
  const pruned = run.all('tool.completed')[3]!.message.id;
  expect(await stack.client.conversations.fork(pruned)).toMatchObject({ exactFiles: false });
});

test('a database that is half written is not presented, and counts as unsaved until it is whole', async ({
  stack,
  model,
}) => {
  const writer = `import os, sqlite3, time
db = sqlite3.connect('app.db', isolation_level=None)
db.executescript('pragma journal_mode = off; pragma cache_size = 5; create table t (b)')
open('/tmp/made', 'w')
while not os.path.exists('/tmp/begin'): time.sleep(0.01)
db.executescript('begin; insert into t values (randomblob(500000))')
open('/tmp/torn', 'w')
while not os.path.exists('/tmp/commit'): time.sleep(0.01)
db.execute('commit')`;
  const present = call('present_files', { paths: ['app.db'] });
  model.replies(
    bash(`python3 -c "${writer}" & until [ -e /tmp/made ]; do sleep 0.02; done`),
    bash('touch /tmp/begin; until [ -e /tmp/torn ]; do sleep 0.02; done'),
    present,
    bash('touch /tmp/commit; while pgrep -x python3 > /dev/null; do sleep 0.02; done'),
    call('present_files', { paths: ['/workspace/app.db'] }),
    say('done'),
  );
  const run = await stack.run('go');
  expect(run.results()[2]).toMatch(/^Nothing was presented[^]*kept writing[^]*app\.db/);
  expect(run.results()[3]).toMatch(/Warning[^]*kept writing[^]*app\.db/);
  const artifacts = await stack.client.files.artifacts(run.conversationId);
  expect(artifacts.map(({ bytes }) => bytes > 500_000)).toEqual([true]);
  expect(await ownSandbox(stack)).toMatchObject({ saveError: null });
});

describe('a fork', () => {
  test('has the messages and the files of that moment, and then goes its own way', async ({ stack, model }) => {
    model.replies(
      bash('echo 1 > f.txt'),
      bash('echo 2 > f.txt'),
      say('done'),
      bash('cat f.txt; echo fork > f.txt'),
      say('forked'),
    );
    const run = await stack.run('go');
    const fork = await stack.client.conversations.fork(run.all('tool.completed')[0]!.message.id);
    const next = await stack.run('look', { conversationId: fork.conversationId });

    expect(next.results()).toEqual(['1\n']);
    expect(model.requests[3]!.messages.map(({ role }) => role)).toEqual([
      'system',
      'user',
      'assistant',
      'tool',
      'user',
    ]);
    expect([await stack.readFile(run, 'f.txt'), await stack.readFile(next, 'f.txt')]).toEqual(['2\n', 'fork\n']);

    const again = await stack.client.conversations.fork(next.messageId);
    expect(await stack.readFile(again, 'f.txt')).toBe('1\n');
  });

  test('at a reply whose calls had not run gives each a result', async ({ stack, model }) => {
    model.replies(calls(bash('touch p'), bash('touch q')), say('done'), bash('ls p'), say('forked'));
    const run = await stack.run('go');
    const { conversationId } = await stack.client.conversations.fork(run.all('message.created')[1]!.message.id);
    expect((await stack.run('look', { conversationId })).results()[0]).toContain('No such file');
    expect(model.requests[2]!.messages.filter(({ role }) => role === 'tool').map(textOf)).toEqual([
      expect.stringContaining('forked before'),
      expect.stringContaining('forked before'),
    ]);
  });
});

describe('retry and edit', () => {
  test('replace a message for the model, keep it for people, and leave the files', async ({ stack, model }) => {
    model.replies(say('hi'), bash('echo once >> tries'), say('poor answer'), bash('cat tries'), say('better answer'));
    const { conversationId } = await stack.run('hello');
    const first = await stack.run('vague', { conversationId });
    const edited = stack.watch(await stack.client.runs.retry(first.messageId, { task: 'precise' }));
    await edited.until('run.completed');

    expect(model.requests[3]!.messages.slice(1).map(textOf)).toEqual(['hello', 'hi', 'precise']);
    expect(edited.results()).toEqual(['once\n']);
    expect(JSON.stringify(await stack.client.conversations.history(conversationId))).toContain('poor answer');
    await expect(stack.client.runs.retry(first.messageId)).rejects.toThrow('already replaced');
  });

  test("can undo that run's file changes, and nobody else's", async ({ stack, model }) => {
    const upload = await stack.client.files.upload('input.txt', new Blob(['original\n']));
    model.replies(
      bash('echo spoiled > uploads/input.txt; mkdir -p junk/deep; touch junk/deep/x'),
      say('oops'),
      bash('echo other > unrelated.txt'),
      say('elsewhere'),
    );
    const first = await stack.run('go', { uploadIds: [upload.id] });
    await stack.run('another conversation');
    model.replies(bash('cat uploads/input.txt unrelated.txt; ls junk/deep/x'), say('done'));
    const retried = stack.watch(await stack.client.runs.retry(first.messageId, { undoFiles: true }));
    await retried.until('run.completed');

    expect(retried.results()[0]).toMatch(/^original\nother\n.*No such file/);
    expect(textOf(model.requests.at(-1)!.messages[1]!)).toContain('/workspace/uploads/input.txt');
  });
});
