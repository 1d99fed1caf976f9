import { expect } from 'vitest';
import { cast } from '../agent/support.ts';
import { PATIENT, sendEvent, startReceiver, verify } from '../automations/support.ts';
import { inspect, testWithBrowser, type Page } from '../support/browser.ts';
import { addMember } from '../support/team.ts';
import { button, said, sidebar } from './support.ts';

const test = testWithBrowser();

const field = (page: Page, label: string) => page.getByRole('dialog').getByLabel(label, { exact: true });

async function takeSecret(page: Page): Promise<string> {
  const secret = await page.getByRole('textbox', { name: 'Secret' }).and(page.locator('[readonly]')).inputValue();
  await button(page, 'Done').click();
  return secret;
}

test('a member sets up a schedule with a preview and runs it, and an admin takes it over', async ({
  openPage,
  page: admin,
  stack,
  model,
}) => {
  cast(model, {});
  const member = await addMember(stack, 'member', { name: 'Analyst' });
  const page = await openPage({ token: member.key });
  await page.goto('/');
  await sidebar(page).getByRole('link', { name: 'Automations' }).click();
  await button(page, 'Add a schedule').click();
  await field(page, 'Name').fill('Leap day');
  await field(page, 'Task').fill('Summarise');
  await field(page, 'Cron line').fill('0 9 30 2 *');
  await page.getByText('names a day that never comes').waitFor();
  await field(page, 'Cron line').fill('0 9 29 2 *');
  await field(page, 'Time zone').fill('Europe/Berlin');
  await page.getByText('Sunday, February 29, 2032 at 9:00').waitFor();
  await page.getByText('More options').click();
  await field(page, 'If a run is still active').selectOption('queue');
  await inspect(page, 'schedule-dialog');
  await button(page, 'Save').click();
  await page.getByRole('link', { name: 'Leap day' }).click();
  await button(page, 'Run now').click();
  await page.getByText('Completed').waitFor();
  await page.getByText(/9:00.AM GMT\+1/).waitFor();
  await sidebar(page)
    .getByRole('link', { name: /^Leap day/ })
    .waitFor();
  await inspect(page, 'schedule');

  const { definition } = await member.client.schedules.get('Leap day');
  expect(definition).toMatchObject({ cron: '0 9 29 2 *', timezone: 'Europe/Berlin', overlap: 'queue' });
  await button(page, 'Edit').click();
  await field(page, 'Task').fill('Summarise briefly');
  await button(page, 'Save').click();
  await page.getByRole('link', { name: 'Open the conversation' }).click();
  await said(page, 'Summarise is done');
  expect((await member.client.schedules.get('Leap day')).definition).toEqual({
    ...definition,
    prompt: 'Summarise briefly',
  });

  await stack.client.members.remove(member.memberId);
  await admin.goto('/schedules');
  await admin.getByText('Paused: needs attention').waitFor();
  await inspect(admin, 'schedules');
  await admin.getByRole('link', { name: 'Leap day' }).click();
  await admin.getByText('Its owner has left').waitFor();
  await button(admin, 'Take over').click();
  await admin.getByRole('dialog').getByRole('button', { name: 'Take over' }).click();
  await button(admin, 'Resume').click();
  await expect.poll(() => stack.client.schedules.get('Leap day'), PATIENT).toMatchObject({ status: 'active' });
});

test("a trigger's event is read and replayed, and its result is seen in a webhook's log", async ({
  page,
  stack,
  model,
}) => {
  cast(model, {});
  using receiver = await startReceiver();
  await receiver.admit(stack.client);
  await page.goto('/webhooks');
  await button(page, 'Add a webhook').click();
  await field(page, 'Name').fill('ops');
  await field(page, 'Address').fill(receiver.url);
  await page.getByLabel('A run fails').check();
  await button(page, 'Save').click();
  const outgoing = await takeSecret(page);
  await button(page, 'Send a test').waitFor();

  await page.goto('/triggers');
  await button(page, 'Add a trigger').click();
  await field(page, 'Name').fill('Alerts');
  await field(page, 'Task').fill('Look into {{body.text}}');
  await field(page, 'Only when').fill('body.level = high');
  await page.getByText('More options').click();
  await field(page, 'Also send results to').fill('ops');
  await button(page, 'Save').click();
  const secret = await takeSecret(page);
  const url = await page.getByRole('textbox', { name: 'Address' }).inputValue();
  await sendEvent({ url, secret }, { type: 'alert', level: 'low', text: 'a slow disk' });
  await page.getByText('body.level is not high.').waitFor();
  await button(page, 'View').click();
  await page.getByText('"text": "a slow disk"').waitFor();
  await button(page, 'Close').click();
  await button(page, 'Replay').dblclick();
  await page.getByText('Completed').waitFor();
  expect((await stack.client.triggers.history('Alerts')).items).toHaveLength(2);
  expect(await sidebar(page).getByRole('link', { name: 'Automations' }).getAttribute('aria-current')).toBe('page');
  await inspect(page, 'trigger');

  await page.goto('/webhooks');
  await page.getByRole('link', { name: 'ops' }).click();
  await page.getByText('Delivered').waitFor();
  await inspect(page, 'webhook');
  expect(verify(outgoing, receiver.received[0]!).data.text).toContain('a slow disk');
  expect(await stack.client.webhooks.get('ops')).toMatchObject({ events: ['run.failed'] });
});
