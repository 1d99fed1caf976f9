import { existsSync, globSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Command } from 'commander';
import { marked, type Token, type Tokens } from 'marked';
import { forEachChild, parse, type SyntaxNode } from 'unbash';
import { expect, test } from 'vitest';
import { createProgram } from '../../cli/main.ts';
import { packageRoot } from '../../launcher/paths.js';

const read = (path: string) => readFileSync(join(packageRoot, path), 'utf8');
const pages = globSync(['*.md', 'docs/*.md'], { cwd: packageRoot });

function tokensOf<Type extends Token>(markdown: string, ...types: Type['type'][]): Type[] {
  const found: Token[] = [];
  void marked.walkTokens(marked.lexer(markdown), (token) => void found.push(token));
  return found.filter((token): token is Type => types.includes(token.type));
}

/** As GitHub makes them. */
const anchorsOf = (page: string) =>
  tokensOf<Tokens.Heading>(read(page), 'heading').map(({ text }) =>
    text
      .toLowerCase()
      .replaceAll(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  );

function brokenLinks(page: string, markdown = read(page)): string[] {
  const links = tokensOf<Tokens.Link | Tokens.Image>(markdown, 'link', 'image').map(({ href }) => href);
  return links.filter((link) => {
    if (URL.canParse(link)) return false;
    const [path, anchor] = link.split('#');
    const target = path ? join(dirname(page), path) : page;
    return !existsSync(join(packageRoot, target)) || (anchor !== undefined && !anchorsOf(target).includes(anchor));
  });
}

/** The arguments of each `perdure` and `npm start --`, in shell blocks and in code within a sentence. */
function invocationsOf(markdown: string): string[][] {
  const scripts = tokensOf<Tokens.Code | Tokens.Codespan>(markdown, 'code', 'codespan').flatMap((code) => {
    if (code.type === 'codespan') return [code.text];
    if (code.lang === 'console') return code.text.match(/(?<=^\$ ).*/gm) ?? [];
    return code.lang === 'sh' ? [code.text] : [];
  });
  const found: string[][] = [];
  function visit(node: SyntaxNode) {
    if (node.type === 'Command') {
      const words = [node.name, ...node.suffix].flatMap((word) => (word?.type === 'Word' ? [word.value] : []));
      if (words[0] === 'perdure') found.push(words.slice(1));
      if (words.slice(0, 3).join(' ') === 'npm start --') found.push(words.slice(3));
    }
    forEachChild(node, visit);
  }
  for (const script of scripts) visit(parse(script));
  return found;
}

/** The first word that the command line would not know. */
function unknownWord(command: Command, args: string[]): string | undefined {
  const subcommand = command.commands.find((candidate) => candidate.name() === args[0]);
  if (subcommand) return unknownWord(subcommand, args.slice(1));
  // The launcher takes this one, before the command line is parsed.
  if (!command.parent && args[0] === '--settings') return unknownWord(command, args.slice(2));
  // A word in capitals stands for the reader's own.
  if (command.commands.length > 0 && /^[a-z]/.test(args[0] ?? '')) return args[0];
  const byDefault = command.commands.find((candidate) => ['ls', 'show'].includes(candidate.name()));
  const flags = ['--help', ...(byDefault ?? command).options.flatMap(({ long, short }) => [long, short])];
  const own = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
  return own.find((word) => /^--?[a-z]/.test(word) && !flags.includes(word));
}

const program = createProgram();
const unknownWords = (markdown: string) => invocationsOf(markdown).flatMap((args) => unknownWord(program, args) ?? []);

const inEachPage = (find: (page: string) => string[]) =>
  pages.flatMap((page) => find(page).map((fault) => `${page}: ${fault}`));

test('every link leads to a file and a heading that exist', () => {
  expect(inEachPage(brokenLinks)).toEqual([]);
});

test('every command and flag that is shown exists', () => {
  expect(inEachPage((page) => unknownWords(read(page)))).toEqual([]);
});

test('the README leads to every page of the manual', () => {
  const linked = tokensOf<Tokens.Link>(read('README.md'), 'link').map(({ href }) => href);
  expect(linked).toEqual(expect.arrayContaining(pages.filter((page) => page.startsWith('docs/'))));
});

test('the checks find what is wrong, wherever it stands', () => {
  const markdown = [
    '[a](runs.md#events) [b](#events) [c](https://example.com/#x) [d](gone.md) ![e](images/gone.png)',
    '| Table |\n| - |\n| [f](files.md#gone) `perdure walk` |',
    '- `perdure files ls --json`, `perdure files burn` and `npm start -- up --quickly`',
    '```sh\nKEY=$(perdure keys add a --forever) # perdure is a word here\nperdure connectors add a -- npx -y b\n```',
    '```console\n$ perdure --settings a.env runs -z\nperdure is printed here\n```',
  ].join('\n\n');

  expect(brokenLinks('docs/runs.md', markdown)).toEqual(['gone.md', 'images/gone.png', 'files.md#gone']);
  expect(unknownWords(markdown)).toEqual(['walk', 'burn', '--quickly', '--forever', '-z']);
});
