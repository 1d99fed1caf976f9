import { beforeAll, describe, expect } from 'vitest';
import { BUBBLEWRAP, sharedSandboxTest } from '../sandbox/backends.ts';
import { FETCH_MS, fetchPrograms } from '../support/programs.ts';
import type { TestSandbox } from '../support/sandbox.ts';
import { placeScripts } from './scripts.ts';

const test = sharedSandboxTest(BUBBLEWRAP);

beforeAll(() => fetchPrograms('office'), FETCH_MS);

/** The command for a script, with its skill and the named fixtures in place. */
async function script(sandbox: TestSandbox, path: string, ...fixtures: string[]) {
  const [name, file] = path.split('/') as [string, string];
  return `python ${await placeScripts(sandbox, name, ...fixtures)}/${file}`;
}

async function summariseShares(sandbox: TestSandbox) {
  const table = await script(sandbox, 'data-analysis/table.py', 'shares.md', 'sheets.json');
  const data = '/perdure/tools/lib/python3.13/site-packages/matplotlib/mpl-data/sample_data/Stocks.csv';
  return sandbox.sh(`${table} ${data} --by Date:year --mean IBM --mean MSFT --save yearly.csv`);
}

const textOf = async (sandbox: TestSandbox, path: string) =>
  (await sandbox.call().read({ path, offset: 1, limit: 2000 })).text;

