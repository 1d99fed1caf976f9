import { isUtf8 } from 'node:buffer';
import { legacyHookDecode, normalizeEncoding } from '@exodus/bytes/encoding.js';
import { analyse } from 'chardet';
import sniffEncoding from 'html-encoding-sniffer';

const SAMPLE_BYTES = 200_000;
const UNDECLARED = 'undeclared';

interface Decoded {
  text: string;
  notes: string[];
  isGuess: boolean;
}

/** As a browser does: by the byte order mark, the header, the document's own declaration, and last by a guess. */
export function decode(bytes: Buffer, charset: string | undefined, isHtml: boolean): Decoded {
  const declared = sniffEncoding(bytes, {
    transportLayerEncodingLabel: charset,
    defaultEncoding: UNDECLARED,
    ...(isHtml ? { maxPrescanBytes: SAMPLE_BYTES } : { xml: true }),
  });
  const isGuess = declared === UNDECLARED && !isUtf8(bytes);
  const encoding = isGuess ? guess(bytes) : declared === UNDECLARED ? 'utf-8' : declared;
  const text = legacyHookDecode(bytes, encoding);
  const notes = [
    isGuess && `Its encoding was guessed: ${encoding}. If letters look wrong, download it with curl and use read_file.`,
    text.includes('\uFFFD') && `Some of it is not valid ${encoding}, and shows as \uFFFD.`,
  ];
  return { text, isGuess, notes: notes.filter((note) => note !== false) };
}

function guess(bytes: Buffer): string {
  const candidates = analyse(bytes.subarray(0, SAMPLE_BYTES)).map(({ name }) => normalizeEncoding(name));
  return candidates.find(Boolean) ?? 'windows-1252';
}
