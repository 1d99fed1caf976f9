import { MemoryScope, NewMemory, type MemoryFormat } from '../../contracts/memory.ts';
import { decodeText } from '../../contracts/text.ts';
import { Refusal } from '../platform/errors.ts';

const MOST_MEMORIES = 100_000;
const LINE_END = /\r\n?|\n/g;
const PINNED = ' <!-- pinned -->';
const HEADINGS: Record<MemoryScope, string> = {
  personal: 'Personal',
  workspace: 'Workspace',
  organization: 'Organization',
};

export type NumberedMemory = NewMemory & { line: number };

export function refuseLine(line: number, problem: string, code: Refusal['code'] = 'invalid'): Refusal {
  return new Refusal(code, `Nothing was imported. Line ${line}: ${problem}`);
}

export function parseMemories(bytes: Buffer, format: MemoryFormat): NumberedMemory[] {
  const text = decodeText(bytes, (problem) => new Refusal('invalid', `Nothing was imported. ${problem}`));
  const lines = text.split(LINE_END);
  const entries = format === 'jsonl' ? readJsonLines(lines) : readMarkdown(lines);
  const surplus = entries[MOST_MEMORIES];
  if (surplus) throw refuseLine(surplus.line, `One import holds at most ${MOST_MEMORIES} memories. Split the file.`);
  return entries.map(({ line, value }) => {
    const parsed = NewMemory.strip().safeParse(value);
    if (!parsed.success) throw refuseLine(line, parsed.error.issues.map(({ message }) => message).join(' '));
    return { ...parsed.data, line };
  });
}

export function formatMemories(memories: NewMemory[], format: MemoryFormat): string {
  if (format === 'jsonl') return memories.map((memory) => `${JSON.stringify(memory)}\n`).join('');
  const sections = Array.from(
    Map.groupBy(memories, ({ scope }) => scope),
    ([scope, own]) => {
      const items = own.map(({ text, pinned }) => `- ${text.replaceAll(LINE_END, '\n  ')}${pinned ? PINNED : ''}\n`);
      return `\n## ${HEADINGS[scope]}\n\n${items.join('')}`;
    },
  );
  return `# Memory\n${sections.join('')}`;
}

function readJsonLines(lines: string[]): { line: number; value: unknown }[] {
  return lines.flatMap((text, index) => {
    if (!text.trim()) return [];
    try {
      return [{ line: index + 1, value: JSON.parse(text) as unknown }];
    } catch {
      throw refuseLine(
        index + 1,
        'It is not JSON. Write one object a line, such as {"text": "…", "scope": "personal"}.',
      );
    }
  });
}

/** Each list item is a memory. Under a heading that names no scope it is personal, so that none is shared by mistake. */
function readMarkdown(lines: string[]): { line: number; value: unknown }[] {
  const items: { line: number; scope: MemoryScope; text: string }[] = [];
  let scope: MemoryScope = 'personal';
  let open: (typeof items)[number] | undefined;
  for (const [index, text] of lines.entries()) {
    const heading = /^#{1,6} (.*)/s.exec(text)?.[1];
    const item = /^(?:[-*+]|\d+[.)]) (.*)/s.exec(text)?.[1];
    if (heading !== undefined) {
      scope = MemoryScope.safeParse(heading.trim().toLowerCase()).data ?? 'personal';
      open = undefined;
    } else if (item !== undefined) {
      open = { line: index + 1, scope, text: item };
      items.push(open);
    } else if (open && /^( {2}|\t)/.test(text)) open.text += `\n${text.replace(/^( {2}|\t)/, '')}`;
    else if (text.trim()) throw refuseLine(index + 1, 'It is neither a heading nor a list item. Start it with "- ".');
  }
  return items.map(({ line, text, ...item }) => {
    const pinned = text.trimEnd().endsWith(PINNED);
    return { line, value: { ...item, pinned, text: pinned ? text.slice(0, text.lastIndexOf(PINNED)) : text } };
  });
}
