import { text } from 'node:stream/consumers';
import { expect } from 'vitest';
import { grantDestination } from '../../core/egress/grants.ts';
import { inspect, testWithBrowser } from '../support/browser.ts';
import { addMember } from '../support/team.ts';

const test = testWithBrowser();

test('an admin mends a bad rule, tries a host and withdraws a grant; a member only reads', async ({
  page,
  openPage,
  stack,
}) => {
  const grant = { sandboxId: 'sbx_1', runId: 'run_1', destination: 'api.example.com:443', scope: 'sandbox' } as const;
  await grantDestination(stack.db, { ...stack.owner, ...grant });
  await page.goto('/settings/network');
  const form = page.getByRole('form', { name: 'Network' });
  await form.getByLabel('Allow', { exact: true }).fill('*.example.com\n127.0.0.1/8');
  await form.getByLabel('Other public hosts').selectOption('deny');
  await form.getByRole('button', { name: 'Save' }).click();
  await form.getByText('Write 127.0.0.0/8').waitFor();
  await form.getByLabel('Allow', { exact: true }).fill('*.example.com\nlocalhost:8000');
  await form.getByRole('button', { name: 'Save' }).click();
  await page.getByText('Saved', { exact: true }).waitFor();
  expect((await stack.client.network.get()).workspace).toMatchObject({
    default: 'deny',
    allow: ['*.example.com', 'localhost:8000'],
  });

  await page.getByLabel('Host or URL').fill('http://localhost:8000/a');
  await page.getByRole('button', { name: 'Check' }).click();
  await page.getByText("allowed by the workspace's network rule localhost:8000").waitFor();
  await inspect(page, 'network');
  await page.getByRole('button', { name: 'Withdraw' }).click();
  await expect.poll(() => stack.client.network.grants()).toEqual([]);

  await page.getByRole('button', { name: 'Add rules' }).click();
  const organization = page.getByRole('form', { name: 'Organization rules' });
  await organization.getByLabel('Deny', { exact: true }).fill('paste.example');
  await organization.getByRole('button', { name: 'Save' }).click();
  await page.getByRole('button', { name: 'Remove rules' }).waitFor();
  const member = await openPage({ token: (await addMember(stack)).key });
  await member.goto('/settings/network');
  expect(await member.getByLabel('Deny', { exact: true }).last().inputValue()).toBe('paste.example');
  expect(await member.getByRole('button', { name: 'Save' }).count()).toBe(0);
});

test('a secret is added, edited without being shown, deleted, and found in the audit log', async ({ page, stack }) => {
  const dialog = page.getByRole('dialog');
  const save = () => dialog.getByRole('button', { name: 'Save' }).click();
  await page.goto('/settings/secrets');
  await page.getByRole('button', { name: 'Add a secret' }).click();
  await dialog.getByLabel('Name').fill('TRACKER_TOKEN');
  await dialog.getByLabel('Value').fill('the real value');
  await dialog.getByLabel('Hosts').fill('api.example.com, cdn.example.com');
  await inspect(page, 'secret-dialog');
  await save();

  await page.getByRole('button', { name: 'Edit TRACKER_TOKEN' }).click();
  expect(await dialog.getByLabel('Value').inputValue()).toBe('');
  await dialog.getByLabel('Hosts').fill('other.example');
  await save();
  await dialog.getByText('give its value again').waitFor();
  await dialog.getByLabel('Hosts').fill('api.example.com');
  await save();
  await page.getByText('api.example.com · authorization').waitFor();

  const patterns = page.getByRole('form', { name: 'In this workspace' });
  await patterns.getByRole('textbox').fill('card-\\d{4}');
  await patterns.getByRole('button').click();
  await expect.poll(() => stack.client.secrets.redaction()).toMatchObject({ workspace: ['card-\\d{4}'] });
  await inspect(page, 'secrets');
  await page.getByRole('button', { name: 'Delete TRACKER_TOKEN' }).click();
  await dialog.getByRole('button', { name: 'Delete' }).click();
  await page.getByText('No secrets yet').waitFor();

  await page.getByRole('link', { name: 'Audit log' }).click();
  await page.getByRole('button', { name: 'secret.deleted' }).waitFor();
  await inspect(page, 'audit');
  await page.getByLabel('Target').fill('tracker');
  await expect
    .poll(() => page.getByRole('table').getByRole('button').allTextContents())
    .toEqual(['secret.deleted', 'secret.changed', 'secret.created']);
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('button', { name: 'Export CSV' }).click(),
  ]);
  expect((await text(await download.createReadStream())).trim().split('\r\n')).toHaveLength(4);
  await page.getByRole('button', { name: 'secret.created' }).click();
  await dialog.getByText('cdn.example.com').waitFor();
  await inspect(page, 'audit-entry');
});
