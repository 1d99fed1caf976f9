import { once } from 'node:events';
import { createServer, connect, type AddressInfo } from 'node:net';
import { expect, vi } from 'vitest';
import { loadConfig } from '../../core/platform/config.ts';
import { isOutage, Refusal } from '../../core/platform/errors.ts';
import { openObjectStore } from '../../core/platform/objects.ts';
import type { AgentConnection } from '../../core/sandboxes/agent-connection.ts';
import { listFolder, statPath } from '../../core/snapshots/index.ts';
import { settledStamp } from '../../sandbox-agent/snapshots/stat-cache.ts';
import { gated, read, test, type Box } from './support.ts';

/** The box's connection, counting requests and the bytes of replies. */
function metered(box: Box) {
  const meter = { requests: 0, bytes: 0 };
  const real = box.sandbox.connection;
  const connection: AgentConnection = {
    ...real,
    async request(request) {
      meter.requests++;
      return (await real.request(request)).map((piece: Buffer) => ((meter.bytes += piece.length), piece));
    },
  };
  return { meter, connection };
}

test("a sparse file's holes are not read, and its data is kept wherever it lies", async ({ box, fork }) => {
  const bytesRead = async () => Number(await box.sh("sed -n 's/rchar: //p' /proc/$PPID/io"));
  const before = await bytesRead();
  const places = [0, 2 ** 20 - 2, 5 * 2 ** 30, 11e9 - 4];
  const snapshot = await box.save(`truncate -s 11000000000 ends-in-data; truncate -s 100000001 empty
    for at in ${places.join(' ')}; do printf data | dd of=ends-in-data bs=1 seek=$at conv=notrunc status=none; done`);
  expect((await bytesRead()) - before).toBeLessThan(20e6);

  const copy = await fork(snapshot);
  await copy.restore(snapshot);
  const look = `for at in ${places.join(' ')}; do dd if=ends-in-data bs=1 skip=$at count=4 status=none; done`;
  expect(await copy.sh(`stat -c %s *; ${look}`)).toBe('100000001\n11000000000\ndatadatadatadata');
});

test('an unchanged tree is one request and no write, and a small change is one write', async ({ box, deps }) => {
  const first = await box.save('mkdir d; echo a > d/a', { runId: 'run_1', callId: 'call_1' });
  expect(first).toMatchObject({ number: 1, files: 1, bytes: 2, runId: 'run_1', callId: 'call_1' });

  const { meter, connection } = metered(box);
  const put = vi.fn(deps.objects.put.bind(deps.objects));
  const commit = vi.fn(async () => {});
  const through = { objects: { ...deps.objects, put } };
  await box.sh('touch d/brief; rm d/brief');
  expect(await box.begin({ connection, commit }, through).stored).toEqual(first);
  expect([meter.requests, put.mock.calls.length]).toEqual([1, 0]);
  expect(commit).toHaveBeenCalledExactlyOnceWith(expect.anything(), first);

  await box.sh('echo b > d/b');
  expect(await box.begin({ connection }, through).stored).toMatchObject({ number: 2, files: 2, bytes: 4 });
  expect([meter.requests, put.mock.calls.length]).toEqual([2, 1]);
});

test('one more file in a crowded folder sends little, also right after a restore', async ({ box, fork, deps }) => {
  const first = await box.save(
    `mkdir crowd; python3 -c 'for i in range(5000): open(f"crowd/{i}", "w").write(str(i) * 50)'`,
  );
  const other = await fork(first);
  await other.restore(first);
  const { meter, connection } = metered(other);
  const second = await other.save('echo new > crowd/2500.5', { connection });
  expect(meter.bytes).toBeLessThan(150_000);
  expect(await read(deps, second, 'crowd/2500.5')).toBe('new\n');
  expect(await read(deps, second, 'crowd/999')).toBe('999'.repeat(50));

  const names: string[] = [];
  for (let after: string | null = ''; after !== null;) {
    const listing = await listFolder(deps, second, 'crowd', { after, limit: 1667 });
    names.push(...listing.entries.map(({ name }) => name));
    after = listing.next;
  }
  expect(names).toEqual([...Array.from({ length: 5000 }, (_, index) => String(index)), '2500.5'].sort());
});

test('a write that keeps the size and the modification time is still seen', async ({ box, deps }) => {
  await box.save('echo 0 > file; touch -d 2020-01-01 file; sleep 0.1');
  for (const digit of [1, 2, 3]) {
    expect(await read(deps, await box.save(`echo ${digit} > file; touch -d 2020-01-01 file`), 'file')).toBe(
      `${digit}\n`,
    );
  }
});

