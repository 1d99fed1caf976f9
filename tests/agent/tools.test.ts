import { expect, test } from 'vitest';
import { builtInTools } from '../../activities/tools.ts';
import { createToolbox } from '../../core/tools/toolbox.ts';

test('upper bounds, which llama.cpp cannot make a grammar of, are checked but not offered', () => {
  const tools = createToolbox(builtInTools);
  expect(JSON.stringify(tools.offered)).not.toMatch(/maxLength|maxItems/);
  const call = { name: 'ask_user', arguments: JSON.stringify({ question: '?'.repeat(5000) }) };
  expect(tools.check(call)).toMatchObject({ problem: expect.stringContaining('4000') });
});

test('a command with millions of spaces gets its title, on one line', () => {
  const command = `cd a \n\t ls${' '.repeat(5_000_000)}-l`;
  expect(createToolbox(builtInTools).check({ name: 'bash', arguments: JSON.stringify({ command }) }).title).toMatch(
    /^cd a ⏎ ls/,
  );
});
