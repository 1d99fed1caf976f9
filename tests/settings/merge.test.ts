import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { CLASH, merge } from '../../console/app/merge.ts';

const lines = (text: string) => text.split('').join('\n');

test.for<[string, unknown, unknown, unknown, unknown]>([
  ['additions to a list', ['a'], ['a', 'm'], ['a', 't'], ['a', 't', 'm']],
  ['my addition and their removal', ['a', 'b'], ['a', 'b', 'm'], ['b'], ['b', 'm']],
  ['an item that I put in the middle', ['a', 'b'], ['a', 'm', 'b'], ['a', 'b', 't'], ['a', 'm', 'b', 't']],
  ['lists that both began', undefined, ['m'], ['t'], ['t', 'm']],
  ['items whose fields are in another order', [{ a: 1, b: 2 }], [{ b: 2, a: 1 }, 'm'], [], ['m']],
  ['two edits of one item', [{ rule: 1 }], [{ rule: 2 }], [{ rule: 3 }], CLASH],
  ['my edit of an item that they removed', [{ rule: 1 }], [{ rule: 2 }], [], CLASH],
  ['a new order', ['a', 'b'], ['b', 'a'], ['a', 'b', 't'], CLASH],
  ['a list that repeats an item', ['-e', 'a'], ['-e', 'a', '-e', 'm'], ['-e', 'a', 't'], CLASH],
  ['different fields', { a: 1, b: 1 }, { a: 2, b: 1 }, { a: 1 }, { a: 2 }],
  ['one field', { a: 1 }, { a: 2 }, { a: 3 }, CLASH],
  ['lines far apart', lines('abcdefg'), lines('Mbcdefg'), lines('abcdefT'), lines('MbcdefT')],
  ['one line', 'in May', 'in June', 'in July', CLASH],
])('merging %s', ([, seen, mine, theirs, expected]) => {
  expect(merge(seen, mine, theirs)).toEqual(expected);
});

test('a merged list has what either added, and nothing that either removed', async () => {
  const list = fc.subarray('abcdefgh'.split(''));
  let merges = 0;
  await fc.assert(
    fc.property(list, list, list, (seen, mine, theirs) => {
      const merged = merge(seen, mine, theirs);
      if (merged === CLASH) return;
      merges++;
      const isRemoved = (item: string) => seen.includes(item) && !(mine.includes(item) && theirs.includes(item));
      const expected = [...new Set([...mine, ...theirs])].filter((item) => !isRemoved(item));
      expect((merged as string[]).toSorted()).toEqual(expected.toSorted());
    }),
    { seed: 20, numRuns: 1000 },
  );
  expect(merges).toBeGreaterThan(300);
});
