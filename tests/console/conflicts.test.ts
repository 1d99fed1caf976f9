import { expect } from 'vitest';
import { inspect, testWithBrowser, type Page } from '../support/browser.ts';
import { bash } from '../support/scripted-model.ts';
import { addMember } from '../support/team.ts';
import { button } from './support.ts';

const test = testWithBrowser();
const conflict = (page: Page) => page.getByRole('dialog', { name: 'Someone else saved first' });

test("an admin's save keeps another's deny rule, denied host and withdrawn right", async ({ stack, openPage }) => {
  const { client } = stack;
  const page = await openPage({ token: (await addMember(stack, 'admin')).key });

  await page.goto('/settings/policy');
  await button(page, 'Add a rule').click();
  await page.getByLabel('Pattern').fill('git push *');
  await client.policy.set('workspace', { commands: [{ match: 'rm *', action: 'deny' }] });
  await button(page, 'Save').click();
  await conflict(page).getByText('+action: deny, match: rm *').waitFor();
  await inspect(page, 'conflict');
  await button(page, 'Merge and save').click();
  await button(page, 'Edit git push *').waitFor();
  expect((await client.policy.get()).workspace.commands.map(({ match }) => match)).toEqual(['rm *', 'git push *']);

  await page.getByRole('link', { name: 'Network' }).click();
  await page.getByLabel('Allow', { exact: true }).fill('docs.example');
  await client.network.set('workspace', { deny: ['paste.example'] });
  // Coming back to the tab loads the rules again, which must neither clear the draft nor count as having seen them.
  const reloaded = page.waitForResponse('**/api/v1/network');
  await page.evaluate(`dispatchEvent(new Event('visibilitychange'))`);
  await reloaded;
  await button(page, 'Save').click();
  await conflict(page).getByRole('button', { name: 'Cancel' }).click();
  expect(await page.getByLabel('Allow', { exact: true }).inputValue()).toBe('docs.example');
  await button(page, 'Save').click();
  await button(page, 'Merge and save').click();
  await expect.poll(() => page.getByLabel('Deny', { exact: true }).inputValue()).toBe('paste.example');
  expect((await client.network.get()).workspace).toMatchObject({ allow: ['docs.example'], deny: ['paste.example'] });

  const { memberId } = await addMember(stack, 'member', { name: 'Analyst', canApprove: true });
  await page.getByRole('link', { name: 'Members' }).click();
  await page.getByRole('button', { name: /Analyst/ }).click();
  await page.getByRole('menuitem', { name: 'Change rights' }).click();
  await page.getByRole('checkbox', { name: /terminal/i }).check();
  await client.members.change(memberId, { canApprove: false });
  await button(page, 'Save').click();
  await button(page, 'Merge and save').click();
  const analyst = async () => (await client.members.list()).find(({ id }) => id === memberId);
  await expect.poll(analyst).toMatchObject({ canApprove: false, canUseTerminal: true });
});

test("two wordings of a team memory, or of an approver's edit, are chosen between", async ({
  stack,
  model,
  openPage,
}) => {
  const { client } = stack;
  const page = await openPage({ token: (await addMember(stack, 'admin', { canApprove: true })).key });

  const { id } = await client.memory.add({ text: 'The quarter ends in May.', scope: 'workspace' });
  await page.goto(`/memory/${id}`);
  await button(page, 'Edit this memory').click();
  await page.getByLabel('Text').fill('The quarter ends in July.');
  await client.memory.change(id, { text: 'The quarter ends in June.' });
  await button(page, 'Save').click();
  await conflict(page).getByText('+The quarter ends in July.').waitFor();
  expect(await page.getByLabel('Keep both').count()).toBe(0);
  await button(page, 'Discard my changes').click();
  await page.getByRole('main').getByText('The quarter ends in June.').waitFor();
  expect(await client.memory.get(id)).toMatchObject({ version: 2 });

  await client.policy.set('workspace', { commands: [{ match: 'touch *', action: 'confirm', approvals: 2 }] });
  model.replies(bash('touch asked'));
  const run = await stack.start('go');
  const { approval } = await run.until('approval.requested');
  await page.goto('/approvals');
  await button(page, 'Edit').click();
  await page.getByLabel('Command').fill('touch mine');
  await client.approvals.approve(approval.id, { arguments: { command: 'touch theirs' } });
  await page.evaluate(`dispatchEvent(new Event('visibilitychange'))`);
  await page.getByText('touch theirs').first().waitFor();
  await page.getByRole('dialog').getByRole('button', { name: 'Approve' }).click();
  await conflict(page).getByText('+touch theirs').waitFor();
  await page.getByLabel('Keep mine').check();
  await button(page, 'Merge and save').click();
  await expect
    .poll(() => client.approvals.get(approval.id))
    .toMatchObject({ revision: 2, status: 'pending', subject: { arguments: { command: 'touch mine' } } });
});
