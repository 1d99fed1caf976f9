import { beforeAll, describe, expect } from 'vitest';
import { BUBBLEWRAP, sharedSandboxTest } from '../sandbox/backends.ts';
import { FETCH_MS, fetchPrograms } from '../support/programs.ts';
import type { TestSandbox } from '../support/sandbox.ts';
import { placeScripts } from './scripts.ts';

const test = sharedSandboxTest(BUBBLEWRAP);

async function report(sandbox: TestSandbox, args: string): Promise<string> {
  return sandbox.sh(`python ${await placeScripts(sandbox, 'report')}/report.py ${args}`);
}

const LANGUAGES = {
  en: { markdown: 'review.md', names: 'Sales Revenue 1000000' },
  zh: { markdown: 'review.zh.md', names: '销售明细 收入 10000' },
};

/** Makes the board's report from the messy workbook, as theme.* and template.*, and gives the pages of each. */
async function makeReviews(sandbox: TestSandbox, language: keyof typeof LANGUAGES) {
  const { markdown, names } = LANGUAGES[language];
  const fixtures = [markdown, 'messy_workbook.py', 'review_data.py', 'word_template.py'];
  const scripts = await placeScripts(sandbox, 'report', ...fixtures);
  await sandbox.sh(`python messy_workbook.py ${language} sales.xlsx && python word_template.py paper.docx logo.png`);
  await sandbox.sh(`PYTHONPATH=${scripts} python review_data.py sales.xlsx ${names}`);
  async function make(name: string, options = '') {
    const printed = await report(sandbox, `${markdown} ${name}.docx ${name}.pdf ${options}`);
    expect(printed).toContain(`Wrote ${name}.docx\nWrote ${name}.pdf\n${name}.docx: No faults found.\n`);
    return (await sandbox.sh(`pdftotext -layout ${name}.pdf -`)).replaceAll('\u00A0', ' ').split('\f').slice(0, -1);
  }
  return { onTheme: await make('theme'), onTemplate: await make('template', '--template paper.docx') };
}

/** `unnumbered` pages come before page 1. */
function expectRightContents(pages: string[], unnumbered: number): void {
  const lines = pages.map((page) => page.replaceAll(' ', '').split('\n'));
  const entries = lines.flat().flatMap((line) => (line.includes('....') ? [line.split(/\.{4,}/)] : []));
  expect(entries).toHaveLength(8);
  for (const [heading = '', listed] of entries)
    expect([heading, Number(listed)]).toEqual([
      heading,
      lines.findIndex((page) => page.includes(heading)) + 1 - unnumbered,
    ]);
}

