import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatWorkspaceFile, parseWorkspaceFile } from '../../cli/workspace-file.ts';
import { decodeText } from '../../contracts/text.ts';
import { tidyTitle } from '../../core/agent/titles.ts';
import { attributed } from '../../core/runs/transcript.ts';
import { networkOf } from '../../core/team/rate-limit.ts';

const SEEDED = { seed: 4, numRuns: 300 };
const parse = (text: string, encoding: BufferEncoding = 'utf8') =>
  parseWorkspaceFile(decodeText(Buffer.from(text, encoding)), 'f');
const madeOf = (...pieces: string[]) => fc.string({ unit: fc.constantFrom(...pieces) });

test('any persona survives an export and an apply', async () => {
  const texts = fc.oneof(
    fc.string({ unit: 'grapheme' }),
    madeOf('\n', ' ', '\t', '#', ': ', '- ', 'no', '1', '---', '"'),
  );
  await fc.assert(
    fc.asyncProperty(texts, async (persona) => {
      expect(parse(formatWorkspaceFile({ name: 'x', persona }))).toEqual({ name: 'x', persona });
    }),
    SEEDED,
  );
});

test('a workspace file may be UTF-16, JSON or empty', () => {
  expect(parse('\uFEFFpersona: 工程师\r\n', 'utf16le')).toEqual({ persona: '工程师' });
  expect(parse('{"persona": "x"}')).toEqual({ persona: 'x' });
  expect(parse('# nothing yet\n')).toEqual({});
});

test.for<[string, RegExp]>([
  ['persona: a\npersona: b', /unique[^]*line 2/],
  ['network:\n\tdefault: deny', /Tabs[^]*line 2/],
  ['allow: [*.example.com]', /not valid YAML/],
  ['persona: !env ROLE', /!env/],
  ['a: &a [*a]', /not valid YAML/],
  ['persona: a\n---\npersona: b', /several YAML documents/],
  ['- persona', /mapping of sections/],
  ['persona: caf\xe9', /UTF-8/],
])('the file %j is refused with its cause', ([text, cause]) => {
  expect(() => parse(text, 'latin1')).toThrow(cause);
});

test('no name and no text adds a tag to an attributed message', async () => {
  const hostile = madeOf('<', '/', 'message', 'MESSAGE', ' ', '>', '"', '\n', ' from=');
  await fc.assert(
    fc.asyncProperty(hostile, hostile, async (author, text) => {
      expect(attributed(author, text).match(/<\s*\/?\s*message\b/gi)).toEqual(['<message', '</message']);
    }),
    SEEDED,
  );
});

test.for([
  ['"Quarterly sales."', 'Quarterly sales'],
  ['**Title:** Fix C# build\n\nI chose it because…', 'Fix C# build'],
  ['# Title deeds', 'Title deeds'],
  ['标题：《季度销售》。', '季度销售'],
])('the reply %j gives the title %j', ([reply, title]) => {
  expect(tidyTitle(reply!)).toBe(title);
});

test('the addresses of one IPv6 network count as one guesser', () => {
  expect(networkOf('2001:db8::1')).toBe(networkOf('2001:0db8:0:0:ffff:1:2:3'));
  expect(networkOf('2001:db8:0:1::1')).not.toBe(networkOf('2001:db8::1'));
  expect(networkOf('::ffff:192.0.2.1')).toBe('192.0.2.1');
});
