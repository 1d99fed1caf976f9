import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect } from 'vitest';
import { tinyGguf, TOOL_TEMPLATE } from '../models/tiny-gguf.ts';
import { testWithBrowser } from '../support/browser.ts';
import { addMember } from '../support/team.ts';
import { button, composer, idle, messages } from './support.ts';

const folder = mkdtempSync(join(tmpdir(), 'perdure-typing-'));
const file = join(folder, 'tiny.gguf');
writeFileSync(file, tinyGguf(TOOL_TEMPLATE, { answer: ['Good', ' morning'], window: 16_384 }));
afterAll(() => rmSync(folder, { recursive: true }));

const test = testWithBrowser({
  env: { OPENAI_BASE_URL: '', PERDURE_MODEL: '', PERDURE_EMBEDDED_MODEL: file, LLAMA_ARG_THREADS: '1' },
});

test('the embedded model reads the prompt, and later the conversation, while a member types', async ({
  stack,
  openPage,
}) => {
  const path = join(stack.home, 'logs/model.log');
  const reads = (urgency: string) =>
    [...(existsSync(path) ? readFileSync(path, 'utf8') : '').matchAll(/^(\w+): read (\d+) of (\d+)/gm)]
      .filter((line) => line[1] === urgency)
      .map((line) => ({ read: Number(line[2]), of: Number(line[3]) }));
  const page = await openPage({ token: (await addMember(stack, 'member')).key });
  await page.goto('/');

  for (const [turn, text] of ['Hello', 'Again'].entries()) {
    await composer(page).pressSequentially(text);
    await expect.poll(() => reads('warming')).toHaveLength(turn + 1);
    await button(page, 'Send').click();
    await expect.poll(() => reads('step')).toHaveLength(turn + 1);
    await messages(page).getByText('Good morning').nth(turn).waitFor();
    await idle(page);
    // The title's call would otherwise race the next turn for the model.
    await expect.poll(() => reads('background')).toHaveLength(1);
    expect(reads('step')[turn]!.of).toBeGreaterThan(1500);
    expect(reads('step')[turn]!.read).toBeLessThan(30);
  }
});
