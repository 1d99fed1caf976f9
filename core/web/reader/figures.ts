import { truncate } from '../../platform/text.ts';
import { FORMULA, isIcon, type PageNode } from './dom.ts';

export const NOT_SHOWN = '[Not shown: ';

const KINDS: Record<string, string> = {
  svg: 'a drawing',
  canvas: 'a drawing made by a script',
  iframe: 'an embedded page',
  object: 'an embedded file',
  embed: 'an embedded file',
  video: 'a video',
  audio: 'a recording',
};
/** An SVG with none of these is an icon or an ornament. */
const MEANINGFUL_DRAWING = 'figure svg, svg[role=img][aria-label], svg:has(text), svg[width], svg[height]';

/** Puts words in the place of what Markdown cannot hold. A picture with an address stays, as Markdown has those. */
export function nameFigures(document: PageNode, url: string): void {
  const base = URL.parse(document.querySelector('base[href]')?.getAttribute('href') ?? '', url)?.href ?? url;
  const drawings = new Set(document.querySelectorAll(MEANINGFUL_DRAWING));
  for (const figure of document.querySelectorAll(Object.keys(KINDS).join())) {
    if (figure.closest(FORMULA)) continue;
    const tag = figure.nodeName.toLowerCase();
    const source = figure.getAttribute('src') ?? figure.getAttribute('data');
    const address = URL.parse(source ?? figure.querySelector('source')?.getAttribute('src') ?? 'about:blank', base);
    const labels = [...figure.querySelectorAll('title, desc, text')].map(({ textContent }) => textContent);
    const words = [figure.getAttribute('aria-label'), figure.getAttribute('title'), ...labels].filter(Boolean);
    const name = [
      KINDS[tag],
      words.length > 0 && `"${truncate(words.join(', ').replaceAll(/\s+/g, ' '), 500)}"`,
      address?.protocol.startsWith('http') && `at ${address.href}`,
    ];
    const isOrnament = isIcon(figure) || (tag === 'svg' && !drawings.has(figure));
    figure.replaceWith(isOrnament ? '' : ` ${NOT_SHOWN}${name.filter(Boolean).join(' ')}] `);
  }
}

/** The extractor escapes our brackets, and spells out pictures that are held in their address. */
export function tidyFigures(markdown: string): string {
  return markdown
    .replaceAll(/\\\[Not shown: ([^[\]]*)\\\]/g, (_mark, what: string) => `${NOT_SHOWN}${what.replaceAll('\\', '')}]`)
    .replaceAll(
      /!\[([^[\]]*)\]\(<?data:[^()]*\)/g,
      (_image, alt: string) => `${NOT_SHOWN}a picture${alt && ` "${alt}"`}]`,
    );
}
