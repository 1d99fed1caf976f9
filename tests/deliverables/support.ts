import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { TestSandbox } from '../support/sandbox.ts';

/** Runs a script of this folder in the sandbox, and returns what it prints. */
export async function runFixture(sandbox: TestSandbox, name: string): Promise<string> {
  await sandbox.call().write(name, readFileSync(join(import.meta.dirname, name), 'utf8'));
  return sandbox.sh(`python ${name}`);
}
