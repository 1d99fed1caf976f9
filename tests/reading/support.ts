import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test as base } from 'vitest';
import type { z } from 'zod';
import { readFile } from '../../core/sandbox-tools/read-file.ts';
import { openSandboxes, type TestSandbox } from '../support/sandbox.ts';

type Settings = Omit<z.input<typeof readFile.input>, 'path'>;

export interface Reader {
  sandbox: TestSandbox;
  /** What the model gets from `read_file`. */
  see: (path: string, settings?: Settings) => ReturnType<TestSandbox['use']>;
  /** Its lines of text, without the empty ones. */
  lines: (path: string, settings?: Settings) => Promise<string[]>;
}

const FOLDERS = ['../support/inputs', 'fixtures'].map((folder) => join(import.meta.dirname, folder));

/** One sandbox for the file's tests. It holds the shared inputs, and what those scripts of fixtures/ write. */
export function testWithDocuments(...scripts: string[]) {
  return base.extend<{ $file: { reader: Reader } }>({
    reader: [
      async ({}, use) => {
        const sandboxes = await openSandboxes();
        const sandbox = await sandboxes.start();
        for (const folder of FOLDERS) {
          for (const name of readdirSync(folder)) {
            await sandbox.call().write('/tmp/given', readFileSync(join(folder, name), 'base64'));
            await sandbox.sh(`base64 -d /tmp/given > ${name}`);
          }
        }
        for (const script of scripts) await sandbox.sh(`python ${script}.py`);
        const see: Reader['see'] = (path, settings) => sandbox.use(readFile, { path, ...settings });
        await use({ sandbox, see, lines: async (path, settings) => (await see(path, settings)).text.split(/\n+/) });
        await sandboxes.close();
      },
      { scope: 'file' },
    ],
  });
}

/** The table that each maker of fixtures/ draws with merged cells. */
export const SALES = [
  '| Region | Shop | 2024 / Q1 | 2024 / Q2 |',
  '| --- | --- | --- | --- |',
  '| North | Alder | 100 | 110 |',
  '| North | Birch |  | 210 |',
  '| South | Dune | 90 | (merged) |',
];
