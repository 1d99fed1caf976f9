import { Defuddle, type DefuddleResponse } from 'defuddle/node';
import { parseHTML } from 'linkedom';
import { parse, serialize } from 'parse5';
import { markDropped, piecesOf, type Piece } from './clutter.ts';
import { nameFigures, NOT_SHOWN, tidyFigures } from './figures.ts';
import type { Job, Reading } from './job.ts';
import { spellOut } from './signs.ts';

const KEEP_EVERYTHING = {
  contentSelector: 'body',
  removeExactSelectors: false,
  removePartialSelectors: false,
  removeLowScoring: false,
};

const WAYS = {
  clutter: 'To read what was left out, fetch it with `full`.',
  hidden: 'To read what was left out, use the browser.',
  pictures: 'To see a picture, fetch its address.',
  figures: 'To see what is not shown, fetch its address or use the browser.',
};

export async function readHtml(source: string, { url, full }: Job): Promise<Reading> {
  // parse5 supplies the tags that HTML may leave out, which linkedom does not.
  const html = serialize(parse(source));
  let page = await extract(html, url, full);
  if (!page.content.trim() && !full) page = await extract(html, url, true);

  const { title, author, published } = page;
  const content = page.content.trim() || refreshOf(html, url);
  if (!content) return { title, text: '', notes: ['The page has no text. It may need JavaScript, which is not run.'] };
  const byline = [author && `By ${author}`, published && `Published ${published}`].filter(Boolean).join('. ');
  const marked = markDropped(content, page.pieces, `${title} ${byline}`);
  const text = tidyFigures(`${byline}\n\n${marked.text}`.trimStart());
  const ways = [
    marked.marks > 0 && (full ? WAYS.hidden : WAYS.clutter),
    text.includes('![') && WAYS.pictures,
    text.includes(NOT_SHOWN) && WAYS.figures,
  ];
  return { title, text, notes: ways.filter((way) => way !== false) };
}

async function extract(html: string, url: string, full: boolean): Promise<DefuddleResponse & { pieces: Piece[] }> {
  const { document } = parseHTML(html);
  nameFigures(document, url);
  spellOut(document);
  const pieces = piecesOf(document);
  // Of the three elements after the heading, it drops a short one with a date as a byline, and no option stops that.
  for (const heading of document.querySelectorAll('h1'))
    heading.insertAdjacentHTML('afterend', '<span></span>'.repeat(3));
  const page = await Defuddle(document, url, {
    markdown: true,
    // Otherwise it asks other sites' APIs about some pages.
    useAsync: false,
    // These take a short line with a date for a byline too, be it a notice or the newest entry of a changelog.
    removeContentPatterns: false,
    ...(full && KEEP_EVERYTHING),
  });
  return { ...page, pieces };
}

function refreshOf(html: string, url: string): string | undefined {
  const refresh = parseHTML(html).document.querySelector('meta[http-equiv="refresh" i]')?.getAttribute('content');
  const onward = /url\s*=\s*['"]?([^'"]+)/i.exec(refresh ?? '')?.[1];
  const target = onward && URL.parse(onward, url);
  return target ? `This page leads on to ${target.href}` : undefined;
}
