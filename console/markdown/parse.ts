import { Marked, type Token, type TokenizerExtension } from 'marked';
import remend from 'remend';

export interface MathToken {
  type: 'math';
  raw: string;
  text: string;
  display: boolean;
}

const BLOCK_MATH = /^ {0,3}(?:\$\$((?:(?!\$\$)[^])+)\$\$|\\\[((?:(?!\\\])[^])+)\\\]) *(?:\n|$)/;
/** Pandoc's rule for single dollars, which leaves "$5 and $10" alone. */
const INLINE_MATH = /^(?:\$\$([^$]+)\$\$|\\\((.+?)\\\)|\$(?!\s)([^$`\n]*[^$`\s\\])\$(?!\w))/;
/** CommonMark will not close `**注意：**` before a letter, since it expects a space there. */
const CJK_STRONG = /^\*\*(?!\s)(?=[^*\n]*[\p{sc=Han}\u3000-\u303f\uff00-\uffef])([^*\n]+)(?<!\s)\*\*/u;

function math(level: 'block' | 'inline', pattern: RegExp, opening: RegExp): TokenizerExtension {
  return {
    name: `${level}-math`,
    level,
    start: (source) => opening.exec(source)?.index,
    tokenizer(source): MathToken | undefined {
      const [raw, ...forms] = pattern.exec(source) ?? [];
      return raw ? { type: 'math', raw, text: forms.join('').trim(), display: level === 'block' } : undefined;
    },
  };
}

const cjkStrong: TokenizerExtension = {
  name: 'cjk-strong',
  level: 'inline',
  tokenizer(source) {
    const [raw, text] = CJK_STRONG.exec(source) ?? [];
    return raw && text ? { type: 'strong', raw, text, tokens: this.lexer.inlineTokens(text) } : undefined;
  },
};

/** Finding emphasis and links takes time that grows with the square of a paragraph, so a huge one stays plain. */
const LONGEST_PARAGRAPH = 10_000;
const hugeParagraph: TokenizerExtension = {
  name: 'huge-paragraph',
  level: 'inline',
  tokenizer: (source) => (source.length > LONGEST_PARAGRAPH ? { type: 'text', raw: source, text: source } : undefined),
};

const marked = new Marked({
  breaks: true,
  // GitHub strikes through between single tildes too, which spoils ranges such as "3~5天，20~30元". False means "as usual".
  tokenizer: { del: (source) => (source.startsWith('~~') ? false : undefined) },
  extensions: [
    math('block', BLOCK_MATH, /\n(?=\$\$|\\\[)/),
    math('inline', INLINE_MATH, /\$|\\\(/),
    cjkStrong,
    hugeParagraph,
  ],
});

export function parse(text: string): Token[] {
  return marked.lexer(text);
}

/** The last blocks can still change as text arrives: a list gains an item, a paragraph becomes a table. */
const OPEN_BLOCKS = 3;

/** For text that grows at its end. It parses only the last blocks again, and closes their open emphasis and links. */
export function createGrowingParser(): (text: string) => Token[] {
  let settled: Token[] = [];
  let settledText = '';
  return (source) => {
    const text = source.replaceAll(/\r\n?/g, '\n');
    if (!text.startsWith(settledText)) [settled, settledText] = [[], ''];
    const open = parse(text.slice(settledText.length));
    const closed = open.slice(0, -OPEN_BLOCKS);
    const closedText = settledText + closed.map(({ raw }) => raw).join('');
    const blocks = [...settled, ...open];
    if (text.startsWith(closedText)) [settled, settledText] = [[...settled, ...closed], closedText];

    const last = blocks.at(-1);
    if (!last || last.type === 'code') return blocks;
    return [
      ...blocks.slice(0, -1),
      ...parse(remend(last.raw, { linkMode: 'text-only', htmlTags: false, singleTilde: false })),
    ];
  };
}
