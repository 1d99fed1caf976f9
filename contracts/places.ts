// Where something stands in a document. No zod: the console imports this file.

export interface Place {
  /** A file inside it, such as an email's attachment. */
  member?: string;
  page?: number;
  slide?: number;
  sheet?: string;
  /** Into a recording. */
  seconds?: number;
  /** The text there was recognized in a picture. */
  ocr?: boolean;
  /** The character of the document's text at which it begins. */
  from?: number;
}

/** A stretch of a document's text, which lasts until the next begins. */
export type Part = Place & { from: number };

const WORDS = {
  page: (page: number) => `page ${page}`,
  slide: (slide: number) => `slide ${slide}`,
  sheet: (sheet: string) => `sheet ${sheet}`,
  ocr: 'by OCR',
};

/** Such as `offer.pdf, page 3, by OCR` or `12:30`. Empty for a place that has no name. */
export function describePlace({ member, page, slide, sheet, seconds, ocr }: Place, words = WORDS): string {
  const names = [member, page && words.page(page), slide && words.slide(slide), sheet && words.sheet(sheet)];
  return [...names, seconds !== undefined && clockOf(seconds), ocr && words.ocr].filter(Boolean).join(', ');
}

function clockOf(seconds: number): string {
  const [hours, minutes, rest] = [seconds / 3600, (seconds / 60) % 60, seconds % 60].map(Math.floor);
  const padded = (value?: number): string => String(value).padStart(2, '0');
  return `${hours ? `${hours}:${padded(minutes)}` : minutes}:${padded(rest)}`;
}

/** The end of a link to it. `#page=3` and `#t=75` are as PDF viewers and media players spell them. */
export function fragmentOf({ member, page, slide, sheet, seconds, from }: Place): string {
  const fields = Object.entries({ member, page, slide, sheet, t: seconds && Math.floor(seconds), from });
  const given = fields.flatMap(([name, value]): [string, string][] =>
    value === undefined ? [] : [[name, String(value)]],
  );
  return given.length > 0 ? `#${new URLSearchParams(given).toString()}` : '';
}

/** The character that a link's fragment points at. Undefined if the document has no such place, as after a change. */
export function locate(fragment: string, { text, parts }: { text: string; parts: Part[] }): number | undefined {
  const asked = new URLSearchParams(fragment.replace(/^#/, ''));
  const named = (['member', 'page', 'slide', 'sheet'] as const).filter((name) => asked.has(name));
  const matches = (part: Part): boolean =>
    named.every((name) => String(part[name]) === asked.get(name)) && (asked.has('member') || !part.member);
  const time = Number(asked.get('t'));
  const isPlaced = named.length > 0 || asked.has('t');
  const part = asked.has('t')
    ? parts.findLast((one) => matches(one) && Math.floor(one.seconds ?? Infinity) <= time)
    : parts.find(matches);
  const from = Number(asked.get('from') ?? Number.NaN);
  const holder = parts.findLast((one) => one.from <= from);
  const isStillThere = !isPlaced || (holder && matches(holder));
  if (Number.isInteger(from) && from >= 0 && from < text.length && isStillThere) return from;
  return isPlaced ? part?.from : 0;
}

/** Each part with its text. A document that has no parts is one. */
export function splitParts({ text, parts }: { text: string; parts: Part[] }): (Part & { text: string })[] {
  const all = parts.length > 0 ? parts : [{ from: 0 }];
  return all.map((part, index) => ({ ...part, text: text.slice(part.from, all[index + 1]?.from) }));
}

/** The text for someone who sees nothing else, with a heading wherever a place begins. */
export function withHeadings(document: { text: string; parts: Part[] }): { text: string; parts: Part[] } {
  let text = '';
  const parts = splitParts(document).map(({ text: own, ...part }) => {
    const [name, from] = [describePlace(part), text.length];
    text += name ? `## ${part.member ? name : name.charAt(0).toUpperCase() + name.slice(1)}\n\n${own}` : own;
    return { ...part, from };
  });
  return { text, parts };
}
