import { Lexer, type Token } from 'marked';
import { cutToFit } from '../platform/text.ts';
import type { Limits } from './adapter.ts';

/** After a line, else after a word or a sentence, else after a character. */
const BOUNDARIES = [/(?<=\n)/, /(?<=[ 。！？；])/, /(?:)/u];

interface Block {
  text: string;
  tables: number;
}

/** Bytes as JSON within JSON, which is how Feishu takes a card. No platform counts a text as longer. */
export function weigh(text: string): number {
  return Buffer.byteLength(JSON.stringify(JSON.stringify(text).slice(1, -1))) - 2;
}

/** Cuts between blocks where it can. A code block or table that has to be cut is reopened, so that each part stands alone. */
export function splitMarkdown(markdown: string, limits: Pick<Limits, 'weight' | 'tables'>): string[] {
  const blocks = Lexer.lex(markdown.toWellFormed()).flatMap((token) => toBlocks(token, limits.weight));
  const parts: string[] = [];
  let [text, weight, tables] = ['', 0, 0];
  for (const block of blocks) {
    const added = weigh(block.text);
    if (weight + added > limits.weight || tables + block.tables > limits.tables) {
      parts.push(text);
      [text, weight, tables] = ['', 0, 0];
    }
    text += block.text;
    weight += added;
    tables += block.tables;
  }
  return [...parts, text].map((part) => part.replace(/^\n+/, '').trimEnd()).filter(Boolean);
}

function toBlocks(token: Token, limit: number): Block[] {
  const tables = token.type === 'table' ? 1 : 0;
  if (weigh(token.raw) <= limit) return [{ text: token.raw, tables }];
  const { opening, body, closing } = frameOf(token);
  const frame = weigh(`${opening}\n${closing}`);
  if (frame > limit / 2) return cutToFit(token.raw, limit, weigh, BOUNDARIES).map((text) => ({ text, tables: 0 }));
  return cutToFit(body, limit - frame, weigh, BOUNDARIES).map((piece) => {
    return { text: opening + piece + (closing && !piece.endsWith('\n') ? '\n' : '') + closing, tables };
  });
}

function frameOf({ type, raw }: Token): { opening: string; body: string; closing: string } {
  const lines = raw.split(/(?<=\n)/);
  if (type === 'table') return { opening: lines.slice(0, 2).join(''), body: lines.slice(2).join(''), closing: '\n' };
  const fence = type === 'code' ? /^ {0,3}(`{3,}|~{3,})/.exec(raw)?.[1] : undefined;
  if (!fence) return { opening: '', body: raw, closing: '' };
  const [opening = '', ...rest] = lines;
  const isClosed = rest.at(-1)?.trim().startsWith(fence) && /^(`+|~+)$/.test(rest.at(-1)?.trim() ?? '');
  return { opening, body: (isClosed ? rest.slice(0, -1) : rest).join(''), closing: `${fence}\n` };
}
