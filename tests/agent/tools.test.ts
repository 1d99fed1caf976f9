import { expect, test } from 'vitest';
import { createTools } from '../../activities/tools.ts';
import { createToolbox } from '../../core/agent/setup/toolbox.ts';

test('upper bounds, which llama.cpp cannot make a grammar of, are checked but not offered', () => {
  const tools = createToolbox(createTools({} as never));
  expect(JSON.stringify(tools.offered)).not.toMatch(/maxLength|maxItems/);
  const call = { name: 'ask_user', arguments: JSON.stringify({ question: '?'.repeat(5000) }) };
  expect(tools.check(call)).toMatchObject({ problem: expect.stringContaining('4000') });
});

test('a command with millions of spaces gets its title, on one line', () => {
  const command = `cd a \n\t ls${' '.repeat(5_000_000)}-l`;
  expect(
    createToolbox(createTools({} as never)).check({ name: 'bash', arguments: JSON.stringify({ command }) }).title,
  ).toMatch(/^cd a ⏎ ls/);
});
