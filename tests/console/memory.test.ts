import { buffer, text } from 'node:stream/consumers';
import type { Locator } from 'playwright-core';
import { expect } from 'vitest';
import { inspect, testWithBrowser } from '../support/browser.ts';
import { bash, call, say } from '../support/scripted-model.ts';
import { addMember } from '../support/team.ts';
import { latin, pdfOf } from '../web/pdf.ts';
import { button, pathOf } from './support.ts';

const test = testWithBrowser();
const file = (name: string, content: string) => ({ name, mimeType: 'text/markdown', buffer: Buffer.from(content) });

test('memories are added, edited, pinned, accepted, imported, exported and deleted', async ({ page, stack, model }) => {
  model.replies(
    bash('true'),
    call('remember', { text: 'Releases need two reviews.', scope: 'workspace' }),
    say('Done'),
  );
  await stack.run('Read the rules');
  await page.goto('/memory');
  const row = (words: string) => page.getByRole('main').getByRole('listitem').filter({ hasText: words });
  await button(page, 'Add a memory').click();
  await page.getByLabel('Text').fill('I prefer tables.');
  await button(page, 'Save').click();
  await row('tables').getByRole('button', { name: 'Edit this memory' }).click();
  await page.getByLabel('Text').fill('I prefer charts.');
  await button(page, 'Save').click();
  await row('charts').getByRole('button', { name: 'Pin' }).click();
  await row('charts').getByText('Pinned').waitFor();

  await page.locator('input[type=file]').setInputFiles(file('notes.md', '- One\nprose'));
  await page.getByText('Nothing was imported. Line 2').waitFor();
  await page.locator('input[type=file]').setInputFiles(file('notes.md', '## Workspace\n- 数据库在法兰克福。'));
  await row('法兰克福').waitFor();
  await inspect(page, 'memory');
  await button(page, 'Accept').click();
  await page.getByRole('heading', { name: 'Proposals' }).waitFor({ state: 'detached' });
  await row('法兰克福').getByRole('button', { name: 'Delete this memory' }).click();
  await button(page, 'Delete').click();
  await page.getByRole('dialog').waitFor({ state: 'detached' });

  const [download] = await Promise.all([page.waitForEvent('download'), button(page, 'Export').click()]);
  expect(await text(await download.createReadStream())).toBe(
    '# Memory\n\n## Workspace\n\n- Releases need two reviews.\n\n## Personal\n\n- I prefer charts. <!-- pinned -->\n',
  );
  await row('charts').getByRole('link', { name: 'History' }).click();
  await row('tables').getByRole('button', { name: 'Restore' }).click();
  await row('tables').getByText('Pinned').waitFor();

  model.replies(call('forget', { id: page.url().split('/').at(-1) }), say('Done'));
  await stack.run('Forget my taste');
  await page.goto('/memory');
  await page.getByRole('main').getByText('Forgotten').click();
  await row('tables').waitFor();
  await inspect(page, 'forgotten');
  await button(page, 'Restore').click();
  await page.getByText('What the agent forgets stays here').waitFor();
  expect((await stack.client.memory.list({ pinned: true })).items).toMatchObject([{ text: 'I prefer tables.' }]);
});

test('an answer shows what it was given, and one box searches everything', async ({ page, stack, model }) => {
  await stack.client.memory.add({ text: 'Travel is booked by the office.', scope: 'workspace' });
  model.replies(say('Ask the office about travel.'));
  await page.goto(pathOf(await stack.run('Who books travel?')));
  await button(page, 'Recalled from memory').click();
  await page.getByRole('link', { name: 'Travel is booked by the office.' }).waitFor();
  await inspect(page, 'recalled');

  await page.goto('/knowledge');
  await page.locator('input[type=file]').first().setInputFiles(file('handbook.md', '# Travel\n\nTake the train.'));
  await page.getByRole('link', { name: 'handbook.md' }).waitFor();
  await inspect(page, 'knowledge');
  await expect.poll(async () => (await stack.client.memory.search('travel')).hits).toHaveLength(4);
  await page.goto('/search');
  await page.getByRole('searchbox').fill('travel');
  await page.keyboard.press('Enter');
  await expect.poll(() => page.getByRole('main').getByRole('listitem').count()).toBe(4);
  await inspect(page, 'search');
  await page.getByRole('link', { name: /handbook.md/ }).click();
  await page.getByRole('heading', { name: 'Travel' }).waitFor();
});

test('a name that is taken is asked about, a refused file stops no other, and a version is restored', async ({
  page,
  stack,
}) => {
  const { client } = await addMember(stack);
  const { id } = await client.knowledge.add({ name: 'README.md', text: 'Their rules' });
  await client.knowledge.add({ name: 'notes.md', text: 'Their notes' });
  await page.goto('/knowledge');
  const files = [file('blank.md', ' '), file('README.md', 'My rules'), file('notes.md', 'Mine'), file('z.md', 'Last')];
  await page.locator('input[type=file]').first().setInputFiles(files);
  await page.getByRole('link', { name: 'z.md' }).waitFor();
  await page.getByText(/blank.md was not added.*empty/).waitFor();
  await inspect(page, 'knowledge-clash');
  expect(await client.knowledge.get(id)).toMatchObject({ text: 'Their rules' });
  await button(page, 'Keep both').last().click();
  await page.keyboard.press('Enter');
  await page.getByRole('link', { name: 'notes (2).md' }).waitFor();
  await page.getByText('already a notes.md').waitFor({ state: 'detached' });
  await page.getByRole('button', { name: 'Replace', exact: true }).click();
  await page.getByText('Version 2').waitFor();

  await page.getByRole('link', { name: 'README.md' }).click();
  await page.getByText('My rules').waitFor();
  await page.getByRole('combobox', { name: 'History' }).selectOption('1');
  await page.getByText('Their rules').waitFor();
  await inspect(page, 'knowledge-version');
  await button(page, 'Restore').click();
  await expect.poll(() => client.knowledge.get(id)).toMatchObject({ version: 3, text: 'Their rules' });
});

test('a hit in a PDF opens its page, as text and as it looks, and the file downloads', async ({ page }) => {
  const pages = Array.from({ length: 40 }, (_, index) => latin(index === 29 ? 'The okapi budget' : 'Other matters'));
  const report = { name: 'report.pdf', mimeType: 'application/pdf', buffer: pdfOf(pages) };
  await page.goto('/knowledge');
  await page.locator('input[type=file]').first().setInputFiles(report);
  await page.getByRole('link', { name: 'report.pdf' }).waitFor();
  await page.goto('/search?q=okapi');
  await page.getByRole('link', { name: /report.pdf page 30/ }).click();
  const isInView = async (found: Locator) => Math.abs((await found.boundingBox())!.y - 400) < 400;
  await expect.poll(() => isInView(page.locator('[aria-current=location]', { hasText: 'okapi' }))).toBe(true);
  await inspect(page, 'knowledge-page');
  await button(page, 'Original').click();
  await expect.poll(() => isInView(page.getByRole('figure', { name: 'Page 30' }))).toBe(true);
  const [download] = await Promise.all([page.waitForEvent('download'), button(page, 'Download').click()]);
  expect(await buffer(await download.createReadStream())).toEqual(report.buffer);
});
