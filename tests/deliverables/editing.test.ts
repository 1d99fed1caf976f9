import { beforeAll, describe, expect } from 'vitest';
import { readBuiltInSkills } from '../../core/skills/folders.ts';
import { BUBBLEWRAP, sharedSandboxTest } from '../sandbox/backends.ts';
import { FETCH_MS, fetchPrograms } from '../support/programs.ts';
import type { TestSandbox } from '../support/sandbox.ts';
import { runFixture } from './support.ts';

const test = sharedSandboxTest(BUBBLEWRAP);
beforeAll(() => fetchPrograms('office'), FETCH_MS);
const skill = (await readBuiltInSkills()).skills.find(({ name }) => name === 'office-editing')!;
const SCRIPTS = '/perdure/skills/editing/scripts';
const ORDERS = 'Orders 订单';

let prepared: Promise<unknown> | undefined;

async function edit(sandbox: TestSandbox, files: string, ...changes: object[]) {
  await (prepared ??= Promise.all([
    sandbox.backend.putReadOnly(sandbox.id, 'editing', skill.files),
    runFixture(sandbox, 'make-originals.py'),
  ]));
  await sandbox.call().write('changes.json', JSON.stringify(changes));
  return (await sandbox.call().bash(`python ${SCRIPTS}/edit.py ${files} changes.json`)).output;
}

const part = (sandbox: TestSandbox, file: string, name: string) => sandbox.sh(`unzip -p ${file} ${name}`);
const python = async (sandbox: TestSandbox, code: string) =>
  JSON.parse(await sandbox.sh(`python -W ignore - <<'END'\nimport json\n${code}\nEND`)) as unknown;

/** By the archives' own checksums, so that the script's report is not taken on trust. */
async function changedParts(sandbox: TestSandbox, one: string, other: string) {
  const sums = (file: string) => `<(unzip -v ${file} | awk '$7 ~ /^[0-9a-f]+$/ { print $8, $7 }' | sort)`;
  return (await sandbox.sh(`comm -3 ${sums(one)} ${sums(other)} | awk '{ print $1 }' | uniq`)).trim().split('\n');
}

describe.runIf(process.platform === 'linux')('editing a workbook', () => {
  test('one cell: what depends on it is current, and all else is as it was', async ({ shared: sandbox }) => {
    const said = await edit(sandbox, 'plan.xlsx one.xlsx', { do: 'set', cells: { [`${ORDERS}!B2`]: 110 } });
    expect(said).toContain(`${ORDERS}!B2: 10 → 110\nPivot!B5: 40 → 140\nPivot!B7: 100 → 200\n`);
    expect(said).toContain('Summary!B2: 500 → 750 (computed)');
    const sheets = [1, 2, 3].map((number) => `xl/worksheets/sheet${number}.xml`);
    const pivot = 'xl/pivotCache/pivotCacheDefinition1.xml';
    expect(await changedParts(sandbox, 'plan.xlsx', 'one.xlsx')).toEqual(['xl/charts/chart1.xml', pivot, ...sheets]);
    // In the parts that did change, only values differ.
    const withoutValues = async (file: string, name: string) =>
      (await part(sandbox, file, name)).replace(/^<\?.*\s+/, '').replaceAll(/v>[\d.]+</g, 'v><');
    for (const name of [...sheets, 'xl/charts/chart1.xml']) {
      expect(await withoutValues('one.xlsx', name)).toBe(await withoutValues('plan.xlsx', name));
    }
    expect(await part(sandbox, 'one.xlsx', 'xl/charts/chart1.xml')).toContain('<c:pt idx="0"><c:v>220</c:v>');
    expect(await part(sandbox, 'one.xlsx', sheets[1]!)).toMatch(/<v>750<\/v>.*<x14:sparkline>/);
    expect(await part(sandbox, 'one.xlsx', pivot)).toContain('refreshOnLoad="1"');
  });

  test('its pages show what Excel stored, also where LibreOffice would compute something else', async ({
    shared: sandbox,
  }) => {
    await edit(sandbox, 'contract.docx same.docx');
    const shown = await sandbox.sh(`PYTHONPATH=${SCRIPTS} python -c "
from office_package import Package, remove, select
for name in ('plan.xlsx', 'invoice.xlsx'):
    book = Package(name); remove(*select(book.xml(book.main), 'x:calcPr')); book.save('saved-' + name)"
for name in saved-*; do python /perdure/agent/convert/pages.py $name | pdftotext -layout - -; done`);
    expect(shown).toMatch(/ 1\.08\n.*Grand Total +100\n/s);
  });

  test('new rows are taken in by sums, tables, charts, rules and sparklines', async ({ shared: sandbox }) => {
    const rows = [
      ['West', 1, 7],
      ['West', 2, 7],
    ];
    const said = await edit(
      sandbox,
      'plan.xlsx rows.xlsx',
      { do: 'insert_rows', sheet: ORDERS, after: 5, rows },
      { do: 'delete_rows', sheet: ORDERS, first: 2 },
      { do: 'add_sheet', name: 'Notes' },
      { do: 'set', cells: { 'Notes!A1': ['2026-03-31', '=ifs(Tax>0,Summary!B2)', "'=text"], Tax: 1 } },
    );
    expect(said).toContain('The pivot table "By region" on Pivot keeps its old figures until Excel opens the file.');
    const read = `import openpyxl
book, values = (openpyxl.load_workbook('rows.xlsx', data_only=only) for only in (False, True))
orders = book.worksheets[0]
print(json.dumps([orders['D7'].value, orders['E4'].value, orders['E6'].value, orders['D7'].comment.text,
  orders.tables['Table1'].ref, orders.merged_cells, orders.data_validations.dataValidation[0].sqref,
  *next(values['Notes'].values)], default=str))`;
    expect(await python(sandbox, read)).toEqual([
      '=SUM(D2:D6)',
      '=SUM($D$2:D4)',
      '=SUM($D$2:D6)',
      'Checked',
      'A1:C6',
      'A9:C9',
      'B2:B6',
      '2026-03-31 00:00:00',
      802,
      '=text',
    ]);
    expect(await part(sandbox, 'rows.xlsx', 'xl/charts/chart1.xml')).toMatch(/\$D\$2:\$D\$6.*idx="4"><c:v>14</);
    expect(await part(sandbox, 'rows.xlsx', 'xl/worksheets/sheet2.xml')).toContain('!D2:D6</xm:f>');
  });

  test('a template repeats its row, keeps text as text, and keeps what only Excel computes', async ({
    shared: sandbox,
  }) => {
    const items = [1, 2, 4].map((price) => ({ name: 'Pump', price }));
    const said = await edit(sandbox, 'invoice.xlsx filled.xlsx', {
      do: 'fill',
      values: { client: 'A&B', note: '=1+1', items },
    });
    for (const line of ['→ "For A&B"', '→ "=1+1"', 'Invoice!C5: 0 → 14', 'Do not quote Invoice!E1']) {
      expect(said).toContain(line);
    }
    expect(await part(sandbox, 'filled.xlsx', 'xl/worksheets/sheet1.xml')).toContain('DAY()</f><v>1.08</v>');
  });
});

