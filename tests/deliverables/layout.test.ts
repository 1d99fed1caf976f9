import { beforeAll, describe, expect } from 'vitest';
import { BUBBLEWRAP, sharedSandboxTest } from '../sandbox/backends.ts';
import { FETCH_MS, fetchPrograms } from '../support/programs.ts';
import { runFixture } from './support.ts';

const test = sharedSandboxTest(BUBBLEWRAP);
beforeAll(() => fetchPrograms('office'), FETCH_MS);

describe.runIf(process.platform === 'linux')('the layout check', () => {
  test('finds each planted fault on its page, and nothing on the sound pages', async ({ shared: sandbox }) => {
    await runFixture(sandbox, 'plant-faults.py');
    const { exitCode, output } = await sandbox
      .call()
      .bash('check-layout faults.{pptx,docx,xlsx,pdf} --json 2>/dev/null');
    const faults = JSON.parse(output) as { file: string; place: string; kind: string }[];
    const found = (extension: string) =>
      faults.filter(({ file }) => file.endsWith(extension)).map(({ place, kind }) => `${place} ${kind}`);
    expect(exitCode).toBe(1);
    expect(found('pptx')).toEqual([
      'slide 2 overflow',
      'slide 3 overlap',
      'slide 4 clipped',
      'slide 5 tiny',
      'slide 6 empty',
      'slide 7 placeholder',
      'slide 8 placeholder',
      'slide 9 formula',
      'slide 10 overlap',
      'slide 11 overflow',
      'slide 12 overflow',
      'slide 14 placeholder',
    ]);
    expect(found('docx')).toEqual([
      'page 2 overflow',
      'page 3 tiny',
      'page 4 parted',
      'page 6 placeholder',
      'page 6 formula',
      'page 7 empty',
      'page 8 clipped',
      'page 10 parted',
    ]);
    expect(found('xlsx')).toEqual([
      'sheet Faults A6 formula',
      'sheet Faults A7 placeholder',
      'sheet Faults A900 formula',
      'sheet Faults B2 clipped',
      'sheet Faults C4 clipped',
      'sheet Faults G12 overlap',
      'sheet Faults A9 tiny',
    ]);
    expect(found('pdf')).toEqual(['page 2 overlap', 'page 3 overflow', 'page 4 parted']);
  });

  test('a workbook is seen a sheet a page, in both weights of a Chinese font, and a deck on one contact sheet', async ({
    shared: sandbox,
  }) => {
    await sandbox.sh(`python -c "
import xlsxwriter
book = xlsxwriter.Workbook('long.xlsx'); book.add_worksheet('Empty'); sheet = book.add_worksheet('销售')
sheet.write('A1', '地区', book.add_format({'bold': True})); sheet.write('B1', '=SUM(B2:B1000)')
for row in range(1, 1000): sheet.write_row(row, 0, ['华北', 2])
book.close()"; python /perdure/agent/convert/pages.py long.xlsx > long.pdf`);
    const read = (path: string, page?: string) => sandbox.call().read({ path, page, offset: 1, limit: 8 });
    expect((await read('long.pdf')).text).toMatch(/Rows 1 to 300 of 1,000/);
    expect(await sandbox.sh('pdftotext -layout long.pdf -')).toMatch(/1 +地区 +1998\n+ *2 +华北/);
    expect(await read('long.xlsx', '1')).toMatchObject({
      image: {},
      notes: ['Page 1 of 1.', expect.stringContaining('1 "销售"')],
    });
    expect(await sandbox.sh('check-layout long.xlsx')).toBe('long.xlsx: No faults found.\n');
    expect((await read('faults.pptx', 'all')).notes[0]).toContain('Slides 1 to 15 of 15, on one contact sheet');
  });

  test('checks a template as it does a document', async ({ shared: sandbox }) => {
    await sandbox.sh(`python -c "
import docx
made = docx.Document(); made.add_paragraph('Dear {{name}}')
made.part._content_type = made.part.content_type.replace('document.main', 'template.main'); made.save('letter.dotx')"`);
    expect((await sandbox.call().bash('check-layout letter.dotx')).output).toContain('page 1: placeholder: "{{name}}"');
  });

  test('names each file that it cannot check, and goes on to the next', async ({ shared: sandbox }) => {
    await sandbox.sh(`echo text > broken.docx; python -c "
from reportlab.pdfgen.canvas import Canvas
page = Canvas('sound.pdf'); page.drawString(72, 700, 'All is well'); page.save()"`);
    expect(await sandbox.call().bash('check-layout broken.docx absent.pptx sound.pdf')).toMatchObject({
      exitCode: 2,
      output: `Cannot check broken.docx: it is damaged, or is not a .pptx, .docx, .xlsx or .pdf file.
Cannot check absent.pptx: there is no such file.
sound.pdf: No faults found.
`,
    });
  });
});
