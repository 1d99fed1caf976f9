import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { bash } from '../../core/sandbox-tools/bash.ts';
import { testEngine } from '../support/docker-images.ts';
import type { TestSandboxes } from '../support/sandbox.ts';
import { DOCKER_HOST, onEachBackend } from './backends.ts';

const SMALL = { memoryMb: 512, cpus: 1, processes: 100, diskMb: 1000 };
// Should confinement ever break, these commands do nothing.
const INSIDE = 'grep -qa /perdure/agent/init /proc/1/cmdline || exit 99';

/** Makes the place where the back end will keep this sandbox's files a file system of 8 MB. */
async function giveSmallDisk({ backend, home }: TestSandboxes, id: string): Promise<void> {
  if (backend.name === 'bubblewrap') {
    const mounts = ['workspace', 'tmp'].map((name) => join(home, 'sandboxes', id, name));
    for (const path of mounts) {
      mkdirSync(path, { recursive: true });
      execFileSync('mount', ['-t', 'tmpfs', '-o', 'size=8m', 'tmpfs', path]);
    }
    return onTestFinished(() => void execFileSync('umount', ['--lazy', ...mounts]));
  }
  await backend.list();
  const owner = readFileSync(join(home, 'sandboxes', '.docker-owner'), 'utf8');
  const DriverOpts = { type: 'tmpfs', device: 'tmpfs', o: 'size=8m,uid=1000' };
  const Labels = { 'perdure.owner': owner, 'perdure.sandbox': id };
  for (const name of ['workspace', 'tmp']) {
    await testEngine(DOCKER_HOST).createVolume({ Name: `perdure-${owner}-${id}-${name}`, DriverOpts, Labels });
  }
}

function canMount(): boolean {
  const capabilities = /^CapEff:\s*(\w+)/m.exec(readFileSync('/proc/self/status', 'utf8'))?.[1];
  return (BigInt(`0x${capabilities}`) & (1n << 21n)) !== 0n;
}

onEachBackend((test) => {
  test('`pkill node` and a polite signal to every process leave the agent alone', async ({ sandbox }) => {
    const command = `${INSIDE}; node -e 'setInterval(() => {}, 1000)' & sleep 0.3; pkill -9 node; pkill -9 -f node; wait $! 2>/dev/null; echo $?`;
    expect(await sandbox.sh(command)).toMatch(/137\n$/);
    expect(await sandbox.sh(`${INSIDE}; kill -TERM -1; kill -USR1 -1; sleep 0.2; echo alive`)).toBe('alive\n');
  });

  test('after `kill -9 -1` the sandbox starts again on its files, under a new boot id', async ({ sandboxes }) => {
    const sandbox = await sandboxes.start();
    const { bootId } = sandbox.connection;
    await expect(sandbox.sh(`${INSIDE}; echo kept > file; kill -9 -1`)).rejects.toThrow(
      'connection to the sandbox was lost',
    );
    await expect.poll(() => sandbox.reconnect().then(() => sandbox.sh('cat file'))).toBe('kept\n');
    expect(sandbox.connection.bootId).not.toBe(bootId);
  });

  test('a fork bomb is ended, and the next command works', async ({ sandboxes }) => {
    const sandbox = await sandboxes.start({ limits: SMALL });
    // Five times the limit at most, whatever fails.
    const bomb = 'f() { (($1)) || exec sleep 60; f $(($1 - 1)) & f $(($1 - 1)) & wait; }; f 8';
    const { text } = await sandbox.use(bash, { command: `${INSIDE}; ${bomb}` });
    expect(text).toContain('neared its limit of 100 processes');
    await expect.poll(() => sandbox.sh('pgrep -c sleep || true')).toBe('0\n');
  });

  test('a command that takes too much memory fails alone', async ({ sandboxes }) => {
    const sandbox = await sandboxes.start({ limits: SMALL });
    const { text } = await sandbox.use(bash, { command: `python -c "b'x' * 1_300_000_000"` });
    expect(text).toMatch(/MemoryError|too much memory/);
    expect(await sandbox.sh('echo next')).toBe('next\n');
  });

  test('shared memory has a size, and commands run on when it is full', async ({ sandboxes }) => {
    const sandbox = await sandboxes.start({ limits: SMALL });
    expect((await sandbox.call().bash('head -c 200M /dev/zero > /dev/shm/fill')).output).toContain('No space left');
    for (let call = 0; call < 40; call++) expect(await sandbox.sh(`echo ${call}`)).toBe(`${call}\n`);
  });

  test('on a full disk calls still have results, and a failed write keeps the old file', async ({
    sandboxes,
    skip,
  }) => {
    skip(!canMount(), 'A small disk takes root.');
    await giveSmallDisk(sandboxes, 'small');
    const sandbox = await sandboxes.start({ id: 'small' });
    const fill = 'echo old > file; head -c 20M /dev/zero > /tmp/fill; head -c 20M /dev/zero > fill';
    expect((await sandbox.call().bash(fill)).output).toContain('No space left');
    expect(await sandbox.sh('seq 100000')).toMatch(/It could not be saved to a file[^]*\n100000\n$/);
    await expect(sandbox.call().write('file', 'new')).rejects.toThrow('disk is full');
    expect(await sandbox.sh('cat file; rm fill; ls -A')).toBe('old\nfile\n');
    await expect(sandbox.call().write('file', 'new')).resolves.toMatchObject({ bytes: 3 });
  });

  test('commands are not root, hold no capabilities, and can change only their own folders', async ({ sandbox }) => {
    expect(await sandbox.sh('id -u')).not.toBe('0\n');
    const status = await sandbox.sh(
      "grep -E '^(Cap(Inh|Prm|Eff|Amb)|NoNewPrivs)' /proc/self/status | cut -f2 | sort -u",
    );
    expect(status).toBe('0000000000000000\n1\n');
    const folders = '/ /etc /usr /var/tmp /perdure/agent /perdure/tools/bin /workspace /tmp';
    expect(await sandbox.sh(`for f in ${folders}; do [ -w $f ] && echo $f; done`)).toBe('/workspace\n/tmp\n');
    expect(await sandbox.sh("tail -n +2 /proc/net/route; grep -c ' lo:' /proc/net/dev")).toBe('1\n');
  });

  test('stopping keeps the files, destroying removes them, and starting twice makes one', async ({ sandboxes }) => {
    const { backend } = sandboxes;
    const [sandbox, twin] = await Promise.all([sandboxes.start({ id: 'one' }), sandboxes.start({ id: 'one' })]);
    expect(twin.connection.bootId).toBe(sandbox.connection.bootId);
    const listed = async () => (await backend.list()).find(({ id }) => id === 'one');
    await sandbox.sh('mkdir locked; touch locked/file; chmod 0 locked; sleep 500 &');
    await backend.stop('one');
    expect(await listed()).toEqual({ id: 'one', running: false });
    await sandbox.reconnect();
    expect(await listed()).toEqual({ id: 'one', running: true });
    expect(await sandbox.sh('ls; pgrep -c sleep || true')).toBe('locked\n0\n');
    await backend.destroy('one');
    expect(await listed()).toBeUndefined();
    await sandbox.reconnect();
    expect(await sandbox.sh('ls -A')).toBe('');
  });
});