test('a file changed within a tick of the clock is not trusted to be unchanged', () => {
  vi.setSystemTime(10_500);
  const changedAt = (ctimeMs: number) => settledStamp({ ctimeMs } as Parameters<typeof settledStamp>[0]) !== undefined;
  expect([10_495.5, 20_000.5, 10_000, 10_400.5, 8000].map(changedAt)).toEqual([false, false, false, true, true]);
  vi.useRealTimers();
});

test('special files and overlong paths are skipped by name, and never hang a snapshot', async ({ box, deps }) => {
  const snapshot = await box.save(`mkfifo pipe; echo kept > kept; python3 - <<'END'
import os, socket
socket.socket(socket.AF_UNIX).bind('socket')
for _ in range(25): os.mkdir('d' * 200); os.chdir('d' * 200)
END`);
  expect(snapshot.skipped).toEqual([
    { path: Array(20).fill('d'.repeat(200)).join('/'), reason: 'its path is longer than 3900 bytes' },
    { path: 'pipe', reason: 'it is a FIFO' },
    { path: 'socket', reason: 'it is a socket' },
  ]);
  expect(await read(deps, snapshot, 'kept')).toBe('kept\n');
  expect(await box.save()).toEqual(snapshot);
  await box.restore(null);
  expect(await box.sh('ls -A')).toBe('');
});

test('files that keep being written and removed do not stop a snapshot, and the next one catches up', async ({
  box,
  fork,
  deps,
}) => {
  await box.sh(`cat > /tmp/writer.py <<'END'
import os, shutil, time
log = open('log', 'ab', 0)
while not os.path.exists('/tmp/stop'):
    log.write(b'x' * 999 + b'\\n')
    os.makedirs('churn/deep'); open('churn/deep/file', 'w').write('brief'); time.sleep(0.001); shutil.rmtree('churn')
open('/tmp/stopped', 'w')
END
python3 /tmp/writer.py & until [ -s log ]; do sleep 0.05; done`);
  for (let round = 0; round < 15; round++) expect(await read(deps, await box.save(), 'log')).toMatch(/^x[x\n]*$/);
  const last = await box.save('touch /tmp/stop; until [ -e /tmp/stopped ]; do sleep 0.05; done');
  const other = await fork(last);
  await other.restore(last);
  expect(await other.fingerprint()).toBe(await box.fingerprint());
});

test('over the quota, the largest folders are named and the last good snapshot stays', async ({ box }) => {
  const good = await box.save('echo a > a');
  await box.sh(
    'mkdir -p app/node_modules data; head -c 2000000 /dev/urandom | tee app/node_modules/x > app/node_modules/y; head -c 500000 /dev/urandom | tee data/1 > data/2',
  );
  const pending = box.begin({ quotaBytes: 3_000_000 });
  await pending.captured;
  await expect(pending.stored).rejects.toMatchObject({
    code: 'too_large',
    message: expect.stringContaining(
      'holds 5 MB, and its quota is 3 MB. Largest: app/node_modules (4 MB), data (1 MB), a (2 bytes).',
    ),
  });
  expect(await box.snapshots()).toEqual([good]);
  expect(await box.save('rm -r app', { quotaBytes: 3_000_000 })).toMatchObject({ number: 2, bytes: 1_000_002 });
});

test('while the object store is away a snapshot fails as an outage, and afterwards nothing is missing', async ({
  box,
  fork,
  objectSettings,
}) => {
  const real = new URL(objectSettings.S3_ENDPOINT!);
  let away = true;
  const relay = createServer((socket) => {
    if (away) return socket.resetAndDestroy();
    const onward = connect(Number(real.port), real.hostname).unref();
    socket
      .unref()
      .on('error', () => {})
      .pipe(onward.on('error', () => {}))
      .pipe(socket);
  }).listen(0, '127.0.0.1');
  await once(relay, 'listening');
  const S3_ENDPOINT = `http://127.0.0.1:${(relay.address() as AddressInfo).port}`;
  const objects = openObjectStore(loadConfig({ ...objectSettings, S3_ENDPOINT }));
  const first = await box.save('echo 1 > first');

  for (const command of ['echo 2 > small', 'head -c 45000000 /dev/urandom > large']) {
    await box.sh(command);
    await expect(box.begin({}, { objects }).stored).rejects.toSatisfy(isOutage);
  }
  const other = await fork(first);
  await expect(other.restore(first, undefined, { objects })).rejects.toSatisfy(isOutage);

  away = false;
  const snapshot = await box.begin({}, { objects }).stored;
  await other.restore(snapshot, undefined, { objects });
  relay.close();
  expect(await other.fingerprint()).toBe(await box.fingerprint());
});

