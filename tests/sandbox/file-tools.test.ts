import { applyPatch } from 'diff';
import * as fc from 'fast-check';
import { describe, expect } from 'vitest';
import { editFile } from '../../core/sandbox-tools/edit-file.ts';
import { glob } from '../../core/sandbox-tools/glob.ts';
import { grep } from '../../core/sandbox-tools/grep.ts';
import { readFile } from '../../core/sandbox-tools/read-file.ts';
import { writeFile } from '../../core/sandbox-tools/write-file.ts';
import { onEachBackend } from './backends.ts';

onEachBackend((test) => {
  describe('read_file', () => {
    test('gives a text file as it is', async ({ sandbox }) => {
      await sandbox.use(writeFile, { path: 'a/报告 (final).txt', content: 'one\n二 🙂' });
      expect(await sandbox.use(readFile, { path: 'a/报告 (final).txt' })).toEqual({
        text: 'one\n二 🙂',
        files: { shown: [expect.any(String)] },
        view: { kind: 'file', path: '/workspace/a/报告 (final).txt' },
      });
    });

    test('opens a name that only looks the same, and otherwise names the nearest', async ({ sandbox }) => {
      const shot = 'uploads/re\u0301sume\u0301s/Shot 9.41\u202fAM.txt';
      for (const path of [shot, 'uploads/sales-2024.csv']) await sandbox.use(writeFile, { path, content: 'one' });
      await sandbox.sh('touch a\u00a0b a\u3000b');
      const path = 'uploads/résumés/Shot 9.41 AM.txt';
      await sandbox.use(editFile, { path, old_string: 'one', new_string: 'two' });
      expect(await sandbox.use(readFile, { path })).toMatchObject({
        text: 'two',
        view: { path: `/workspace/${shot}` },
      });
      await sandbox.use(writeFile, { path, content: 'three' });
      expect((await sandbox.use(grep, { pattern: 'three', path: 'uploads/résumés' })).text).toContain(shot);

      const failure = (missing: string) => expect(sandbox.use(readFile, { path: missing })).rejects;
      await failure('Sales_2024.csv').toThrow(/folder\. Nearest: "\/workspace\/uploads\/sales-2024\.csv"$/);
      await failure('upload/x').toThrow(/Nearest: "\/workspace\/uploads"$/);
      await failure('a b').toThrow('"/workspace/a\\u00a0b", "/workspace/a\\u3000b"');
      await failure('unlike.txt').toThrow(/no such file or folder\.$/);
    });

    test('gives a long file in parts that join up', async ({ sandbox }) => {
      const whole = await sandbox.sh('seq 4500 | tee long');
      const parts = [];
      for (const offset of [1, 2001, 4001]) parts.push((await sandbox.use(readFile, { path: 'long', offset })).text);
      expect(parts[0]).toMatch(/\n2000\n\[Lines 1 to 2000 of 4500. Continue with offset=2001.]$/);
      expect(parts.join('').replaceAll(/\[.*?]/g, '')).toBe(whole);
      await expect(sandbox.use(readFile, { path: 'long', offset: 4501 })).rejects.toThrow('has 4500 lines');
    });

    test('cuts a huge line between characters, and reaches the next', async ({ sandbox }) => {
      await sandbox.sh(`python -c "print('a' + '🙂' * 20_000_000); print('next')" > wide`);
      const { text } = await sandbox.use(readFile, { path: 'wide' });
      expect(text).toMatch(/^a(🙂)+\n\[Line 1 is cut.*\n.*offset=2.\]$/u);
      expect((await sandbox.use(readFile, { path: 'wide', offset: 2 })).text).toBe('next\n[Lines 2 to 2 of 2.]');
    });

    test('names the cause for what it cannot read, and never hangs', async ({ sandbox }) => {
      await sandbox.sh('mkdir folder; mkfifo fifo; ln -s loop loop; touch empty locked; chmod 0 locked');
      const causes = {
        missing: 'no such file',
        folder: 'is a folder',
        fifo: 'not a regular file',
        '/dev/zero': 'not a regular file',
        loop: 'form a loop',
        locked: 'permission is denied',
        '/bin/bash': 'binary file',
      };
      for (const [path, cause] of Object.entries(causes)) {
        await expect(sandbox.use(readFile, { path })).rejects.toThrow(cause);
      }
      expect((await sandbox.use(readFile, { path: 'empty' })).text).toBe('[The file holds no text.]');
    });
  });

  describe('edit_file', () => {
    test('replaces one passage and shows a diff', async ({ sandbox }) => {
      await sandbox.sh('seq 20 > file; chmod 750 file; ln -s file link');
      const result = await sandbox.use(editFile, { path: 'link', old_string: '10\n', new_string: '$& ten\n' });
      expect(result.view).toEqual({
        kind: 'diff',
        path: '/workspace/link',
        diff: '--- /workspace/link\n+++ /workspace/link\n@@ -7,7 +7,7 @@\n 7\n 8\n 9\n-10\n+$& ten\n 11\n 12\n 13\n',
      });
      expect(await sandbox.sh('sed -n 10p file; stat -c %a file; readlink link')).toBe('$& ten\n750\nfile\n');
    });

    test('keeps CRLF, mixed line ends and a byte order mark', async ({ sandbox }) => {
      await sandbox.call().write('file', '\uFEFFa\r\nb\r\nc\nd\n');
      await sandbox.use(editFile, { path: 'file', old_string: 'a\nb', new_string: 'A\nx\nB' });
      await sandbox.use(editFile, { path: 'file', old_string: 'd', new_string: 'D\r\ny' });
      expect(await sandbox.sh('cat file')).toBe('\uFEFFA\r\nx\r\nB\r\nc\nD\ny\n');
    });

    test('says whether there was no match or several, and changes nothing', async ({ sandbox }) => {
      const content = 'x = 1\n\tif y:\nx = 1\naaa\n';
      await sandbox.call().write('file', content);
      const edit = (old_string: string) => sandbox.use(editFile, { path: 'file', old_string, new_string: 'z' });
      await expect(edit('absent')).rejects.toThrow('does not occur');
      await expect(edit('    if y:')).rejects.toThrow('line 2 differs from it only in white space');
      await expect(edit('x = 1')).rejects.toThrow('occurs 2 times in /workspace/file (line 1, 3)');
      await expect(edit('aa')).rejects.toThrow('occurs 2 times');
      expect(await sandbox.sh('cat file')).toBe(content);
    });

    test('is applied once when its call is repeated', async ({ sandbox }) => {
      await sandbox.call().write('file', 'a');
      const edit = () => sandbox.use(editFile, { path: 'file', old_string: 'a', new_string: 'aa' }, { callId: 'same' });
      expect(await edit()).toEqual(await edit());
      expect(await sandbox.sh('cat file')).toBe('aa');
    });

    test('replaces as replaceAll does, with a diff that reproduces the result', async ({ sandbox }) => {
      const text = (minLength: number, maxLength: number) =>
        fc.string({ unit: fc.constantFrom('a', 'b', 'c', '\n', '\n', '🙂'), minLength, maxLength, size: 'max' });
      const edits = fc.asyncProperty(text(1, 200), text(1, 3), text(0, 4), async (content, from, to) => {
        fc.pre(content.includes(from) && from !== to);
        await sandbox.call().write('file', content);
        const { view } = await sandbox.use(editFile, {
          path: 'file',
          old_string: from,
          new_string: to,
          replace_all: true,
        });
        const expected = content.replaceAll(from, to);
        expect(await sandbox.sh('cat file')).toBe(expected);
        expect(view?.kind === 'diff' && applyPatch(content, view.diff)).toBe(expected);
      });
      await fc.assert(edits, { seed: 1, numRuns: 60 });
    });
  });

  describe('glob and grep', () => {
    const TREE = `mkdir -p src/deep node_modules/x; git init -q; echo built.ts > .gitignore
      printf 'one\\r\\nNeedle(1)\\r\\nthree\\r\\n' > src/a.ts
      echo needle | tee src/deep/b.ts built.ts .hidden.ts node_modules/x/c.ts 报告.md`;

    test('glob finds files at any depth, however the folder is given', async ({ sandbox }) => {
      await sandbox.sh(TREE);
      const find = async (pattern: string, path?: string) => (await sandbox.use(glob, { pattern, path })).text;
      expect(await find('*.ts')).toBe('.hidden.ts\nbuilt.ts\nsrc/a.ts\nsrc/deep/b.ts\n');
      for (const pattern of ['src/*.ts', './src/*.ts', '/workspace/src/*.{ts,js}', '*/a.ts']) {
        expect(await find(pattern)).toBe('src/a.ts\n');
      }
      expect(await find('**/*', 'src/deep')).toBe('src/deep/b.ts\n');
      expect(await find('**/node_modules/**/*.ts')).toBe('node_modules/x/c.ts\n');
      expect(await find('*.py')).toBe('No file matches *.py.');
      await expect(find('*', 'absent')).rejects.toThrow('no such file or folder');
    });

    test('grep gives path, line and text', async ({ sandbox }) => {
      await sandbox.sh(TREE);
      const search = async (input: Parameters<typeof grep.run>[0]) => (await sandbox.use(grep, input)).text;
      expect(await search({ pattern: 'needle' })).toBe(
        '.hidden.ts:1:needle\nsrc/deep/b.ts:1:needle\n报告.md:1:needle\n',
      );
      expect(await search({ pattern: 'needle(', literal: true, ignore_case: true, context: 1 })).toBe(
        'src/a.ts-1-one\nsrc/a.ts:2:Needle(1)\nsrc/a.ts-3-three\n',
      );
      expect(await search({ pattern: 'e$', path: 'src', glob: 'deep/*', files_only: true })).toBe('src/deep/b.ts\n');
      expect(await search({ pattern: '--version' })).toBe('Nothing matches --version.');
      await expect(search({ pattern: 'needle(' })).rejects.toThrow('unclosed group');
    });

    test('both say when there is more than they show', async ({ sandbox }) => {
      await sandbox.sh('touch {1..600}.txt; yes match | head -1000000 > big; mkfifo fifo');
      expect((await sandbox.use(glob, { pattern: '*.txt' })).text).toMatch(/^(.*\.txt\n){500}\[More files match/);
      expect((await sandbox.use(grep, { pattern: 'match' })).text).toMatch(/big:500:match\n\[There are more matches/);
    });
  });
});
