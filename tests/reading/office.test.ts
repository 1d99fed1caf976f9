import { beforeAll, expect } from 'vitest';
import { FETCH_MS, fetchPrograms } from '../support/programs.ts';
import { SALES, testWithDocuments } from './support.ts';

const test = testWithDocuments('office');

beforeAll(() => fetchPrograms('office'), FETCH_MS);

const CLAUSES = ['1. Scope', '  1.1 Pumps', '    (a) Spares', '  1.2 Valves', '2. Payment', '  2.1 Terms'];
const FIGURES = ['Keep CO₂ under 10⁻³ bar.', 'Dose: 5 µg', 'Price: ~~900~~ 750'];
const EQUATIONS = ['Pipe: 3 5/16 inch', 'Mean: (a+b)/2 each'];
const FIELDS = ['Urgent: ☒', 'Export: ☐', 'Freight: Sea', 'Port: Gdańsk'];
const REVIEW = [
  'Pay within 45 days.[^f1]',
  '[Tracked: Ana deleted "30"; Ana inserted "45"]',
  'Delivery is free.',
  '[Tracked: Wei deleted "in Europe"]',
  'Two pumps.[^c1]',
  '## Footnotes',
  '[^f1]: Net of tax.',
  '## Comments',
  '[^c1]: Wei: Or three?',
];
const STEPS = [
  '## Slide 1',
  'Steps',
  '1. Drain',
  '2. Flush 20 m³',
  'Notes: Speak slowly',
  '## Slide 2',
  'Pump',
  'Tank',
];
const CHART = ['|  | Q1 | Q2 | Q3 |', '| --- | --- | --- | --- |', '| Margin | 0.07 |  | 0.125 |'];

const inOrder = (lines: string[], expected: string[]) =>
  expect(lines.filter((line) => expected.includes(line))).toEqual(expected);

test('Word gives numbering, equations, forms, merged cells and shapes, and names its picture', async ({ reader }) => {
  expect(await reader.lines('contract.docx')).toEqual([
    '# Supply contract',
    ...CLAUSES,
    '第一条 付款',
    '7. Annex',
    ...FIGURES,
    ...EQUATIONS,
    'Insured: ☒',
    'Buyer: [not filled in: Enter a name]',
    ...FIELDS,
    ...SALES,
    'Inlet 4 bar',
    'Outlet 9 bar',
    '[Not shown: how these shapes are drawn. To see it, set page="all"]',
    '[Not shown: a picture, "The site from above". To see it, set member="word/media/image1.png"]',
    '[Word document.]',
  ]);
  const picture = await reader.see('contract.docx', { member: 'word/media/image1.png' });
  expect(picture).toMatchObject({ text: '[PNG image, 120 × 80 pixels.]', images: [{}] });
});

test('a typed digit is not joined to the equation beside it, and no field is lost', async ({ reader }) => {
  expect((await reader.lines('recipe.docx')).slice(0, -1)).toEqual([
    'Cut 2 5/16 inch',
    'Take 5/16 4 times',
    'Add 2½',
    String.raw`Add [EQ \f(1,3)] cup`,
    'Page 7',
  ]);
});

test("a paragraph's style strikes or hides it, and figures on two lines of a cell stay two", async ({ reader }) => {
  inOrder(await reader.lines('fees.docx'), [
    '~~The fee is 900~~ a year',
    '[hidden text: Our margin is 40]',
    '| Pump Valve | 100; 250 |',
  ]);
});

test('figures on a slide come in the order of their labels, though they were lined up by eye', async ({ reader }) => {
  expect((await reader.lines('figures.pptx')).slice(1, -1)).toEqual(['42', '85', '3', 'Shops', 'Staff', 'Vans']);
});

test('Word names each tracked change, footnote and comment where it stands', async ({ reader }) => {
  expect((await reader.lines('review.docx')).slice(0, -2)).toEqual(REVIEW);
});

