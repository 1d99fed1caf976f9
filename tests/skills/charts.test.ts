import { describe, expect } from 'vitest';
import { BUBBLEWRAP, sharedSandboxTest } from '../sandbox/backends.ts';
import type { TestSandbox } from '../support/sandbox.ts';
import { placeScripts } from './scripts.ts';

const test = sharedSandboxTest(BUBBLEWRAP);
const SALES = { labels: ['North', 'South', 'West'], series: { Sales: [30, 50, -20] } };

async function factsOf(sandbox: TestSandbox, ...charts: object[]): Promise<unknown> {
  const scripts = await placeScripts(sandbox, 'data-analysis', 'chart_facts.py');
  await sandbox.call().write('charts.json', JSON.stringify(charts));
  return JSON.parse(await sandbox.sh(`PYTHONPATH=${scripts} python chart_facts.py < charts.json`));
}

describe.runIf(process.platform === 'linux')('a chart', () => {
  test('never has labels that meet, are cut off, are struck through or lose their sign', async ({ sandbox }) => {
    const scripts = await placeScripts(sandbox, 'data-analysis', 'random_charts.py');
    const output = await sandbox.sh(`PYTHONPATH=${scripts} python random_charts.py 300`);
    const { drawn, faults } = JSON.parse(output) as { drawn: number; faults: string[] };
    expect(faults).toEqual([]);
    expect(drawn).toBeGreaterThan(285);
  });

  test('colours, sorts and writes its bars as asked', async ({ sandbox }) => {
    const facts = await factsOf(
      sandbox,
      { ...SALES, highlight: 'South', sort: 'descending' },
      { ...SALES, colors: 'sign', unit: '%' },
      { ...SALES, colors: { West: '#b5485d' }, title: null, decimals: 1 },
      { labels: ['a\u0001b', 'c'], series: { Sales: [120_000, 86_400] }, type: 'stacked' },
      { labels: ['华北', '西部'], series: { 收入: [7_150_056, -722_546] }, unit: '元' },
    );
    expect(facts).toMatchObject([
      { ticks: ['South', 'North', 'West'], values: ['50', '30', '−20'], colours: ['series1', 'muted', 'muted'] },
      { values: ['30%', '50%', '−20%'], colours: ['good', 'good', 'bad'] },
      { heading: ['Sales'], values: ['30.0', '50.0', '−20.0'], colours: ['series1', 'series1', 'B5485D'] },
      { ticks: ['a b', 'c'], values: ['120k', '86k'] },
      { heading: ['收入，单位：元'], values: ['715.0万', '−72.3万'] },
    ]);
  });

  test('puts dates in order on a time axis, with a gap where a month is missing', async ({ sandbox }) => {
    const spellings = [
      ['2025-04', '2025-01', '2025-02'],
      ['Apr 2025', 'January 2025', 'Feb 2025'],
      ['2025/4/30', '2025/1/31', '2025/2/28'],
    ];
    const facts = await factsOf(sandbox, ...spellings.map((labels) => ({ labels, series: { Sales: [4, 1, 2] } })));
    const right = { ticks: ['Jan', 'Feb', 'Mar', 'Apr'], slots: [0, 1, 3], values: ['1', '2', '4'] };
    expect(facts).toMatchObject([right, right, right]);
  });

  test('works out or checks the totals of a waterfall, and says when its axis is cut', async ({ sandbox }) => {
    await sandbox.call().write('steps.csv', 'step,Profit\nStart,100\nVolume,60\nFreight,-10\nTotal,150\n');
    const steps = (...Profit: (number | null)[]) => ({
      type: 'waterfall',
      labels: ['Start', 'Volume', 'Freight', 'End'],
      series: { Profit },
    });
    const facts = await factsOf(
      sandbox,
      steps(100, 60, -10, null),
      { type: 'waterfall', data: 'steps.csv' },
      steps(1000, 60, -10, null),
      steps(100, 60, -10, 170),
      { type: 'waterfall', data: 'steps.csv', totals: ['Start', 'End'] },
    );
    expect(facts).toMatchObject([
      { heading: ['Profit'], values: ['100', '+60', '−10', '150'], colours: ['total', 'good', 'bad', 'total'] },
      { ticks: ['Start', 'Volume', 'Freight', 'Total'], values: ['100', '+60', '−10', '150'] },
      { heading: ['Profit, axis starts at 960'], values: ['1,000', '+60', '−10', '1,050'] },
      { refused: expect.stringContaining('add up to 150, not 170') },
      { refused: expect.stringContaining('"Total" is the sum of what comes before it') },
    ]);
  });

  test('is refused with the cause for an option that it would otherwise ignore', async ({ sandbox }) => {
    const mistakes: [object, string][] = [
      [{ higlight: 'West' }, 'There is no chart option "higlight". Did you mean "highlight"?'],
      [{ type: 'radar' }, 'There is no chart type "radar"'],
      [{ highlight: 'East' }, 'There is no label "East"'],
      [{ type: 'line', sort: 'descending' }, '"sort" does not go with the type line'],
      [{ annotations: [{ x: 'West', label: 'Lost' }] }, 'There is no key of "annotations" "label"'],
      [{ colors: { West: 'crimson' } }, 'There is no colour "crimson"'],
      [{ y2: 'Margin' }, 'There is no series "Margin"'],
      [{ unit2: '%' }, '"y2" names the series of the second axis'],
      [{ sheet: '2025' }, 'There is no chart option "sheet"'],
      [{ type: 'pie' }, 'A pie takes one series of positive numbers'],
    ];
    expect(await factsOf(sandbox, ...mistakes.map(([options]) => ({ ...SALES, ...options })))).toEqual(
      mistakes.map(([, message]) => ({ refused: expect.stringContaining(message) })),
    );
  });

  test('is drawn by chart.py with a second axis and notes, and a wrong flag is refused', async ({ sandbox }) => {
    const scripts = await placeScripts(sandbox, 'data-analysis');
    await sandbox.call().write('sales.csv', 'month,sales,margin\n2025-01,30,12\n2025-02,50,14\n2025-03,40,11\n');
    const chart = `python ${scripts}/chart.py sales.csv a.svg --x month --y sales`;
    const more = JSON.stringify({ annotations: [{ x: '2025-02', text: 'R&D <done>' }] });
    const svg = await sandbox.sh(`${chart} --y2 margin --unit2 % --more '${more}' --theme ledger && cat a.svg`);
    for (const part of ['margin (%, right)', 'R&amp;D &lt;done&gt;', '>Feb<', '#1f5245']) expect(svg).toContain(part);
    await expect(sandbox.sh(`${chart} --hilight 2025-02`)).rejects.toThrow('Did you mean "--highlight"?');
  });
});
