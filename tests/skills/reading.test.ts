import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { TextReader, Uint8ArrayReader, Uint8ArrayWriter, ZipWriter } from '@zip.js/zip.js';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { SkillName } from '../../contracts/skills.ts';
import { allowsCall, splitTools } from '../../core/skills/allowed-tools.ts';
import { readFolder } from '../../core/skills/bundle.ts';
import { discover, discoverInUpload } from '../../core/skills/discover.ts';
import { readBuiltInSkills } from '../../core/skills/folders.ts';
import { readManifest, toSkillName } from '../../core/skills/manifest.ts';
import { listForPrompt } from '../../core/skills/offered.ts';
import { readInput } from '../support/inputs.ts';
import { folderWith, markdown, toFiles } from './support.ts';

const read = (text: string | Buffer) => readManifest(Buffer.from(text), 'folder');

async function zip(files: Record<string, string | Uint8Array>) {
  const writer = new ZipWriter(new Uint8ArrayWriter(), { useWebWorkers: false, useUnicodeFileNames: false });
  for (const [name, content] of Object.entries(files)) {
    await writer.add(name, typeof content === 'string' ? new TextReader(content) : new Uint8ArrayReader(content));
  }
  return Buffer.from(await writer.close());
}

test.for<[string, string | Buffer, string, string]>([
  ['a BOM and CRLF', '\uFEFF---\r\nname: a\r\ndescription: Text\r\n---\r\nBody', 'a', 'Text'],
  ['UTF-16', Buffer.from('\uFEFF---\nname: a\ndescription: 报告\n---\n', 'utf16le'), 'a', '报告'],
  ['a folded description', '---\ndescription: >\n  One: two\n  three\nname: a\n---', 'a', 'One: two three'],
  [
    'an unquoted colon',
    '---\nname: a\ndescription: Use when: asked\n  twice: yes\n---\n',
    'a',
    'Use when: asked twice: yes',
  ],
  ['a number sign', '---\ndescription: [Beta] Posts to #general\n---\n', 'folder', '[Beta] Posts to #general'],
  ['unknown keys', '---\nname: a\nargument-hint: [a] [b]\nmetadata:\n\tx: 1\ndescription: "Q"\n---\n', 'a', 'Q'],
  ['a name with spaces', '---\nname: Deep Research\ndescription: 2024\n---\n', 'deep-research', '2024'],
  ['a Chinese name', '---\nname: 周报 生成\ndescription: 写周报\n---\n', '周报-生成', '写周报'],
  ['a long description', `---\nname: a\ndescription: ${'x'.repeat(1100)}\n---\n`, 'a', `${'x'.repeat(1023)}…`],
  ['no front matter', '# Title\n\nFirst words.\n\nMore.', 'folder', 'First words.'],
])('a skill with %s loads', ([, text, name, description]) => {
  expect(read(text)).toMatchObject({ name, manifest: { description } });
});

test('what cannot be read is listed with the reason, and the rest loads', () => {
  const files = {
    'good/SKILL.md': markdown('good'),
    'good/examples/SKILL.md': markdown('inner'),
    'open/SKILL.md': '---\nname: open\n',
    'empty/skill.md': '',
    'twin/SKILL.md': markdown('good'),
  };
  const { skills, problems } = discover(toFiles(files), 'all');
  expect(skills.map((skill) => skill.files.map(({ path }) => path))).toEqual([['SKILL.md', 'examples/SKILL.md']]);
  expect(problems.map(({ path, message }) => `${path}: ${message}`)).toEqual([
    expect.stringMatching(/^empty.*It is empty/),
    expect.stringMatching(/^open.*never ends/),
    expect.stringMatching(/^twin.*also named good/),
  ]);
});

test('one Markdown file is a skill, named after the file', async () => {
  const { skills } = await discoverInUpload('Weekly Notes.md', Buffer.from('Write the notes.'));
  expect(skills).toMatchObject([{ name: 'weekly-notes', files: [{ path: 'SKILL.md' }] }]);
});

test('a zip from a Mac loads, with its wrapper, its clutter and its unflagged names', async () => {
  const files = {
    'a/b/SKILL.md': markdown('mac'),
    'a/b/模板.txt': 'x',
    'a/b/.DS_Store': '',
    '__MACOSX/a/b/._SKILL.md': '',
  };
  const { skills } = await discoverInUpload('mac.zip', await zip(files));
  expect(skills[0]!.files.map(({ path }) => path)).toEqual(['SKILL.md', '模板.txt']);
});

test('a zip from a Chinese Windows keeps its names', async () => {
  const { skills } = await discoverInUpload('a.zip', readInput('gbk-skill.zip'));
  expect(skills[0]!.files.map(({ path }) => path)).toEqual(['SKILL.md', '参考/报销标准.md']);
});

