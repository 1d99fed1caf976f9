import { execFileSync } from 'node:child_process';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { buffer, text } from 'node:stream/consumers';
import { expect } from 'vitest';
import { FileChanges, FolderListing } from '../../contracts/files.ts';
import { jsonb } from '../../core/platform/database.ts';
import {
  diffFile,
  fileHistory,
  listChanges,
  listFolder,
  openFile,
  statPath,
  zipFolder,
} from '../../core/snapshots/index.ts';
import { ensurePrograms } from '../../launcher/programs.js';
import { read, test } from './support.ts';

test('files are listed and read by their shown names, with the sandbox gone', async ({ box, deps }) => {
  const snapshot =
    await box.save(`mkdir out; printf pdf > 'out/报告 (final).pdf'; printf one > out/$'\\xb1\\xa8'; printf two > out/$'\\xb8\\xe6'
    : > out/empty; touch -d '2024-05-06 07:08:09Z' out/empty; ln -s empty out/link`);
  await box.sandbox.backend.destroy(box.id);

  const { entries } = FolderListing.parse(await listFolder(deps, snapshot, '/workspace/out/'));
  expect(entries.map(({ path }) => path)).toEqual([
    'out/empty',
    'out/link',
    'out/%B1%A8',
    'out/%B8%E6',
    'out/报告 (final).pdf',
  ]);
  expect(await Promise.all(entries.map(({ path }) => read(deps, snapshot, path)))).toEqual([
    '',
    '',
    'one',
    'two',
    'pdf',
  ]);
  expect(entries[0]).toMatchObject({ kind: 'file', size: 0, mode: 0o644, modifiedAt: '2024-05-06T07:08:09.000Z' });
  expect(await statPath(deps, snapshot, 'out/link')).toMatchObject({ kind: 'link', target: 'empty' });
  expect(await statPath(deps, snapshot, '')).toMatchObject({ kind: 'folder', path: '', size: 9 });
  expect(await statPath(deps, snapshot, 'out/empty/below')).toBeUndefined();
  await expect(openFile(deps, snapshot, 'missing')).rejects.toMatchObject({ code: 'not_found' });
  await expect(openFile(deps, snapshot, 'out')).rejects.toThrow('/workspace/out is a folder');
  await expect(listFolder(deps, snapshot, 'out/empty')).rejects.toThrow('/workspace/out/empty is a file');
});

test('links are followed within the workspace, and never out of it', async ({ box, deps }) => {
  const snapshot =
    await box.save(`mkdir -p a/b etc; echo in | tee a/file etc/passwd; ln -s a/b deep; ln -s ../file a/b/up; ln -s /workspace/a absolute
    ln -s /etc/passwd out; ln -s ../../../etc/passwd a/climb; ln -s loop loop`);
  expect([await read(deps, snapshot, 'deep/up'), await read(deps, snapshot, 'absolute/file')]).toEqual([
    'in\n',
    'in\n',
  ]);
  for (const path of ['out', 'a/climb', 'loop', '../etc/passwd', '/etc/passwd', '/workspace2/a']) {
    await expect(openFile(deps, snapshot, path), path).rejects.toMatchObject({ code: 'invalid' });
  }
});

test('a range of a file is read across chunks', async ({ box, deps }) => {
  const whole = Array.from({ length: 500_000 }, (_, index) => `${index + 1}\n`).join('');
  const snapshot = await box.save('seq 500000 > numbers');
  for (const [start, end] of [
    [0, 0],
    [2 ** 20 - 3, 2 ** 20 + 3],
    [2 ** 20, 2 ** 21 - 1],
    [3_000_000, undefined],
  ] as const) {
    const { size, body } = await openFile(deps, snapshot, 'numbers', { start, end });
    expect(size).toBe(whole.length);
    expect((await text(body)) === whole.slice(start, (end ?? Infinity) + 1), `from ${start}`).toBe(true);
  }
});

test('a zip of a folder holds its names, modes, links and empty folders', async ({ box, deps, sandboxes }) => {
  const snapshot =
    await box.save(`mkdir -p out/empty out/sub; seq 400000 > out/sub/big; echo pdf > 'out/报告 (final).pdf'; echo x > 'out/..\\x.png'
    : > out/tool; chmod 755 out/tool; ln -s /etc/passwd out/link; touch -d 1960-01-01 out/tool; echo no > outside`);
  const archive = join(sandboxes.home, 'out.zip');
  await writeFile(archive, zipFolder(deps, snapshot, 'out'));
  const python = join(await ensurePrograms('sandbox', console.error), 'bin/python');
  const list = `import sys, zipfile
z = zipfile.ZipFile(sys.argv[1])
for i in z.infolist(): print(i.filename, oct(i.external_attr >> 16), z.read(i)[-11:])`;
  expect(execFileSync(python, ['-X', 'utf8', '-c', list, archive], { encoding: 'utf8' }).trim().split('\n')).toEqual([
    "..%5Cx.png 0o100644 b'x\\n'",
    "empty/ 0o40755 b''",
    "link 0o120777 b'/etc/passwd'",
    "sub/ 0o40755 b''",
    "sub/big 0o100644 b'999\\n400000\\n'",
    "tool 0o100755 b''",
    "报告 (final).pdf 0o100644 b'pdf\\n'",
  ]);
  await expect(buffer(zipFolder(deps, snapshot, 'missing'))).rejects.toMatchObject({ code: 'not_found' });
});

