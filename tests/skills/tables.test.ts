import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect } from 'vitest';
import { BUBBLEWRAP, sharedSandboxTest } from '../sandbox/backends.ts';
import { expectRightText, readInput } from '../support/inputs.ts';
import { FETCH_MS, fetchPrograms } from '../support/programs.ts';
import type { TestSandbox } from '../support/sandbox.ts';
import { placeScripts } from './scripts.ts';

const test = sharedSandboxTest(BUBBLEWRAP);

beforeAll(() => fetchPrograms('office'), FETCH_MS);

async function runFixture(sandbox: TestSandbox, fixture: string, args = '') {
  const scripts = await placeScripts(sandbox, 'data-analysis', fixture);
  return sandbox.sh(`PYTHONPATH=${scripts} python ${fixture} ${args}`);
}

const table = async (sandbox: TestSandbox, args: string) =>
  sandbox.sh(`python ${await placeScripts(sandbox, 'data-analysis')}/table.py ${args}`);

const textOf = async (sandbox: TestSandbox, path: string) =>
  (await sandbox.call().read({ path, offset: 1, limit: 2000 })).text;

describe.runIf(process.platform === 'linux')('the table reader', () => {
  test.for([
    ['subtotals.csv', '--sum Sales', 'all,3,35\n'],
    ['merged.xlsx', '--by Region --sum Sales', 'North,3,600\nSouth,2,90\n'],
    ['empty-fill.xlsx', '--sum Count', 'all,2,41\n'],
  ] as const)('adds up %s rightly, and read_file shows its cells', async ([name, args, sums], { sandbox }) => {
    await sandbox.sh(`echo ${readInput(name).toString('base64')} | base64 -d > ${name}`);
    expect(await table(sandbox, `${name} ${args}`)).toContain(sums);
    expectRightText(name, await textOf(sandbox, name));
  });

  test('gives the known sum of a table however it was saved, or names the doubt', async ({ sandbox }) => {
    const tally = JSON.parse(await runFixture(sandbox, 'known_sums.py', '0 400')) as Record<string, unknown>;
    expect(tally.faults).toEqual({});
    expect(tally.right).toBeGreaterThan(360);
  });

  test('neither counts a total that stands apart, nor takes an ordinary row for one', async ({ sandbox }) => {
    const outcomes = JSON.parse(await runFixture(sandbox, 'hard_tables.py')) as Record<string, string>;
    const expected = readFileSync(join(import.meta.dirname, 'fixtures/hard-tables.json'), 'utf8');
    expect(outcomes).toEqual(JSON.parse(expected));
  });

  test('names all that it mends in a messy workbook', async ({ sandbox }) => {
    const truth = JSON.parse(await runFixture(sandbox, 'messy_workbook.py', 'en a.xlsx')) as Record<string, number>;
    const output = await table(sandbox, 'a.xlsx --sheet Sales --by Product --sum Revenue --sum Cost');
    for (const product of ['Boilers', 'Heat pumps', 'Service'])
      expect(output).toContain(`\n${product},96,${truth[product]},`);
    for (const note of [
      'Left out line 302 (a total): All regions',
      '#REF! on line 101',
      '"Heat pumps" ×88, "heat pumps" ×4',
      'sum of Amounts / Cost,errors in Amounts / Cost',
    ])
      expect(output).toContain(note);
  });

  test('asks what an empty label means before it groups by it', async ({ sandbox }) => {
    await sandbox.call().write('a.csv', 'Region,Shop,Sales\nNorth,Alder,100\n,Birch,210\nSouth,Dune,40\n,Elm,50\n');
    await expect(table(sandbox, 'a.csv --by Region --sum Sales')).rejects.toThrow('Give --fill "Region"');
    expect(await table(sandbox, 'a.csv --by Region --sum Sales --fill Region')).toContain('North,2,310\nSouth,2,90');
  });

  test("reads a workbook's outline, formats, errors, merged numbers and missing results", async ({ sandbox }) => {
    await runFixture(sandbox, 'sample_workbooks.py');
    const text = await textOf(sandbox, 'kinds.xlsx');
    for (const part of [
      'Tables: Orders A1:F4',
      'Formulas: F2:F4 =E2*2',
      'Names: Prices = Orders!$E$2:$E$4',
      '[Not shown: a chart "Prices by order" at H2',
      '2,01067,2025-03-01,7.5%,36:00:00,10.25 €,20.5',
      '30 €,#DIV/0!',
      '4 (hidden),',
      '2,Ann,40\n3,Bo,↑',
      '[Printed header: R&D In thousands]',
    ])
      expect(text.replaceAll(/^ *\d+\t/gm, '')).toContain(part);
    expect(text).not.toContain('Printed footer');
    expect(await table(sandbox, 'kinds.xlsx --table Orders --sum Sum')).toMatch(
      /rows are counted: line 4[^]*all,3,34.5,1/,
    );
    expect(await table(sandbox, 'kinds.xlsx --sheet Trips --sum Taxi')).toContain('all,3,55\n');
    await sandbox.sh('office-convert kinds.xlsx kinds.xls');
    expect(await textOf(sandbox, 'kinds.xls')).toMatch(
      /Prices = Orders!\$E\$2[^]*01067,2025-03-01,7.5%,36:00:00,10.25 €/,
    );
    expect(await table(sandbox, 'uncomputed.xlsx --sum Sales')).toContain('all,4,584\n');
  });
});
