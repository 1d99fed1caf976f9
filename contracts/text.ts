import { getBOMEncoding, legacyHookDecode } from '@exodus/bytes/encoding-browser.js';

/** The text of a file that a person gave: UTF-8, or UTF-16 with its byte order mark. No other encoding is guessed at. */
export function decodeText(bytes: Uint8Array, refuse: (problem: string) => Error = Error): string {
  try {
    const text = new TextDecoder(getBOMEncoding(bytes) ?? 'utf-8', { fatal: true }).decode(bytes);
    // UTF-16 without its mark is valid UTF-8, with a NUL beside each letter.
    if (!text.includes('\0')) return text;
  } catch {
    // Refused below, by its line.
  }
  const [readable = ''] = legacyHookDecode(bytes).split(/[\0\uFFFD]/, 1);
  throw refuse(`Line ${readable.split('\n').length}: It is not UTF-8 text. Save it as plain text, in UTF-8.`);
}