describe.runIf(process.platform === 'linux')('editing a Word file', () => {
  test('one paragraph: only the changed word differs, however the file splits and spells it', async ({
    shared: sandbox,
  }) => {
    const change = { do: 'replace', old: "within 30 days of the buyer's", new: "within 45 days of the buyer's" };
    expect(await edit(sandbox, 'contract.docx one.docx', change)).toMatch(/within 30.days.* → .*within 45.days/);
    expect(await changedParts(sandbox, 'contract.docx', 'one.docx')).toEqual(['word/document.xml']);
    const [before, after] = await Promise.all(
      ['contract.docx', 'one.docx'].map(async (file) =>
        (await part(sandbox, file, 'word/document.xml')).split('<w:p>'),
      ),
    );
    const differing = after!.slice(1).filter((paragraph, index) => paragraph !== before![index + 1]);
    expect(differing).toHaveLength(1);
    expect(differing[0]).toMatch(/>45<.*<w:b\/><\/w:rPr><w:t[^>]*>\u00a0days<.*buyer’s.*<w:drawing>/s);
  });

  test('tracked changes give the new text when accepted, and the original when rejected', async ({
    shared: sandbox,
  }) => {
    await edit(
      sandbox,
      '--track --author Lee contract.docx marked.docx',
      { do: 'replace', old: '三十', new: '四十五' },
      { do: 'replace', old: 'free of', new: 'at no' },
      { do: 'comment', on: '30 days', text: 'Too short?' },
      { do: 'insert', after: 'Terms', text: 'First.\nSecond.' },
      { do: 'delete', paragraph: 'lapses' },
      { do: 'set_cell', row: 'Freight', column: 2, text: '95' },
      { do: 'fill', values: { client: 'Acme', signer: 'Lee', items: [{ name: 'Pump', price: 40 }] } },
    );
    // As another program reads them.
    const read = async (file: string, changes: string) =>
      (await sandbox.sh(`pandoc ${file} --track-changes=${changes} -t plain --wrap=none`)).replaceAll(/[\s-]+/g, ' ');
    expect(await read('marked.docx', 'accept')).toMatch(
      /^Terms First\. Second\. Payment .* 货款应在四十五天内付清。 Delivery is at no charge\. Signed: Lee .*Freight 95 Pump 40 $/,
    );
    expect(await read('marked.docx', 'reject')).toMatch(
      /^Terms Payment .* lapses in May\. 货款应在三十天.*Freight 90 /,
    );
    const marked = await sandbox.sh('pandoc marked.docx --track-changes=all -t markdown --wrap=none');
    expect(marked).toMatch(/\[Too short\?\]\{\.comment-start comment-id="\d+" author="Lee"/);
    expect(marked).toMatch(/货款应在\[三十\]\{\.deletion author="Lee".*\[四十五\]\{\.insertion/);
  });

  test('a deleted paragraph takes its picture and its comment along, and a number picks one of several', async ({
    shared: sandbox,
  }) => {
    await edit(sandbox, 'contract.docx noted.docx', { do: 'comment', on: '30 days', text: 'Our floor is 20' });
    const said = await edit(
      sandbox,
      'noted.docx cut.docx',
      { do: 'replace', old: ' is ', new: ' was ', where: 2 },
      { do: 'delete', paragraph: 'Payment' },
    );
    expect(said).toContain('"Delivery is free of charge." → "Delivery was free of charge."');
    expect(await sandbox.sh('unzip -l cut.docx; unzip -p cut.docx word/comments.xml')).not.toMatch(/media|Our floor/);
  });

  test('any series of tracked replacements can be accepted or rejected exactly', async ({ shared: sandbox }) => {
    await edit(sandbox, 'contract.docx same.docx');
    expect(await changedParts(sandbox, 'contract.docx', 'same.docx')).toEqual(['']);
    expect(await runFixture(sandbox, 'edit-at-random.py')).toBe('300 paragraphs and 300 row moves agree\n');
  });
});

describe.runIf(process.platform === 'linux')('editing a deck', () => {
  test('one slide: no other part changes', async ({ shared: sandbox }) => {
    const said = await edit(sandbox, 'review.pptx one.pptx', { do: 'replace', slide: 2, old: '12%', new: '14%' });
    expect(said).toContain('Slide 2, "Title 1": "Revenue grew by 12%" → "Revenue grew by 14%"');
    expect(await changedParts(sandbox, 'review.pptx', 'one.pptx')).toEqual(['ppt/slides/slide2.xml']);
  });

  test('a copy has a chart and notes of its own, and what is deleted leaves the file', async ({ shared: sandbox }) => {
    await edit(
      sandbox,
      'review.pptx all.pptx',
      { do: 'delete_slide', slide: 1 },
      { do: 'set_text', slide: 2, shape: 'Prices', text: 'Supply\n  One source' },
      { do: 'set_notes', slide: 3, text: 'From the close' },
      { do: 'copy_slide', slide: 3, name: 'copy' },
      { do: 'set_chart', slide: 'copy', labels: ['A', 'B', 'C'], series: { Revenue: [1, 2, 9] } },
      { do: 'set_notes', slide: 'copy', text: 'A forecast' },
      { do: 'set_picture', slide: 4, file: 'other.jpg' },
      { do: 'insert_row', slide: 4, after: 'East', cells: ['West', 3] },
      { do: 'place', slide: 4, shape: 'title', left: 100 },
      { do: 'move_slide', slide: 4, after: 0 },
    );
    const read = `import io, openpyxl, pptx
site, points, *charted = pptx.Presentation('all.pptx').slides
title, picture, table = site.shapes
def figures(slide):
    chart = slide.shapes[1].chart
    sheet = openpyxl.load_workbook(io.BytesIO(chart.part.chart_workbook.xlsx_part.blob)).active
    return [chart.series[0].values, [cell.value for cell in sheet['B'][1:]], slide.notes_slide.notes_text_frame.text]
print(json.dumps([title.left.pt, title.width.pt, picture.crop_left, table.table.cell(2, 0).text,
  [[one.level, one.text] for one in points.shapes[1].text_frame.paragraphs], *map(figures, charted)]))`;
    expect(JSON.stringify(await python(sandbox, read))).toBe(
      '[100,648,0.25,"West",[[0,"Supply"],[1,"One source"]],[[3,5],[3,5],"From the close"],[[1,2,9],[1,2,9],"A forecast"]]',
    );
    expect(await sandbox.sh('unzip -l all.pptx')).not.toMatch(/image1\.png|thumbnail/);
    expect(await sandbox.sh(`for file in review all; do unzip -p $file.pptx | grep -ao Falcon | wc -l; done`)).toBe(
      '2\n0\n',
    );
  });
});

const REFUSALS: [string, object, string][] = [
  ['invoice.xlsx', { do: 'set', cell: {} }, 'There is no option "cell". The options are: cells, format, like.'],
  ['plan.xlsx', { do: 'set', cells: { 'Summary!B1': '12%' } }, '"12%" is text, but the cell is for numbers.'],
  ['plan.xlsx', { do: 'set', cells: { [`${ORDERS}!B8`]: 1 } }, 'B8 is merged into A8.'],
  ['contract.docx', { do: 'replace', old: 'is', new: 'was' }, '"is" is there 3 times'],
  ['contract.docx', { do: 'replace', old: 'is', new: 'was', where: 4 }, '"where" must be from 1 to 3'],
  ['contract.docx', { do: 'delete', paragraph: 'offer ends in May' }, 'The nearest is "This offer lapses in May."'],
  ['contract.docx', { do: 'fill', values: { items: [] } }, 'These blanks have no value: client.'],
  ['review.pptx', { do: 'set_chart', slide: 3, series: { Revenue: [1] } }, 'has 1 values for 2 labels'],
];

test.runIf(process.platform === 'linux')(
  'a change that would go wrong is refused, and nothing is written',
  async ({ shared: sandbox }) => {
    for (const [file, change, reason] of REFUSALS)
      expect(await edit(sandbox, `${file} refused/${file}`, change)).toContain(reason);
    expect(await sandbox.sh('ls -A refused')).toBe('');
  },
);
