import { parseDocument } from 'yaml';
import { Refusal } from '../platform/errors.ts';

const BLOCK = /^\s*---[ \t]*\n((?:.*\n)*?)(?:---|\.\.\.)[ \t]*(?:\n|$)/;
const OPENING = /^\s*---[ \t]*\n\s*[\w-]+:/;
/** A key with a plain value, and the indented lines that continue it. */
const PLAIN_ENTRY = /^([\w-]+):[ \t]+(?![>|][+-]?[ \t]*$)(\S.*(?:\n[ \t]+\S.*)*)/gm;

/** The parser's time grows with the square of the errors that it finds. */
const MAX_FRONT_MATTER = 20_000;

/** Keys come in lower case, with hyphens. */
export function splitFrontMatter(markdown: string): { fields: Record<string, unknown>; body: string } {
  const text = markdown.replaceAll(/\r\n?/g, '\n');
  const [block, yaml = ''] = BLOCK.exec(text) ?? [];
  if (!block) {
    if (OPENING.test(text)) throw new Refusal('invalid', 'Its front matter never ends. Close it with a line of ---.');
    return { fields: {}, body: text.trim() };
  }
  if (yaml.length > MAX_FRONT_MATTER) {
    throw new Refusal('invalid', `Its front matter is over ${MAX_FRONT_MATTER} characters. Move text below it.`);
  }
  const entries = Object.entries(parseLeniently(yaml));
  const fields = Object.fromEntries(entries.map(([key, value]) => [key.toLowerCase().replaceAll('_', '-'), value]));
  return { fields, body: text.slice(block.length).trim() };
}

function parseLeniently(yaml: string): object {
  const document = read(
    yaml.replaceAll(/^\t+/gm, (tabs) => '  '.repeat(tabs.length)).replaceAll(PLAIN_ENTRY, quoteProse),
  );
  const [error] = document.errors;
  if (error) throw new Refusal('invalid', `Its front matter is not YAML: ${error.message.split('\n')[0]}`);
  try {
    const value: unknown = document.toJS() ?? {};
    if (typeof value === 'object' && !Array.isArray(value)) return value as object;
  } catch (cause) {
    throw new Refusal('invalid', 'Its front matter has an alias that cannot be resolved.', { cause });
  }
  throw new Refusal('invalid', 'Its front matter must be lines such as `name: …` and `description: …`.');
}

/** People write prose unquoted, with colons, brackets and number signs that YAML would refuse or cut off. */
function quoteProse(entry: string, key: string, value: string): string {
  const isProse = key === 'description' && !/^["'>|]/.test(value);
  const isBroken = read(entry).errors.length > 0 || value.startsWith('*');
  return isProse || isBroken ? `${key}: ${JSON.stringify(value.replaceAll(/(?<!\s)[^\S\n]*\n\s*/g, ' '))}` : entry;
}

function read(yaml: string): ReturnType<typeof parseDocument> {
  try {
    return parseDocument(yaml, { schema: 'failsafe', uniqueKeys: false, logLevel: 'error' });
  } catch (cause) {
    // The parser lists its other errors, and throws only when it runs out of stack.
    throw new Refusal('invalid', 'Its front matter is nested too deeply.', { cause });
  }
}