describe.runIf(process.platform === 'linux')('the built-in skills', () => {
  test('make a chart, slides, a workbook and a page from real data, in Chinese too', async ({ sandbox }) => {
    expect(await summariseShares(sandbox)).toContain('\n2005,16,48.9314295451,18.4042584101\n');
    const commands = [
      `${await script(sandbox, 'data-analysis/chart.py')} yearly.csv out/a.png --x year --y rows --title 行数`,
      `${await script(sandbox, 'slides/slides.py')} shares.md out/a.pptx`,
      `${await script(sandbox, 'spreadsheet/workbook.py')} sheets.json out/a.xlsx`,
      `${await script(sandbox, 'web-page/page.py')} shares.md out/a.html --dashboard`,
    ];
    // No warning is printed, such as one about a missing glyph.
    for (const command of commands) expect(await sandbox.sh(command)).toMatch(/^(.*font cache.*\n)?(Wrote .*\n)+$/);
    const text = await textOf(sandbox, 'out/a.pptx');
    for (const part of ['股价回顾', '两家公司', 'R&D <costs>', '48.9', 'Adjust for inflation'])
      expect(text).toContain(part);
    expect(text).not.toContain('**结论：**两');
    expect(await sandbox.sh('unzip -p out/a.pptx "ppt/charts/*.xml"')).toContain('48.93142954');
    const sheets = await sandbox.sh('unzip -p out/a.xlsx "xl/worksheets/*.xml"');
    for (const formula of ['<f>D2 - C2</f>', '<f>SUBTOTAL(109,B2:B34)</f>']) expect(sheets).toContain(formula);
    expect(sheets).not.toContain('<f>1+1</f>');
    const page = await sandbox.sh(`grep -E 'costs|平均股价|结论|IBM' out/a.html`);
    for (const part of ['R&amp;D &lt;costs&gt;', '平均股价</p>', 'IBM</text>', '<strong>结论：</strong>'])
      expect(page).toContain(part);
  });

  test('carry what does not fit on to further slides, and name the line of a faulty chart', async ({ sandbox }) => {
    const slides = await script(sandbox, 'slides/slides.py');
    const lines = (make: (index: number) => string) => Array.from({ length: 30 }, (_, index) => make(index)).join('\n');
    await sandbox
      .call()
      .write('long.md', `# T\n## A\n${lines((n) => `- point ${n}`)}\n## B\n|a|\n|-|\n${lines((n) => `|row ${n}|`)}`);
    expect(await sandbox.sh(`${slides} long.md a.pptx`)).toMatch(/"A" took 3 slides[^]*"B" took 3 slides/);
    expect(await textOf(sandbox, 'a.pptx')).toMatch(/point 29[^]*row 29/);
    await sandbox.call().write('bad.md', '# T\n## A\n```chart\n{"labels": ["a"], "series": {"s": [1, 2]}}\n```');
    await expect(sandbox.sh(`${slides} bad.md a.pptx`)).rejects.toThrow(
      'on line 3: The series "s" must be a list of 1',
    );
  });

  test('read every variant of a table alike, or name the ambiguity', async ({ sandbox }) => {
    await script(sandbox, 'data-analysis/table.py', 'variants.py');
    const output = await sandbox.sh('PYTHONPATH=/perdure/skills/data-analysis/scripts python variants.py 2>/dev/null');
    const { same, others } = JSON.parse(output) as Record<string, Record<string, string>>;
    expect(Object.keys(same!).length).toBeGreaterThan(15);
    expect(Object.entries(same!).filter(([, read]) => read !== '3 rows, 3235.25, 2025-01-13 to 2025-03-02')).toEqual(
      [],
    );
    expect(others).toEqual({
      'thousands or decimals': expect.stringMatching(/^Ambiguous: "1.234" on line 2.*--decimal/),
      'day or month': expect.stringMatching(/^Ambiguous: "01\/02\/2025" on line 2.*--dates/),
      'two marks': expect.stringContaining('mixes decimal marks'),
      'two sheets': expect.stringMatching(/^Ambiguous: several sheets/),
      'no header': expect.stringMatching(/^Ambiguous: no line/),
      'a stray separator': expect.stringContaining('Line 3 has more cells'),
      'a stray word': expect.stringContaining('does not hold only numbers'),
      'a percentage': expect.stringContaining('does not hold only numbers'),
      'two currencies': expect.stringContaining('does not hold only numbers'),
    });
  });

  test('speak to an image and video endpoint, a paper index and GitHub', async ({ sandbox }) => {
    const generate = await script(sandbox, 'media-generation/generate.py', 'services.py');
    const [papers, repo] = [
      await script(sandbox, 'literature-review/papers.py'),
      await script(sandbox, 'github-research/repo.py'),
    ];
    await sandbox.sh('python services.py > requests.log 2>&1 & until [ -e ready ]; do sleep 0.1; done');
    const api = 'http://127.0.0.1:8000';

    await expect(sandbox.sh(`${generate} x a.png --base-url ${api}`)).rejects.toThrow('MEDIA_API_KEY is missing');
    const make = `MEDIA_API_KEY=key MEDIA_BASE_URL=${api} ${generate}`;
    await expect(sandbox.sh(`${make} sea c.mp4`)).rejects.toThrow('No video model is set');
    const made = await sandbox.sh(
      `${make} cat a.png && ${make} dog b.jpg --reference a.png && ${make} sea c.mp4 --model film && cat c.mp4`,
    );
    expect(made).toBe('Wrote a.png\nWrote b.jpg\nWrote c.mp4\nfilm');
    expect(await sandbox.sh('grep POST requests.log')).toBe(
      ['images/generations', 'images/edits', 'videos'].map((route) => `POST /${route} Bearer key\n`).join(''),
    );

    const search = `${papers} sleep --api ${api} --save found.json`;
    expect(await sandbox.sh(`${search} && ${search} --source arxiv && ${papers} --bibtex found.json`)).toMatch(
      /RETRACTED: Sleep & recall[^]*We slept[^]*arXiv preprint[^]*now has 1 papers[^]*title = \{Sleep \\& recall\}/,
    );
    expect(await sandbox.sh(`${papers} --sources found.json`)).toBe(
      '[@author]: An Author. Sleep & recall. Retracted. <W1>\n',
    );
    expect(await sandbox.sh(`${repo} https://github.com/team/tool.git --api ${api}`)).toMatch(
      /team\/tool \(archived\)[^]*7 stars[^]*v1, 2025-02-01[^]*contributors: not known.*404/,
    );
  });
});
