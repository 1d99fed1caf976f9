import { createInterface } from 'node:readline/promises';

export const isInteractive = (): boolean => process.stdin.isTTY && process.stderr.isTTY;

export async function ask(question: string, signal?: AbortSignal): Promise<string> {
  // Not as a terminal, so that Ctrl-C still reaches the command.
  using lines = createInterface({ input: process.stdin, output: process.stderr, terminal: false });
  return (await lines.question(question, { signal })).trim();
}

/** Undefined if nobody is at a terminal to answer. */
export async function askYesOrNo(question: string): Promise<boolean | undefined> {
  return isInteractive() ? /^y/i.test(await ask(`${question} [y/N] `)) : undefined;
}
