import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { loadConfig } from '../../core/platform/config.ts';
import { chooseBackend } from '../../core/sandboxes/backends/index.ts';
import { gate } from '../support/gates.ts';
import { createInstallation } from '../support/installation.ts';
import { bash, calls, hold, say, textOf } from '../support/scripted-model.ts';
import { testWithStack, type Stack } from '../support/stack.ts';

const test = testWithStack({ env: { PERDURE_LEASE_SECONDS: '6' } });

const ownSandbox = async ({ client }: Stack) => (await client.sandboxes.list())[0]!;

/** `perdure worker` on a data folder of its own. */
async function addHost(stack: Stack) {
  const { PERDURE_HOME: _home, ...settings } = stack.env;
  const host = createInstallation({ ...settings, ...stack.connections });
  onTestFinished(async () => {
    for (const { id } of await backend.list()) await backend.destroy(id);
    await host.dispose();
  });
  const backend = await chooseBackend(loadConfig(host.env));
  async function start() {
    const worker = host.spawnCli(['worker']);
    return JSON.parse(await worker.untilLine('The worker is ready')).pid as number;
  }
  const pid = await start();
  return { pid, start, backend, home: host.home, id: readFileSync(join(host.home, 'host-id'), 'utf8').trim() };
}

/** With the installation's own worker down, the other one is sure to take the sandbox. */
async function placeOn(host: { id: string }, stack: Stack, begin: () => ReturnType<Stack['start']>) {
  const existing = (await stack.client.sandboxes.list())[0];
  if (existing) await stack.client.sandboxes.operate(existing.id, { kind: 'recycle' });
  stack.freeze('supervisor');
  await stack.kill('worker');
  try {
    const run = await begin();
    await expect
      .poll(() => ownSandbox(stack), { timeout: 90_000 })
      .toMatchObject({ hostId: host.id, state: 'running' });
    return run;
  } finally {
    stack.thaw('supervisor');
    await stack.untilHealthy();
  }
}

test('a host lost mid-command with its disk: the run finishes on another, with its files and the truth', async ({
  stack,
  model,
}) => {
  const host = await addHost(stack);
  model.replies(
    bash('echo saved > a.txt'),
    calls(bash('echo doomed > b.txt; echo waiting; sleep 600'), bash('touch blind.txt')),
    bash('ls; cat a.txt'),
    say('done'),
  );
  const run = await placeOn(host, stack, () => stack.start('go'));
  await run.until('message.delta', ({ text }) => text.includes('waiting'));
  await expect.poll(() => stack.readFile(run, 'a.txt').catch(String)).toBe('saved\n');

  process.kill(host.pid, 'SIGKILL');
  await host.backend.destroy((await ownSandbox(stack)).id);

  await run.until('run.completed');
  expect(run.results().slice(1)).toEqual([
    expect.stringMatching(/^Outcome unknown[^]*restored from its last snapshot[^]*echo doomed.*had not finished/),
    expect.stringMatching(/^Not run, because the files/),
    'a.txt\nsaved\n',
  ]);
  expect((await ownSandbox(stack)).hostId).not.toBe(host.id);
});

test('a host that comes back after a take-over cannot commit, and drops its copy', async ({ stack, model }) => {
  const host = await addHost(stack);
  const later = hold('Checking', bash('cat c.txt; ls stale.txt'));
  model.replies(
    bash('echo waiting; until [ -e go ]; do sleep 0.05; done; echo stale | tee stale.txt > c.txt'),
    bash('echo current > c.txt'),
    later,
    say('done'),
  );
  const run = await placeOn(host, stack, () => stack.start('go'));
  await run.until('message.delta', ({ text }) => text.includes('waiting'));

  process.kill(host.pid, 'SIGSTOP');
  writeFileSync(join(host.home, 'sandboxes', (await ownSandbox(stack)).id, 'workspace', 'go'), '');
  await later.reached;
  process.kill(host.pid, 'SIGCONT');
  await expect.poll(() => host.backend.list()).toEqual([]);
  later.release();

  await run.until('run.completed');
  expect(run.results()).toEqual([
    expect.stringMatching(/^Outcome unknown/),
    '',
    expect.stringMatching(/^current\n.*No such file/),
  ]);
  expect(await stack.readFile(run, 'c.txt')).toBe('current\n');
  expect(await stack.client.files.versions((await ownSandbox(stack)).id, 'stale.txt')).toEqual([]);
});

