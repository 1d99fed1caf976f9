import { readFileSync } from 'node:fs';
import { beforeAll, describe, expect } from 'vitest';
import { readFile } from '../../core/sandbox-tools/read-file.ts';
import { BUBBLEWRAP, sharedSandboxTest } from '../sandbox/backends.ts';
import { FETCH_MS, fetchPrograms } from '../support/programs.ts';
import { placeScripts } from './scripts.ts';

const test = sharedSandboxTest(BUBBLEWRAP);

const WARDS = ['Trauma and Orthopaedic Surgery', 'Cardiology', 'Paediatric Intensive Care', 'General Medicine'];
const table = (...rows: string[][]) =>
  [rows[0]!, rows[0]!.map(() => '-'), ...rows.slice(1)].map((row) => `|${row.join('|')}|`).join('\n');
const amounts = (count: number) =>
  table(
    Array.from({ length: count }, (_, index) => `M${index}`),
    Array.from({ length: count }, () => '1,250,400'),
  );

describe.runIf(process.platform === 'linux')('what a model writes on its first try', () => {
  beforeAll(() => fetchPrograms('office'), FETCH_MS);

  test("gives a report with whole figures and signs, from the skill's own example", async ({ sandbox }) => {
    const report = `python ${await placeScripts(sandbox, 'report')}/report.py a.md a.docx a.pdf`;
    const guide = readFileSync(new URL('../../skills/report/SKILL.md', import.meta.url), 'utf8');
    const markdown = [
      guide.split('````')[1]!.replace('markdown\n', ''),
      '## More\n\n**For:** the board\n**Date:** May',
      'It was -£5, in **2024**-2025, with `head -1`. The mean is $\\bar{w}$.',
      '- [x] Audited ✅\n- [ ] Signed',
      '```metrics\n54 days | Mean wait | against 2024\n```',
      table(
        ['ID', 'Ward', 'Date', 'Cost change', 'Status'],
        ['INC-0001', WARDS[0]!, '2025-02-14', '-8,031', 'Awaiting review by the clinical governance committee'],
      ),
      amounts(9),
    ];
    await sandbox.call().write('regions.csv', 'region,revenue\nNorth,3\nSouth,2\n');
    await sandbox.call().write('a.md', markdown.join('\n\n'));
    expect(await sandbox.sh(report)).toContain('No faults found.');
    const text = await sandbox.sh('pdftotext -layout a.pdf -');
    expect(text).toMatch(/INC-0001 .* 2025-02-14 +−8,031/);
    expect(text.match(/1,250,400/g)).toHaveLength(9);
    expect(text).toMatch(/the board *\n\s*Date: May\s+It was −£5, in 2024-2025, with head -1\./);
    expect(text).toMatch(/☑ Audited[^]*☐ Signed[^]*Mean wait\s*\n\s*against 2024/);
    // To look at the pages is no reason to read each chart by OCR.
    expect((await sandbox.use(readFile, { path: 'a.pdf', page: 'all' })).text).not.toContain('OCR');
    expect(await sandbox.sh('pdffonts a.pdf')).toContain('Symbola');
    expect(await sandbox.sh('unzip -p a.docx word/document.xml')).toContain('<m:chr m:val="\u0305"');

    await sandbox.call().write('a.md', `# T\n\n## A\n\n${amounts(12)}`);
    await expect(sandbox.sh(report)).rejects.toThrow('starts with "M0" is too wide for the page, with its 12 columns');
  }, 120_000);

  test('gives a deck with an agenda, whose minus signs an edit finds by a hyphen', async ({ sandbox }) => {
    await sandbox.call().write('a.md', '# T\n## Agenda\n1. Waits\n2. Costs\n## Waits\n```metrics\n-9% | Wait\n```');
    await sandbox.sh(`python ${await placeScripts(sandbox, 'slides')}/slides.py a.md a.pptx`);
    expect(await sandbox.sh('check-layout a.pptx')).toBe('a.pptx: No faults found.\n');
    await sandbox.call().write('changes.json', '[{"do": "replace", "slide": 3, "old": "-9%", "new": "+2%"}]');
    await sandbox.sh(`python ${await placeScripts(sandbox, 'office-editing')}/edit.py a.pptx b.pptx changes.json`);
    expect(await sandbox.sh("unzip -p b.pptx ppt/slides/slide3.xml | sed 's/<[^>]*>//g'")).toContain('+2%');
  }, 120_000);

  test("gives charts that show an edit's new figures whole, or refuse them", async ({ sandbox }) => {
    const two = { labels: ['A', 'B'], series: { S: [-4, 5] } };
    const charts = [
      { type: 'bar', ...two },
      { type: 'line', labels: ['2025-01', '2025-02', '2025-03'], series: { S: [1, 2, 3] } },
      { type: 'stacked', labels: ['A', 'B'], series: { S: [4, 5], T: [3, 3] } },
      { type: 'bar', ...two, lines: [{ y: 3, text: 'Target' }] },
    ];
    const slides = charts.map((chart) => `## A\n\`\`\`chart\n${JSON.stringify(chart)}\n\`\`\``);
    await sandbox.call().write('a.md', ['# T', ...slides].join('\n'));
    await sandbox.sh(`python ${await placeScripts(sandbox, 'slides')}/slides.py a.md a.pptx`);
    const scripts = await placeScripts(sandbox, 'office-editing');
    async function set(slide: number, values: number[], labels?: string[]) {
      const change = { do: 'set_chart', slide, labels, series: { S: values } };
      await sandbox.call().write('changes.json', JSON.stringify([change]));
      await sandbox.sh(`python ${scripts}/edit.py a.pptx b.pptx changes.json`);
      return sandbox.sh(`unzip -p b.pptx ppt/charts/chart${slide - 1}.xml`);
    }
    const ends = (xml: string) => xml.match(/(?<=<c:)(min|max)(?= )/g);
    expect(ends(await set(2, [-3, 4]))).toEqual(['max', 'min']);
    expect(ends(await set(2, [-3, 400]))).toEqual(['min']);
    const later = await set(3, [1, 2, 3, 2], ['2025-01', '2025-02', '2025-03', '2025-04']);
    expect(later).toContain('<c:v>45748</c:v>');
    expect(ends(/<c:dateAx>[^]*<\/c:dateAx>/.exec(later)![0])).toEqual(['min']);
    await expect(set(3, [1], ['Spring'])).rejects.toThrow('Write "Spring" as 2025-03');
    await expect(set(4, [4, 1])).rejects.toThrow('label "8" is typed');
    await expect(set(5, [-3, 400])).rejects.toThrow('would point to other values');

    const large = { type: 'bar', labels: ['A', 'B'], series: { S: [250_000, 400_000] } };
    await sandbox.call().write('a.md', `# T\n## Large\n\`\`\`chart\n${JSON.stringify(large)}\n\`\`\`\n`);
    await sandbox.sh(`python ${await placeScripts(sandbox, 'slides')}/slides.py a.md a.pptx`);
    const inThousands = /formatCode="[^"]*0,[^0#]/;
    expect(await set(2, [300_000, 500_000])).toMatch(inThousands);
    expect(await set(2, [500, 700])).not.toMatch(inThousands);
  }, 120_000);

  test("gives a workbook whose charts name each of many bars, and whose cells' bars hide no sign", async ({
    sandbox,
  }) => {
    const names = Array.from({ length: 16 }, (_, index) => `${WARDS[index % 4]} ${String.fromCodePoint(65 + index)}`);
    const sheet = {
      title: 'Waits',
      rows: [['Ward', 'Before', 'Change'], ...names.map((name, index) => [name, 20.5 + index * 7, 9 - index * 2])],
      bars: ['Change'],
      charts: [
        { type: 'bar', x: 'Ward', y: 'Change' },
        { type: 'barh', x: 'Ward', y: ['Before', 'Change'] },
      ],
    };
    await sandbox.call().write('a.json', JSON.stringify([sheet]));
    await sandbox.sh(`python ${await placeScripts(sandbox, 'spreadsheet')}/workbook.py a.json a.xlsx`);
    const text = await sandbox.sh('office-convert a.xlsx book.pdf >/dev/null && pdftotext -layout book.pdf -');
    // In the table, and in each chart.
    expect(names.map((name) => text.split(name).length - 1)).toEqual(names.map(() => 3));
    expect(text).toMatch(/ 80 +100 +120 /);
    expect(await sandbox.sh('unzip -p a.xlsx xl/worksheets/sheet1.xml')).toContain('negativeFillColor rgb="FFF2B8B5"');
  }, 120_000);
});
