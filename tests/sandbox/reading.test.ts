import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { editFile } from '../../core/sandbox-tools/edit-file.ts';
import { readFile } from '../../core/sandbox-tools/read-file.ts';
import type { TestSandbox } from '../support/sandbox.ts';
import { onEachBackend } from './backends.ts';

const TABLES = [
  ['gbk', '地区,销售额\n华东,1200\n华北,900\n'],
  ['cp1252', 'Umsatz 2024\n\nRegion;Umsatz\nMünchen;1.200,50 €\nKöln;900\n'],
  ['cp1252', 'item,price\nTea,£3\n'],
  ['utf-16', 'name\tcity\n张伟\tZürich\n'],
  ['utf-16-be', 'name,city\nRenée,Zürich\n'],
  ['utf-8-sig', 'name,city\nJosé,São Paulo\n'],
  ['cp932', '地域,売上\n東京,1200\n大阪,900\n'],
  ['big5', '地區,銷售額\n台北,1200\n高雄,900\n'],
  ['cp949', '지역,매출\n서울,1200\n부산,900\n'],
  ['cp1251', 'Регион;Продажи\nМосква;1200\nКазань;900\n'],
  ['cp1250', 'Miasto;Sprzedaż\nŁódź;1\nKraków;2\nGdańsk;3\n'],
] as const;

/** As Windows would: with CRLF. */
async function save(sandbox: TestSandbox, path: string, text: string, encoding: string): Promise<void> {
  await sandbox.call().write('/tmp/text', text);
  await sandbox.sh(
    `python -c "open('${path}', 'w', encoding='${encoding}', newline='\\r\\n').write(open('/tmp/text').read())"`,
  );
}

async function copyDocuments(sandbox: TestSandbox) {
  await sandbox.call().write('/tmp/make.py', readFileSync(new URL('make-documents.py', import.meta.url), 'utf8'));
  await sandbox.sh('mkdir /tmp/documents 2>/dev/null && (cd /tmp/documents; python ../make.py); cp /tmp/documents/* .');
  return (path: string, more = {}) => sandbox.use(readFile, { path, ...more });
}