test("calls go to the sandbox's host from any worker, and a restart of that worker loses nothing", async ({
  stack,
  model,
}) => {
  const host = await addHost(stack);
  const pause = gate('routed');
  model.replies(bash('echo here > /tmp/marker'), bash(`${pause.wait}; cat /tmp/marker`), say('done'));
  const run = await placeOn(host, stack, () => stack.start('go'));
  await pause.reached(run);
  // Stands for a restart that is quicker than the lease, however slow this machine is.
  process.kill(host.pid, 'SIGKILL');
  await stack.db
    .updateTable('hosts')
    .set({ leaseExpiresAt: new Date(Date.now() + 3_600_000) })
    .where('id', '=', host.id)
    .execute();
  await host.start();
  await pause.open(stack, run);

  await run.until('run.completed');
  expect(run.results()).toEqual(['', 'waiting\nhere\n']);
  await stack.client.sandboxes.operate((await ownSandbox(stack)).id, { kind: 'recycle' });
});

test('a run does not complete on a finished step that was lost with its sandbox: the model is told', async ({
  stack,
  model,
}) => {
  const last = hold('All written');
  // Over the quota, the step finishes but no snapshot holds it.
  await stack.client.sandboxes.changeSettings({ quotaMb: 1 });
  model.replies(bash('head -c 2000000 /dev/zero > unsaved.bin'), last, say('It was lost'));
  const run = await stack.start('go');
  await last.reached;
  await expect.poll(async () => (await ownSandbox(stack)).saveError).toContain('quota');
  await (await chooseBackend(loadConfig(stack.env))).destroy((await ownSandbox(stack)).id);
  last.release();

  expect(await run.ended()).toMatchObject({ type: 'run.completed', text: 'It was lost' });
  expect(textOf(model.requests.at(-1)!.messages.at(-1)!)).toMatch(/is gone:\n- head -c 2000000/);
});

test('work that no snapshot would take waits for its host, unless someone gives it up', async ({ stack, model }) => {
  const host = await addHost(stack);
  const { sandboxes } = stack.client;
  const leave = async (pid: number) => {
    process.kill(pid, 'SIGKILL');
    await stack.db
      .updateTable('hosts')
      .set({ leaseExpiresAt: new Date(0) })
      .where('id', '=', host.id)
      .execute();
  };
  await sandboxes.changeSettings({ quotaMb: 10_000 });
  model.replies(bash('echo saved > small.txt'), say('done'));
  await (await placeOn(host, stack, () => stack.start('go'))).until('run.completed');
  const { id, snapshotId } = await ownSandbox(stack);
  await sandboxes.changeSettings({ quotaMb: 1 });
  model.replies(bash('head -c 3000000 /dev/urandom > thesis.bin'), say('done'));
  await (await stack.start('go')).ended();
  await expect.poll(async () => (await ownSandbox(stack)).saveError).toContain('quota');

  await leave(host.pid);
  model.replies(bash('ls'));
  expect(JSON.stringify(await (await stack.start('go')).ended())).toMatch(
    /run.failed.*on a worker that is not running/,
  );
  await expect(sandboxes.operate(id, { kind: 'reset' })).rejects.toThrow('--discard-unsaved');

  const pid = await host.start();
  model.replies(bash('wc -c thesis.bin'), say('done'));
  const back = await stack.start('go');
  await back.ended();
  expect(back.results()[0]).toContain('3000000 thesis.bin');

  await leave(pid);
  await sandboxes.operate(id, { kind: 'restore', snapshotId: snapshotId!, discardUnsaved: true });
  expect(await ownSandbox(stack)).toMatchObject({ state: 'running', saveError: null });
  expect(await stack.readFile(back, 'small.txt')).toBe('saved\n');
});