describe.runIf(process.platform === 'linux')('a report', () => {
  beforeAll(() => fetchPrograms('office'), FETCH_MS);

  test("has real footnotes, equations and fields, keeps a template's look, and has no layout fault", async ({
    sandbox,
  }) => {
    const { onTheme, onTemplate } = await makeReviews(sandbox, 'en');
    expectRightContents(onTheme, 0);
    for (const part of ['above target [1, 2].', '(Figure 1)', 'subtotals were left out'])
      expect(onTheme[1]).toContain(part);
    const text = onTheme.join('').replaceAll(/\s/g, '');
    expect(text).toMatch(/Table1Service[^]*Figure3TheWest[^]*\[1\]Northwind.*Salesby[^]*\[2\]Northwind.*Targets/);
    expect(text).not.toMatch(/flowchart|times|\[[@^#]/);
    const count = (pattern: string) =>
      sandbox.sh(`unzip -p theme.docx word/document.xml | grep -oE '${pattern}' | wc -l`);
    const patterns = ['<w:footnoteReference ', '<m:oMath[ >]', 'SEQ Figure', ' REF ', ' TOC ', '<pic:pic[ >]'];
    expect((await Promise.all(patterns.map(count))).map(Number)).toEqual([2, 3, 3, 5, 1, 3]);

    expect(onTemplate[0]).toMatch(/Heat pumps carried 2025\s+Sales review for the board.*\s+Northwind Pumps Ltd/);
    expect(onTemplate[1]).toContain('Confidential · 1');
    expect(onTemplate.join('')).not.toContain('Sample');
    expectRightContents(onTemplate, 1);
    expect(await sandbox.sh('pdfinfo -l 9 template.pdf | grep "size:.*pts"')).toMatch(/^(.* 595\S* x 841.*\n)+$/);
    const used = await sandbox.sh(
      `unzip -p template.docx word/document.xml | grep -oE 'Style w:val="[^"]+"' | sort -u`,
    );
    for (const style of ['1', 'NorthwindBody', 'NorthwindTable', 'ListBullet']) expect(used).toContain(`"${style}"`);
    const header = (path: string) => sandbox.sh(`unzip -p ${path} 'word/header*.xml'`);
    expect(await header('template.docx')).toBe(await header('paper.docx'));
    await expect(report(sandbox, 'review.md paper.docx --template paper.docx')).rejects.toThrow(
      'overwrite its template',
    );
  });

  test('in Chinese has its own labels, right contents and no layout fault', async ({ sandbox }) => {
    const { onTheme, onTemplate } = await makeReviews(sandbox, 'zh');
    expectRightContents(onTheme, 0);
    expectRightContents(onTemplate, 1);
    for (const pages of [onTheme, onTemplate])
      expect(pages.join('').replaceAll(/\s/g, '')).toMatch(
        /目录[^]*见图1[^]*表1维保服务[^]*9~11月[^]*参考资料\[1\]北风/,
      );
    await sandbox.sh(`python ${await placeScripts(sandbox, 'web-page')}/page.py review.zh.md a.html`);
    // Once under its bar, and once at the end of its line.
    expect(await sandbox.sh("grep -oE '>(锅炉|维保服务)</text>' a.html | wc -l")).toBe('4\n');
  });

  test('is made from Markdown that also makes slides, on US paper, in Chinese too', async ({ sandbox }) => {
    await placeScripts(sandbox, 'report', 'shares.md');
    await sandbox.call().write('yearly.csv', 'year,mean of IBM,mean of MSFT\n1990,12.4,0.6\n2005,48.9,18.4\n');
    expect(await report(sandbox, 'shares.md out/d.docx out/d.pdf --letter')).toContain('out/d.docx: No faults found.');
    expect(await sandbox.sh('pdfinfo out/d.pdf')).toContain('612 x 792');
    for (const path of ['out/d.docx', 'out/d.pdf']) {
      const { text } = await sandbox.call().read({ path, offset: 1, limit: 2000 });
      for (const part of ['股价回顾', '两家公司', 'R&D <costs>', '48.9', 'Adjust for inflation'])
        expect(text).toContain(part);
      expect(text).not.toMatch(/\*\*结论：\*\*两|Say where/);
    }
  });

  test('prints no source of formulas, and keeps code, pictures and footnotes in their places', async ({ sandbox }) => {
    const markdown = [
      '# Sales in 2025[^a]\n\n[TOC]\n\n## Growth of $x^2$',
      '$$\\begin{aligned} a &= 1 \\\\ b &= \\text{R\\&D} \\end{aligned}$$',
      '- Run:\n\n  ```\n  make\n  ```',
      `|a|b|\n|-|-|\n|![](wide.png)|${'Long words. '.repeat(9)}|\n\n[^a]: Audited`,
    ];
    await sandbox.call().write('odd.md', markdown.join('\n\n'));
    await sandbox.sh(`python -c "from PIL import Image; Image.new('RGB', (2000, 200)).save('wide.png')"`);
    expect(await report(sandbox, 'odd.md odd.docx')).toContain('No faults found.');
    expect(await sandbox.sh("unzip -p odd.docx 'word/footer*.xml'")).toContain('>Sales in 2025<');
    const xml = await sandbox.sh('unzip -p odd.docx word/document.xml');
    expect(xml.match(/&amp;/g)).toHaveLength(1);
    expect(xml.match(/<m:sSup>/g)).toHaveLength(2);
    expect(xml).toContain('<w:pStyle w:val="Code"/>');
    const [column, picture] = [/<w:gridCol w:w="(\d+)"/, /<wp:extent cx="(\d+)"/].map((each) => each.exec(xml)?.[1]);
    expect(Number(picture) / 12_700).toBeLessThan(Number(column) / 20);
  });

  test('names a formula or a diagram that cannot be read, and a page sets formulas as MathML', async ({ sandbox }) => {
    await sandbox.call().write('formula.md', '# T\n\n## A\n\n$\\frac{a}{\\nosuch}$');
    await expect(report(sandbox, 'formula.md c.docx')).rejects.toThrow(/The formula .*nosuch.* cannot be set/);
    await sandbox.call().write('diagram.md', '# T\n\n```mermaid\nflowchart LR\nA[open -->\n```');
    await expect(report(sandbox, 'diagram.md c.docx')).rejects.toThrow(/mermaid block on line 3: .*Unterminated/);
    const steps = Array.from({ length: 14 }, (_, step) => `Step${step}`).join(' --> ');
    await sandbox.call().write('diagram.md', `# T\n\n\`\`\`mermaid\nflowchart LR\n${steps}\n\`\`\``);
    await expect(report(sandbox, 'diagram.md c.docx')).rejects.toThrow(/line 3 is too large to be read.*flowchart TD/);
    await sandbox.call().write('page.md', '# T\n\n## A\n\n$\\frac{a}{b}$');
    const scripts = await placeScripts(sandbox, 'web-page');
    expect(
      await sandbox.sh(`python ${scripts}/page.py page.md a.html && grep -c '<mfrac>' a.html; ls c.docx || true`),
    ).toMatch(/\n1\n.*No such file/);
  });
});