test('on its page, a figure that replaced another is not joined to it', async ({ reader }) => {
  const { text, images } = await reader.see('review.docx', { page: 1 });
  expect(text).toContain('Pay within ~~30~~45 days.¹\nDelivery is free ~~in Europe~~.\n');
  expect(images).toHaveLength(1);
});

test('PowerPoint gives numbering, groups, lines, merged cells and the data of charts', async ({ reader }) => {
  expect(await reader.lines('steps.pptx')).toEqual([
    ...STEPS,
    '[Not shown: a picture, "The site from above". To see it, set member="ppt/media/image1.png"]',
    'Joined by a line: Pump — Tank',
    '## Slide 3',
    ...SALES,
    'Chart: ',
    '|  | Q1 | Q2 | Q3 |',
    '| --- | --- | --- | --- |',
    '| Margin | 7% |  | 12.5% |',
    '[Not shown: the chart as drawn. To see it, set page=3]',
    '[PowerPoint presentation, 3 slides.]',
  ]);
});

// What is not expected of a format, LibreOffice does not write into it.
test.for([
  ['contract.docx', 'odt', [...CLAUSES, '第一条 付款', ...FIGURES, ...EQUATIONS, ...FIELDS, ...SALES, 'Inlet 4 bar']],
  ['contract.docx', 'doc', [...CLAUSES, '第一条 付款', ...FIGURES, ...EQUATIONS, ...FIELDS, ...SALES, 'Inlet 4 bar']],
  ['contract.docx', 'rtf', [...CLAUSES, ...FIGURES, ...EQUATIONS, 'Insured: ☒', 'Freight: Sea', ...SALES]],
  ['contract.docx', 'epub', ['Keep CO₂ under 10⁻³ bar.', 'Price: ~~900~~ 750', ...SALES]],
  ['equation.docx', 'pdf', ['Add ½ litre of buffer.', 'The side is √49 cm.', 'The limit is 10⁵ cells per ml.']],
  ['review.docx', 'doc', REVIEW],
  ['steps.pptx', 'ppt', [...STEPS, ...SALES, ...CHART]],
  ['steps.pptx', 'odp', [...STEPS, ...SALES, ...CHART]],
  ['merged.xlsx', 'ods', ['3,North,Birch,200', '6,South,Elm,50']],
  ['merged.xlsx', 'xls', ['3,North,Birch,200', '6,South,Elm,50']],
] satisfies [string, string, string[]][])(
  '%s, which LibreOffice saved as %s, reads alike under any name',
  async ([source, format, expected], { reader }) => {
    await reader.sandbox.sh(`office-convert ${source} saved.${format} && mv saved.${format} saved`);
    inOrder(await reader.lines('saved'), expected);
  },
);

test("Excel 2003's XML gives its cells, in their columns", async ({ reader }) => {
  const cell = (type: string, value: string, at = '') => `<Cell ${at}><Data ss:Type="${type}">${value}</Data></Cell>`;
  const space = 'urn:schemas-microsoft-com:office:spreadsheet';
  await reader.sandbox.call().write(
    'export.xls',
    `<?xml version="1.0"?>\n<?mso-application progid="Excel.Sheet"?>
    <Workbook xmlns="${space}" xmlns:ss="${space}"><Worksheet ss:Name="Books"><Table>
    <Row>${cell('String', 'Debit')}${cell('String', 'Credit')}</Row><Row>${cell('Number', '50', 'ss:Index="2"')}</Row>
    </Table></Worksheet></Workbook>`,
  );
  inOrder(await reader.lines('export.xls'), ['## Sheet: Books', '1,Debit,Credit', '2,,50']);
});

test('an RTF file without its end is refused', async ({ reader }) => {
  await reader.sandbox.call().write('cut.rtf', String.raw`{\rtf1\ansi The total is 12`);
  await expect(reader.see('cut.rtf')).rejects.toThrow('damaged or incomplete (its end is missing)');
});
