import { createInterface } from 'node:readline/promises';
import { readText } from './local-files.ts';

/** A value is never an argument, which the shell's history and `ps` would show. */
export async function readWithoutEcho(prompt: string): Promise<string> {
  if (!process.stdin.isTTY) return readText('-');
  process.stderr.write(prompt);
  // With no output, what is typed is shown nowhere.
  const terminal = createInterface({ input: process.stdin, terminal: true });
  try {
    return await terminal.question('');
  } finally {
    terminal.close();
    process.stderr.write('\n');
  }
}

export function readVariable(name: string, place = ''): string {
  const value = process.env[name];
  if (!value) throw new Error(`${place}The variable ${name} is not set here. Set it, and try again.`);
  return value;
}
