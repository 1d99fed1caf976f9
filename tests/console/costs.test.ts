import { expect, onTestFinished } from 'vitest';
import { cached, trialScript } from '../models/capable-model.ts';
import { AWS_KEYS, NO_LOOKUPS, REGION, startBedrock, startVertex } from '../models/local-clouds.ts';
import { inspect, testWithBrowser } from '../support/browser.ts';
import { call, fail, say, startScriptedModel } from '../support/scripted-model.ts';
import { button, said, send } from './support.ts';

const test = testWithBrowser({ env: NO_LOOKUPS });

test('an admin adds a provider, a fallback, a price and a budget, and sees each at work', async ({
  page,
  stack,
  model,
}) => {
  const provider = await startScriptedModel();
  onTestFinished(() => provider.close());
  provider.respond(() => call('echo', { word: 'ready' }));
  await page.goto('/settings/models');
  await button(page, 'Add a provider').click();
  await page.getByLabel('Address').fill(provider.url);
  await page.getByLabel('Use it from now on').check();
  await button(page, 'Test and connect').click();
  await page.getByText('This workspace uses local/scripted.').waitFor();
  await button(page, 'Test').click();
  provider.replies(...trialScript({ image: [call('open_image'), say('Red')], cache: [cached(0), cached(6000)] }));
  await button(page, 'Start').click();
  await page.getByText('6000 of 7000 tokens came from the cache.').waitFor();
  expect(await page.getByText(/^(Passed|Failed)$/).allTextContents()).toEqual([
    'Passed',
    'Passed',
    'Failed',
    'Passed',
    'Passed',
  ]);
  await inspect(page, 'provider-trial');
  await page.keyboard.press('Escape');
  await page.getByLabel('Fallbacks').fill('default');
  await button(page, 'Save').click();
  await page.getByText('Saved', { exact: true }).waitFor();
  await inspect(page, 'models');

  provider.respond(() => fail(503));
  model.replies(say('From the fallback'));
  await page.goto('/');
  await button(page, 'Model').click();
  await page.getByLabel('Reasoning effort').selectOption('high');
  await button(page, 'Save').click();
  await send(page, 'Hello');
  await said(page, 'because local/scripted was failing');
  expect(model.requests.map((request) => request.reasoning_effort)).toEqual(['high']);

  await page.goto('/settings/usage');
  await button(page, 'Set the price of default/scripted').click();
  await page.getByRole('dialog').getByLabel('Input', { exact: true }).fill('100');
  await page.getByRole('dialog').getByLabel('Output').fill('400');
  await page.getByRole('dialog').getByRole('button', { name: 'Save' }).click();
  await page.getByText(/^\$0\.\d+ \+ unknown$/).waitFor();
  await page.getByLabel('The workspace, monthly (dollars)').fill('25');
  await page.getByRole('form', { name: 'The workspace, monthly' }).getByRole('button', { name: 'Save' }).click();
  await page.getByText('of $25.00 used').waitFor();
  expect((await stack.client.usage.budgets()).workspace).toEqual({ monthlyDollars: 25 });
  await page.getByLabel('Whose').scrollIntoViewIfNeeded();
  await inspect(page, 'usage');
});

test('an admin adds both clouds, and chooses one as the default', async ({ page, stack }) => {
  const [bedrock, vertex] = [await startBedrock(), await startVertex()];
  const form = page.getByRole('dialog');
  async function add(title: string, fields: Record<string, string>, method?: string) {
    await button(page, 'Add a provider').click();
    await form.getByLabel('Provider').selectOption(title);
    if (method) await form.getByLabel('Sign in with').selectOption(method);
    for (const [label, value] of Object.entries(fields)) await form.getByLabel(label).fill(value);
    await inspect(page, title.toLowerCase().replace(' ', '-'));
    await button(page, 'Test and connect').click();
    await form.waitFor({ state: 'detached' });
  }
  await page.goto('/settings/models');
  const keys = { 'Access key ID': AWS_KEYS.accessKeyId, 'Secret access key': AWS_KEYS.secretAccessKey };
  await add('Amazon Bedrock', { Address: bedrock.url, Region: REGION, ...keys }, 'An access key');
  await page.getByText(/claude.* answered, but called no tool/).waitFor();
  await add('Google Vertex', { Address: vertex.url, 'JSON key': vertex.keyFile() });
  expect((await stack.client.models.inForce()).provider ?? '').not.toMatch(/bedrock|vertex/);

  await page.getByLabel('Model of workspaces that name none').selectOption('vertex/claude-sonnet-5-5');
  await button(page, 'Choose').click();
  await page.getByText('This workspace uses vertex/claude-sonnet-5-5.').waitFor();
  await page.goto('/');
  await page.getByText('This workspace uses vertex/claude-sonnet-5-5.').waitFor();
  await inspect(page, 'model-in-force');
});

test("an admin sees where a model's figures are from, overrides them and takes that back", async ({ page, stack }) => {
  const overrides = [{ min_prompt_tokens: 200_000, prompt: '0.000004' }];
  const listed = {
    id: 'anthropic/claude-sonnet-4.6',
    context_length: 1_000_000,
    architecture: { input_modalities: ['text', 'image'] },
    supported_parameters: ['tools', 'reasoning'],
    pricing: { prompt: '0.000002', completion: '0.00001', overrides },
  };
  const provider = await startScriptedModel({ models: [listed] });
  onTestFinished(() => provider.close());
  provider.respond(() => say('OK'));
  await stack.client.models.addProvider({ name: 'resold', baseUrl: provider.url });
  const [model, dialog] = [`resold/${listed.id}`, page.getByRole('dialog')];
  const row = page.getByRole('row').filter({ hasText: model });
  const shows = (text: RegExp) => expect.poll(() => row.textContent()).toMatch(text);
  await page.goto('/settings/models');
  await shows(/1,000,000Provider128,000CatalogTools: Yes · Provider.*\$2 \/ \$10Provider/);

  await button(page, `Change the limits and abilities of ${model}`).click();
  await dialog.getByLabel('Window').fill('200000');
  await dialog.getByLabel('Images').selectOption('No');
  await inspect(page, 'model-facts-dialog');
  await dialog.getByRole('button', { name: 'Save' }).click();
  await button(page, `Set the price of ${model}`).click();
  await dialog.getByLabel('Output').fill('8');
  await dialog.getByRole('button', { name: 'Save' }).click();
  await shows(/200,000Admin.*Images: No · Admin.*\$2 \/ \$8Admin/);
  await row.scrollIntoViewIfNeeded();
  await inspect(page, 'model-facts');

  await button(page, `Change the limits and abilities of ${model}`).click();
  await dialog.getByLabel('Window').fill('');
  await dialog.getByRole('button', { name: 'Save' }).click();
  await button(page, `Set the price of ${model}`).click();
  await button(page, 'Take back this price').click();
  await shows(/1,000,000Provider.*Images: No · Admin.*\$2 \/ \$10Provider/);
  await page.goto('/settings/usage');
  await page.getByText('Above 200,000 input tokens: 4 in, 10 out').scrollIntoViewIfNeeded();
  await inspect(page, 'prices');
});
