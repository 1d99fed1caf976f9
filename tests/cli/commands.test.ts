import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { bash, call, chunk, fail, hold, raw, say } from '../support/scripted-model.ts';
import { test } from '../support/stack.ts';

const lines = (stdout: string) =>
  stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

test('a task on a file is answered on standard output, and its chart can be fetched', async ({ stack, model }) => {
  writeFileSync(join(stack.folder, 'sales.csv'), 'region,before,after\nNorth,10,30\nSouth,20,25\n');
  const analysis = [
    'import pandas as pd',
    "sales = pd.read_csv('uploads/sales.csv', index_col=0)",
    "sales.plot.bar().figure.savefig('chart.png')",
    'print((sales.after / sales.before).idxmax())',
  ].join('\n');
  model.replies(
    call('write_file', { path: 'analyse.py', content: analysis }),
    bash('python analyse.py'),
    say('North ', 'grew fastest.'),
  );

  const run = await stack.cli(['run', 'Which region grew fastest? Chart it.', '--file', 'sales.csv']);
  expect(run).toMatchObject({ exitCode: 0, stdout: 'North grew fastest.\n' });
  expect(model.lastToolResult()).toContain('North\n');

  const [, suggested] = /perdure (files get chart\.png .*)/.exec(run.stderr)!;
  expect(await stack.cli(suggested!.split(' '))).toMatchObject({ exitCode: 0 });
  expect(readFileSync(join(stack.folder, 'chart.png')).subarray(1, 4).toString()).toBe('PNG');
  expect(await stack.cli(['files', 'get', 'chart.png'])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('--force'),
  });
});

test('a folder arrives with its layout, and without its secrets and links', async ({ stack, model }) => {
  const folder = join(stack.folder, 'claims.2024');
  mkdirSync(join(folder, '三月'), { recursive: true });
  for (const name of ['a.txt', '三月/b.txt', '.env']) writeFileSync(join(folder, name), `${name}\n`);
  symlinkSync('.env', join(folder, 'link'));
  model.replies(bash('cat uploads/claims*/*.txt uploads/claims*/*/*; ls -A uploads/claims.2024'), say('done'));

  const run = await stack.cli(['run', 'go', '--file', 'claims.2024', '--file', 'claims.2024/']);
  expect(run.stderr).toContain('Left out of claims.2024: .env, link');
  expect(JSON.stringify(model.requests[0])).toContain('uploads/claims.2024 (2)/三月/b.txt');
  expect(model.lastToolResult()).toBe('a.txt\na.txt\n三月/b.txt\n三月/b.txt\na.txt\n三月\n');
});

test('a detached run can be stopped, attached to and resumed', async ({ stack, model }) => {
  const reply = hold('Slow ', 'answer');
  model.replies(reply);
  const [started, ...more] = lines((await stack.cli(['run', 'go', '--detach', '--json'])).stdout);
  expect([started, more]).toMatchObject([{ type: 'run.started', conversationId: expect.any(String) }, []]);

  expect(await stack.cli(['stop', started.runId])).toMatchObject({ exitCode: 0 });
  const attached = await stack.cli(['attach', started.runId, '--json']);
  expect([attached.exitCode, lines(attached.stdout).at(-1).type]).toEqual([1, 'run.stopped']);

  reply.release();
  expect(await stack.cli(['resume', started.runId])).toMatchObject({ exitCode: 0, stdout: 'Slow answer\n' });
});

test('Ctrl-C leaves the run going, and says how to get back to it', async ({ stack, model }) => {
  const reply = hold('Still going');
  model.replies(reply);
  const command = stack.spawnCli(['run', 'go']);
  await new Promise((resolve) => command.child.stdout!.once('data', resolve));
  command.child.kill('SIGINT');

  const [, runId] = /perdure attach (\w+)/.exec((await command.result).stderr)!;
  reply.release();
  expect(await stack.client.runs.result(runId!)).toMatchObject({ type: 'run.completed' });
});

test('a failed run exits with 1 and names the cause', async ({ stack, model }) => {
  model.replies(fail(401));
  expect(await stack.cli(['run', 'go'])).toMatchObject({
    exitCode: 1,
    stdout: '',
    stderr: expect.stringMatching(/refused the key[^]*perdure resume/),
  });
});

test('a retried stream is not printed twice, and escape sequences never reach the terminal', async ({
  stack,
  model,
}) => {
  model.replies(
    raw([chunk({ content: 'The answer ' })], { end: 'reset' }),
    say('The answer ', 'is \x1b]0;title\x07\x1b[2Jplain.'),
  );
  expect(await stack.cli(['run', 'go'])).toMatchObject({ stdout: 'The answer is plain.\n' });
});

test.for([
  [['run', ' '], 2, 'The task is empty'],
  [['run', 'go', '--file', 'absent.csv'], 2, 'absent.csv: there is no such file'],
  [['run', 'go', '--file', '/dev/null'], 2, 'is not a regular file'],
  [['run'], 2, 'missing required argument'],
  [['run', 'go', '--conversation', 'cnv_none'], 1, 'no conversation cnv_none'],
  [['attach', 'run_none'], 1, 'no run run_none'],
  [['sandbox', 'settings', 'memoryMb=lots'], 1, 'memoryMb'],
] as const)('%j names what is wrong', async ([args, exitCode, cause], { stack, model }) => {
  expect(await stack.cli([...args])).toMatchObject({ exitCode, stdout: '', stderr: expect.stringContaining(cause) });
  expect(model.requests).toEqual([]);
});

test('PERDURE_URL and PERDURE_TOKEN point it at another server', async ({ stack, model }) => {
  model.replies(say('remote'));
  const env = { PERDURE_HOME: join(stack.folder, 'unused'), PERDURE_URL: stack.url, PERDURE_TOKEN: stack.token };
  expect(await stack.cli(['run', 'go'], { env })).toMatchObject({ exitCode: 0, stdout: 'remote\n' });
  expect(await stack.cli(['runs'], { env: { ...env, PERDURE_TOKEN: 'wrong' } })).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('API key'),
  });
});

test('files go in and out, and a fork, a diff and a recycle work by id', async ({ stack, model }) => {
  writeFileSync(join(stack.folder, 'in.txt'), 'one\n');
  model.replies(say('hello'), bash('echo two >> uploads/in.txt'), say('done'));
  await stack.run('hello');
  expect((await stack.cli(['files', 'put', 'in.txt'])).stdout).toBe('/workspace/uploads/in.txt\n');
  const run = await stack.run('append');

  expect((await stack.cli(['changes', run.runId, '--diff'])).stdout).toMatch(
    /changed +uploads\/in.txt[^]*\n one\n\+two/,
  );
  const [{ id }] = JSON.parse((await stack.cli(['sandbox', 'ls', '--json'])).stdout);
  expect(await stack.cli(['sandbox', 'recycle', id])).toMatchObject({ exitCode: 0 });
  const { conversationId } = JSON.parse((await stack.cli(['fork', run.messageId, '--json'])).stdout);
  const get = async (...more: string[]) =>
    (await stack.cli(['files', 'get', 'uploads/in.txt', '-o', '-', ...more])).stdout;
  expect([await get(), await get('--conversation', conversationId)]).toEqual(['one\ntwo\n', 'one\n']);
});
