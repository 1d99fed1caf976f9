import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { asOnTerminal } from '../../console/chat/tools/text.ts';
import { createGrowingParser, parse } from '../../console/markdown/parse.ts';
import { targetOf } from '../../console/markdown/targets.ts';
import { guessText } from '../../console/panel/previews/decode.ts';
import { readDelimited } from '../../console/panel/previews/delimited.ts';

const inlineTypes = (text: string) => (parse(text)[0] as { tokens: { type: string }[] }).tokens.map(({ type }) => type);

test.for([
  ['It costs $5, or $10 with tax.', ['text']],
  ['From $5-$10', ['text']],
  ['Set `$a` and `$b`', ['text', 'codespan', 'text', 'codespan']],
  ['So $x^2$ and \\(y_1\\)', ['text', 'math', 'text', 'math']],
  ['**注意：**这很重要', ['strong', 'text']],
  ['配送需要3~5天，运费20~30元。', ['text']],
  ['~5 kg or ~6 kg, 1~2 of ~/a~', ['text']],
  ['Now ~~3~5~~ 2~4', ['text', 'del', 'text']],
] as const)('%s is read as %s', ([text, types]) => {
  expect(inlineTypes(text)).toEqual(types);
});

test('text that streams in any pieces ends as the same blocks as text that came whole', async () => {
  const block = fc.constantFrom(
    '# Title',
    'Some **bold** words.',
    '- one\n- two',
    '1. one\n\n   more\n\n2. two',
    '```js\nlet a;\n\nlet b;\n```',
    '| a | b |\n|---|---|\n| 1 | 2 |',
    '> quoted',
    '$$\nx^2\n$$',
  );
  await fc.assert(
    fc.property(fc.array(block, { minLength: 1 }), fc.integer({ min: 1, max: 12 }), (blocks, step) => {
      const text = `${blocks.join('\n\n')}\n\nThe end.`;
      const grow = createGrowingParser();
      for (let length = step; length < text.length; length += step) grow(text.slice(0, length));
      expect(grow(text).map(({ raw }) => raw)).toEqual(parse(text).map(({ raw }) => raw));
    }),
    { seed: 4, numRuns: 60 },
  );
});

test.for([
  ['report.md', '', 'report.md'],
  ['/workspace/out/%E6%8A%A5%E5%91%8A.pdf', '', 'out/报告.pdf'],
  ['sandbox:/workspace/100%.csv', '', '100%.csv'],
  ['../chart.png', 'a #1/docs', 'a #1/chart.png'],
])('a link to %s in the folder "%s" opens %s', ([href, folder, path]) => {
  expect(targetOf(href!, folder)).toEqual({ kind: 'file', path });
});

test.for([
  'javascript:alert(1)',
  ' JavaScript:alert(1)',
  'data:text/html,x',
  '/api/v1/me',
  '../x',
  '//host/workspace/x',
])('a link to %s leads nowhere', (href) => expect(targetOf(href)).toEqual({ kind: 'none' }));

test('output is shown without colour codes, and a progress bar in its last state', () => {
  expect(asOnTerminal('\x1b[1;32mok\x1b[0m\r\n10%\r50%\r100%\ndone')).toBe('ok\n100%\ndone');
});

test.for([
  ['UTF-8 with a mark', Buffer.from('\ufeff城市,é'), '城市,é'],
  ['UTF-16', Buffer.from('\ufeff城市,é', 'utf16le'), '城市,é'],
  ['GBK', Buffer.from('b3c7cad02cb1b1bea9', 'hex'), '城市,北京'],
  ['Windows-1252', Buffer.from('Müller;Köln', 'latin1'), 'Müller;Köln'],
  [
    'Shift JIS',
    Buffer.from('82b382c682a42c89638bc695942c82b182f182c982bf82cd82a082e882aa82c682a4', 'hex'),
    'さとう,営業部,こんにちはありがとう',
  ],
  [
    'UTF-8 with one accent',
    Buffer.from('name;city\nAnna;Köln and the rest of the text'),
    'name;city\nAnna;Köln and the rest of the text',
  ],
  ['UTF-8 padded with NUL', Buffer.from('Köln\0,12'), 'Köln,12'],
  ['no text', Buffer.from([0x89, 0x50, 0, 1]), undefined],
] as const)('a file in %s is read right', ([, bytes, text]) => {
  expect(guessText(bytes)).toBe(text);
});

test.for([
  ['quoted commas', 'a,b\r\n"1,5",2\r\n'],
  ['semicolons and decimal commas', 'a;b\n1,5;2\n'],
  ['a title above the header', 'Sales, by region\n\na;b\n1,5;2\n'],
  ["Excel's declaration", 'sep=|\r\na|b\r\n1,5|2'],
  ['tabs', 'a\tb\r1,5\t2'],
])('a table with %s keeps its cells', ([, text]) => {
  expect(readDelimited(text!, 10).slice(-2)).toEqual([
    ['a', 'b'],
    ['1,5', '2'],
  ]);
});
