import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { tidySandbox } from '../../core/actions/tidy-sandboxes.ts';
import { loadConfig } from '../../core/platform/config.ts';
import { openObjectStore } from '../../core/platform/objects.ts';
import { openShell } from '../support/computer.ts';
import { call, textOf } from '../support/scripted-model.ts';
import { test as base, type Stack } from '../support/stack.ts';
import { play } from './ownership-play.ts';
import { openDesk, write, type Desk } from './support.ts';

const test = base.extend<{ desk: Desk }>({ desk: async ({ stack, model }, use) => use(await openDesk(stack, model)) });

const SEEDS = Array.from({ length: Number(process.env.PERDURE_TEST_SEEDS ?? 1) }, (_, index) => index + 1);

const changesOf = async ({ client }: Stack, { runId }: { runId: string }) =>
  (await client.runs.changes(runId)).changes.map(({ change, path, shared }) => `${change} ${path}${shared ? '?' : ''}`);

describe('an undo', () => {
  test("lists first, and leaves other conversations' work, uploads and files that were changed since", async ({
    stack,
    model,
    desk,
  }) => {
    await desk.turn(['echo 1 > budget.csv; echo old > notes; echo old > gone']);
    const first = await desk.turn([
      'echo a > a.txt; echo new > notes; rm gone; mkdir -p thesis tmp/deep; touch tmp/deep/x',
    ]);
    await desk.turn(['echo 2 > budget.csv; echo ch1 > thesis/ch1.md']);
    await desk.upload('by-hand', 'mine');
    const second = await desk.turn(['echo b >> a.txt', write('draft', 'theirs')], first.conversationId);
    await desk.edit('draft', 'theirs', 'mine');
    const before = await desk.files();
    expect(await changesOf(stack, second)).toEqual(['changed a.txt', 'added draft']);

    const listed = await stack.cli(['retry', first.messageId, '--undo-files', '--dry-run']);
    expect(
      listed.stdout
        .trimEnd()
        .split('\n')
        .map((line) => line.replaceAll(/ +/g, ' ')),
    ).toEqual([
      'delete a.txt',
      'bring back gone',
      'revert notes',
      'delete tmp/deep/x',
      expect.stringMatching(/^keep draft \(someone else has changed it since/),
    ]);
    expect(await desk.files()).toEqual(before);

    const retried = await desk.undo(first);
    expect(await desk.files()).toEqual({
      'budget.csv': '2\n',
      draft: 'mine',
      gone: 'old\n',
      notes: 'old\n',
      'thesis/ch1.md': 'ch1\n',
      'uploads/by-hand': 'mine',
    });
    expect(await changesOf(stack, retried)).toEqual([
      'removed a.txt',
      'added gone',
      'changed notes',
      'removed tmp/deep/x',
    ]);
    expect(model.requests.at(-1)!.messages.map(textOf).join()).toContain('changed them since:\n- "draft"');
    expect(await desk.files(desk.id, (await stack.client.runs.changes(retried.runId)).fromSnapshotId!)).toEqual(before);
  });

  test('tells apart conversations that work at the same moment, and keeps what it cannot', async ({ stack, desk }) => {
    const long = await desk.longCommand('echo 1 > early', 'echo 2 > late');
    const writer = await desk.turn([write('sub/written', 'w')]);
    const other = await desk.turn(['echo o > other']);
    await long.finish();
    expect(await changesOf(stack, long)).toEqual(['added early', 'added late', 'added other?']);
    expect(await changesOf(stack, writer)).toEqual(['added sub/written']);
    expect((await stack.client.runs.previewUndo(other.messageId)).kept).toMatchObject([
      { path: 'other', reason: 'uncertain' },
    ]);

    await desk.undo(long);
    expect(await desk.files()).toEqual({ other: 'o\n', 'sub/written': 'w', [long.gateFile]: '' });
  });

  test("leaves what another conversation's background program writes during a call", async ({ desk }) => {
    const when = (file: string) => `until [ -e ${file} ]; do sleep 0.02; done`;
    const program = `${when('/tmp/go')}; echo 1 > during; touch /tmp/went`;
    await desk.turn([`(${program}; sleep 600) > /dev/null 2>&1 &`]);
    const run = await desk.turn([write('mine', 'm'), `touch /tmp/go; ${when('/tmp/went')}`]);
    await desk.undo(run);
    expect(await desk.files()).toEqual({ during: '1\n' });
  });

  test('brings back what a background program wrote just before the call overwrote it', async ({ stack, desk }) => {
    await desk.turn(['sleep 600 > /dev/null 2>&1 &']);
    for (const name of ['result', 'untouched'])
      writeFileSync(join(stack.home, 'sandboxes', desk.id, 'workspace', name), 'late');
    await desk.undo(await desk.turn(['echo spoiled > result']));
    expect(await desk.files()).toEqual({ result: 'late', untouched: 'late' });
  });

  test('leaves what a person does in a terminal during a call', async ({ stack, desk }) => {
    const { enter, shell } = await openShell(stack.client, desk.id);
    await enter('until [ -e /tmp/begun ]; do :; done; echo typed > by-hand; touch /tmp/typed; read');
    await desk.undo(await desk.turn(['touch /tmp/begun; until [ -e /tmp/typed ]; do sleep 0.02; done']));
    shell.write('\rexit\r');
    await shell.ended;
    expect(await desk.files()).toMatchObject({ 'by-hand': 'typed\n' });
  });

  test('is not put off by a server that is idle', async ({ desk }) => {
    await desk.turn(['sleep 600 > /dev/null 2>&1 &']);
    await desk.undo(await desk.turn(['touch mine']));
    expect(await desk.files()).toEqual({});
  });

  /** Starts a program in the background, and waits until Python has loaded. */
  const inBackground = (program: string) => `touch /tmp/loading
    python3 -c "import os, time; os.unlink('/tmp/loading')\n${program}" > /dev/null 2>&1 &
    while [ -e /tmp/loading ]; do sleep 0.02; done`;
  const keptBy = async ({ client }: Stack, { messageId }: { messageId: string }) =>
    (await client.runs.previewUndo(messageId)).kept.map(({ path, reason }) => `${path} ${reason}`);

  test("keeps what another conversation's program has moved or deleted during a call", async ({ stack, desk }) => {
    const program = `while not os.path.exists('/tmp/go'): time.sleep(0.02)
os.rename('inbox/order', 'done/order'); os.unlink('inbox/spam'); os.rename('/tmp/go', '/tmp/went'); time.sleep(600)`;
    await desk.turn([`mkdir inbox done; echo 1 > inbox/order; echo 2 > inbox/spam; ${inBackground(program)}`]);
    const run = await desk.turn(['touch /tmp/go; until [ -e /tmp/went ]; do sleep 0.02; done']);
    expect(await keptBy(stack, run)).toEqual(['done/order uncertain', 'inbox/order uncertain', 'inbox/spam uncertain']);
    await desk.undo(run);
    expect(await desk.files()).toEqual({ 'done/order': '1\n', 'inbox/': '' });
  });

  // Not beside the moves above, which Linux counts as writes or not, by what is in its cache.
  test('takes back what was written beside a program that only ran', async ({ stack, desk }) => {
    await desk.turn([`echo old > notes; echo 2 > spam; ${inBackground('while True: time.sleep(0.02)')}`]);
    const run = await desk.turn(['mkdir new; echo new | tee notes new/file; rm spam; sleep 0.1']);
    expect(await keptBy(stack, run)).toEqual(['spam uncertain']);
    await desk.undo(run);
    expect(await desk.files()).toEqual({ notes: 'old\n' });
  });

  test("puts back a folder's mode, and nothing that others have put in it", async ({ stack, desk }) => {
    await desk.turn(['mkdir -m 700 private empty later; echo 1 > private/key']);
    const run = await desk.turn(['chmod 755 private empty later']);
    await desk.turn(['echo 2 | tee private/key empty/new; chmod 750 later']);
    expect(await stack.client.runs.previewUndo(run.messageId)).toMatchObject({
      undone: [{ path: 'empty' }, { path: 'private' }],
      kept: [{ path: 'later', reason: 'changed_since' }],
    });
    await desk.undo(run);
    const look = await desk.turn(['stat -c "%n %a" *; cat */*']);
    expect(look.results()).toEqual(['empty 700\nlater 750\nprivate 700\n2\n2\n']);
  });

  test('swaps files and folders back, follows links, and removes no folder that others have filled', async ({
    desk,
  }) => {
    await desk.turn(['mkdir d e empty; echo 1 | tee d/x e/x f g; ln -s target link']);
    const run = await desk.turn([
      'rm -r d e f g empty; echo 2 > d; mkdir f g; touch f/x g/x',
      write('link', 'through'),
    ]);
    await desk.turn(['echo theirs | tee e g/theirs']);
    await desk.undo(run);
    expect(await desk.files()).toEqual({
      'd/x': '1\n',
      e: 'theirs\n',
      'empty/': '',
      f: '1\n',
      'g/theirs': 'theirs\n',
      link: 'target',
    });
  });

  test('leaves git repositories whole', async ({ stack, model, desk }) => {
    const inEach = (names: string, command: string) => `for name in ${names}; do (cd $name && ${command}); done`;
    const commit = (name: string) =>
      `echo ${name} > ${name} && git add . && git -c user.name=a -c user.email=a@example.com commit -qm ${name}`;
    await desk.turn([`mkdir alone built-on tagged; ${inEach('*', `git init -q && ${commit('old')}`)}`]);
    const run = await desk.turn([`git init -q new; git init -q unused; ${inEach('*', commit('mine'))}`]);
    await desk.turn([`${inEach('built-on', commit('theirs'))}; ${inEach('new tagged', 'git tag v1')}`]);
    const { kept } = await stack.client.runs.previewUndo(run.messageId);
    expect(kept.map(({ path }) => path).sort()).toEqual(['built-on/.git', 'new/.git']);

    await desk.undo(run);
    await desk.turn([inEach('*', 'git fsck --no-dangling && echo $name: $(git log --format=%s)')]);
    expect(model.lastToolResult()?.trim().split('\n')).toEqual([
      'alone: old',
      'built-on: theirs mine old',
      'new: mine',
      'tagged: old',
    ]);
  });

  test('keeps a moved file whose old name is in use again', async ({ stack, desk }) => {
    await desk.turn(['echo 2025 > report; echo n > notes']);
    const run = await desk.turn(['mkdir archive; mv report notes archive']);
    await desk.turn(['echo 2026 > report']);
    expect((await stack.client.runs.previewUndo(run.messageId)).kept).toContainEqual({
      path: 'archive/report',
      reason: 'moved',
      fromSnapshotId: null,
    });
    await desk.undo(run);
    expect(await desk.files()).toEqual({ 'archive/report': '2025\n', notes: 'n\n', report: '2026\n' });
  });

  test('keeps what it cannot tell apart once snapshots have been thinned', async ({ stack, desk }) => {
    const run = await desk.turn(['touch mine']);
    const { toSnapshotId } = await stack.client.runs.changes(run.runId);
    await desk.turn(['touch theirs']);
    await stack.db.deleteFrom('snapshots').where('id', '=', toSnapshotId).execute();
    await desk.undo(run);
    expect(await desk.files()).toEqual({ mine: '', theirs: '' });
  });
});

test('a restore refuses a database that an idle server has open', async ({ stack, desk }) => {
  const python = (code: string) => `python3 -c "import sqlite3, time; db = sqlite3.connect('app.db'); ${code}"`;
  await desk.turn([python("db.execute('create table one(x)')")]);
  const restore = { kind: 'restore' as const, snapshotId: await desk.newest(), paths: ['app.db'] };
  const server = python("db.execute('create table two(x)'); open('/tmp/up', 'w'); time.sleep(600)");
  await desk.turn([`${server} > /dev/null 2>&1 & echo $! > /tmp/pid; until [ -e /tmp/up ]; do sleep 0.02; done`]);
  await expect(stack.client.sandboxes.operate(desk.id, restore)).rejects.toThrow(/app\.db .* has it open for writing/);

  await desk.turn(['kill $(cat /tmp/pid)']);
  await stack.client.sandboxes.operate(desk.id, restore);
  expect(await desk.files()).toEqual(await desk.files(desk.id, restore.snapshotId));
});

describe('over the quota', () => {
  test('a restore saves the new work first', async ({ stack, desk }) => {
    const empty = await desk.newest();
    await stack.client.sandboxes.changeSettings({ quotaMb: 1 });
    const run = await desk.start(['head -c 1500000 /dev/urandom > big; echo new > work']);
    await run.until('run.failed');
    expect(await stack.client.runs.changes(run.runId)).toMatchObject({ unsaved: true });

    const { savedAs } = await stack.client.sandboxes.operate(desk.id, { kind: 'restore', snapshotId: empty });
    expect(await desk.files()).toEqual({});
    expect(await desk.files(desk.id, savedAs!)).toEqual({ big: '1500000 bytes', work: 'new\n' });
  });

  test('what cannot be saved is named everywhere, and is only lost to someone who asks for that', async ({
    stack,
    desk,
  }) => {
    await stack.alone();
    const { client, cli } = stack;
    const earlier = await desk.turn(['echo old > work']);
    const snapshotId = await desk.newest();
    await client.sandboxes.changeSettings({ quotaMb: 1 });
    const run = await desk.start(['head -c 3000000 /dev/urandom > big; echo new > work; sleep 600 > /dev/null 2>&1 &']);
    await run.until('run.failed');

    for (const action of [
      { kind: 'reset' },
      { kind: 'restore', snapshotId },
      { kind: 'restore', snapshotId, paths: ['work'] },
    ]) {
      await expect(client.sandboxes.operate(desk.id, action)).rejects.toThrow(
        /Nothing was changed.*quota is 1 MB.*big/,
      );
    }
    await expect(client.runs.retry(earlier.messageId, { undoFiles: true })).rejects.toThrow('cannot be undone');
    await expect(client.conversations.fork(run.all('tool.completed')[0]!.message.id)).rejects.toThrow('quota');
    const look = await desk.start(['cat work; pgrep -c sleep']);
    await look.ended();
    expect(look.results()[0]).toMatch(/^new\n1\n/);

    expect((await client.operations.overview()).unsavedSandboxes).toMatchObject([{ id: desk.id, cause: 'refused' }]);
    const [backup, doctor] = await Promise.all([cli(['backup', `${stack.folder}/backup`]), cli(['doctor'])]);
    expect(backup.stderr).toContain(`Not in this backup: Sandbox ${desk.id}`);
    expect(doctor.stdout).toContain(`Sandbox ${desk.id}`);

    expect((await cli(['sandbox', 'reset', desk.id, '--discard-unsaved'])).stderr).toContain('discarded');
    expect(await desk.files()).toEqual({});
    expect((await client.operations.overview()).unsavedSandboxes).toEqual([]);
  });

  test('a sparse file counts for what it holds', async ({ stack, desk }) => {
    await stack.client.sandboxes.changeSettings({ quotaMb: 3 });
    await desk.turn(['echo data > x; truncate -s 200M x', 'echo new > work']);
    await stack.client.sandboxes.operate(desk.id, { kind: 'recycle' });
    const look = await desk.turn(['head -1 x; stat -c %s x; test $(du -m x | cut -f1) -le 2 && cat work']);
    expect(look.results()).toEqual([`data\n${200 * 2 ** 20}\nnew\n`]);
    expect(await (await desk.start(['truncate -s 1T vast'])).ended()).toMatchObject({
      error: expect.stringMatching(/sparse files.*Largest: vast/),
    });
  });
});

describe('beside a long command', () => {
  test('one file is restored at once, and a whole restore says what it waits for and holds up nobody', async ({
    stack,
    model,
    desk,
  }) => {
    const { conversationId } = await desk.turn(['echo 1 > f']);
    const snapshotId = await desk.newest();
    const long = await desk.longCommand('echo 2 > f', 'true');
    const { savedAs } = await stack.client.sandboxes.operate(desk.id, { kind: 'restore', snapshotId, paths: ['f'] });
    expect(await desk.files(desk.id, savedAs!)).toEqual({ f: '2\n' });

    const reasons: string[] = [];
    const whole = stack.client.sandboxes.operate(
      desk.id,
      { kind: 'restore', snapshotId },
      { onWait: (reason) => reasons.push(reason) },
    );
    await expect.poll(() => reasons).toEqual([expect.stringContaining(`${long.runId} to end: echo 2 > f`)]);
    expect((await desk.turn(['cat f; touch g'], conversationId)).results()).toEqual(['1\n']);
    expect(model.requests.at(-1)!.messages.map(textOf).join()).toContain(
      'restored or reset the files, and these changed:\n- "f"',
    );
    await long.finish();
    await whole;
    expect(await desk.files()).toEqual({ f: '1\n' });
  });
});

test('a share link has no file of a turn that was edited away, and no undone version', async ({ stack, desk }) => {
  const present = (...paths: string[]) => call('present_files', { paths });
  const { conversationId } = await desk.turn(['echo 1 > report', present('report')]);
  await desk.undo(await desk.turn(['echo 2 | tee report salaries', present('report', 'salaries')], conversationId));

  const { shares, files } = stack.client;
  const token = (await shares.create(conversationId)).url.split('/').at(-1)!;
  const { artifacts } = await shares.read(token);
  expect(artifacts).toMatchObject([{ path: 'report', version: 1 }]);
  expect(await (await shares.downloadArtifact(token, artifacts[0]!.id)).text()).toBe('1\n');
  const withdrawn = (await files.artifacts(conversationId)).filter(({ id }) => id !== artifacts[0]!.id);
  expect(withdrawn).toHaveLength(2);
  for (const { id } of withdrawn)
    await expect(shares.downloadArtifact(token, id)).rejects.toMatchObject({ code: 'not_found' });
});

test.for(SEEDS)(
  'each change keeps its owner, and every version stays within reach (seed %i)',
  async (seed, { stack, desk }) => {
    const { seen } = await play(stack, desk, seed, 32);

    const sandbox = await stack.db
      .selectFrom('sandboxes')
      .selectAll()
      .where('id', '=', desk.id)
      .executeTakeFirstOrThrow();
    await tidySandbox({ db: stack.db, objects: openObjectStore(loadConfig(stack.connections)) }, sandbox);
    for (const [path, versions] of Map.groupBy(seen, ([path]) => path)) {
      const history = (await stack.client.files.versions(desk.id, path)).filter(({ file }) => file?.kind === 'file');
      const read = async ({ snapshotId }: { snapshotId: string }) =>
        (await stack.client.files.download(desk.id, { path, snapshotId })).text();
      expect(await Promise.all(history.map(read))).toEqual(
        expect.arrayContaining(versions.map(([, content]) => content)),
      );
    }
  },
);
