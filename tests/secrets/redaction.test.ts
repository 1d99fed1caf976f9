import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { CheckedPatterns } from '../../contracts/redaction.ts';
import { scrubStream } from '../../core/egress/proxy/scrub.ts';
import { createRedactor } from '../../core/secrets/redactor.ts';

const SEEDED = { seed: 5, numRuns: 500 };
// Few letters, so that matches overlap each other and the cuts.
const letters = (minLength: number, maxLength: number, more: string[] = []) =>
  fc.string({ unit: fc.constantFrom('a', 'b', ...more), minLength, maxLength });

test('however a reply is cut into chunks, exactly the bytes of each occurrence are masked', async () => {
  const property = fc.asyncProperty(
    fc.array(letters(2, 5), { minLength: 1, maxLength: 3 }),
    fc.array(letters(1, 6)),
    async (needles, chunks) => {
      const whole = chunks.join('');
      const covered = (at: number) =>
        needles.some((needle) => whole.slice(Math.max(at - needle.length + 1, 0), at + needle.length).includes(needle));
      const scrubbed = Readable.from(chunks).pipe(scrubStream(needles.map((needle) => Buffer.from(needle))));
      expect(await text(scrubbed)).toBe(whole.replaceAll(/./g, (letter, at: number) => (covered(at) ? '*' : letter)));
    },
  );
  await fc.assert(property, SEEDED);
});

test('live output shows what the result will, however it is cut', async () => {
  const redactor = createRedactor(['abbaab'], ['b{3,}']);
  const property = fc.property(fc.array(letters(0, 9, ['\n'])), (pieces) => {
    let shown = '';
    const write = redactor.live((more) => (shown += more));
    for (const piece of [...pieces, '\n']) write(piece);
    expect(shown).toBe(redactor.text(`${pieces.join('')}\n`));
    expect(shown).not.toMatch(/abbaab|bbb/);
  });
  await fc.assert(property, SEEDED);
});

test('a value is found in JSON, in URLs, and in Base64 at any offset', async () => {
  const property = fc.property(
    fc.string({ unit: 'grapheme-composite', minLength: 8 }),
    fc.string(),
    fc.string(),
    (value, before, after) => {
      const bytes = Buffer.from(before + value + after);
      const forms = [
        JSON.stringify({ value }),
        encodeURIComponent(value),
        bytes.toString('base64'),
        bytes.toString('base64url'),
      ];
      for (const form of forms) expect(createRedactor([value], []).text(form)).toContain('[redacted]');
    },
  );
  await fc.assert(property, SEEDED);
});

test('overlapping matches are hidden whole, and a view keeps its shape', () => {
  expect(
    createRedactor(['12345678'], ['key-\\d+x', '\\bc\\w+']).json({
      kind: 'command',
      lines: ['é😀 key-0123456789x, cat'],
    }),
  ).toEqual({
    kind: 'command',
    lines: ['é😀 [redacted], [redacted]'],
  });
});

test('a pattern that backtracks without end elsewhere finishes, and a bad one is refused with its place', () => {
  const line = `${'a'.repeat(20_000)}!`;
  expect(createRedactor([], ['^(a+)+$']).text(line)).toBe(line);
  expect(CheckedPatterns.safeParse(['fine', '(open', 'x*', '(a)\\1']).error?.issues.map(({ path }) => path)).toEqual([
    [1],
    [2],
    [3],
  ]);
});
