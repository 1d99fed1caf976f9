import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { attempt } from '../../contracts/attempt.ts';
import type { FileRead, ReadRequest } from '../../contracts/sandbox-protocol.ts';
import { Failure } from '../failure.ts';
import { convert } from './convert.ts';
import { decodePage, takeLines, type Page } from './lines.ts';
import { versionOf } from './versions.ts';
import { requireRegularFile } from './write.ts';

const COUNT_PLAIN_BYTES = 50_000_000;
const COUNT_CONVERTED_BYTES = 300_000;
/** Counting lines is not worth the OCR of more pages. */
const COUNT_CONVERTED_MS = 2000;
/** Documents that may be made of text, but are not to be read as they stand. The converter tells for sure. */
const DOCUMENT_START = /^(%PDF-|\{\\rtf)/;
const MAIL_HEADER = /^(received|return-path|delivered-to|mime-version|message-id):/im;
const DOCUMENT_NAME = /\.(eml|mht|mhtml|doc|xls|pdf)$/i;

/** Plain UTF-8 is read here. All else goes through the converter, which takes a process. */
export async function readPart(request: ReadRequest, signal: AbortSignal): Promise<FileRead> {
  const { path } = request;
  requireRegularFile(path, await stat(path));
  const version = await versionOf(path);
  const shown = (page: Page) => ({
    path,
    version,
    text: decodePage(page).replaceAll('\r\n', '\n'),
    ends: page.last === page.total && !page.cut,
    next: page.cut ? page.last : page.last + 1,
  });
  if (!request.encoding && !request.member && (await startsAsText(path))) {
    const page = await takeLines(createReadStream(path, { signal }), request, COUNT_PLAIN_BYTES);
    const unused = request.page ? ['Text has no pages, so `page` was not used.'] : [];
    if (isPlain(page)) return { ...shown(page), notes: [...unused, ...describePlace(page, request)] };
  }
  const enough = new AbortController();
  const { text, notes, image } = await convert('view', request, AbortSignal.any([signal, enough.signal]));
  const stopSoon = () => setTimeout(() => enough.abort(), COUNT_CONVERTED_MS).unref();
  const page = await takeLines(text, request, COUNT_CONVERTED_BYTES, stopSoon);
  const place = image && page.total === 0 ? [] : describePlace(page, request);
  return { ...shown(page), notes: [...notes, ...place], image };
}

async function startsAsText(path: string): Promise<boolean> {
  const start = Buffer.concat(await Array.fromAsync<Buffer>(createReadStream(path, { end: 1023 })));
  const text = start.toString().trimStart();
  const isDocument = DOCUMENT_START.test(text) || MAIL_HEADER.test(text) || DOCUMENT_NAME.test(path);
  return !isDocument && isPlain({ bytes: start, cut: true });
}

function isPlain(page: Pick<Page, 'bytes' | 'cut'>): boolean {
  const { bytes } = page;
  const oldMacLineEnds = bytes.includes('\r') && !bytes.includes('\n');
  const text = attempt(() => decodePage(page, true));
  return text !== undefined && !text.includes('\0') && !oldMacLineEnds;
}

function describePlace({ last, total, cut, bytes }: Page, { path, offset }: ReadRequest): string[] {
  if (total === 0) return ['The file holds no text.'];
  if (last < offset) throw new Failure('invalid', `${path} has ${total} lines, so there is no line ${offset}.`);
  const notes = cut ? [`Line ${last} is cut after ${bytes.length} bytes. Read the rest of it with bash.`] : [];
  const place = `Lines ${offset} to ${last}${total ? ` of ${total}` : ''}.`;
  if (last !== total) return [...notes, `${place} Continue with offset=${last + 1}.`];
  return offset > 1 ? [...notes, place] : notes;
}