test.for([
  ['GBK that is valid UTF-8 too', '目录', 'c4bfc2bc', '先看目录.md'],
  ['GBK that the skill does not mention', '报销标准', 'b1a8cffab1ead7bc', ''],
  ['Big5', '報銷標準', 'b3f8be50bcd0b7c7', '請見報銷標準.md'],
  ['Shift JIS with a backslash byte', '料金表', '97bf8be0955c', '料金表.md を読む'],
  ['EUC-KR', '경비기준', 'b0e6baf1b1e2c1d8', '경비 기준을 읽으세요'],
  ['the Cyrillic code page', 'отчёт', 'aee2e7f1e2', 'См. отчёт.md'],
  ['the Western code page', 'Gebühren', '476562816872656e', '├── Gebühren.md'],
  ['the Western code page, not mentioned', 'Gebühren', '476562816872656e', ''],
] as const)('a zip with a name in %s keeps it', async ([, name, hex, mention]) => {
  const standIn = 'Q'.repeat(hex.length / 2);
  const packed = await zip({ 'SKILL.md': markdown('a') + mention, [`${standIn}.md`]: 'x' });
  const bytes = packed.toString('latin1').replaceAll(standIn, Buffer.from(hex, 'hex').toString('latin1'));
  const { skills } = await discoverInUpload('a.zip', Buffer.from(bytes, 'latin1'));
  expect(skills[0]!.files.map(({ path }) => path)).toContain(`${name}.md`);
});

test.for(['../x', 'a/../../x', '/x', 'a\\..\\..\\x', 'C:/x'])('a zip with the path %s is refused', async (path) => {
  const standIn = 'z'.repeat(path.length);
  const bytes = (await zip({ 'SKILL.md': markdown('a'), [standIn]: 'x' })).toString('latin1').replaceAll(standIn, path);
  await expect(discoverInUpload('a.zip', Buffer.from(bytes, 'latin1'))).rejects.toThrow(/leads out|unsafe/i);
});

test('a bomb and a broken zip are refused', async () => {
  const bomb = await zip({ 'SKILL.md': markdown('a'), zeros: new Uint8Array(101_000_000) });
  await expect(discoverInUpload('a.zip', bomb)).rejects.toThrow('unpacks to more than 100 MB');
  await expect(discoverInUpload('a.zip', bomb.subarray(0, 500))).rejects.toThrow('cannot be read');
});

test('a link in a folder is followed only within it', async () => {
  const folder = folderWith({ 'skill/SKILL.md': 'Text', 'private.txt': 'private' });
  for (const [target, name] of [
    ['../private.txt', 'out'],
    ['SKILL.md', 'in'],
    ['.', 'loop'],
  ])
    symlinkSync(target!, join(folder, 'skill', name!));
  const { files, skippedLinks } = await readFolder(join(folder, 'skill'));
  expect([files.map(({ path }) => path), skippedLinks]).toEqual([
    ['SKILL.md', 'in'],
    ['loop', 'out'],
  ]);
});

test('tools and secrets are read in each of their spellings', () => {
  for (const tools of [
    'Read, Bash(git add:*)',
    'Read Bash(git add:*)',
    '[Read, "Bash(git add:*)"]',
    '\n  - Read\n  - Bash(git add:*)',
  ]) {
    expect(read(markdown('a', '', `allowed-tools: ${tools}`)).manifest.allowedTools).toEqual([
      'Read',
      'Bash(git add:*)',
    ]);
  }
  for (const secrets of ['A, B', '[A, B]', '\n  - A\n  - name: B\n  - name: C\n    optional: true']) {
    expect(read(markdown('a', '', `required-secrets: ${secrets}`)).manifest.requiredSecrets).toEqual(['A', 'B']);
  }
});

test.for<[string, string | undefined, boolean]>([
  ['read_file', undefined, true],
  ['tracker__list', undefined, true],
  ['write_file', undefined, false],
  ['bash', 'git status -s && git status', true],
  ['bash', 'git status; touch x', false],
  ['bash', 'git status $(touch x)', false],
  ['bash', 'git push', false],
])('allowed-tools judges %s %s', ([tool, command, allowed]) => {
  expect(allowsCall(splitTools('Read, Bash(git status:*), mcp__tracker'), { tool, command })).toBe(allowed);
});

test('any text gives a legal, stable name or none, and any front matter a skill or a reason', async () => {
  const piece = fc.constantFrom(
    'name',
    'description',
    'allowed-tools',
    'required-secrets',
    ': ',
    '\n',
    '  ',
    '- ',
    '[',
    ']',
    '{',
    '*',
    '&',
    '?',
    '"',
    'a',
  );
  await fc.assert(
    fc.property(fc.string({ unit: 'grapheme' }), fc.array(piece, { size: 'medium' }), (text, pieces) => {
      const name = toSkillName(text);
      if (name) expect([SkillName.parse(name), toSkillName(name)]).toEqual([name, name]);
      const { skills, problems } = discover(toFiles({ 'SKILL.md': `---\n${pieces.join('')}\n---\nBody` }), 'a');
      expect(skills.length + problems.length).toBe(1);
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test('the listing stays small however many skills there are', () => {
  const many = (length: number) =>
    Array.from({ length }, (_, index) => ({ name: `skill-${index}`, versionId: '', description: 'word '.repeat(200) }));
  expect(listForPrompt(many(100))).toHaveLength(100);
  expect(listForPrompt(many(2000)).at(-1)).toMatch(/^There are \d+ more/);
  for (const count of [100, 2000]) expect(listForPrompt(many(count)).join('').length).toBeLessThan(13_100);
});

test('every built-in skill loads without a warning, and has the files that it names', async () => {
  const { skills, problems } = await readBuiltInSkills();
  expect([skills.length, problems, skills.flatMap(({ warnings }) => warnings)]).toEqual([12, [], []]);
  for (const { files } of skills) {
    const named = files[0]!.content.toString().match(/(?<=\{baseDir\}\/)\w+\/[\w.]+/g) ?? [];
    expect(files.map(({ path }) => path)).toEqual(expect.arrayContaining(named));
  }
});