test('damage late in a download fails the stream', async ({ box, deps }) => {
  const snapshot = await box.save('head -c 20000000 /dev/urandom > large.zip');
  const sizes = await deps.db.selectFrom('snapshotBlobs').selectAll().where('storeId', '=', box.storeId).execute();
  const lastPack = sizes.find(({ summary }) => summary)!.packId;
  await deps.objects.remove((await box.keys()).filter((key) => !key.includes(lastPack)).slice(0, 1));
  const failure = { code: 'damaged', message: expect.stringContaining('/workspace/large.zip') };
  await expect(read(deps, snapshot, 'large.zip')).rejects.toMatchObject(failure);
  await expect(buffer(zipFolder(deps, snapshot, ''))).rejects.toMatchObject(failure);
});

test('changes are listed, shallow first and up to a limit', async ({ box, deps }) => {
  const from = await box.save(
    'mkdir old swap same; echo 1 | tee old/a swap/b same/c edited touched tool; ln -s a link',
  );
  const to =
    await box.save(`rm -r old swap; echo 22 | tee swap edited; touch -d 2020-01-01 touched; chmod +x tool; ln -sf b link
    mkdir -p new/empty; echo 3 > new/d`);
  const { changes, truncated } = FileChanges.parse(await listChanges(deps, from, to));
  expect(changes.map(({ change, path }) => `${change} ${path}`)).toEqual([
    'changed edited',
    'changed link',
    'added swap',
    'changed tool',
    'added new/d',
    'added new/empty',
    'removed old/a',
    'removed swap/b',
  ]);
  expect([truncated, changes[0]]).toMatchObject([false, { kind: 'file', sizeBefore: 2, sizeAfter: 3 }]);
  expect(await listChanges(deps, from, to, { limit: 3 })).toEqual({ changes: changes.slice(0, 3), truncated: true });
  expect(await listChanges(deps, to, to)).toEqual({ changes: [], truncated: false });
  expect((await listChanges(deps, null, from)).changes.map(({ change }) => change)).toEqual(Array(7).fill('added'));
});

test('text is diffed, and what is binary or huge is marked', async ({ box, deps }) => {
  const from = await box.save(
    `printf 'a\\nb\\nc\\n' > text; printf '\\0' > binary; seq 300000 > huge; seq 5000 > rewritten; echo bye > gone`,
  );
  const to = await box.save(
    `printf 'a\\nB\\nc\\n' > text; printf '\\0\\1' > binary; echo >> huge; seq 5001 9999 > rewritten; rm gone; seq 90000 > long`,
  );
  const diff = (path: string) => diffFile(deps, from, to, path);
  expect((await diff('text')).patch).toBe('--- a/text\n+++ b/text\n@@ -1,3 +1,3 @@\n a\n-b\n+B\n c\n');
  expect(await diff('gone')).toMatchObject({
    change: 'removed',
    patch: '--- a/gone\n+++ /dev/null\n@@ -1,1 +0,0 @@\n-bye\n',
  });
  expect((await diff('long')).patch).toMatch(/^--- \/dev\/null\n\+\+\+ b\/long\n@@ -0,0 \+1,90000 @@\n\+1\n/);
  expect(await diff('binary')).toMatchObject({ format: 'binary', patch: null, sizeBefore: 1, sizeAfter: 2 });
  expect(await diff('huge')).toMatchObject({ format: 'too_large', change: 'changed' });
  expect(await diff('rewritten')).toMatchObject({ format: 'too_large', change: 'changed' });
  await expect(diff('never')).rejects.toMatchObject({ code: 'not_found' });
});

test("a file's history has one line for each version", async ({ box, deps }) => {
  const ids: string[] = [];
  for (const command of [
    'mkdir d',
    'echo 1 > d/f',
    'echo > other',
    'echo 22 > d/f',
    'rm -r d',
    'mkdir d; echo 1 > d/f',
  ]) {
    ids.push((await box.save(command)).id);
  }
  const history = await fileHistory(deps, box.id, '/workspace/d/f');
  expect(history.map(({ snapshotId, change, file }) => [ids.indexOf(snapshotId), change, file?.size])).toEqual([
    [5, 'added', 2],
    [4, 'removed', undefined],
    [3, 'changed', 3],
    [1, 'added', 2],
  ]);
  expect(await fileHistory(deps, box.id, 'never')).toEqual([]);

  const last = (await box.snapshots()).at(-1)!;
  const later = Array.from({ length: 1500 }, (_, index) => ({ id: `later ${index}`, number: last.number + 1 + index }));
  await deps.db
    .insertInto('snapshots')
    .values(later.map((one) => ({ ...last, ...one, skipped: jsonb([]) })))
    .execute();
  expect(await fileHistory(deps, box.id, 'd/f')).toEqual(history);
});