test('captures overtake a slow upload, and still commit in order', async ({ box, deps }) => {
  await box.save('echo 0 > file; cp -p file /tmp/original');
  const gate = gated(deps.objects, 'put');
  const committed: string[] = [];
  const pending = [];
  for (const command of ['echo 1 > file', 'echo 2 > file', 'cp -p /tmp/original file']) {
    await box.sh(command);
    const one = box.begin({ commit: async () => void committed.push(command) }, { objects: gate.objects });
    pending.push(one.stored);
    await one.captured;
  }
  await expect.poll(box.keys).toHaveLength(2);
  expect(committed).toEqual([]);
  gate.release();

  const snapshots = await Promise.all(pending);
  expect(snapshots.map(({ number }) => number)).toEqual([2, 3, 4]);
  expect(await Promise.all(snapshots.map((snapshot) => read(deps, snapshot, 'file')))).toEqual(['1\n', '2\n', '0\n']);
});

test('a failed upload or a refused commit does not poison the snapshot after it', async ({ box, deps }) => {
  await box.save('echo 0 > zero');
  const gate = gated(deps.objects, 'put');
  await box.sh('echo 1 > one; sleep 0.1');
  const failed = box.begin({}, { objects: gate.objects });
  await gate.reached;
  await box.sh('echo 2 > two; sleep 0.1');
  const fenced = box.begin({ commit: () => Promise.reject(new Refusal('conflict', 'The lease has moved.')) });
  await fenced.captured;
  const next = box.begin();
  await next.captured;
  gate.fail(new Refusal('unavailable', 'The store is away.'));

  const snapshot = await next.stored;
  await expect(failed.stored).rejects.toSatisfy(isOutage);
  await expect(fenced.stored).rejects.toMatchObject({ code: 'conflict' });
  expect(snapshot.number).toBe(2);
  expect([await read(deps, snapshot, 'one'), await read(deps, snapshot, 'two')]).toEqual(['1\n', '2\n']);
});

test('a restarted agent, which has lost its cache, stores nothing twice', async ({ box, deps }) => {
  await box.save('mkdir workspace; head -c 500000 /dev/urandom > workspace/data');
  const keys = await box.keys();
  await box.sandbox.backend.stop(box.id);
  await box.sandbox.reconnect();
  expect((await box.save()).number).toBe(1);
  // The new root is, byte for byte, a page of the old tree.
  const moved = await box.save('mv workspace/data .; rmdir workspace');
  expect(await statPath(deps, moved, 'data')).toMatchObject({ size: 500_000 });
  expect(await box.keys()).toEqual(keys);
});

test('restoring paths touches only those, and deletes the ones that the snapshot lacks', async ({ box }) => {
  const snapshot = await box.save(
    `mkdir -p src/lib gone/deep linked; echo 1 | tee src/a src/b src/lib/c gone/deep/d gone/e linked/f $'\\xff'`,
  );
  await box.sh(`echo 2 | tee src/a src/b src/lib/c src/lib/new added $'\\xff' $'\\xfe'; mkdir -p fresh /tmp/elsewhere; touch fresh/{x,y}
    rm -r gone linked; ln -s /tmp/elsewhere linked; chmod 555 src`);
  const paths = [
    'src/a',
    '/workspace/src/lib/',
    'added',
    'gone/deep/d',
    'fresh/x',
    'linked/f',
    '%FF',
    '%FE',
    'never/was',
  ];
  await box.restore(snapshot, paths);
  expect(await box.sh(`grep -r . | LC_ALL=C sort | cat -v; ls fresh /tmp/elsewhere; stat -c %a src gone`)).toBe(
    'gone/deep/d:1\nlinked/f:1\nsrc/a:1\nsrc/b:2\nsrc/lib/c:1\nM-^?:1\n/tmp/elsewhere:\n\nfresh:\ny\n555\n755\n',
  );
  await expect(box.restore(snapshot, ['../tmp'])).rejects.toMatchObject({ code: 'invalid' });
  await box.restore(snapshot);
  expect((await box.save()).root).toBe(snapshot.root);
  expect(await box.restore(snapshot)).toEqual({ bytesSent: 0 });
});

test('a sandbox that dies during a restore fails it, and a second restore completes the work', async ({
  box,
  fork,
  deps,
}) => {
  const snapshot = await box.save('head -c 30000000 /dev/urandom > large; echo a > a');
  const other = await fork(snapshot);
  const gate = gated(deps.objects, 'get', { skip: 15 });
  const restoring = other.restore(snapshot, undefined, { objects: gate.objects }).catch((error: unknown) => error);
  await gate.reached;
  await other.sandbox.backend.stop(other.id);
  gate.release();
  expect(await restoring).toMatchObject({ name: 'SandboxLost' });
  await other.sandbox.reconnect();
  await other.restore(snapshot);
  expect(await other.fingerprint()).toBe(await box.fingerprint());
});
