import { expect } from 'vitest';
import { startSlack } from '../channels/slack.ts';
import { admit, chatOf } from '../channels/support.ts';
import { inspect, testWithBrowser } from '../support/browser.ts';
import { addMember } from '../support/team.ts';
import { button } from './support.ts';

const test = testWithBrowser();

test('an admin connects Slack by the steps, and a member links their account', async ({ page, openPage, stack }) => {
  using slack = await startSlack();
  await admit(stack, slack);
  const { botToken, appToken } = slack.settings as Record<string, string>;
  await page.goto('/settings/channels');
  await button(page, 'Add a channel').click();
  await button(page, 'Feishu').click();
  await page.getByText('im.message.receive_v1').waitFor();
  await inspect(page, 'channel-feishu');
  await button(page, 'Slack').click();
  expect(JSON.parse(await page.getByLabel('Text to paste').inputValue()).settings.socket_mode_enabled).toBe(true);
  await button(page, 'Advanced').click();
  await page.getByLabel('API address').fill(slack.url);
  await page.getByLabel('Bot token').fill(appToken!);
  await page.getByLabel('App-level token').fill(appToken!);
  await button(page, 'Save').click();
  await page.getByRole('alert').getByText('The bot token starts with xoxb-').waitFor();
  await page.getByLabel('Bot token').fill('xoxb-wrong');
  await button(page, 'Save').click();
  await page.getByRole('alert').getByText('Slack refused a token').waitFor();
  await button(page, 'Edit slack').click();
  await page.getByLabel('Bot token').fill(botToken!);
  await button(page, 'Save').click();
  await page.getByText('Connected', { exact: true }).waitFor();

  const member = await addMember(stack, 'member', { name: 'Analyst' });
  const [theirs, person] = [await openPage({ token: member.key }), slack.newPerson()];
  await theirs.goto('/settings/channels');
  await button(theirs, 'Link my account').click();
  const text = await theirs.getByLabel('Message to send').inputValue();
  await inspect(theirs, 'channel-link');
  slack.say(person, { text });
  await chatOf(stack, 'slack', slack).until(person.chat, 'is linked to Analyst');
  await theirs.getByRole('switch', { name: 'Tell me there' }).click();
  await expect.poll(async () => (await member.client.channels.list())[0]!.links).toMatchObject([{ approvals: false }]);
  expect(await button(theirs, 'Edit slack').count()).toBe(0);

  await page.bringToFront();
  await button(page, '1 other linked account').click();
  await inspect(page, 'channels');
  await button(page, 'Unlink Analyst').click();
  await button(theirs, 'Link my account').waitFor();
});
