// A file that no skill could use is refused when an admin gives it, not later in someone's task.
import { crc32 } from 'node:zlib';
import { Uint8ArrayReader, ZipReader } from '@zip.js/zip.js';
import type { BrandFileKind } from '../../contracts/brand.ts';
import { formatBytes } from '../platform/text.ts';

const PNG = '\x89PNG\r\n\x1a\n';
const JPEG = '\xff\xd8\xff';
/** The container of .doc and .ppt, and of any Office file with a password. */
const COMPOUND = '\xd0\xcf\x11\xe0';
const MAX_LOGO_SIDE = 8000;
const MAX_UNPACKED_BYTES = 200_000_000;
const MAX_PARTS = 5000;
const TEMPLATES = {
  slidesTemplate: { program: 'PowerPoint', suffix: '.pptx', main: 'ppt/presentation.xml' },
  reportTemplate: { program: 'Word', suffix: '.docx', main: 'word/document.xml' },
};

const startsWith = (content: Buffer, mark: string): boolean => content.toString('latin1', 0, mark.length) === mark;

export const isPng = (content: Buffer): boolean => startsWith(content, PNG);

/** What is wrong with it, to follow its name. */
export async function findFault(kind: BrandFileKind, content: Buffer): Promise<string | undefined> {
  if (content.length === 0) return 'is empty.';
  return kind === 'logo' ? findLogoFault(content) : findTemplateFault(TEMPLATES[kind], content);
}

function findLogoFault(content: Buffer): string | undefined {
  if (!isPng(content) && !startsWith(content, JPEG)) return 'is not a PNG or JPEG picture. Export it as a PNG.';
  const sides = isPng(content) ? sidesOfPng(content) : sidesOfJpeg(content);
  if (!sides || sides.includes(0)) return 'is damaged or incomplete. Export it again.';
  if (Math.max(...sides) <= MAX_LOGO_SIDE) return undefined;
  return `is ${sides.join(' by ')} pixels. Export it with at most ${MAX_LOGO_SIDE} a side.`;
}

/** Only if every chunk is whole. */
function sidesOfPng(content: Buffer): number[] | undefined {
  for (let start = PNG.length; start + 12 <= content.length;) {
    const end = start + 8 + content.readUInt32BE(start);
    if (end + 4 > content.length || crc32(content.subarray(start + 4, end)) !== content.readUInt32BE(end)) break;
    if (content.toString('latin1', start + 4, start + 8) === 'IEND' && start > 32)
      return [content.readUInt32BE(16), content.readUInt32BE(20)];
    start = end + 4;
  }
  return undefined;
}

function sidesOfJpeg(content: Buffer): number[] | undefined {
  for (let start = 2; start + 9 <= content.length; start += 2 + content.readUInt16BE(start + 2)) {
    const isFrame = [0xffc0, 0xffc1, 0xffc2].includes(content.readUInt16BE(start));
    if (isFrame && content.includes('\xff\xd9', start, 'latin1'))
      return [content.readUInt16BE(start + 7), content.readUInt16BE(start + 5)];
  }
  return undefined;
}

async function findTemplateFault(
  { program, suffix, main }: (typeof TEMPLATES)[keyof typeof TEMPLATES],
  content: Buffer,
): Promise<string | undefined> {
  const saveAgain = `In ${program}, save it as an ordinary ${suffix}`;
  if (startsWith(content, COMPOUND)) return `has a password, or is in an old format. ${saveAgain} with no password.`;
  if (!startsWith(content, 'PK')) return `is not a ${program} file. Give a ${suffix}.`;
  const zip = new ZipReader(new Uint8ArrayReader(new Uint8Array(content)), { useWebWorkers: false });
  const names: string[] = [];
  let [bytes, relations] = [0, ''];
  try {
    for await (const entry of zip.getEntriesGenerator()) {
      if (names.push(entry.filename) > MAX_PARTS) return `has over ${MAX_PARTS} parts. Delete its sample content.`;
      // Counted as they come, since the size that a zip declares can be false.
      const write = (piece: Uint8Array): void => {
        bytes += piece.length;
        if (bytes > MAX_UNPACKED_BYTES) throw new RangeError('Too large');
        if (entry.filename === '_rels/.rels' && !relations) relations = Buffer.from(piece).toString();
      };
      if (!entry.directory) await entry.getData(new WritableStream({ write }), { checkSignature: true });
    }
  } catch {
    if (bytes > MAX_UNPACKED_BYTES) return `unpacks to over ${formatBytes(MAX_UNPACKED_BYTES)}.`;
    return `is damaged or incomplete. ${saveAgain} again.`;
  }
  if (!names.includes(main) || !names.includes('[Content_Types].xml')) {
    const other = Object.values(TEMPLATES).find((each) => each.main !== main && names.includes(each.main));
    return `is ${other ? `a ${other.program} file, ` : ''}not a ${program} file. Give a ${suffix}.`;
  }
  if (names.some((name) => name.endsWith('/vbaProject.bin'))) return `has macros. ${saveAgain}.`;
  return relations.includes('purl.oclc.org/ooxml') ? `is in the Strict Open XML format. ${saveAgain}.` : undefined;
}
