import { beforeAll, describe, expect } from 'vitest';
import { BUBBLEWRAP, sharedSandboxTest } from '../sandbox/backends.ts';
import { FETCH_MS, fetchPrograms } from '../support/programs.ts';
import type { TestSandbox } from '../support/sandbox.ts';
import { placeScripts } from './scripts.ts';

const test = sharedSandboxTest(BUBBLEWRAP);

beforeAll(() => fetchPrograms('office'), FETCH_MS);

const script = async (sandbox: TestSandbox, ...fixtures: string[]) =>
  `python ${await placeScripts(sandbox, 'spreadsheet', ...fixtures)}/workbook.py`;

/** By sheet, the rows as a viewer that computes nothing shows them. */
async function storedValues(sandbox: TestSandbox, path: string) {
  const code = `import json, openpyxl
book = openpyxl.load_workbook("${path}", data_only=True)
print(json.dumps({sheet.title: list(sheet.values)[:12] for sheet in book}, default=str))`;
  return JSON.parse(await sandbox.sh(`python -W ignore -c '${code}'`)) as Record<string, unknown[][]>;
}

describe.runIf(process.platform === 'linux')('the spreadsheet skill', () => {
  test.for([
    { language: 'en', look: '', sheet: 'Summary', west: 'West', accent: '17406D' },
    { language: 'zh', look: '--template company.pptx', sheet: '汇总', west: '西部', accent: '6B2D90' },
  ])(
    'makes a clean workbook of a messy one, in $language',
    async ({ language, look, sheet, west, accent }, { sandbox }) => {
      const spec = `review-${language}.json`;
      const make = await script(sandbox, spec, 'messy_workbook.py', 'company_template.py');
      const truth = JSON.parse(await sandbox.sh(`python messy_workbook.py ${language} messy.xlsx`)) as Record<
        string,
        number
      >;
      if (look) await sandbox.sh('python company_template.py company.pptx');
      // It fails where the layout check finds a fault.
      await sandbox.sh(`${make} ${spec} a.xlsx ${look}`);
      const rows = (await storedValues(sandbox, 'a.xlsx'))[sheet]!;
      const [before, after] = [truth[`${west} 2024`]!, truth[`${west} 2025`]!];
      expect(rows[10]).toEqual([west, before, after, expect.closeTo(after / before - 1), 3_900_000, after - 3_900_000]);
      expect(Number(rows[11]![1]) + Number(rows[11]![2])).toBe(truth.revenue);
      const chart = await sandbox.sh('unzip -p a.xlsx xl/charts/chart2.xml');
      expect(chart).toContain(`<c:v>${after - 3_900_000}`);
      expect(chart).toContain(accent);
      expect(Number(/<c:min val="(.*?)"/.exec(chart)![1])).toBeLessThan(after - 3_900_000);
    },
  );

  test('keeps text as text, in cells and as the label of a sum', async ({ sandbox }) => {
    await sandbox.sh(`${await script(sandbox, 'odd-sheets.json')} odd-sheets.json a.xlsx`);
    const { 'By age': summary, Visits: visits } = await storedValues(sandbox, 'a.xlsx');
    expect(summary![0]![0]).toBe('=1+1');
    expect(summary!.slice(7, 10)).toEqual([
      ['<18', 3, 3, 'few'],
      ['1*', 5, 5, 'few'],
      ['18-64', 7, 7, 'many'],
    ]);
    expect(visits!.slice(1, 3).map((row) => row.slice(3))).toEqual([
      ['=HYPERLINK("http://a.example")', '2025-03-02 00:00:00'],
      ['<r>a & b</r>', '2025-03-30 00:00:00'],
    ]);
  });

  test.for([
    [{ total: ['a'] }, 'There is no sheet option "total". Did you mean "totals"?'],
    [{ chart: { x: 'a', y: 'a', colour: 'red' } }, 'There is no chart option "colour"'],
    [{ formulas: { b: 'SUM({a}; 2)' } }, 'part arguments by commas'],
    [{ formulas: { b: '{a} / 0' } }, 'B2: formula: The result is #DIV/0!'],
  ] as const)('names the fault in %j', async ([options, message], { sandbox }) => {
    await sandbox.call().write('a.json', JSON.stringify([{ rows: [['a'], [1]], ...options }]));
    await expect(sandbox.sh(`${await script(sandbox)} a.json a.xlsx`)).rejects.toThrow(message);
  });
});
