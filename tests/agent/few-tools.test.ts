import { expect, test } from 'vitest';
import { fewTools } from '../../core/agent/setup/few-tools.ts';
import { createLoadSkill } from '../../core/skills/load-tool.ts';
import type { ToolContext } from '../../core/tools/tool.ts';

const loadSkill = createLoadSkill({} as never);
const skills = ['report: Write a document.', 'slides: Make a deck.', 'charts: Draw figures.'];

test('find_tools lists each skill under a name that finds it', async () => {
  const finder = fewTools([loadSkill], { unoffered: [], skills }).find('find_tools')!;
  const find = async (query: string) => ((await finder.run({ query }, {} as ToolContext)) as { text: string }).text;
  expect(await find('zebra')).toContain('There are: load_skill, report skill, slides skill, charts skill');
  expect(await find('charts skill')).toMatch(/^.*"const":"charts"/);
});
