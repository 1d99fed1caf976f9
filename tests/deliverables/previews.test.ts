import { beforeAll, expect } from 'vitest';
import { button, messages, pathOf } from '../console/support.ts';
import { inspect, testWithBrowser } from '../support/browser.ts';
import { FETCH_MS, fetchPrograms } from '../support/programs.ts';
import { bash, call, say } from '../support/scripted-model.ts';

const test = testWithBrowser();
beforeAll(() => fetchPrograms('office'), FETCH_MS);

const MAKE_FILES = `python - <<'PYTHON'
import docx, openpyxl, pptx, xlsxwriter
document = docx.Document(); document.add_heading('Quarterly memo'); document.add_paragraph('销售额增长了。'); document.save('memo.docx')
book = xlsxwriter.Workbook('sales.xlsx'); sheet = book.add_worksheet('Sales')
sheet.write_column('A1', ['North', 'South', 'Total']); sheet.write_column('B1', [120, 87, '=B1+B2'])
chart = book.add_chart({'type': 'column'}); chart.add_series({'categories': '=Sales!A1:A2', 'values': '=Sales!B1:B2'}); sheet.insert_chart('A5', chart)
book.add_worksheet('Notes').write('A1', 'Audited'); book.close()
deck = pptx.Presentation(); deck.slides.add_slide(deck.slide_layouts[0]).shapes.title.text = 'Board update'; deck.save('deck.pptx')
open('broken.xlsx', 'w').write('not a workbook')
book = openpyxl.Workbook(); book.active.append([6, '=A1*7']); book.save("it's $HOME.xlsx")
PYTHON`;
const STORED = `python -c "
import openpyxl, sys
print([list(openpyxl.load_workbook(name, data_only=True).active.values)[-1] for name in sys.argv[1:]])" it*.xlsx sales.xlsx`;

test('Office files are handed over computed, and previewed as rendered, also behind a share link', async ({
  page,
  model,
  stack,
}) => {
  const panel = page.getByRole('complementary', { name: 'Panel' });
  const open = (name: string) => messages(page).getByTitle(name, { exact: true }).click();
  const signs = {
    'memo.docx': panel.getByRole('figure', { name: 'Page 1' }).getByText('Quarterly memo'),
    'deck.pptx': panel.getByText('Board update'),
    'broken.xlsx': panel.getByRole('alert').getByText('The file cannot be shown: it is damaged'),
    'sales.xlsx': panel.getByText('207', { exact: true }),
  };
  const paths = [...Object.keys(signs), "it's $HOME.xlsx"];
  model.replies(bash(MAKE_FILES), call('present_files', { paths }), bash(STORED), say('All done.'));
  const run = await stack.run('Make one of each');
  // One library stores no result, and the other a zero.
  expect(model.lastToolResult()).toBe("[(6, 42), ('Total', 207)]\n");
  await page.goto(pathOf(run));
  for (const [name, sign] of Object.entries(signs)) {
    await open(name);
    await sign.waitFor();
    if (name === 'memo.docx' || name === 'sales.xlsx') await inspect(page, `preview-${name}`);
  }
  await button(page, 'Notes').click();
  await panel.getByText('Audited').waitFor();

  const { files, shares, conversations } = stack.client;
  const { sandboxId } = await conversations.get(run.conversationId);
  const artifacts = await files.artifacts(run.conversationId);
  const [memo, sales] = ['memo.docx', 'sales.xlsx'].map((name) => artifacts.find(({ path }) => path === name)!.id);
  expect(await (await files.downloadArtifact(sales!)).text()).toBe(
    await (await files.download(sandboxId, { path: 'sales.xlsx' })).text(),
  );
  const share = await shares.create(run.conversationId);
  const token = share.url.split('/').at(-1)!;
  const [own, shared] = [
    await files.downloadPages(sandboxId, { path: 'memo.docx' }),
    await shares.downloadArtifactPages(token, memo!),
  ];
  expect(own.headers.get('content-disposition')).toContain('memo.pdf');
  // A second rendering would differ in its date and its id.
  expect(await shared.text()).toBe(await own.text());
  await page.goto(new URL(share.url).pathname);
  await page.getByRole('button', { name: 'deck.pptx' }).last().click();
  await page.getByRole('dialog').getByText('Board update').waitFor();
  await shares.revoke(share.id);
  await expect(shares.downloadArtifactPages(token, memo!)).rejects.toMatchObject({ code: 'not_found' });
});
