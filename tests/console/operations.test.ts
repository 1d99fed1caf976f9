import { expect } from 'vitest';
import { cast } from '../agent/support.ts';
import { inspect, testWithBrowser } from '../support/browser.ts';
import { fail } from '../support/scripted-model.ts';
import { addMember } from '../support/team.ts';
import { button, pathOf, said } from './support.ts';

const test = testWithBrowser({ own: true });

test('an operator finds a stuck run, stops it, and pauses its workspace, whose members are told', async ({
  page,
  openPage,
  stack,
  model,
}) => {
  const member = await addMember(stack, 'owner', { name: 'Analyst' });
  cast(model, { failing: [fail(429, 'Later', { 'retry-after': '50' })] });
  const failing = await stack.start('failing', {}, member.client);
  await failing.until('run.retrying');

  await page.goto('/settings/operations');
  await page.getByText(failing.runId).waitFor();
  await inspect(page, 'operations');
  await button(page, 'Show all').click();
  await page.getByRole('row', { name: /deliver webhooks.*On changes/ }).scrollIntoViewIfNeeded();
  await inspect(page, 'chores');
  await button(page, 'Stop all').click();
  await page.getByRole('dialog', { name: 'Stop 1 run?' }).getByRole('button', { name: 'Stop runs' }).click();
  await failing.until('run.stopped');
  await button(page, 'Pause').click();
  await button(page, 'End the pause').waitFor();

  const theirs = await openPage({ token: member.key });
  await theirs.goto(pathOf(await stack.start('later', {}, member.client)));
  await said(theirs, 'An operator has paused this workspace');
  await inspect(theirs, 'paused');
  await button(page, 'End the pause').click();
  await said(theirs, 'later is done');
  expect(await theirs.getByText('An operator has paused').count()).toBe(0);
  await theirs.goto('/settings/operations');
  await theirs.waitForURL('/settings/account');
});

test('an owner sets how long conversations are kept, and deletes the workspace by its name', async ({
  openPage,
  stack,
}) => {
  const owner = await addMember(stack, 'owner', { in: 'another workspace' });
  const page = await openPage({ token: owner.key });
  await page.goto('/settings/workspaces');
  await button(page, 'Change').click();
  await page.getByLabel('Idle days').fill('90');
  await page.getByRole('dialog').getByRole('button', { name: 'Save' }).click();
  await page.getByText('Deleted after 90 idle days').waitFor();
  await inspect(page, 'workspace-data');

  await button(page, 'Delete').click();
  await page.getByLabel('Type “Next door” to confirm').fill('Next door');
  await page.getByRole('dialog').getByRole('button', { name: 'Delete' }).click();
  const rows = stack.db.selectFrom('workspaces').select('id').where('id', '=', owner.workspaceId);
  await expect.poll(() => rows.execute()).toEqual([]);
});
