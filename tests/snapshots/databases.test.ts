import { buffer } from 'node:stream/consumers';
import { describe, expect } from 'vitest';
import { KEPT_CHANGING } from '../../contracts/snapshot-protocol.ts';
import { openFile, statPath, type Snapshot, type SnapshotDeps } from '../../core/snapshots/index.ts';
import { DOCKER, DOCKER_HOST } from '../sandbox/backends.ts';
import { openSandboxes } from '../support/sandbox.ts';
import { BANK, checkBank, SERVE } from './bank.ts';
import { newBox, read, test, type Box } from './support.ts';

async function startBank(box: Box, pragmas: string, work = SERVE, rows = 3000): Promise<void> {
  await box.sandbox.call().write('/tmp/bank.py', BANK);
  await box.sh(`python3 /tmp/bank.py "${pragmas}" "${work}" ${rows} & until [ -e /tmp/ready ]; do sleep 0.02; done`);
}

async function checkDownload(deps: SnapshotDeps, snapshot: Snapshot, folder: string): Promise<number> {
  return checkBank(await buffer((await openFile(deps, snapshot, 'app.db')).body), folder);
}

test.for([
  'pragma journal_mode = delete',
  'pragma journal_mode = wal; pragma wal_autocheckpoint = 300',
  'pragma journal_mode = memory; pragma synchronous = off',
])('a database under write is whole in every snapshot: %s', async (pragmas, { box, deps, sandboxes }) => {
  await startBank(box, pragmas, SERVE, 12_000);
  const counts = [];
  for (let round = 0; round < 3; round++) {
    const snapshot = await box.save();
    expect(snapshot).toMatchObject({ files: 1, skipped: [] });
    counts.push(await checkDownload(deps, snapshot, sandboxes.home));
  }
  expect(counts.at(-1)).toBeGreaterThan(counts[0]!);
  expect(await box.sh('ps -o stat= -C python3')).toMatch(/^[RSD]/);
});

test.for([
  'pragma journal_mode = delete; pragma page_size = 1024',
  'pragma journal_mode = persist; pragma synchronous = off',
  'pragma page_size = 65536; pragma journal_mode = wal; pragma wal_autocheckpoint = 0',
])(
  'a writer that died in a transaction leaves what it had committed: %s',
  async (pragmas, { box, deps, sandboxes }) => {
    const work =
      "move(50); db.execute('commit'); db.execute('pragma cache_size = 5'); move(300); ready(); time.sleep(99)";
    await startBank(box, pragmas, work);
    const open = await box.save();
    expect(await checkDownload(deps, open, sandboxes.home)).toBe(1);
    expect((await box.save('pkill -9 python3')).id).toBe(open.id);
  },
);

test('a commit that is only in the log is saved, and restoring the database alone drops the newer log', async ({
  box,
  deps,
}) => {
  const run = (statements: string) =>
    box.sh(`python3 -c "
import os, sqlite3
db = sqlite3.connect('app.db', isolation_level=None)
for statement in '''${statements}'''.split(';'): rows = db.execute(statement).fetchall()
print(rows); os._exit(0)"`);
  await run('pragma journal_mode = wal; create table t (n); insert into t values (1)');
  const first = await box.save('echo text > notes; echo kept > notes-journal');
  await run('insert into t values (2)');
  const second = await box.save();
  expect([await statPath(deps, second, 'app.db-wal'), await read(deps, second, 'notes-journal')]).toEqual([
    undefined,
    'kept\n',
  ]);
  await box.restore(first, ['app.db']);
  expect(await run('select n from t')).toBe('[(1,)]\n');
  await box.restore(second);
  expect(await run('select n from t')).toBe('[(1,), (2,)]\n');
});

test('a database that is never whole keeps its last whole version, and is named', async ({ box, deps, sandboxes }) => {
  const work = `ready()
while not os.path.exists('/tmp/go'): time.sleep(0.01)
db.execute('pragma cache_size = 5'); move(300); open('/tmp/torn', 'w').close(); time.sleep(99)`;
  await startBank(box, 'pragma journal_mode = off', work);
  await box.save();
  const snapshot = await box.save('touch /tmp/go; until [ -e /tmp/torn ]; do sleep 0.02; done; echo new > other');
  expect(snapshot.skipped).toEqual([{ path: 'app.db', reason: KEPT_CHANGING }]);
  expect([await checkDownload(deps, snapshot, sandboxes.home), await read(deps, snapshot, 'other')]).toEqual([
    0,
    'new\n',
  ]);
});

test('files that are rewritten in place, also through mmap, are saved as of one moment', async ({ box, deps }) => {
  await box.sh(`python3 -c "
import mmap, os
files = [os.open(name, os.O_RDWR | os.O_CREAT) for name in ('a', 'z')]
for file in files: os.ftruncate(file, 3_000_000)
mapped = mmap.mmap(files[1], 0)
open('/tmp/ready', 'w')
for turn in range(10 ** 8, 10 ** 9):
    for at in (0, 2_999_991): os.pwrite(files[0], b'%d' % turn, at)
    for at in (0, 2_999_991): mapped[at:at + 9] = b'%d' % turn
" & until [ -e /tmp/ready ]; do sleep 0.02; done; setsid sh -c 'echo $$ > /tmp/stopped; kill -STOP $$' &`);
  const turns = [];
  for (let round = 0; round < 4; round++) {
    const snapshot = await box.save();
    const [first, last] = [await read(deps, snapshot, 'a'), await read(deps, snapshot, 'z')];
    turns.push(Number(last.slice(-9)));
    expect(Number(first.slice(0, 9)) - turns.at(-1)!).toBeOneOf([0, 1]);
  }
  expect(new Set(turns).size).toBe(4);
  expect(await box.sh('ps -o stat= -p $(cat /tmp/stopped)')).toMatch(/^T/);
});

test('a program that only logs is never paused, and a job in a shell with job control stays in front', async ({
  box,
}) => {
  await box.sh(`python3 -c "
import signal, time
signal.signal(signal.SIGCONT, lambda *_: open('/tmp/paused', 'w'))
while True: print('line'); time.sleep(0.001)" > app.log & until [ -s app.log ]; do sleep 0.02; done`);
  for (let round = 0; round < 3; round++) await box.save(`echo ${round} > step`);
  expect(await box.sh('ls /tmp')).not.toContain('paused');

  const job = 'while [ ! -e /tmp/enough ]; do echo $RANDOM > busy; done';
  await box.sh(`bash -c 'set -m; (${job}); echo $? > /tmp/status' & until [ -e busy ]; do sleep 0.02; done`);
  for (let round = 0; round < 8; round++) await box.save();
  const end = 'touch /tmp/enough; until [ -s /tmp/status ]; do sleep 0.02; done; cat /tmp/status /tmp/paused';
  expect(await box.sh(end)).toBe('0\n');
});

describe.runIf(DOCKER_HOST)('under Docker', () => {
  test('a database under write is whole, and the relay is not paused with its writer', async ({
    deps,
    owner,
    onTestFinished,
  }) => {
    const sandboxes = await openSandboxes(DOCKER);
    onTestFinished(() => sandboxes.close());
    const box = await newBox(deps, owner, await sandboxes.start());
    await startBank(box, 'pragma journal_mode = wal; pragma wal_autocheckpoint = 300');
    for (let round = 0; round < 2; round++) await checkDownload(deps, await box.save(), sandboxes.home);
  });
});
