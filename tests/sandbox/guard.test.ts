import { expect } from 'vitest';
import { LimitsReport } from '../../contracts/sandbox-protocol.ts';
import { bash } from '../../core/sandbox-tools/bash.ts';
import type { TestSandbox } from '../support/sandbox.ts';
import { onEachBackend } from './backends.ts';

const limits = { memoryMb: 256, cpus: 1, processes: 100, diskMb: 30 };
// Every writer here ends by itself at 400 MB, whatever fails.
const CHATTY = `python3 -c "
import time
for _ in range(400): print('x' * 1_000_000); time.sleep(0.003)
time.sleep(60)"`;

const warningOf = async ({ connection }: TestSandbox, diskMb = limits.diskMb) =>
  (await connection.json({ method: 'POST', path: '/limits', json: { diskMb } }, LimitsReport)).warning;
const megabytesIn = async (sandbox: TestSandbox, path: string) => Number.parseInt(await sandbox.sh(`du -sm ${path}`));

onEachBackend((test) => {
  test('a chatty server is killed at the limit, and no other program or file is touched', async ({ sandboxes }) => {
    const sandbox = await sandboxes.start({ limits });
    await sandbox.sh('echo mine > thesis.md; while sleep 0.05; do date >> quiet.log; done & echo $! > quiet.pid');
    await sandbox.sh(`${CHATTY} > /tmp/log &`);
    await expect.poll(() => warningOf(sandbox)).toMatch(/python3 was killed, since it kept writing to \/tmp\/log/);

    const { text } = await sandbox.use(bash, {
      command: 'cat thesis.md; kill -0 $(cat quiet.pid); pgrep -c python; :',
    });
    expect(text).toMatch(/^mine\n0\n\[python3 was killed[^]*its limit is 30 MB[^]*Largest: \/tmp\/log \(\d+ MB\)/);
    expect(await megabytesIn(sandbox, '/tmp/log')).toBeLessThan(250);
    expect((await sandbox.use(bash, { command: 'echo small > note' })).text).toMatch(/^\[The sandbox's disk is full/);
    expect((await sandbox.use(bash, { command: 'rm /tmp/log' })).text).toBe('');

    await sandbox.sh('fallocate -l 1M fits; truncate -s 100G sparse');
    expect((await sandbox.use(bash, { command: 'fallocate -l 300M big' })).text).toContain('File too large');
    await warningOf(sandbox, 1000);
    expect((await sandbox.use(bash, { command: 'head -c 100M /dev/zero > raised' })).text).toBe('');
  });

  test('busy sessions together come to weigh as one process of low priority', async ({ sandboxes }) => {
    const sandbox = await sandboxes.start({ limits });
    await sandbox.sh(`for n in 1 2 3; do setsid sh -c 'while :; do :; done' & echo /proc/$!/autogroup; done > groups`);
    // A kernel that does not share by sessions has no such file.
    const niceness = `for group in $(cat groups); do grep -so 'nice.*' $group || echo nice 10; done | sort -u`;
    await expect.poll(() => sandbox.sh(niceness)).toMatch(/^(nice 1\d\s*)+$/);
    await sandbox.sh('kill $(cut -d/ -f3 groups)');
  });

  test('a file that is deleted but held open counts, and its script does not go on', async ({ sandboxes }) => {
    const sandbox = await sandboxes.start({ limits });
    const command = `echo good > report; exec 3> /tmp/gone; rm /tmp/gone; ${CHATTY} >&3; echo half > report`;
    expect((await sandbox.use(bash, { command })).text).toContain('kept writing to /tmp/gone (deleted)');
    expect((await sandbox.use(bash, { command: 'cat report' })).text).toBe('good\n');
  });

  test('a loop that writes many small files is killed too', async ({ sandboxes }) => {
    const sandbox = await sandboxes.start({ limits });
    await sandbox.sh('sleep 60 &');
    const command = 'for i in $(seq 400); do head -c 1M /dev/zero > part$i; sleep 0.003; done';
    expect((await sandbox.use(bash, { command })).text).toContain('was killed, since it kept writing');
    expect(await sandbox.sh('pgrep -cfx "sleep 60"')).toBe('1\n');
  });

  test('memory is limited for all processes together, and what forks share counts once', async ({ sandboxes }) => {
    const sandbox = await sandboxes.start({ limits });
    const forks = "import os, time; held = b'x' * 100_000_000; os.fork(); os.fork(); time.sleep(0.6)";
    expect((await sandbox.use(bash, { command: `python3 -c "${forks}" | cat` })).text).toBe('');

    const hog = `python3 -c "import time; held = b'x' * 150_000_000; time.sleep(60)"`;
    await sandbox.sh(`sleep 60 & for i in 1 2 3; do ${hog} & done`);
    await expect.poll(() => warningOf(sandbox)).toContain('too much memory (its limit is 256 MB)');
    await expect.poll(async () => Number(await sandbox.sh('pgrep -c python3; :'))).toBeLessThan(2);
    expect(await sandbox.sh('pgrep -c sleep')).toBe('1\n');
  });

  test('children that nobody waits for count as processes', async ({ sandboxes }) => {
    const sandbox = await sandboxes.start({ limits });
    const zombies = 'import os, time; [os.fork() or os._exit(0) for _ in range(70)]; time.sleep(60)';
    expect((await sandbox.use(bash, { command: `python3 -c "${zombies}"` })).text).toContain('limit of 100 processes');
    expect(await sandbox.sh('echo next')).toBe('next\n');
  });
});
