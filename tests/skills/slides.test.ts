import { beforeAll, describe, expect } from 'vitest';
import { BUBBLEWRAP, sharedSandboxTest } from '../sandbox/backends.ts';
import { FETCH_MS, fetchPrograms } from '../support/programs.ts';
import type { TestSandbox } from '../support/sandbox.ts';
import { placeScripts } from './scripts.ts';

interface Slide {
  layout: string;
  title: string;
  titleEnd: number;
  text: string;
  notes: string;
  series: Record<string, (number | null)[]>;
  /** Colours and fonts that would not follow the template. */
  fixedLooks: string[];
}

const test = sharedSandboxTest(BUBBLEWRAP);
beforeAll(() => fetchPrograms('office'), FETCH_MS);

const slidesOf = async (sandbox: TestSandbox, deck: string) =>
  JSON.parse(await sandbox.sh(`python deck_facts.py ${deck}`)) as Slide[];
const place = (sandbox: TestSandbox, ...fixtures: string[]) =>
  placeScripts(sandbox, 'slides', 'deck_facts.py', 'company_template.py', ...fixtures);

describe.runIf(process.platform === 'linux')('the slides skill', () => {
  test('makes sound board decks of a messy workbook, in two languages and looks', async ({ sandbox }) => {
    const scripts = await place(sandbox, 'messy_workbook.py', 'board_tables.py', 'board-en.md', 'board-zh.md');
    const truth = JSON.parse(await sandbox.sh('python messy_workbook.py en en.xlsx')) as Record<string, number>;
    await sandbox.sh('python messy_workbook.py zh zh.xlsx && python company_template.py company.pptx');
    await sandbox.sh(`PYTHONPATH=${scripts} python board_tables.py en zh`);
    const decks = Object.entries({
      'en.pptx': 'board-en.md',
      'zh.pptx': 'board-zh.md',
      'en-company.pptx': 'board-en.md --template company.pptx',
      'zh-company.pptx': 'board-zh.md --template company.pptx',
    });
    for (const [deck, source] of decks) {
      expect(await sandbox.sh(`python ${scripts}/slides.py ${source} ${deck}`)).toBe(`Wrote ${deck}, with 10 slides\n`);
      expect(await sandbox.sh(`check-layout ${deck}`)).toBe(`${deck}: No faults found.\n`);
    }

    const slides = await slidesOf(sandbox, 'zh-company.pptx');
    expect(slides[0]).toMatchObject({ layout: 'NW Opening', title: '2025年销售回顾：\v业绩创新高，西部待修复' });
    expect(slides[1]).toMatchObject({ layout: 'NW Text', notes: '先说明提请事项，再逐页说明理由。' });
    expect(slides[1]!.text).toMatch(/−19\.2%.*Northwind Pumps · Confidential/);
    expect(slides[2]!.layout).toBe('NW Side by side');
    const west = slides[3]!.series['西部']!.slice(12);
    expect(west.reduce((sum: number, month) => sum + month!, 0)).toBe(truth['West 2025']);
    expect(slides.flatMap(({ fixedLooks }) => fixedLooks)).toEqual([]);
    // The word mark begins at 600.
    expect(slides.slice(1).filter(({ titleEnd }) => titleEnd > 600)).toEqual([]);
    const parts = await sandbox.sh('unzip -Z1 zh-company.pptx');
    expect(parts.match(/^ppt\/slides\/slide/gm)).toHaveLength(10);
    expect(parts).not.toContain('thumbnail');
  }, 300_000);

  test('has no fault of layout in any other kind of slide or chart', async ({ sandbox }) => {
    const scripts = await place(sandbox, 'layouts.md');
    await sandbox.sh(`python -c "from PIL import Image; Image.new('RGB', (900, 600), 'teal').save('photo.png')"`);
    await sandbox.sh(`python ${scripts}/slides.py layouts.md a.pptx --theme signal`);
    expect(await sandbox.sh('check-layout a.pptx')).toBe('a.pptx: No faults found.\n');
    const slides = await slidesOf(sandbox, 'a.pptx');
    expect(slides).toHaveLength(17);
    expect(slides[2]).toMatchObject({ layout: 'Section Header', title: 'Results' });
    expect(slides[3]!.text).toContain('−2.4%');
    const sheets = await sandbox.sh(
      'unzip -qj a.pptx "*.xlsx" && for book in *.xlsx; do unzip -p "$book" "xl/sharedStrings.xml" "xl/worksheets/*"; done',
    );
    expect(slides[16]!.text).not.toContain('flowchart');
    expect(sheets).toContain('<t>=1+1</t>');
    expect(sheets).not.toContain('<f>');
  }, 120_000);

  test("builds on the workspace's template, unless the task names a theme", async ({ sandbox }) => {
    const slides = `PERDURE_BRAND=brand python ${await place(sandbox)}/slides.py a.md`;
    await sandbox.call().write('brand/brand.json', '{}');
    await sandbox.call().write('a.md', '# T\n## Part\n## A\n```layout\nNW Side by side\n```\n- one');
    await sandbox.sh(`python company_template.py brand/template.pptx && ${slides} a.pptx`);
    const layouts = (await slidesOf(sandbox, 'a.pptx')).map(({ layout }) => layout);
    expect(layouts).toEqual(['NW Opening', 'NW Chapter', 'NW Side by side']);
    await expect(sandbox.sh(`${slides} b.pptx --theme ledger`)).rejects.toThrow(
      'There is no layout "NW Side by side". There are: Title Slide',
    );
  });

  test('names the line and the cause of a mistake, and leaves the earlier deck alone', async ({ sandbox }) => {
    const slides = `python ${await place(sandbox)}/slides.py a.md a.pptx`;
    await sandbox.call().write('a.pptx', 'earlier');
    const mistakes = {
      '```timline\nMay | Pilot\n```': 'on line 3: There is no kind of block "timline". Did you mean "timeline"?',
      '```timeline\nMay\n```': 'on line 3: Write 2 to 8 lines such as `March | Pilot | in two shops`',
      '![](missing.png)': 'on line 2: missing.png is not a PNG or JPEG file here',
      ['word '.repeat(700)]: 'does not fit. Shorten it, or split the slide.',
    };
    for (const [content, message] of Object.entries(mistakes)) {
      await sandbox.call().write('a.md', `# T\n## A\n${content}`);
      await expect(sandbox.sh(slides)).rejects.toThrow(message);
    }
    expect(await sandbox.sh('cat a.pptx')).toBe('earlier');
  });
});
