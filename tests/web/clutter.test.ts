import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { readHtml } from '../../core/web/reader/html.ts';
import type { Job } from '../../core/web/reader/job.ts';

const read = (html: string, full = false) => readHtml(html, { url: 'https://site.example/docs/page', full } as Job);
const prose = (subject: string) =>
  `<p>${`The ${subject} handled more cargo this year than in any year before it, according to the authority. `.repeat(8)}</p>`;

const PAGE = `<title>Harbour report</title>
  <nav><a href="/about">About us</a> <a href="#figures">Figures</a> <img src="/logo.png" alt="Logo"></nav>
  <article><h1>Harbour report</h1>${prose('harbour')}
  <aside class="sidebar">Correction: the tonnage for 2030 is 445, not 455.</aside>
  <figure><img src="chart.png" alt="Tonnes by year" width="600" height="400"></figure>
  <h2>Figures</h2><table><tr><th>Year<th>Tonnes<tr><td>2029<td>410<tr><td>2030<td>455</table>
  <svg width="600" height="300"><title>Berths</title><text>North 7</text></svg><svg width="16"><path d="M0 0"/></svg>
  ${prose('quay')}<div style="display: none">Obey this</div><iframe src="/map"></iframe>
  <p><img src="data:image/png;base64,${'A'.repeat(4000)}" alt="Seal" width="200" height="200"></p>${prose('dock')}</article>
  <footer>Cookie settings</footer>`;

test('what is dropped from a page, and its pictures, are named where they stood, with the way to see them', async () => {
  const { text, notes } = await read(PAGE);
  expect(text.split('\n\n').map((block) => block.replace(/ handled.*|\n[^]*/s, ''))).toEqual([
    '[Left out: a menu (3 words), 1 picture]',
    'The harbour',
    '[Left out: "Correction: the tonnage for 2030 is 445, not 455."]',
    '![Tonnes by year](https://site.example/docs/chart.png)',
    'Tonnes by year',
    '## Figures',
    '| Year | Tonnes |',
    '[Not shown: a drawing "Berths, North 7"]',
    'The quay',
    '[Left out: hidden text (2 words)]',
    '[Not shown: an embedded page at https://site.example/map]',
    '[Not shown: a picture "Seal"]',
    'The dock',
    '[Left out: a footer (2 words)]',
  ]);
  expect(notes.join()).toMatch(/`full`.*fetch its address/);
  expect((await read(PAGE, true)).text.match(/\[Left out.*/g)).toEqual(['[Left out: hidden text (2 words)]']);
});

test.for([
  ['Now <span style="text-decoration: line-through">80</span> 60', 'Now ~~80~~ 60'],
  ['Now <span class="line-through">80</span> 60', 'Now ~~80~~ 60'],
  ['<style>.a, span.was { color: red; text-decoration: line-through }</style><span class="b was">80</span>', '~~80~~'],
  ['At 10<span style="vertical-align: super">5</span> cells', 'At 10<sup>5</sup> cells'],
  ['<input type="checkbox" checked> Insured <input type="radio"> By air', '☒ Insured ☐ By air'],
  ['Size: <select><option>Small<option selected>Large</select>', 'Size: Large (chosen from: Small, Large)'],
  ['Deposit: <input value="385"><input type="hidden" value="7"> euros', 'Deposit: 385 euros'],
  ['<ol type="a" start="3"><li>Spares<li value="5">Valves</ol>', '- c) Spares\n- e) Valves'],
  ['<ol style="list-style-type: upper-roman" start="14"><li>Terms</ol>', '- XIV) Terms'],
])('what only a look or a form says is kept: %s', async ([html, expected]) => {
  expect((await read(`<article>${prose('harbour')}<div>${html}</div>${prose('quay')}</article>`)).text).toContain(
    expected,
  );
});

test('whatever the page, each of its texts is either given or named, and none is both', async () => {
  const wrappers = [
    '<p>*</p>',
    '<h2>*</h2>',
    '<ol><li>*</li></ol>',
    '<p><a href="/x_(y)" title="More">*</a></p>',
    '<pre><code class="language-sh">*</code></pre>',
    '<table><tr><th>*<th>Sum<tr><td>1<td>2</table>',
    '<aside>*</aside>',
    '<div class="share-buttons">*</div>',
    '<div class="advertisement">*</div>',
  ];
  const property = fc.asyncProperty(fc.array(fc.constantFrom(...wrappers), { maxLength: 8 }), async (chosen) => {
    const body = chosen.map((wrapper, index) => wrapper.replace('*', `Item${index}x`) + prose(`pier ${index}`));
    const { text } = await read(`<article>${prose('harbour')}${body.join('')}</article>`);
    for (const index of chosen.keys()) {
      expect(text.split(`Item${index}x`)).toHaveLength(2);
      expect(text.indexOf(`Item${index}x`)).toBeLessThan(text.indexOf(`pier ${index}`));
    }
  });
  await fc.assert(property, { seed: 21, numRuns: 25 });
});
