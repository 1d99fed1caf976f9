import { decode } from './decode.ts';
import type { Job, Outcome } from './job.ts';

const LOOKS_LIKE_HTML = /^\s*<(!doctype html|html|head|body|meta|title|!--)/i;
const PICTURE = { type: /^image\/(?!svg)/, starts: ['\x89PNG', '\xff\xd8\xff', 'GIF87a', 'GIF89a'] };
const XML_WORKBOOK = 'urn:schemas-microsoft-com:office:spreadsheet';
const DOCUMENT = {
  type: /^(audio\/|video\/|font\/|message\/rfc822)/,
  starts: ['%PDF-', 'PK\x03\x04', '\xd0\xcf\x11\xe0', '{\\rtf'],
};

/** The bytes decide before the declared type does, since servers send PDFs under any, and error pages as PDFs. */
export async function readDocument(bytes: Buffer, job: Job): Promise<Outcome> {
  const type = job.contentType.split(/[;,]/, 1).join().trim().toLowerCase();
  const start = bytes.toString('latin1', 0, 1024);
  const isOf = ({ type: types, starts }: typeof PICTURE): boolean =>
    types.test(type) || starts.some((signature) => start.trimStart().startsWith(signature));
  if (isOf(PICTURE)) return { file: 'picture' };
  const isMail = !type.includes('html') && /\.eml$/i.test(new URL(job.url).pathname);
  const isWorkbook = start.includes('<?xml') && start.includes(XML_WORKBOOK) && !/<html/i.test(start);
  const isPdf = type === 'application/pdf' && start.includes('%PDF-');
  if (isOf(DOCUMENT) || isMail || isWorkbook || isPdf) return { file: 'document' };

  const vague = type === '' || /^application\/(octet-stream|pdf|zip|msword|vnd\.(ms-|openxml|oasis))/.test(type);
  const isHtml = type.includes('html') || (vague && LOOKS_LIKE_HTML.test(start.replaceAll(/[^ -~]/g, '')));
  const charset = /charset=["']?([\w:.-]+)/i.exec(job.contentType)?.[1];
  const { text, notes, isGuess } = decode(bytes, charset, isHtml);
  const isBinary = !type.startsWith('text/') && text.slice(0, 1024).includes('\0');
  // The document reader guesses a short table's encoding better, and a file must read the same by every way.
  if (!isHtml && (isBinary || isGuess)) return { file: 'document' };
  if (!isHtml) return { title: '', text: text.replaceAll(/\r\n?/g, '\n'), notes };
  const page = await (await import('./html.ts')).readHtml(text, job);
  return { ...page, notes: [...notes, ...page.notes] };
}
