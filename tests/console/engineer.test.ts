import { expect } from 'vitest';
import { HAS_CHROMIUM } from '../browser/support.ts';
import { startGitHost, TOKEN } from '../git/host.ts';
import { inspect, testWithBrowser } from '../support/browser.ts';
import { call, say } from '../support/scripted-model.ts';
import { button, messages, pathOf } from './support.ts';

const test = testWithBrowser();

test('a member connects a git host, learns that its token was revoked, and disconnects', async ({ page, stack }) => {
  const host = await startGitHost(stack.client);
  await page.goto('/settings/git');
  await button(page, 'Connect a host').click();
  await page.getByLabel('Kind').selectOption('gitlab');
  await page.getByLabel('Address').fill(host.name);
  await page.getByLabel('Token').fill('not-the-right-token');
  await button(page, 'Connect').click();
  await page.getByText('refused the token').waitFor();
  await inspect(page, 'git-connect');
  await page.getByLabel('Token').fill(TOKEN);
  await button(page, 'Connect').click();
  await page.getByText('Ada Example <commits@example.com>').waitFor();
  await inspect(page, 'settings-git');

  host.tokens.clear();
  await button(page, `Check ${host.name}`).click();
  await page.getByText('was revoked').first().waitFor();
  await button(page, `Disconnect ${host.name}`).click();
  await button(page, 'Disconnect').click();
  await page.getByText('No git host is connected').waitFor();
  expect(await stack.client.secrets.list()).toEqual([]);
});

test.runIf(HAS_CHROMIUM)('a screenshot and a pull request show in the chat', async ({ page, stack, model }) => {
  const host = await startGitHost(stack.client);
  await host.connect(stack.client);
  host.git('branch', 'mend');
  const content =
    '<meta charset="utf-8"><title>Till</title><h1>Total 合计: 3</h1><code>1 + 2</code> <button>Pay</button>';
  model.replies(
    call('write_file', { path: 'till.html', content }),
    call('browser_read', { url: '/workspace/till.html', screenshot: true }),
    call('browser_act', { steps: [{ action: 'click', target: 'Pay' }] }),
    call('open_pull_request', { repository: host.remote, head: 'mend', title: 'Mend the sum' }),
    say('The total is right now.'),
  );
  await page.goto(pathOf(await stack.run('Mend the till')));
  const link = messages(page).getByRole('link', { name: /^Mend the sum team\/app #1/ });
  expect(await link.getAttribute('href')).toBe(`${host.url}/team/app/pull/1`);
  await button(page, 'Screenshot of Till').locator('img').waitFor();
  await inspect(page, 'engineer-chat');
  await button(page, 'Screenshot of Till').click();
  const picture = page.getByRole('dialog').getByRole('img', { name: 'Screenshot of Till' });
  await expect.poll(() => picture.evaluate((image) => Reflect.get(image, 'naturalWidth'))).toBe(1280);
  await inspect(page, 'engineer-screenshot');
});
