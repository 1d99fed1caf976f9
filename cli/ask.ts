import { createInterface } from 'node:readline/promises';

/** Undefined if nobody is at a terminal to answer. */
export async function askYesOrNo(question: string): Promise<boolean | undefined> {
  if (!process.stdin.isTTY || !process.stderr.isTTY) return undefined;
  using lines = createInterface({ input: process.stdin, output: process.stderr, terminal: false });
  return /^\s*y/i.test(await lines.question(`${question} [y/N] `));
}
