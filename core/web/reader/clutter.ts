import { truncate } from '../../platform/text.ts';
import { FORMULA, isIcon, type PageNode } from './dom.ts';

// The extractor does not say what it dropped. So the page's texts are looked up in its result, in their order.

/** A text or a picture of the page, before anything is dropped. */
export interface Piece {
  text: string;
  /** Of a picture: what it may be known by in the result. */
  picture?: string[];
  /** The name of the part of the page that it is in, if that says enough about it. */
  region?: string;
}

const UNSEEN = `head, script, style, noscript, template, ${FORMULA}`;
const HIDDEN = '[hidden], .hidden, [style*="display:none"], [style*="display: none"], [style*="visibility: hidden"]';
const REGIONS: [selector: string, name: string][] = [
  [HIDDEN, 'hidden text'],
  ['nav, [role=navigation], [role=menu]', 'a menu'],
  ['footer, [role=contentinfo]', 'a footer'],
];
/** A text of fewer letters would be found by chance, anywhere but right after the one before it. */
const LETTERS = { telling: 12, unique: 30 };
const SLACK = { short: 40, long: 2000 };
/** How many letters the searches through the whole result may pass over together, so that time stays linear. */
const FAR_SEARCH_LETTERS = 500e6;
const MOST_MARKS = 200;
const WORDS = /\p{sc=Han}|[^\s\p{sc=Han}]+/gu;

const lettersOf = (text: string): string => text.toLowerCase().replaceAll(/[^\p{L}\p{N}]+/gu, '');

export function piecesOf(document: PageNode): Piece[] {
  const regions = new Map<PageNode, string>();
  for (const [selector, name] of REGIONS.toReversed())
    for (const element of document.querySelectorAll(selector)) regions.set(element, name);
  const unseen = new Set<PageNode>(document.querySelectorAll(UNSEEN));
  const pieces: Piece[] = [];
  const open: [PageNode, string | undefined][] = [[document, undefined]];
  for (let next = open.pop(); next; next = open.pop()) {
    const [node, region = regions.get(node)] = next;
    if (node.nodeName === '#text') pieces.push({ text: node.textContent, region });
    else if (node.nodeName === 'IMG') pieces.push(...pictureOf(node, region));
    else if (!unseen.has(node)) for (const child of [...node.childNodes].reverse()) open.push([child, region]);
  }
  return pieces;
}

function pictureOf(image: PageNode, region: string | undefined): Piece[] {
  if (isIcon(image)) return [];
  const addresses = ['src', 'data-src', 'srcset'].flatMap((name) => image.getAttribute(name)?.split(/[\s,]/) ?? []);
  const text = image.getAttribute('alt') ?? '';
  return [{ text, region, picture: [text, ...addresses.map(fileOf)].filter(Boolean) }];
}

const fileOf = (address: string): string => address.slice(address.lastIndexOf('/') + 1);

