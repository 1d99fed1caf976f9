import { expect } from 'vitest';
import { testWithBrowser, type Page } from '../support/browser.ts';
import { say } from '../support/scripted-model.ts';
import { button, pathOf } from './support.ts';

const test = testWithBrowser();

function countPosts(page: Page, ending: string): () => number {
  const sent: string[] = [];
  page.on('request', (request) => sent.push(`${request.method()} ${request.url()}`));
  return () => sent.filter((one) => one.startsWith('POST') && one.endsWith(ending)).length;
}

test('a double click makes one public link and one fork', async ({ page, stack, model }) => {
  model.replies(say('Done.'));
  const run = await stack.run('Do it');
  const [links, forks] = [countPosts(page, '/shares'), countPosts(page, '/fork')];
  await page.goto(pathOf(run));

  await button(page, 'Share').click();
  // Both land before the page can disable the button.
  await button(page, 'Create a link').evaluate((one: HTMLElement) => [one.click(), one.click()]);
  await page.getByLabel('Share link').waitFor();
  expect([links(), (await stack.client.shares.list(run.conversationId)).length]).toEqual([1, 1]);
  await page.keyboard.press('Escape');

  await page
    .getByRole('article')
    .filter({ hasText: 'Done.' })
    .getByRole('button', { name: 'Fork from here' })
    .dblclick();
  await page.getByRole('link', { name: 'Forked from another conversation' }).waitFor();
  expect(forks()).toBe(1);
});

test('a second click just after the first is done joins it, and a later one acts anew', async ({
  page,
  stack,
  model,
}) => {
  model.replies(say('Done.'));
  const run = await stack.run('Do it');
  // The time of a double click passes only when the test says so.
  await page.addInitScript(`{
    const plain = setTimeout;
    setTimeout = (then, ms, ...rest) => ms === 500 ? addEventListener('later', then, { once: true }) : plain(then, ms, ...rest);
  }`);
  const links = countPosts(page, '/shares');
  await page.goto(pathOf(run));
  await button(page, 'Share').click();
  const press = () => button(page, 'Create a link').and(page.locator(':enabled')).press('Enter');
  await press();
  await page.getByLabel('Share link').waitFor();
  await press();
  await page.evaluate(`dispatchEvent(new Event('later'))`);
  await press();
  await page.getByLabel('Share link').nth(1).waitFor();
  expect([links(), (await stack.client.shares.list(run.conversationId)).length]).toEqual([2, 2]);
});

test('a request whose answer is lost is sent again, and is one act', async ({ page, stack, model }) => {
  model.replies(say('Done.'));
  const run = await stack.run('Do it');
  const links = countPosts(page, '/shares');
  await page.route('**/shares', async (route) => {
    if (route.request().method() !== 'POST' || links() > 1) return route.continue();
    await route.fetch();
    await route.abort();
  });
  await page.goto(pathOf(run));
  await button(page, 'Share').click();
  await button(page, 'Create a link').click();
  await page.getByLabel('Share link').waitFor();
  expect([links(), (await stack.client.shares.list(run.conversationId)).length]).toEqual([2, 1]);
});
