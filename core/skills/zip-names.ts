import { isAscii } from 'node:buffer';
import { TextDecoder } from '@exodus/bytes/encoding.js';
import type { Entry } from '@zip.js/zip.js';
import { attempt } from '../../contracts/attempt.ts';
import { guessEncodings } from '../../contracts/guess-encoding.ts';
import type { SkillFile } from './bundle.ts';

export interface Zipped {
  entry: Pick<Entry, 'filename' | 'rawFilename' | 'filenameUTF8'>;
  content: Buffer;
}

/** Windows writes names in its own code page, and macOS in UTF-8. Neither says so. */
const EAST_ASIAN = ['gb18030', 'big5', 'shift_jis', 'euc-kr'];
const CYRILLIC = 'ibm866';
/** What the format prescribes, and so how the zip library has read the names. */
const WESTERN = 'cp437';
const CONVINCING_SHARE = 0.5;
const PAGE_BYTES = 100_000;

/** A skill refers to its files by name, so the right code page is the one that gives letters of its own text. */
export function decodeNames(zipped: Zipped[]): SkillFile[] {
  const unmarked = zipped.map(({ entry }) => entry).filter((entry) => !isMarked(entry));
  const pages = unmarked.length > 0 ? zipped.filter(({ entry }) => /\.md$/i.test(entry.filename)) : [];
  const known = new Set(pages.flatMap(({ content }) => beyondAscii(content.toString('utf8', 0, PAGE_BYTES))));
  const bytes = Buffer.concat(unmarked.map(({ rawFilename }) => rawFilename));
  const [likeliest] = guessEncodings(bytes);

  const first = ['utf-8', ...EAST_ASIAN].filter((encoding) => encoding === likeliest);
  const readings = [...first, WESTERN, ...EAST_ASIAN, CYRILLIC].flatMap((encoding) => {
    const signs = attempt(() => unmarked.flatMap((entry) => beyondAscii(decode(entry, encoding))));
    const share = signs && signs.filter((sign) => known.has(sign) && /\p{L}/u.test(sign)).length / signs.length;
    return share === undefined ? [] : { encoding, share: share >= CONVINCING_SHARE ? share : 0 };
  });
  const [{ encoding } = { encoding: WESTERN }] = readings.sort((a, b) => b.share - a.share);
  return zipped.map(({ entry, content }) => ({ path: decode(entry, encoding), content }));
}

function beyondAscii(text: string): string[] {
  return [...new Set(text.normalize('NFC').match(/\P{ASCII}/gu))];
}

function isMarked({ filenameUTF8, rawFilename }: Zipped['entry']): boolean {
  return filenameUTF8 || isAscii(rawFilename);
}

function decode(entry: Zipped['entry'], encoding: string): string {
  if (isMarked(entry) || encoding === WESTERN) return entry.filename;
  return new TextDecoder(encoding, { fatal: true }).decode(entry.rawFilename);
}
