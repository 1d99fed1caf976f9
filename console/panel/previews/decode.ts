import { legacyHookDecode, normalizeEncoding } from '@exodus/bytes/encoding-browser.js';
import { guessEncodings } from '../../../contracts/guess-encoding.ts';

/** For showing only, so it may guess where `decodeText` refuses. Undefined if the bytes are not text. */
export function guessText(bytes: Uint8Array): string | undefined {
  const encoding = guessEncodings(bytes).find((name) => normalizeEncoding(name));
  const text = legacyHookDecode(bytes, encoding);
  // Fixed-width exports pad a few values with NUL. Other control characters mark a binary file.
  const shown = text.replaceAll('\0', '');
  return text.includes('\0') && /[^\P{Cc}\t\r\n]/u.test(shown) ? undefined : shown;
}