onEachBackend((test) => {
  test.for(TABLES)('a table in %s is decoded, and its bytes stay', async ([encoding, table], { sandbox }) => {
    await save(sandbox, 'table.csv', table, encoding);
    const before = await sandbox.sh('cksum table.csv');
    const { text } = await sandbox.use(readFile, { path: 'table.csv' });
    const [, shown, named = 'utf-8-sig'] = /^([^[]*)(?:\[Read as ([\w-]+))?/.exec(text) ?? [];
    expect(shown).toBe(table);
    expect(await sandbox.sh(`python -c "print(open('table.csv', encoding='${named}').read(), end='')"`)).toBe(table);
    expect(await sandbox.sh('cksum table.csv')).toBe(before);
  });

  test('an accent far into a file is decoded, and an encoding can be named', async ({ sandbox }) => {
    await save(sandbox, 'late.csv', `${'plain,1\n'.repeat(50_000)}Besançon,2\n`, 'cp1252');
    const read = async (more = {}) => (await sandbox.use(readFile, { path: 'late.csv', offset: 50_001, ...more })).text;
    expect(await read()).toMatch(/^Besançon,2\n\[Read as cp1252/);
    expect(await read({ encoding: 'cp1251' })).toMatch(/^Besanзon/);
    await expect(read({ encoding: 'absent' })).rejects.toThrow('no encoding "absent"');
  });

  test('UTF-8 with a stray byte stays UTF-8, and is not edited', async ({ sandbox }) => {
    await sandbox.sh("printf '开始运行\\n\\xff\\n' > log");
    expect((await sandbox.use(readFile, { path: 'log' })).text).toMatch(/^开始运行\n\uFFFD\n\[Read as UTF-8/);
    const edit = sandbox.use(editFile, { path: 'log', old_string: '开始', new_string: 'x' });
    await expect(edit).rejects.toThrow('would be lost');
  });

  test('text that is padded with NUL is still text', async ({ sandbox }) => {
    await sandbox.call().write('export', 'The café\0 opens at nine.\0\0\n');
    const { text } = await sandbox.use(readFile, { path: 'export' });
    expect(text).toMatch(/^The café\uFFFD opens at nine.\uFFFD\uFFFD\n/);
  });

  test.for(['gbk', 'utf-16'])('an edit keeps %s', async (encoding, { sandbox }) => {
    const [, table] = TABLES[0];
    await save(sandbox, 'table.csv', table, encoding);
    await save(sandbox, 'expected.csv', table.replace('华东,1200', '华南,1\n西北,2'), encoding);
    await sandbox.use(editFile, { path: 'table.csv', old_string: '华东,1200', new_string: '华南,1\n西北,2' });
    expect(await sandbox.sh('cksum < table.csv')).toBe(await sandbox.sh('cksum < expected.csv'));
  });

  test('an edit that the encoding cannot hold is refused', async ({ sandbox }) => {
    await save(sandbox, 'table.csv', TABLES[1][1], 'cp1252');
    const edit = sandbox.use(editFile, { path: 'table.csv', old_string: 'Köln', new_string: '东' });
    await expect(edit).rejects.toThrow('cp1252, has no "东"');
  });

  test('Word keeps its order, tables, tracked changes and comments', async ({ sandbox }) => {
    const read = await copyDocuments(sandbox);
    expect((await read('report.docx')).text.split(/\n+/)).toEqual([
      '# 季度报告',
      'Revenue grew',
      '[Tracked: Someone deleted "fell"; Someone inserted "grew"]',
      '| Region | Sales |',
      '| --- | --- |',
      '| East\\|West | 12 |',
      '- Hire[^c1]',
      '## Comments',
      '[^c1]: How many?',
      '## Headers and footers',
      'Confidential',
      '[Word document.]',
      '[It has tracked changes, shown as if accepted. Each is named after its paragraph or table.]',
    ]);
  });

  test('Excel gives every sheet or one, whatever the file is called', async ({ sandbox }) => {
    const read = await copyDocuments(sandbox);
    await sandbox.sh('mv book.xlsx book.csv');
    const note = '[Workbook, shown as CSV with row numbers. 2 sheets: "销售", "Rates" (hidden).]';
    const sales = '## Sheet: 销售\nrow,A,B,C\n1,Sales by region\n3,Region,Day,Sum\n4,"East, far",2024-01-02,0.3\n\n';
    const rates = '## Sheet: Rates\nrow,A,B\n1,VAT,19\n';
    expect((await read('book.csv')).text).toContain(sales + rates);
    const { text } = await read('book.csv', { sheet: 'rates' });
    expect(text).toBe(`## Outline\n- Sheet "Rates", hidden, A1:B1\n\n${rates}${note}`);
    await expect(read('book.csv', { sheet: 'Costs' })).rejects.toThrow('no sheet "Costs". Its sheets are "销售"');
  });

  test('PowerPoint gives slides, notes and the data of charts', async ({ sandbox }) => {
    const { text } = await (await copyDocuments(sandbox))('deck.pptx');
    expect(text).toContain('## Slide 1\nPlan\nGrow\nNotes: Speak slowly\n');
    expect(text).toContain('|  | Q1 | Q2 |\n| --- | --- | --- |\n| East | 1 | 2.5 |\n');
  });

  test("a PDF's page can be seen", async ({ sandbox }) => {
    const read = await copyDocuments(sandbox);
    const seen = await read('mixed.pdf', { page: 4 });
    expect(seen).toMatchObject({ text: '## Page 4\nTotal 1200\n[PDF, page 4 of 5.]', images: [{}] });
    await expect(read('mixed.pdf', { page: 6 })).rejects.toThrow('it has 5 pages');
  });

  test('an encrypted, cut-off or unknown file is refused with the cause', async ({ sandbox }) => {
    const read = await copyDocuments(sandbox);
    await sandbox.sh('for f in report.docx text.pdf photo.jpg; do head -c 900 $f > cut-$f; done');
    await expect(read('locked.pdf')).rejects.toThrow('the PDF is encrypted');
    for (const name of ['report.docx', 'text.pdf', 'photo.jpg']) {
      await expect(read(`cut-${name}`)).rejects.toThrow('damaged or incomplete');
    }
  });

  test('an image comes upright, scaled down and on white', async ({ sandbox }) => {
    const read = await copyDocuments(sandbox);
    async function look(path: string) {
      const { text, images } = await read(path);
      await sandbox.call().write('seen', images![0]!.base64);
      const describe = 'from PIL import Image; i = Image.open(\\"i\\"); print(i.size, i.getextrema()[0][0])';
      return [text, images![0]!.mediaType, await sandbox.sh(`base64 -d seen > i; python -c "${describe}"`)];
    }
    expect(await look('clear.png')).toEqual(['[PNG image, 40 × 30 pixels.]', 'image/png', '(40, 30) 255\n']);
    expect(await look('photo.jpg')).toEqual([
      '[JPEG image, 3000 × 2000 pixels.]',
      'image/jpeg',
      expect.stringContaining('(1045, 1568)'),
    ]);
  });

  test("a package in the workspace does not replace the converter's", async ({ sandbox }) => {
    const read = await copyDocuments(sandbox);
    await sandbox.sh(
      'site=$(python -m site --user-site); mkdir -p $site; echo "exit(1)" | tee openpyxl.py > $site/openpyxl.py',
    );
    expect((await read('book.xlsx')).text).toContain('VAT,19');
  });
});
