import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { pino } from 'pino';
import { expect, onTestFinished, test } from 'vitest';
import { releaseSpareRoom } from '../../cli/stack/spare-room.ts';
import { createClient, isEndEvent, type Client } from '../../client/index.ts';
import { openDatabase } from '../../core/platform/database.ts';
import { identify } from '../../launcher/processes.js';
import { createInstallation } from '../support/installation.ts';
import { bash, say, startScriptedModel } from '../support/scripted-model.ts';
import { addMember } from '../support/team.ts';

test('a sandbox cannot fill the disk, and when something else does, status, reset and down work', async ({ skip }) => {
  const model = await startScriptedModel();
  const stack = createInstallation({ OPENAI_BASE_URL: model.url, PERDURE_MODEL: 'scripted' });
  const mode = (statSync(stack.home).mode & 0o777).toString(8);
  const mounted = spawnSync('mount', ['-t', 'tmpfs', '-o', `size=1g,mode=${mode}`, 'tmpfs', stack.home]).status === 0;
  onTestFinished(async () => {
    await model.close();
    await stack.dispose().finally(() => mounted && execFileSync('umount', ['--lazy', stack.home]));
  });
  skip(!mounted, 'A small disk takes root.');
  await stack.up();
  const client = createClient({ url: stack.url, token: stack.token });
  const db = openDatabase(stack.databaseUrl, pino({ level: 'silent' }));
  const teammate = await addMember({ ...stack, db }, 'member').finally(() => db.destroy());

  async function run(as: Client, command: string) {
    model.replies(bash(command), say('done'));
    const { runId } = await as.runs.start({ task: 'go' });
    let result = '';
    for await (const event of as.runs.events(runId)) {
      if (event.type === 'tool.completed') result = event.message.text;
      if (isEndEvent(event)) return { ...event, result };
    }
  }
  const ownSandbox = async () => (await client.sandboxes.list())[0]!;
  const filler = join(stack.home, 'filler');
  const fill = () => spawnSync('dd', ['if=/dev/zero', `of=${filler}`, 'bs=1M', 'oflag=append', 'conv=notrunc']);

  await run(client, 'echo mine > thesis.md');
  await run(client, '(sleep 0.5; yes > /tmp/log) &');
  await expect.poll(async () => (await ownSandbox()).warning).toMatch(/yes was killed[^]*host's disk has no more room/);
  expect((await stack.cli(['sandbox', 'ls'])).stderr).toContain('Largest: /tmp/log');
  expect(await run(teammate.client, 'head -c 10M /dev/urandom > data; echo written')).toMatchObject({
    type: 'run.completed',
    result: 'written\n',
  });
  expect((await run(client, 'cat thesis.md'))?.result).toMatch(/^mine\n\[yes was killed/);

  const { id } = await ownSandbox();

  // Another program takes all that is left, and then the room that the services are given.
  fill();
  await expect.poll(() => existsSync(join(stack.home, 'run', 'ballast-for-services'))).toBe(false);
  fill();
  const status = await stack.cli(['status']);
  expect(status).toMatchObject({ exitCode: 1, stdout: expect.stringContaining('disk is full') });
  const reset = await stack.cli(['sandbox', 'reset', id]);
  expect(reset.exitCode, reset.stderr + stack.logs('supervisor', 'worker')).toBe(0);
  await expect.poll(async () => (await ownSandbox()).warning).toBeNull();
  expect(JSON.parse((await stack.cli(['status', '--json'])).stdout)).toMatchObject({ healthy: true, lowDisk: null });

  // It fits once, and its snapshot would not.
  const twice = await run(client, 'head -c 400M /dev/urandom > large');
  expect(twice).toMatchObject({ type: 'run.failed', error: expect.stringContaining('no room for a copy') });
  expect(await run(teammate.client, 'echo more > more')).toMatchObject({ type: 'run.completed' });

  // Not one byte is left, the spare room included.
  const pids = Object.values(stack.pids());
  stack.freeze('supervisor');
  releaseSpareRoom(stack.home);
  fill();
  const down = await stack.cli(['down']);
  expect(down).toMatchObject({ exitCode: 0, stderr: expect.not.stringContaining('may still be running') });
  expect(pids.filter((pid) => identify(pid))).toEqual([]);
  expect(spawnSync('pgrep', ['-f', join(stack.home, 'sandboxes')]).stdout.toString()).toBe('');
  rmSync(filler);
});
