import * as fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { ExactNumber, isRounded, parseExact, stringifyExact } from '../../contracts/exact-json.ts';
import { packNumber, parsePacked } from '../../core/platform/exact-json.ts';
import { writtenJson } from '../support/written-json.ts';

test('any JSON is written back with every number as it was', async () => {
  const unchanged = fc.property(writtenJson, (json) => {
    const value = parseExact(json);
    expect([JSON.stringify(value), stringifyExact(value)]).toEqual([json, json]);
  });
  await fc.assert(unchanged, { seed: 1, numRuns: 500 });
});

test.for(['"5"', '["5"]', '[["5"]]', '1.0', 'null', '{"$perdureNumber":"5"}', '"5","other":1.0'])(
  'an object that only looks like a packed number stays as it is: %s',
  (held) => {
    const json = `{"meta":{"$perdureNumber":${held}}}`;
    expect(JSON.stringify(parsePacked(JSON.stringify(parseExact(json), packNumber)))).toBe(json);
  },
);

test('ordinary numbers stay numbers, and the last of two equal keys counts', () => {
  expect(parseExact(' {"a": [1, -0.5, 1e+21], "b": 1.0, "b": "2.0"} ')).toStrictEqual({ a: [1, -0.5, 1e21], b: '2.0' });
});

test.for([
  ['9007199254740991', false],
  ['9007199254740993', true],
  ['1000000000000000000000', true],
  ['19.90', false],
  ['1E3', false],
  ['0.1234567890123456789', true],
  ['1e400', true],
  ['1e-400', true],
] as const)('whether a double would round %s: %s', ([written, rounded]) => {
  expect(parseExact(written, isRounded) instanceof ExactNumber).toBe(rounded);
});

test('what is not JSON is refused, and deep or long JSON is read', () => {
  for (const broken of ['{"a":1.0', '{1.0:2}', '01.0', '"a']) expect(() => parseExact(broken)).toThrow(SyntaxError);
  expect(() => new ExactNumber('1,"admin":true')).toThrow('not a JSON number');
  expect(Array.isArray(parseExact(`${'['.repeat(50_000)}1.0${']'.repeat(50_000)}`))).toBe(true);
  expect(String((parseExact(`["${'\\"'.repeat(1_000_000)}",1.0]`) as unknown[])[1])).toBe('1.0');
});

test('a runtime without JSON.rawJSON, as Node 20 is, reads and writes the same', async () => {
  const rawJSON = Object.getOwnPropertyDescriptor(JSON, 'rawJSON')!;
  onTestFinished(() => void Object.defineProperty(JSON, 'rawJSON', rawJSON));
  Reflect.deleteProperty(JSON, 'rawJSON');
  // A copy of its own, since the files that run after this one share the modules.
  const older = await import('../../contracts/exact-json.ts?older');
  const value = older.parseExact('[1846203957716452353]');
  expect([older.stringifyExact(value), JSON.stringify(value)]).toEqual([
    '[1846203957716452353]',
    '["1846203957716452353"]',
  ]);
});
