import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { inspect, testWithBrowser } from '../support/browser.ts';
import { bash, say } from '../support/scripted-model.ts';
import { officeFile, png } from './files.ts';

const test = testWithBrowser();

test('a brand from the workspace file reaches a sandbox read-only, and a change reaches the next command', async ({
  stack,
  model,
}) => {
  mkdirSync(join(stack.folder, 'ours'));
  writeFileSync(join(stack.folder, 'ours/标志.png'), png());
  writeFileSync(join(stack.folder, 'ours/paper.dotx'), await officeFile({ 'word/document.xml': '' }));
  const section = "brand: { colors: ['#5b2a86'], logo: 标志.png, reportTemplate: paper.dotx }";
  writeFileSync(join(stack.folder, 'ours/workspace.yaml'), section);
  expect(await stack.cli(['apply', 'ours/workspace.yaml'])).toMatchObject({ exitCode: 0 });
  const brand = await stack.client.settings.brand();
  expect(brand).toMatchObject({ colors: ['#5B2A86'], logo: { name: '标志.png' } });
  await stack.client.workspaces.apply({ brand: (await stack.client.workspaces.export()).brand });
  expect(await stack.client.settings.brand()).toEqual(brand);

  const look = bash('cd "$PERDURE_BRAND" && ls && jq -c .colors brand.json; touch logo.png || true');
  model.replies(look, say('done'));
  const { conversationId } = await stack.run('go');
  expect(model.lastToolResult()).toMatch(/^brand.json\nlogo.png\ntemplate.docx\n\["#5B2A86"\]\n.*(Read-only|denied)/);

  const changed = await stack.cli(['brand', 'set', '--colors', '0a5, E0912F', '--report-template', 'none']);
  expect(changed.stdout).toContain('#00AA55 #E0912F');
  model.replies(look, say('done'));
  await stack.run('again', { conversationId });
  expect(model.lastToolResult()).toMatch(/^brand.json\nlogo.png\n\["#00AA55","#E0912F"\]\n/);
  await stack.cli(['brand', 'get', 'logo']);
  expect(readFileSync(join(stack.folder, '标志.png'))).toEqual(png());
});

test('an admin chooses a theme, colours and a logo, and is told why a template is refused', async ({ page, stack }) => {
  await page.goto('/settings/brand');
  await page.getByRole('radio', { name: 'Ledger' }).check();
  await page.getByLabel('Your colours').fill('5b2a86, #e0912f');
  await page.getByLabel('Body font').fill('Georgia');
  const choose = (row: string, name: string, buffer: Buffer) =>
    page
      .getByRole('listitem')
      .filter({ hasText: row })
      .locator('input')
      .setInputFiles({ name, mimeType: 'application/octet-stream', buffer });
  // The draft above must outlast it.
  await choose('Logo', 'ours.png', png(200));
  await page.getByRole('button', { name: 'Download ours.png' }).waitFor();
  await page.getByRole('button', { name: 'Save', exact: true }).click();
  await expect
    .poll(() => stack.client.settings.brand())
    .toMatchObject({
      theme: 'ledger',
      colors: ['#5B2A86', '#E0912F'],
      bodyFont: 'Georgia',
      logo: { name: 'ours.png' },
    });

  await choose('Slides template', 'paper.docx', await officeFile({ 'word/document.xml': '' }));
  await page.getByText('paper.docx is a Word file, not a PowerPoint file.').waitFor();
  await inspect(page, 'brand');
  await page.getByRole('button', { name: 'Remove ours.png' }).click();
  await page.getByRole('dialog').getByRole('button', { name: 'Remove' }).click();
  await expect.poll(async () => (await stack.client.settings.brand()).logo).toBeNull();
});
