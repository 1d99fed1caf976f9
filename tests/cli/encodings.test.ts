import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, test, vi } from 'vitest';
import { readText } from '../../cli/local-files.ts';
import { parseWorkspaceFile } from '../../cli/workspace-file.ts';
import { decodeText } from '../../contracts/text.ts';
import { parseMemories } from '../../core/memory/formats.ts';
import { readManifest } from '../../core/skills/manifest.ts';
import { readSettingsFiles } from '../../launcher/settings.js';

type Save = (text: string) => Buffer;

const WORDS = 'Café in Köln';
const folder = mkdtempSync(join(tmpdir(), 'encodings-'));
afterAll(() => rmSync(folder, { recursive: true }));

function file(bytes: Buffer): string {
  writeFileSync(join(folder, 'given'), bytes);
  return join(folder, 'given');
}

/** Each saves a file of its kind with `WORDS` on the second line, and gives what Perdure makes of them. */
const WAYS_IN: Record<string, (save: Save) => Promise<unknown>> = {
  'a skill': async (save) => readManifest(save(`---\ndescription: ${WORDS}\n---\nBody\n`), 'a').manifest.description,
  'memories as JSON lines': async (save) => parseMemories(save(`\n{"text": "${WORDS}"}\n`), 'jsonl')[0]?.text,
  'memories as Markdown': async (save) => parseMemories(save(`# Personal\n- ${WORDS}\n`), 'markdown')[0]?.text,
  'a document': async (save) => decodeText(save(`\n${WORDS}\n`)).trim(),
  'a workspace file': async (save) =>
    parseWorkspaceFile(await readText(file(save(`# Ours\npersona: ${WORDS}\n`))), 'given').persona,
};

const UTF_8: [string, Save][] = [
  ['UTF-8', (text) => Buffer.from(text)],
  ['UTF-8 with a mark and CRLF', (text) => Buffer.from(`\uFEFF${text.replaceAll('\n', '\r\n')}`)],
  ['UTF-8 with CR', (text) => Buffer.from(text.replaceAll('\n', '\r'))],
];
const UTF_16: [string, Save][] = [
  ['UTF-16LE', (text) => Buffer.from(`\uFEFF${text}`, 'utf16le')],
  ['UTF-16BE', (text) => Buffer.from(`\uFEFF${text}`, 'utf16le').swap16()],
];
const OTHERS: [string, Save, line: number][] = [
  ['Windows-1252', (text) => Buffer.from(text, 'latin1'), 2],
  ['UTF-16 without a mark', (text) => Buffer.from(text.replace(WORDS, 'plain'), 'utf16le').swap16(), 1],
  ['UTF-32', (text) => Buffer.from(Uint32Array.from(`\uFEFF${text}`, (letter) => letter.charCodeAt(0)).buffer), 1],
];

describe.for(Object.entries(WAYS_IN))('%s', ([, read]) => {
  test.for([...UTF_8, ...UTF_16])('in %s is read', async ([, save]) => {
    expect(await read(save)).toBe(WORDS);
  });

  test.for(OTHERS)('in %s is refused by its line', async ([, save, line]) => {
    await expect(read(save)).rejects.toThrow(`Line ${line}: It is not UTF-8 text.`);
  });
});

describe('a file of settings', () => {
  function read(text: Buffer): string | undefined {
    vi.stubEnv('PERDURE_HOME', folder).stubEnv('PERDURE_SETTINGS_READ', '').stubEnv('GREETING', undefined);
    try {
      readSettingsFiles({ named: file(text) });
      return process.env.GREETING;
    } finally {
      vi.unstubAllEnvs();
    }
  }

  test.for(UTF_8)('in %s is read', ([, save]) => {
    expect(read(save(`# Ours\nGREETING=${WORDS}\n`))).toBe(WORDS);
  });

  test.for(['PERDURE_PORT: 1', 'PERDURE_PORT 1', 'set PERDURE_PORT=1', '$env:PERDURE_PORT=1', 'PERDURE_PORT\xa0=1'])(
    'with the line %j is refused, and not skipped',
    (line) => expect(() => read(Buffer.from(`GREETING=a\n${line}\n`))).toThrow('Write PERDURE_PORT=VALUE.'),
  );

  test('may have a value of several lines', () => {
    expect(read(Buffer.from('export GREETING="a\nNOT_A setting"\n'))).toBe('a\nNOT_A setting');
  });

  test.for([...UTF_16, ...OTHERS])('in %s is refused by name', ([, save]) => {
    expect(() => read(save(`GREETING=${WORDS}\n`))).toThrow('given is not UTF-8 text');
  });
});

test('a memory stays pinned with spaces after its mark', () => {
  const memories = parseMemories(Buffer.from('- a <!-- pinned --> \n   \n'), 'markdown');
  expect(memories).toMatchObject([{ text: 'a', pinned: true }]);
});

test('a replacement character that a file really holds is kept', () => {
  expect(decodeText(Buffer.from('a \uFFFD'))).toBe('a \uFFFD');
});
