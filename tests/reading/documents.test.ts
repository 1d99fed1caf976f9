import { describe, expect } from 'vitest';
import { AGENT_FOLDER } from '../../contracts/sandbox-protocol-constants.ts';
import { placeScripts } from '../skills/scripts.ts';
import { expectRightText, INPUTS } from '../support/inputs.ts';
import { testWithDocuments } from './support.ts';

const test = testWithDocuments('pdfs', 'containers');

const LOAN = 'Item: [item: Thermal camera]\nDeposit (EUR): [deposit: 385]\nInsured: [insured: ☒]\n';
const TANK = 'Tank: 20 m³ [Not shown: a picture, "The site". To see it, set member="site.png"]';
const SHOPS = [
  '| Region | Shop | Sales |',
  '| --- | --- | --- |',
  '| North | Alder | 100 |',
  '| North | Birch | 200 |',
];

test.for(Object.keys(INPUTS))('%s is read rightly', async (name, { reader }) => {
  expectRightText(name, (await reader.see(name)).text);
});

test("a phone's photo is shown", async ({ reader }) => {
  const photo = await reader.see('receipt.heic');
  expect(photo).toMatchObject({ text: '[HEIF image, 480 × 160 pixels.]', images: [{ mediaType: 'image/png' }] });
});

describe('a PDF', () => {
  test.for(['statement.pdf', 'sideways.pdf'])('%s keeps columns, and names its pictures', async (name, { reader }) => {
    expect(await reader.lines(name)).toEqual([
      '## Page 1',
      'At most 10⁵ cells in H₂O, for ~~900~~ 750.',
      '| Item | Debit | Credit |',
      '| --- | --- | --- |',
      '| Rent | 1 200 |  |',
      '| Refund |  | 75 |',
      '| Total | 1 200 | 75 |',
      'The site:',
      '[Not shown: a picture. To see it, set page=1]',
      'By region:',
      '| Region | 2024 / Q1 | 2024 / Q2 |',
      '| --- | --- | --- |',
      '| Far north |  | 210 |',
      '| South | 90 | 95 |',
      'The trend:',
      '[Not shown: a drawing or chart. To see it, set page=1]',
      '[PDF, 1 page.]',
    ]);
  });

  test('gives the table reader a table that runs over pages as one, and the next table apart', async ({ reader }) => {
    const table = `python ${await placeScripts(reader.sandbox, 'data-analysis')}/table.py ledger.pdf`;
    expect(await reader.sandbox.sh(`${table} --table 1 --sum Paid 2>&1`)).toMatch(
      /page 1, up to page 2[^]*all,60,7800\b/,
    );
    expect(await reader.sandbox.sh(`${table} --table 2 --sum 2031`)).toContain('all,2,1850');
  });

  test('gives the choices and comments of a form', async ({ reader }) => {
    expect((await reader.lines('choices.pdf')).slice(1, -1)).toEqual([
      'Colour: [colour: Green]',
      'Size: [size: ☐ Small] [size: ☒ Large]',
      'Gift: [Wrap it: ☐]',
      'Remarks: [remarks: not filled in]',
      '[Comment: Ask about the price]',
    ]);
  });

  test('gives the values of an XFA form', async ({ reader }) => {
    const values = 'claim / Amount: 412.50\nclaim / Receipt enclosed: ☒\nclaim / unit: Yen\n';
    expect((await reader.see('xfa.pdf')).text).toContain(values);
  });

  test('gives the values of forms that were joined into one file', async ({ reader }) => {
    expect((await reader.see('joined.pdf')).text.split(LOAN)).toHaveLength(4);
  });

  test('tells a hyphen from a shape whose letter is unknown', async ({ reader }) => {
    expect((await reader.lines('ligature.pdf')).slice(1, -1)).toEqual([
      'The o\uFFFDce pays for deliv-',
      'eries.',
      '[Not shown: 1 sign that the PDF gives no letter for. To see it, set page=1]',
    ]);
  });

  test('gives a range of pages, as text and as one picture', async ({ reader }) => {
    const { text, images } = await reader.see('joined.pdf', { page: '2-9' });
    expect(text.match(/(?<=## Page )\d/g)).toEqual(['2', '3']);
    expect([text, images]).toEqual([
      expect.stringContaining('pages 2 to 3 of 3, on one contact sheet'),
      [expect.anything()],
    ]);
    await expect(reader.see('joined.pdf', { page: '3-2' })).rejects.toThrow('"3-2" is no page');
  });
});

test('two files of one name in a zip do not run together', async ({ reader }) => {
  const script = "import zipfile; z = zipfile.ZipFile('twice.zip', 'w'); z.writestr('n', '12'); z.writestr('n', '34')";
  await reader.sandbox.sh(`python -W ignore -c "${script}; z.close()"`);
  expect((await reader.lines('twice.zip')).slice(2, -1)).toEqual(['# File: n', '12', '# File: 2-n', '34']);
});

describe('an email', () => {
  test('gives its attachments, and goes on after a damaged one', async ({ reader }) => {
    const { text } = await reader.see('quote.eml');
    expect(text).toContain('From: 张伟 <wei@example.com>\nTo: ana@example.com\nSubject: 报价\n');
    expect(text).toContain(`${TANK}\n\n${SHOPS.join('\n')}`);
    expect(text).toContain('# File: 资料.zip/说明.docx\n[Word document.]\nAdd ½ litre');
    expect(text).toMatch(/# File: cut\.pdf\n\[Not shown: this file, since it is damaged[^]*朱镕基 agreed\./);
  });

  test('gives one file from deep inside it, or the nearest names', async ({ reader }) => {
    expectRightText('equation.docx', (await reader.see('quote.eml', { member: '资料.zip/说明.docx' })).text);
    await expect(reader.see('quote.eml', { member: 'cut' })).rejects.toThrow('no member "cut". The nearest: cut.pdf');
  });

  test("keeps what its styles say, and its lists' letters", async ({ reader }) => {
    expect((await reader.lines('styled.eml')).slice(1, -1)).toEqual([
      'b. Now ~~900~~ 750',
      'e. Up to 10⁵',
      '   I. Or more',
    ]);
  });

  test('says where it is cut off', async ({ reader }) => {
    await reader.sandbox.sh('head -c 9000 quote.eml > cut.eml');
    expect(await reader.lines('cut.eml')).toContain('[Not shown: the rest of the email, which is cut off or damaged]');
  });

  test('in a mailbox is followed by the next', async ({ reader }) => {
    expect((await reader.see('inbox.mbox')).text).toMatch(/Subject: 报价[^]*# File: 2\.eml\n.*\nSubject: Terms/);
  });

  test('from Outlook gives its headers, its text and its attachments', async ({ reader }) => {
    const { text } = await reader.see('loan.msg');
    expect(text).toMatch(/^From: "Roe, Ana" <ana@example\.com>\nTo: Wei <wei@example\.com>\nDate: Mon, 01 Jan 2024/);
    for (const part of ['Größe: 12', LOAN, 'Subject: Earlier\n\nAgreed.']) expect(text).toContain(part);
  });

  test.for([
    ['html.msg', 'Up to 10⁵ € 报价 ≥'],
    ['rich.msg', 'Up to 10⁵'],
  ] as const)('from Outlook, %s, is read from its formatted text', async ([name, line], { reader }) => {
    expect(await reader.lines(name)).toContain(line);
  });
});

test('a book gives its chapters in their order', async ({ reader }) => {
  const note = '[EPUB book "Pumps", 2 sections.]';
  expect(await reader.lines('book.epub')).toEqual(['# One', TANK, ...SHOPS, '# Two', 'Add ½ litre.', note]);
});

test.for([
  ['gbk-skill.zip', 'expenses/参考/报销标准.md'],
  ['cp932.zip', '資料/売上の報告書.txt'],
  ['cp866.zip', 'Документы/Отчет за год.txt'],
  ['cp850.zip', 'Verträge/Übersicht.txt'],
  ['utf-8.zip', 'Résumé.txt'],
] as const)('%s holds %s', async ([zip, name], { reader }) => {
  expect(await reader.lines(zip)).toContain(`# File: ${name}`);
});

describe('a refusal', () => {
  test.for([
    ['locked.docx', 'it is encrypted'],
    ['locked.odt', 'it is encrypted'],
    ['locked.msg', 'it is encrypted or sealed'],
    ['locked.epub', 'it is encrypted (DRM)'],
    ['huge.docx', 'it unpacks to 3,072 MB, and the limit is 2,048 MB'],
    ['huge.pdf', 'it is 501 MB, and the limit is 500 MB'],
    ['cut.msg', 'it is damaged or incomplete'],
    ['cut.heic', 'it is damaged or incomplete'],
  ] as const)('of %s says that %s', async ([name, cause], { reader }) => {
    await expect(reader.see(name)).rejects.toThrow(`Cannot read /workspace/${name}: ${cause}`);
  });

  test('ends archives that lie too deep in one another', async ({ reader }) => {
    expect(await reader.lines('deep.zip')).toContain('[Not shown: this file, since it lies more than 5 archives deep]');
  });

  test.for([
    [{ megabytes: 150 }, 'it needs more than 150 MB of memory'],
    [{ seconds: 0 }, 'it takes more than 0 s'],
  ] as const)('comes at the cap %o', async ([cap, cause], { reader }) => {
    const request = JSON.stringify({ path: 'long.docx', ...cap });
    const reading = reader.sandbox.sh(`python ${AGENT_FOLDER}/convert/main.py view '${request}' > /dev/null`);
    await expect(reading).rejects.toThrow(`Cannot read long.docx: ${cause}`);
  });
});
