import { runInNewContext } from 'node:vm';
import { expect, test } from 'vitest';
import { Refusal } from '../../core/platform/errors.ts';
import { withoutFence } from '../../core/runs/results.ts';
import { splitFrontMatter } from '../../core/skills/front-matter.ts';
import { oddTexts, TEXT_READERS } from './text-readers.ts';

const texts = oddTexts(100_000);
/** A test's own time-out cannot interrupt a loop. This is far more than any of them needs. */
const HUNG_MS = 20_000;

test.for(Object.keys(TEXT_READERS))('%s is read to its end or refused, however odd', (name) => {
  const failures = [...texts].flatMap(([piece, text]) => {
    try {
      runInNewContext('read(text)', { read: TEXT_READERS[name], text }, { timeout: HUNG_MS });
      return [];
    } catch (error) {
      return error instanceof Refusal ? [] : [`${JSON.stringify(piece)}: ${String(error)}`];
    }
  });
  expect(failures).toEqual([]);
});

test('front matter past its limit is refused by name', () => {
  expect(() => splitFrontMatter(`---\n${'- a\n'.repeat(6000)}---\n`)).toThrow('over 20000 characters');
});

test.for(['{"a": 1}', '```json\n{"a": 1}\n```', 'Here:\r\n``` \r\n\r\n{"a": 1}\r\n  ```\r\n'])(
  'the result in %j is found',
  (reply) => expect(JSON.parse(withoutFence(reply))).toEqual({ a: 1 }),
);