/** The Markdown, with a line wherever pieces of the page are missing from it. `elsewhere` is shown too, as its title is. */
export function markDropped(markdown: string, pieces: Piece[], elsewhere: string): { text: string; marks: number } {
  const blocks = blocksOf(markdown);
  const spelled = blocks.map((block) => lettersOf(withoutAddresses(block)));
  const blockAt = spelled.flatMap(({ length }, index) => Array.from({ length }, () => index));
  const shown = [...markdown.matchAll(/!\[([^[\]]*)\]\(([^\s()]*)/g)];
  const pictures = new Set(shown.flatMap(([, alt = '', address = '']) => [alt, fileOf(address)]));
  const sought = pieces.filter(({ picture }) => !picture?.some((name) => pictures.has(name)));
  /** By the block that they follow. */
  const dropped = new Map<number, Piece[]>();
  for (const { piece, at } of findMissing(sought, spelled.join(''), lettersOf(elsewhere))) {
    const block = blockAt[at - 1] ?? -1;
    const after = dropped.has(block) || dropped.size < MOST_MARKS ? block : blocks.length - 1;
    if (!dropped.has(after)) dropped.set(after, []);
    dropped.get(after)?.push(piece);
  }
  const marked = ['', ...blocks].flatMap((text, index) => [text, describe(dropped.get(index - 1))]);
  return { text: marked.filter(Boolean).join('\n\n'), marks: dropped.size };
}

/** The pieces whose letters are not in `all`, each with how far into it the ones before it had come. */
function* findMissing(pieces: Piece[], all: string, elsewhere: string): Generator<{ piece: Piece; at: number }> {
  let [cursor, budget] = [0, FAR_SEARCH_LETTERS];
  let unfound: { piece: Piece; letters: string }[] = [];

  /** What lies between two finds is a formula, a caption, or pieces too short to be looked for so far ahead. */
  function* reach(start: number, end: number): Generator<{ piece: Piece; at: number }> {
    const passed = all.slice(Math.max(start < cursor ? 0 : cursor, start - SLACK.long), start);
    for (const { piece, letters } of unfound) if (!letters || !passed.includes(letters)) yield { piece, at: cursor };
    [cursor, unfound] = [end, []];
  }

  for (const piece of pieces) {
    const letters = lettersOf(piece.text);
    if (!letters && !piece.picture) continue;
    const isUnique = letters.length >= LETTERS.unique;
    // A menu often repeats the headings, which must not be taken for having reached them.
    const slack = piece.region ? 0 : isUnique ? SLACK.long : Math.min(letters.length * 3, SLACK.short);
    const near = piece.picture ? -1 : all.slice(cursor, cursor + letters.length + slack).indexOf(letters);
    const isTelling = near === -1 && letters.length >= LETTERS.telling;
    const far = isTelling && (budget -= all.length) > 0 ? all.indexOf(letters) : -1;
    if (near !== -1) yield* reach(cursor + near, cursor + near + letters.length);
    else if (far !== -1 && isUnique && !piece.region) yield* reach(far, far + letters.length);
    else if (far === -1 && !(isTelling ? elsewhere.includes(letters) : letters && elsewhere.startsWith(letters)))
      unfound.push({ piece, letters });
  }
  yield* reach(Math.min(all.length, cursor + SLACK.long), all.length);
}

/** Between which a line can stand. */
function blocksOf(markdown: string): string[] {
  const blocks: string[] = [];
  let isInCode = false;
  for (const paragraph of markdown.split('\n\n')) {
    blocks.push(isInCode ? `${blocks.pop()}\n\n${paragraph}` : paragraph);
    const fences = paragraph.split('\n').filter((line) => line.trimStart().startsWith('```'));
    if (fences.length % 2 === 1) isInCode = !isInCode;
  }
  return blocks;
}

function withoutAddresses(block: string): string {
  if (block.startsWith('```')) return block.slice(block.indexOf('\n'));
  if (block.startsWith('<table')) return block.replaceAll(/<[^<>]*>|&\w{2,4};/g, '');
  const links = block.replaceAll(/\\[()]/g, '').replaceAll(/!\[[^[\]]*\]/g, ']');
  return links.replaceAll(/\]\([^()]*\)/g, '');
}

function describe(pieces: Piece[] = []): string {
  const texts = pieces.filter(({ picture }) => !picture);
  const names = [...Map.groupBy(texts, ({ region }) => region)].map(([region, group]) => {
    const words = group.map(({ text }) => text).join(' ');
    const [whole, length] = [words.replaceAll(/\s+/g, ' ').trim(), words.match(WORDS)?.length ?? 0];
    const name = region ?? `"${truncate(whole, 80)}"`;
    return name.includes(`"${whole}"`) ? name : `${name} (${countOf(length, 'word')})`;
  });
  if (texts.length < pieces.length) names.push(countOf(pieces.length - texts.length, 'picture'));
  return names.length > 0 ? `[Left out: ${names.join(', ')}]` : '';
}

const countOf = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;
