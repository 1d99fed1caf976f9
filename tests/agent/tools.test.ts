import { globSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createTools } from '../../activities/tools.ts';
import { composePrompt, composeShortPrompt } from '../../core/agent/setup/prompt.ts';
import { createToolbox } from '../../core/agent/setup/toolbox.ts';
import { packageRoot } from '../../launcher/paths.js';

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

test("a tool's guidance is in the prompt of a run that has it, and of no other", () => {
  const all = createTools({} as never);
  const base = {
    persona: { name: 'P', persona: '' },
    roles: [],
    skills: ['report'],
    git: [],
    isGroup: false,
    isHelper: false,
  };
  const promptsOf = (tools: typeof all) => composePrompt({ ...base, tools }) + composeShortPrompt({ ...base, tools });
  const guided = all.filter(({ guidance }) => guidance);
  expect(guided.length).toBeGreaterThan(5);
  for (const tool of guided) {
    const { section, ...rules } = tool.guidance!;
    for (const line of [...Object.values(rules).flat(), ...(section?.(base).slice(0, 1) ?? [])]) {
      expect(promptsOf(all)).toContain(line);
      expect(promptsOf(all.filter((other) => other !== tool))).not.toContain(line);
    }
  }
});

test('the steps and the life of a run know no tool by its name', () => {
  const names = createTools({} as never).map(({ name }) => `'${name}'`);
  const files = globSync(`${packageRoot}/{core/agent,core/runs,workflows}/**/*.ts`);
  expect(files.length).toBeGreaterThan(30);
  expect(files.filter((file) => names.some((name) => readFileSync(file, 'utf8').includes(name)))).toEqual([]);
});
