import { expect } from 'vitest';
import { bash, say } from '../support/scripted-model.ts';
import { test } from '../support/stack.ts';

test('a task goes from the command line, through the model and a sandbox, to a saved file', async ({
  stack,
  model,
}) => {
  model.replies(bash('echo $((6 * 7)) | tee answer.txt'), say('It is 42.'));

  const { exitCode, stdout } = await stack.cli(['run', 'Multiply six by seven']);

  expect({ exitCode, stdout }).toEqual({ exitCode: 0, stdout: 'It is 42.\n' });
  expect(model.lastToolResult()).toBe('42\n');
  const [run] = (await stack.client.runs.list()).items;
  expect(await stack.readFile(run!, 'answer.txt')).toBe('42\n');
});
