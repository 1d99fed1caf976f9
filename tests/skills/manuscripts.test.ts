import * as fc from 'fast-check';
import { beforeAll, describe, expect } from 'vitest';
import { THEMES } from '../../console/brand/themes.ts';
import { BUBBLEWRAP, sharedSandboxTest } from '../sandbox/backends.ts';
import { FETCH_MS, fetchPrograms } from '../support/programs.ts';
import type { TestSandbox } from '../support/sandbox.ts';
import { placeScripts } from './scripts.ts';

const test = sharedSandboxTest(BUBBLEWRAP);

beforeAll(() => fetchPrograms('office'), FETCH_MS);

/** The HTML that each text gives, or why it is refused. */
async function read(sandbox: TestSandbox, texts: string[]): Promise<string[]> {
  const scripts = await placeScripts(sandbox, 'report', 'manuscripts.py');
  await sandbox.call().write('cases.json', JSON.stringify(texts));
  await sandbox.sh(`PYTHONPATH=${scripts} python manuscripts.py cases.json > read.json`);
  return JSON.parse(await sandbox.sh('cat read.json')) as string[];
}

const formula = (tex: string) => `<script type="math/tex">${tex}</script>`;

describe.runIf(process.platform === 'linux')("a report's Markdown", () => {
  test('leaves prices, ranges and products as typed', async ({ sandbox }) => {
    const amount = fc.tuple(
      fc.constantFrom('$#', 'US$#', '#$', '$#.50', '$#M', '($#)', '$ #', '#~#', '#*#', '#%', '($)'),
      fc.nat(999),
      fc.constantFrom(' and ', ', ', '-', '/', '–', '，运费', '天、', ' to ', ' each, or ', '; '),
    );
    const samples = await fc.sample(fc.array(amount, { minLength: 2, maxLength: 4 }), { seed: 22, numRuns: 250 });
    const sentences = samples.map(
      (parts) => `From ${parts.map(([form, number, gap]) => form.replaceAll('#', `${number}`) + gap).join('')}on`,
    );
    const texts = ['3~5天，运费20~30元', '$5 and $6', '$HOME/$USER', '3*4*5', '长*宽*高', 'See [#12]', ...sentences];
    expect(await read(sandbox, texts)).toEqual(texts.map((text) => `<p>${text}</p>`));
  });

  test('finds formulas, numbers what is cited, and names each slip', async ({ sandbox }) => {
    const cases = {
      '$x$, $5 and $n+1$': `${formula('x')}, $5 and ${formula('n+1')}`,
      '增速$g = 18\\%$。': formula('g = 18\\%'),
      '\\(a_1\\) in \\[1\\]': `${formula('a_1')} in [1]`,
      '$$\na\n- b\n=\nc\n$$': 'mode=display">a\n- b\n=\nc<',
      '$2x-1$ is $0.5$': `${formula('2x-1')} is ${formula('0.5')}`,
      '##\u3000Part\n\n-\u00A0One': 'Part</h2><ul>',
      '売上は伸びました[@a]\n\n[@a]: Ann': '>Sources</h2>',
      '这是*重点*。': '这是<em>重点</em>。',
      '**结论：**增长': '<strong>结论：</strong>增长',
      'R&D <b onclick=x> [a](file:///x)': 'R&amp;D &lt;b onclick=x&gt; [a]',
      'A[@b] B[@a; @b]\n\n[@a]: Ann\n[@b]: Bob': '[<a href="#source-1">1</a>, <a href="#source-2">2</a>]',
      '[@b][@a]\n\n## References\n\n[@a]: Ann\n[@b]: Bob':
        'References</h2><div class="sources"><p><span id="source-1">[1]</span><span>Bob',
      '见[#表]。\n\n表：各区域的收入 {#表}\n\n|区域|\n|-|\n|华北|': 'href="#table-1" class="see">表\u00A01</a>',
      'A [@a, p. 4]\n\n[@a]: Ann': '>1</a>, p. 4]',
      'A[@a]': 'Refused: [@a] names no source',
      'A[^a]': 'Refused: The footnote [^a] has no text',
      'A\n\n[^a]: Lost': 'Refused: The text never uses [^a]',
      'A[@a]\n\n[@a]: One\n[@a]: Two': 'Refused: [@a] is defined twice',
      'See [#none]': 'Refused: [#none] refers to nothing',
      '|a|b|\n|-|-|\n|1|2|3|': 'Refused: Line 7 has 3 cells',
      '![](none.png)': 'Refused: none.png is not a PNG or JPEG',
      '```metrics\n5\n```': 'Refused: The metrics block on line 5',
    };
    expect(await read(sandbox, Object.keys(cases))).toEqual(
      Object.values(cases).map((part) => expect.stringContaining(part)),
    );
  });

  test("takes a task's look before the workspace's, and that before the default", async ({ sandbox }) => {
    const scripts = await placeScripts(sandbox, 'web-page', 'word_template.py');
    await sandbox.call().write('ours/brand.json', '{"theme": "signal", "colors": ["#FFE000"], "bodyFont": "Georgia"}');
    await sandbox.call().write('page.md', '# Title\n\n## Part\n\nText[^a]\n\n[^a]: Note');
    await sandbox.sh('python word_template.py paper.docx ours/logo.png');
    const make = (options: string) =>
      sandbox.sh(
        `PERDURE_BRAND=ours python ${scripts}/page.py page.md a.html ${options} && grep -oE -- '--(accent|body-font): .*|class="logo"' a.html`,
      );
    // Yellow is darkened until it can be read.
    expect(await make('')).toMatch(/--accent: #857400;[^]*--body-font: "Georgia"[^]*class="logo"/);
    const onTemplate = await make('--template paper.docx');
    expect(onTemplate).toMatch(/--accent: #5B2A86;[^]*--body-font: "Arial", "微软雅黑"/);
    expect(onTemplate).not.toContain('class="logo"');
    await expect(
      sandbox.sh(`cp page.md bad.docx; python ${scripts}/page.py page.md a.html --template bad.docx`),
    ).rejects.toThrow('bad.docx is damaged');

    const shown = 'dict(colors=["#" + c for c in t.series[:4]], headingFont=t.heading_font, bodyFont=t.body_font)';
    const print = `import json, themes; print(json.dumps({n: ${shown} for n, t in themes.THEMES.items()}))`;
    expect(JSON.parse(await sandbox.sh(`cd ${scripts} && python -c '${print}'`))).toEqual(THEMES);
  });
});
